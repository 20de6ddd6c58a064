import io
import math
import re
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
import torch
from nbclient import NotebookClient
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import perceptron_lab as lab

X = np.array([[-1, -1, 1, 1], [-1, 1, -1, 1]])
T = np.array([[-1, 1, 1, -1]])


def case(rule):
    rng = np.random.default_rng(1)
    units = {"hidden": "relu", "output": "softmax"} if rule == "descent" else {}
    net = lab.Net([3, 2] if rule in ("perceptron", "delta") else [3, 4, 2], seed=2, **units)
    targets = np.eye(2)[:, rng.integers(2, size=11)]
    return net, rng.normal(size=(3, 11)), targets if units else 2 * targets - 1


def assert_same(ours, expected):
    for a, b in zip(ours, expected, strict=True):
        np.testing.assert_allclose(a, b, rtol=0, atol=1e-11)


def test_xor_is_learned():
    net = lab.Net([2, 3, 1], seed=0)
    curves = net.train(X, T, lr=0.5, epochs=500)
    assert (np.sign(net.predict(X)) == T).all()
    assert curves["train_error"][-1] == 0
    assert curves.loss[-1] == pytest.approx(((net.predict(X) - T) ** 2).mean())
    assert curves._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize("size", [None, 1, 4, 50])
@pytest.mark.parametrize("rule", ["perceptron", "delta", "backprop", "descent"])
def test_training_equals_a_hand_written_loop(by_hand, rule, size):
    net, X, T = case(rule)
    start = net.weights
    net.train(X, T, rule, 0.05, 12, size, shuffle=False)
    assert_same(net.weights, by_hand[rule](start, X, T, 0.05, 12, size))


@pytest.mark.parametrize("rule", ["delta", "backprop"])
def test_weight_decay_equals_a_hand_written_loop(by_hand, rule):
    net, X, T = case(rule)
    start = net.weights
    net.train(X, T, rule, 0.05, 12, 4, shuffle=False, weight_decay=0.1)
    assert_same(net.weights, by_hand[rule](start, X, T, 0.05, 12, 4, decay=0.1))


def test_shuffles_repeat_with_the_seed_but_not_from_call_to_call():
    def orders():
        class Spy(lab.Rule):
            def step(self, X, T):
                seen.append(X[0, 0].item())

        seen, net = [], lab.Net([1, 1], seed=3)
        for _ in range(2):
            net.train(np.arange(9), np.zeros(9), Spy, epochs=1, batch_size=1)
        return seen[:9], seen[9:]

    first, second = orders()
    assert first != second
    assert sorted(first) == list(range(9))
    assert orders() == (first, second)


@pytest.mark.parametrize(
    "pair",
    [
        (np.tanh, lambda x: 1 - np.tanh(x) ** 2),
        (np.tanh, lambda h: 1 - h**2),
        (torch.tanh, lambda x: 1 / torch.cosh(x) ** 2),
        (math.tanh, lambda h: max(1 - h * h, 0)),
    ],
)
def test_an_own_activation_trains_like_the_built_in_one(pair):
    own, ours = (lab.Net([2, 3, 1], hidden=unit, output=unit) for unit in (pair, "tanh"))
    for net in own, ours:
        net.train(X, T, epochs=10)
    assert_same(own.weights, ours.weights)


def test_a_derivative_that_is_not_the_slope_gets_a_warning():
    with pytest.warns(RuntimeWarning, match="hidden: the derivative"):
        lab.Net([2, 3, 1], hidden=(np.tanh, np.cos))


def test_an_own_rule_that_loses_its_update_gets_a_warning():
    class Returning(lab.Rule):
        def step(self, X, T):
            return [W + 1 for W in self.network.weights]

    with pytest.warns(RuntimeWarning, match="changed no weight"):
        lab.Net([2, 3, 1]).train(X, T, Returning, epochs=2)


class InNumPy(lab.Rule):
    def step(self, X, T):
        (W,) = self.network.weights
        self.network.weights[0] = (W - self.lr * (W @ X - T) @ X.T).numpy()


class InPlace(lab.Rule):
    def step(self, X, T):
        (W,) = self.network.weights
        W[:] = W - self.lr * (W @ X - T) @ X.mT


class Replacing(lab.Rule):
    def step(self, X, T):
        (W,) = self.network.weights
        self.network.weights = [W - self.lr * torch.mm(W @ X - T, X.T)]


class Autograd(lab.Rule):
    def __init__(self, network, lr):
        super().__init__(network, lr)
        self.optimizer = torch.optim.SGD([W.requires_grad_() for W in network.weights], lr)

    def step(self, X, T):
        self.optimizer.zero_grad()
        ((self.network.weights[0] @ X - T) ** 2 / 2).sum().backward()
        self.optimizer.step()


class FromOurGradients(lab.Rule):
    def step(self, X, T):
        for W, slope in zip(self.network.weights, self.network.gradients(X, T), strict=True):
            W -= self.lr * slope


@pytest.mark.parametrize("rule", [InPlace, InNumPy, Replacing, Autograd, FromOurGradients])
def test_an_own_rule_may_use_any_torch_operations(by_hand, rule):
    start, X, T = case("delta")
    net = lab.Net(weights=start.weights[0], output="linear")
    net.train(X, T, rule, 0.05, 5, 3, shuffle=False)
    assert_same(net.weights, by_hand["delta"](start.weights, X, T, 0.05, 5, 3))


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: lab.Net([2, 1]).predict(X.T), "X.T"),
        (lambda: lab.Net([2, 1]).train(X, T.T), "T.T"),
        (lambda: lab.Net([2, 1]).predict(np.vstack([X, np.ones(4)])), "X[:-1]"),
        (lambda: lab.Net([2, 1]).train(X, T > 0, "perceptron"), "2 * T - 1"),
        (lambda: lab.Net([2, 3, 1]).train(X, T, "delta"), "one layer"),
        (lambda: lab.Net([2, 3]).train(X, [0, 1, 2, 1]), "np.eye(3)"),
        (lambda: lab.Net([2, 2]).train(X, [-1, 1, 1, -1]), "np.unique(T)[:, None] == np.ravel(T)"),
        (lambda: lab.Net([2, 1]).train(X, T, test=0.2), "the pair (X_test, T_test)"),
        (lambda: lab.Net([2, 1]).train(X, T, test=(X.T, T)), "in test, X has shape"),
        (lambda: lab.Net(weights={"W": np.ones((1, 3))}), "a list with a matrix for each layer"),
        (lambda: lab.Net([2, 2], output="softmax").train(X, X), "one-hot"),
        (lambda: lab.Net(weights=[np.ones((3, 3)), np.ones((1, 3))]), "needs 4 columns"),
        (lambda: lab.Net([2, 1]).train(X * np.nan, T), "NaN"),
        (lambda: lab.Net([2, 1]).train(X, T, "adam"), "perceptron, delta, backprop"),
        (lambda: lab.Net([2, 1]).train(X, T, batch_size=0), "batch_size"),
        (lambda: lab.Net([2, 1], hidden="sigmoid"), "logistic"),
        (lambda: lab.Net([3, 1]).plot(X, T), "two inputs"),
    ],
)
def test_a_mistake_gets_a_message_that_says_what_to_change(call, advice):
    with pytest.raises(lab.InputError, match=re.escape(advice)):
        call()


def test_vectors_serve_for_one_pattern_and_for_one_output():
    net = lab.Net([2, 3, 1])
    assert net.predict([1, -1]).shape == (1, 1)
    assert_same(net.explain(X, T[0]).changes, net.explain(X, T).changes)


def test_divergence_is_reported_and_its_curve_still_draws():
    with pytest.warns(RuntimeWarning, match="diverged"):
        curves = lab.Net([2, 1]).train(X, T, "delta", lr=5)
    assert curves.diverged
    assert curves.plot().png()


def test_each_call_is_a_run_in_tensorboard(tmp_path):
    net = lab.Net([2, 3, 1])
    for _ in range(2):
        curves = net.train(X, T, epochs=5, test=(X, -T), logdir=tmp_path)
    _, second = sorted(tmp_path.iterdir())
    logged = EventAccumulator(str(second)).Reload().Scalars("curves/test_mse")
    assert [event.value for event in logged] == pytest.approx(curves["test_mse"])


def test_regions_and_errors_follow_targets_of_zero_and_one():
    net = lab.Net(weights=[[[4, 0, 0]]], output="logistic")
    assert net.train(X, X[0] > 0, epochs=1)["train_error"][0] == 0
    regions = net.plot(X, X[0] > 0).axes[0].images[0].get_array()
    assert (regions[0, 0], regions[0, -1]) == (1, 0)


def test_an_explained_update_matches_one_worked_by_hand():
    # φ(ln 3) = 1/2, where φ′ = 3/8.
    net = lab.Net(weights=[[[np.log(3), 0]], [[2, -1]]])
    step = net.explain([1], [1], lr=0.1)
    assert_same(step.outputs, [[[0.5]], [[0]]])
    assert_same(step.deltas, [[[-0.375]], [[-0.5]]])
    assert_same(step.gradients, [[[-0.375, -0.375]], [[-0.25, -0.5]]])
    assert_same(step.changes, [[[0.0375, 0.0375]], [[0.025, 0.05]]])
    assert re.search(r"δₕ = \(Vᵀδₒ\) ⊙ φ′\(H\*\).*\n +-0.3750\n", str(step))
    assert "<td>-0.3750</td>" in step._repr_html_()


@pytest.mark.parametrize("momentum", [0, 0.9])
@pytest.mark.parametrize("rule", ["perceptron", "delta", "backprop", "descent"])
def test_explain_changes_nothing_and_foretells_training(rule, momentum):
    net, X, T = case(rule)
    step = net.explain(X, T, 0.1, rule=rule, momentum=momentum)
    foretold = [W + change for W, change in zip(net.weights, step.changes, strict=True)]
    net.train(X, T, rule, 0.1, 1, momentum=momentum)
    assert_same(net.weights, foretold)


def test_small_changes_keep_their_digits():
    step = lab.Net(weights=[[[np.log(3), 0]], [[2, -1]]]).explain([1], [1], lr=0.001)
    assert str(step).split()[-2:] == ["0.000250", "0.000500"]


def test_large_matrices_are_abridged():
    text = str(lab.Net([50, 40, 30, 20]).explain(np.ones((50, 900)), np.ones((20, 900))))
    assert "δ₁ = (W₂ᵀδ₂) ⊙ φ′(H₁*)" in text
    assert len(text.splitlines()) < 180
    assert max(map(len, text.splitlines())) < 90


def test_the_notebook_runs_and_finds_its_slip(monkeypatch, tmp_path):
    notebook = nbformat.read(Path(__file__).parents[3] / "docs" / "workbench.ipynb", 4)
    monkeypatch.chdir(tmp_path)
    NotebookClient(notebook, timeout=300).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    printed = "".join(output.get("text", "") for output in outputs)
    assert printed.index("Slip: the ½") < printed.index("is right")
    assert sum("image/png" in output.get("data", ()) for output in outputs) == 2


def test_one_layer_may_be_given_as_rows_or_as_a_frame():
    rows = [[1, 2, 3], [4, 5, 6]]
    for given in rows, pd.DataFrame(rows, columns=[*"abc"]):
        assert lab.Net(weights=given).weights[0].tolist() == rows
    assert lab.Net(weights=[[1, 2], [3, 4]]).sizes == [1, 1, 1]
    assert lab.Net(weights=np.array(lab.Net([2, 4, 1]).weights, object)).sizes == [2, 4, 1]


def test_the_delta_rule_on_zeros_and_ones_is_drawn_as_it_was_scored():
    points = np.random.default_rng(0).normal(0, 0.3, (2, 100)) + np.repeat([1, -1], 50)
    labels = np.repeat([1, 0], 50)
    usual, linear = lab.Net([2, 1]), lab.Net([2, 1], output="linear")
    with pytest.warns(RuntimeWarning, match='output="linear"'):
        usual.train(points, labels, "delta", lr=0.001)
    linear.train(points, labels, "delta", lr=0.001)
    pictures = [io.BytesIO(), io.BytesIO()]
    for net, picture in zip((usual, linear), pictures, strict=True):
        net.plot(points, labels).savefig(picture, format="raw")
    assert pictures[0].getvalue() == pictures[1].getvalue()
