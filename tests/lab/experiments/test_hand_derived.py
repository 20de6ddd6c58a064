import json
import math
import re

import numpy as np
import pandas as pd
import pytest
import torch
from PIL import Image
from sklearn.datasets import load_iris

import perceptron_lab as lab
from perceptron_lab.engine.scheduler import train
from perceptron_lab.experiments.fit_bell import run as fit_bell
from perceptron_lab.experiments.fit_bell.samples import sample
from perceptron_lab.experiments.fit_bell.settings import FitBell
from perceptron_lab.experiments.fit_bell.surface import surface_of
from perceptron_lab.models.initialise import initialise
from perceptron_lab.models.network import with_bias
from perceptron_lab.output.labels import where


@pytest.fixture(scope="module")
def perceptron():
    return lab.fit_perceptron(seeds=4, epochs=40)


def test_the_single_layer_rules_behave_as_the_theory_says(perceptron):
    result = perceptron
    rules = where(result.table, study="rules", lr=0.001, bias=True)
    assert set(where(rules, data="separable")["status"]) == {"converged"}
    assert (where(result.table, status="converged")["train_error"] == 0).all()
    assert where(rules, data="XOR")["train_error"].min() > 0.2
    assert where(result.table, data="separable", bias=False)["train_error"].min() > 0.1
    movement = where(rules, data="overlapping").groupby("optimizer")["movement"].median()
    assert movement["delta"] < 0.5 < 5 < movement["perceptron"]
    unstable = where(result.table, data="separable", optimizer="delta", batch_size="full", lr=0.005)
    assert set(unstable["status"]) == {"diverged"}
    accuracy = result.tables["separation"].set_index(["distance", "variance"])["test_accuracy"]
    assert accuracy[8, 0.1] == 1
    assert accuracy[0.5, 10] < 0.65
    balance = result.tables["balance"].set_index("removed")
    assert balance["accuracy_A"]["50% of A"] < balance["accuracy_A"]["50% of B"]


def test_the_single_layer_findings_tell_divergence_from_slowness(perceptron):
    verdict, details = perceptron.findings["mode"].split(". ")
    assert verdict.endswith("only sequential learning converges")
    assert "at η = 0.005, batch learning diverged in all 4 runs, while" in details
    assert "too small to matter" in perceptron.findings["mode_delta"]
    assert "none of the 4 perceptrons converged" in perceptron.findings["training"]
    assert "would average 81.9%" in perceptron.findings["close"]  # Φ(0.5/√0.3)


def test_epochs_are_not_compared_where_a_rule_has_not_converged():
    found = lab.fit_perceptron(epochs=3, lr=0.001, seeds=3, batch_size=1).findings
    assert found["speed"].startswith("Only the perceptron rule converges.")
    assert "the delta rule had not converged after 3 epochs in all 3 runs" in found["speed"]


def test_hidden_units_are_counted_by_most_seeds_and_long_training_overfits():
    result = lab.fit_two_layer(layers=(1, 2, 3, 16), batch_size="full", seeds=6)
    separating = {"overlapping": None, "two lobes": None, "XOR": 2}
    assert result.summary["smallest_separating_width"] == separating
    assert result.summary["sufficient_width"]["overlapping"] == 1
    assert "2 hidden units on XOR, 3 hidden units on the two lobes" in result.findings["smallest"]
    assert result.findings["size"].startswith("Width hardly matters on the overlapping classes; m")
    short, long = (
        where(result.tables[name], data="overlapping", hidden_units=16).iloc[0]
        for name in ("widths", "long")
    )
    assert long["train_error"] < 0.7 * short["train_error"]
    assert long["test_mse"] > 1.2 * short["test_mse"]
    assert np.isnan(short["epochs"])
    assert "16 hidden units overfits" in result.findings["generalisation"]
    missed = where(result.tables["unbalanced"], hidden_units=16).set_index("removed")["val_error"]
    assert missed["25% of each class"] < 0.1 < missed["20% of A left, 80% of A right"]


@pytest.mark.parametrize("activation", ["phi", "logistic", "relu"])
def test_a_bell_network_learns_as_in_a_plain_loop_whatever_it_is_trained_beside(activation, oracle):
    flags = {"activation": activation, "weight_decay": 0.01, "momentum": 0, "lr": 0.002}
    [row] = where(lab.fit_bell(layers=3, seeds=1, epochs=9, **flags).table, points=4).itertuples()
    inputs, T = map(torch.tensor, sample(surface_of(None), 0, 4, 0, 0)["train"])
    X, network = with_bias(inputs[None]), initialise((2, 3, 1), [0], activation).to(torch.float64)

    def loss(outputs, weights):
        penalty = sum(W[:, :, :-1].square().sum() for W in weights)
        return ((outputs - T).square().mean() + 0.01 / 2 * penalty) * 4 / 2  # as ½Σ of 4 points

    for _ in range(9):
        for W, slope in zip(network.weights, oracle.gradient(network, X, loss), strict=True):
            W -= row.lr * slope
    expected = (oracle.outputs(network, network.weights, X) - T).square().mean().item()
    assert row.train_mse == pytest.approx(expected, rel=1e-4)


def test_two_layer_networks_take_an_activation_and_a_weight_decay():
    def error(**flags):
        table = lab.fit_two_layer(layers=4, seeds=1, epochs=30, batch_size=1, **flags).table
        return where(table, data="XOR")["train_mse"].item()

    assert error(activation="relu") != error() < 0.1 < 0.9 < error(weight_decay=1)


def test_a_function_of_any_range_is_scored_in_its_own_units():
    flags = {"layers": 4, "seeds": 2, "epochs": 20}
    small = lab.fit_bell(function=lambda x, y: np.sin(x / 2) * y, **flags)
    large = lab.fit_bell(function=lambda x, y: 7e4 + 1e3 * math.sin(x / 2) * y, **flags)
    assert large.table["grid_mse"].to_numpy() == pytest.approx(1e6 * small.table["grid_mse"], 1e-3)
    x, y = np.meshgrid(*[np.arange(-5, 5.1, 0.5)] * 2)
    assert small.summary["constant_mse"] == pytest.approx(np.var(np.sin(x / 2) * y))
    ticks = large.figures["surfaces"].axes[0].get_zticklabels()
    assert [float(tick.get_text()) for tick in ticks] == pytest.approx([7e4] * len(ticks), abs=6e3)


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda x, y: 1 / x, r"not inf at \(0, -5\)"),
        (lambda x: x, "fails at"),
        (lambda x, y: (x, y), "one finite number"),
        (lambda x, y: 3, "ranges from 3 to 3"),
        ("x + y", "must be a function"),
    ],
)
def test_an_unusable_function_is_refused(function, cause):
    with pytest.raises(lab.InputError, match=cause):
        lab.fit_bell(function=function)


def test_batch_descent_on_the_moons_is_undertrained_and_the_first_epochs_are_drawn():
    result = lab.fit_moons(seeds=3, epochs=200)
    accuracy = result.summary["test_accuracy"]
    assert accuracy["stochastic"] >= 0.99 > 0.9 > accuracy["batch"]
    assert result.tables["rates"]["test_accuracy"].max() > 0.99
    assert "undertrained, not unable" in result.findings["rate"]
    assert list(result.figures["accuracy"].axes[1].lines[0].get_xdata()[:11]) == list(range(11))


def test_the_encoder_nearly_always_succeeds_and_one_hidden_unit_never_does():
    result = lab.fit_encoder()
    assert len(result.table) == 200
    assert result.summary["success_rate"] >= 0.95
    assert result.tables["codes"]["hidden_signs"].nunique() == 8
    assert lab.fit_encoder(layers=1, seeds=5, epochs=200).summary["success_rate"] == 0


def test_ten_hidden_units_fit_the_bell():
    whole = next(fit_bell.jobs(FitBell(), surface_of(None), 0.1, 10))
    assert train(whole).table["grid_mse"].median() <= 2e-4


def test_the_bell_from_few_points_is_fitted_but_not_generalised():
    table = lab.fit_bell(layers=10, seeds=3, epochs=400).table
    few, quarter = where(table, points=3), where(table, points=110, noise=0)
    assert few["train_mse"].median() < 1e-4 < 1e-2 < few["grid_mse"].median()
    assert (quarter["noisy_test_mse"] - quarter["test_mse"]).mean() == pytest.approx(0.01, rel=0.2)


def test_tiny_initial_weights_stall_batch_descent():
    stalled, he = (lab.fit_moons(seeds=3, batch_size="full", init_std=s) for s in (1e-4, None))
    assert stalled.summary["test_accuracy"]["batch"] < 0.6
    assert he.summary["test_accuracy"]["batch"] > 0.85


@pytest.mark.parametrize("run", [lab.fit_two_layer, lab.fit_encoder, lab.fit_bell, lab.fit_moons])
def test_divergence_of_every_network_is_an_error(run):
    with pytest.raises(FloatingPointError, match="diverged in every network"):
        run(lr=1e300, seeds=1, epochs=1, layers=2)


@pytest.mark.parametrize(
    ("run", "settings"),
    [
        (lab.fit_perceptron, {"no_bias": True, "batch_size": 16, "lr": 1e300}),
        (lab.fit_moons, {"points": 200, "layers": (9, 9), "lr": 30, "batch_size": ("full", 1)}),
    ],
)
def test_divergence_of_some_is_reported_and_every_picture_still_draws(run, settings, tmp_path):
    result = run(seeds=6, epochs=3, out=tmp_path, **settings)
    assert "diverged" in set(pd.read_csv(tmp_path / "results.csv")["status"])
    assert "diverged" in str(result)
    assert not re.search(r"\b(nan|inf)\b", str(result))
    assert {file.stem for file in tmp_path.glob("*.png")} == set(result.figures)
    json.loads((tmp_path / "summary.json").read_text(), parse_constant=pytest.fail)


@pytest.mark.parametrize(
    ("run", "rows", "settings"),
    [(lab.fit_perceptron, 100, {"lr": 0.003}), (lab.fit_two_layer, 150, {"layers": 4})],
    ids=["two classes", "three classes"],
)
def test_the_users_own_table_is_classified(run, rows, settings, tmp_path):
    iris = load_iris()
    frame = pd.DataFrame({"$a_$": 1000 * iris.data[:, 2], "b": iris.data[:, 3]})
    frame.assign(kind=np.array(["$^$", "=x", "z"])[iris.target])[:rows].to_csv(tmp_path / "in.csv")
    flags = {"target": "kind", "seeds": 2, "epochs": 40, **settings}
    result = run(data=tmp_path / "in.csv", out=tmp_path / "run", **flags)
    assert where(result.table, bias=True)["test_error"].median() < (0.02 if rows == 100 else 0.3)
    for name in result.animations:
        with Image.open(tmp_path / "run" / f"{name}.gif") as gif:
            assert gif.n_frames > 10 and gif.convert("RGB").getpixel((0, 0)) == (255, 255, 255)
