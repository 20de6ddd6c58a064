import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.datasets import load_iris

import perceptron_lab as lab
from perceptron_lab.engine.scheduler import train
from perceptron_lab.experiments.fit_bell import run as fit_bell
from perceptron_lab.experiments.fit_bell.settings import FitBell
from perceptron_lab.output.labels import where


def test_the_single_layer_rules_behave_as_the_theory_says():
    result = lab.fit_perceptron(seeds=4, epochs=40)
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


def test_xor_needs_two_hidden_units_and_padding_changes_no_result():
    settings = {"seeds": 3, "epochs": 40, "points": 30}
    result = lab.fit_two_layer(layers=(1, 2, 6), **settings)
    assert result.summary["smallest_separating_width"]["XOR"] == 2
    alone = where(lab.fit_two_layer(layers=2, **settings).table, batch_size="1")
    padded = where(result.table, layers=2, batch_size="1")
    assert padded["test_mse"].to_numpy() == pytest.approx(alone["test_mse"].to_numpy(), rel=1e-2)


def test_the_encoder_nearly_always_succeeds_and_one_hidden_unit_never_does():
    result = lab.fit_encoder()
    assert len(result.table) == 200
    assert result.summary["success_rate"] >= 0.95
    assert result.tables["codes"]["hidden_signs"].nunique() == 8
    assert lab.fit_encoder(layers=1, seeds=5, epochs=200).summary["success_rate"] == 0


def test_ten_hidden_units_fit_the_bell():
    settings = FitBell()
    [whole] = (j for j in fit_bell.jobs(settings, 10, [0]) if j.labels["points"][0] == 441)
    assert train(whole).table["grid_mse"].median() <= 2e-4


def test_the_bell_from_few_points_is_fitted_but_not_generalised():
    table = lab.fit_bell(layers=10, seeds=3, epochs=400).table
    few, quarter = where(table, points=3), where(table, points=110, noise=0)
    assert few["train_mse"].median() < 1e-4 < 1e-2 < few["grid_mse"].median()
    assert (quarter["noisy_test_mse"] - quarter["test_mse"]).mean() == pytest.approx(0.01, rel=0.2)


def test_stochastic_descent_separates_the_moons_long_before_batch_descent():
    accuracy = lab.fit_moons(seeds=3, epochs=30).summary["test_accuracy"]
    assert accuracy["stochastic"] >= 0.99 > 0.9 > accuracy["batch"]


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
    assert {file.stem for file in tmp_path.glob("*.png")} == set(result.figures)
    json.loads((tmp_path / "summary.json").read_text(), parse_constant=pytest.fail)


@pytest.mark.parametrize("run", [lab.fit_perceptron, lab.fit_two_layer])
@pytest.mark.parametrize("rows", [100, 150], ids=["two classes", "three classes"])
def test_the_users_own_table_is_classified(run, rows, tmp_path):
    iris = load_iris()
    frame = pd.DataFrame({"$a_$": 1000 * iris.data[:, 2], "b": iris.data[:, 3]})
    frame.assign(kind=np.array(["$^$", "=x", "z"])[iris.target])[:rows].to_csv(tmp_path / "in.csv")
    result = run(data=tmp_path / "in.csv", target="kind", seeds=2, epochs=40, out=tmp_path / "run")
    assert result.table["test_error"].median() < (0.02 if rows == 100 else 0.3)
    for name in result.animations:
        with Image.open(tmp_path / "run" / f"{name}.gif") as gif:
            assert gif.n_frames > 10
