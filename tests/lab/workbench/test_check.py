import math
from functools import partial

import numpy as np
import pytest
import torch

import perceptron_lab as lab

RULES = ["perceptron", "delta", "backprop", "descent"]


@pytest.mark.parametrize("size", [None, 1, 2, 500])
@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_right_code_is_accepted(by_hand, rule, size, dtype):
    def train(weights, X, T, lr, epochs):
        weights = [W.astype(dtype) for W in weights]
        return by_hand[rule](weights, X.astype(dtype), T.astype(dtype), lr, epochs, size)

    assert lab.check(train, rule, batch_size=size)


def test_weights_may_come_back_in_any_usual_form(by_hand):
    right = by_hand["delta"]

    def in_place(weights, *rest):
        weights[0][:] = right(weights, *rest)[0]

    def matrix_in_and_out(W, X, T, lr, epochs):
        X = np.vstack([X, np.ones(X.shape[1])])
        for _ in range(epochs):
            W += lr * (T - W @ X) @ X.T
        return W

    assert lab.check(in_place, "delta")
    assert lab.check(lambda *given: in_place(*given) or [np.float64(0.3)], "delta")
    assert lab.check(lambda *given: ([0.3, 0.2], *by_hand["backprop"](*given)))
    assert lab.check(lambda *given: map(np.ndarray.tolist, right(*given)), "delta")
    assert lab.check(matrix_in_and_out, "delta")
    assert lab.check(lambda *given: right(*given)[0], "delta")
    assert lab.check(lambda *given: (right(*given)[0], [0.3, 0.2]), "delta")
    assert lab.check(lambda *given: (by_hand["backprop"](*given), [0.3, 0.2]))
    assert lab.check(lambda *given: (*by_hand["backprop"](*given), [0.3, 0.2]))


def test_code_that_uses_autograd_and_other_units_is_accepted():
    def train(weights, X, T, lr, epochs):
        W, V = (torch.tensor(A, dtype=torch.float32, requires_grad=True) for A in weights)
        X, T = torch.tensor(X).float(), torch.tensor(T).float()
        optimizer = torch.optim.SGD([W, V], lr)
        for _ in range(epochs):
            optimizer.zero_grad()
            H = torch.tanh(W[:, :-1] @ X + W[:, -1:])
            ((V[:, :-1] @ H + V[:, -1:] - T) ** 2).mean().backward()
            optimizer.step()
        return W, V

    assert lab.check(train, "descent", hidden="tanh", output="linear")
    assert not lab.check(train, "descent")


SLIPS = [
    *((rule, "sign", "sign of the update") for rule in RULES[:3]),
    *((rule, "bias", "bias is never updated.") for rule in RULES[:3]),
    ("perceptron", "less", "< where it should be ≤"),
    ("perceptron", "zero is positive", "counts as class +1"),
    ("perceptron", "t - y", "twice the step"),
    ("delta", "threshold", "thresholded output"),
    ("backprop", "half", "½ is missing from φ′,"),
    ("backprop", "net input", "taken of the net input."),
    ("backprop", "twice", "a second time."),
    ("backprop", "no slope", "φ′ is left out."),
    ("backprop", "row", "wrong bias row"),
    ("backprop", "column", "wrong bias row"),
    ("backprop", "early", "V is updated before"),
    ("backprop", "undamped", "lacks its factor (1 − α)"),
    ("backprop", "reset", "reset in each epoch"),
    ("descent", "early", "V is updated before"),
    ("descent", "no slope", "φ′ is left out"),
    ("descent", "overflow", "softmax overflows"),
]
IN_BATCHES = [*((rule, "mean", "takes the mean") for rule in RULES[:3]), ("descent", "sum", "sum")]


@pytest.mark.parametrize(
    ("rule", "slip", "words", "size"),
    [(*case, size) for case in SLIPS for size in (None, 1)] + [(*c, None) for c in IN_BATCHES],
)
def test_each_slip_is_named_and_no_other(by_hand, rule, slip, words, size):
    dtype = np.float32 if size else np.float64

    def train(weights, X, T, lr, epochs):
        weights = [W.astype(dtype) for W in weights]
        return by_hand[rule](weights, X.astype(dtype), T.astype(dtype), lr, epochs, size, [slip])

    verdict = lab.check(train, rule, size)
    [named] = verdict.slips
    assert not verdict
    assert words in named


def test_two_slips_are_both_named(by_hand):
    first, second = lab.check(partial(by_hand["backprop"], slips=["half", "reset"])).slips
    assert "½" in first
    assert "reset" in second


def test_another_mode_or_momentum_is_pointed_out(by_hand):
    assert "batch_size=1" in str(lab.check(partial(by_hand["perceptron"], size=1), "perceptron"))
    assert "momentum=0" in str(lab.check(partial(by_hand["backprop"], alpha=0)))
    assert lab.check(partial(by_hand["backprop"], alpha=0), momentum=0)


def test_an_unknown_fault_gets_its_place_and_no_name(by_hand, capsys):
    numbers = []

    def train(*given):
        W, V = by_hand["backprop"](*given)
        numbers.append(V[-1, 1])
        V[-1, 1] += 0.001
        return W, V

    verdict = lab.check(train)
    place = f"layer 2, at weights[1][1, 1]: yours is {numbers[0] + 0.001:.6f}, ours is "
    assert f"{place}{numbers[0]:.6f}" in capsys.readouterr().out
    assert not verdict
    assert not verdict.slips


@pytest.mark.parametrize("rule", RULES)
def test_no_slip_is_blamed_for_nan_or_a_slightly_wrong_rate(by_hand, rule):
    for wrong in (
        lambda weights, *rest: [W * np.nan for W in weights],
        lambda weights, X, T, lr, epochs: by_hand[rule](weights, X, T, 1.01 * lr, epochs),
    ):
        verdict = lab.check(wrong, rule)
        assert not verdict
        assert not verdict.slips


def test_an_unknown_fault_gets_a_clue(by_hand):
    def calling(rate, most):
        return lambda W, X, T, lr, epochs: by_hand["backprop"](
            W, X, T, rate * lr, min(epochs, most)
        )

    assert "3 times ours in layer 1, and 3 times ours in layer 2" in str(lab.check(calling(3, 9)))
    assert "One epoch agrees" in str(lab.check(calling(1, 1)))


def test_an_overflow_that_raises_is_laid_to_the_softmax(by_hand, monkeypatch):
    monkeypatch.setattr(np, "exp", np.vectorize(math.exp))
    verdict = lab.check(partial(by_hand["descent"], slips=["overflow"]), "descent")
    assert "the softmax overflows" in str(verdict)


def test_an_exception_is_shown_with_the_students_own_line():
    def train(weights, X, T, lr, epochs):
        return np.linalg.multi_dot([weights[0], X])  # no row of ones

    report = str(lab.check(train))
    assert "ValueError" in report
    assert "[weights[0], X])  # no row of ones" in report
    assert report.count("File") == 1


def test_useless_returns_are_explained(by_hand):
    def shuffling(weights, X, T, lr, epochs):
        order = rng.permutation(X.shape[1])
        return by_hand["delta"](weights, X[:, order], T[:, order], lr, epochs, 1)

    rng = np.random.default_rng(0)
    assert "without a shuffle" in str(lab.check(shuffling, "delta", 1))
    assert "returned nothing" in str(lab.check(lambda *given: None))
    assert "update is lost" in str(lab.check(lambda weights, *rest: weights))
    assert "shape (4, 2)" in str(lab.check(lambda weights, *rest: weights[0].T, "delta"))
    assert "my_train(weights, X, T, lr, epochs)" in str(lab.check(lambda X, T: None))


def descent_with_phi(factor):
    def train(weights, X, T, lr, epochs):
        (W, V), ones = weights, np.ones((1, X.shape[1]))
        X = np.vstack([X, ones])
        for _ in range(epochs):
            H = np.vstack([np.tanh(W @ X / 2), ones])
            out = np.tanh(V @ H / 2)
            delta = (out - T) * (1 - out**2) / 2 * factor(T)
            W -= lr * ((V.T @ delta) * (1 - H**2) / 2)[:-1] @ X.T
            V -= lr * delta @ H.T

    return train


def test_descent_in_place_is_read_with_its_own_units():
    assert lab.check(descent_with_phi(lambda T: 2 / T.size), "descent")
    [slip] = lab.check(descent_with_phi(lambda T: 1 / T.shape[1]), "descent").slips
    assert "2/(KN)" in slip
    unknown = str(lab.check(descent_with_phi(lambda T: 3 / T.size), "descent"))
    assert "phi and phi units" in unknown and "1.5 times ours" in unknown
    assert "-1.5 times ours" in str(lab.check(descent_with_phi(lambda T: -3 / T.size), "descent"))


def test_the_textbooks_perceptron_gets_both_of_its_slips():
    def train(W, X, T, lr, epochs):
        for x, t in list(zip(np.vstack([X, np.ones(X.shape[1])]).T, T.T, strict=True)) * epochs:
            W += lr * np.outer(t - np.where(W @ x > 0, 1, -1), x)

    tie, double = lab.check(train, "perceptron", 1).slips
    assert "class −1" in tie and "twice the step" in double


def test_a_function_of_the_matrix_alone_is_shown_its_own_exception():
    def train(W, X, T, lr, epochs):
        X = np.vstack([X, np.ones((W.shape[1] - len(X), X.shape[1]))])
        return W - lr * (W @ X - T) @ X

    assert "matmul" in str(lab.check(train, "delta"))


def softmax_descent(weights, X, T, lr, epochs, axis=0, shifts=True, passed_back=1):
    (W, V), ones = weights, np.ones(X.shape[1])
    X = np.vstack([X, ones])
    for _ in range(epochs):
        H = np.vstack([np.maximum(W @ X, 0), ones])
        powers = np.exp(V @ H - shifts * (V @ H).max(axis, keepdims=True))
        delta = (powers / powers.sum(axis, keepdims=True) - T) / len(ones)
        hidden = (V[:, :-1].T @ delta**passed_back) * (H[:-1] > 0)
        W, V = W - lr * hidden @ X.T, V - lr * delta @ H.T
    return W, V


@pytest.mark.parametrize("shifts", [True, False])
def test_a_softmax_over_the_patterns_is_named(shifts):
    verdict = lab.check(partial(softmax_descent, axis=1, shifts=shifts), "descent")
    assert "sums over the patterns" in verdict.slips[0] and "relu and softmax" in str(verdict)


def test_a_fault_in_the_hidden_layer_alone_is_placed_there():
    assert lab.check(softmax_descent, "descent")
    assert "look at δₕ" in str(lab.check(partial(softmax_descent, passed_back=3), "descent"))


def test_a_right_update_in_place_does_not_excuse_a_wrong_matrix_returned(by_hand):
    def transposed(weights, *rest):
        weights[0][:] = by_hand["delta"](weights, *rest)[0]
        return [weights[0].T]

    def replaced(weights, *rest):
        weights[0] = weights[0].T

    for train in transposed, replaced:
        assert "in the shapes that they came in" in str(lab.check(train, "delta"))
