import json

import numpy as np
import pandas as pd
import pytest

import perceptron_lab as lab
from perceptron_lab.datamodules.mackey_glass import mackey_glass
from perceptron_lab.output.labels import where


@pytest.fixture(scope="module")
def main_run(tmp_path_factory):
    return lab.fit_mackey(layers=(8, 6), out=tmp_path_factory.mktemp("run")).folder


def test_the_main_job_meets_its_errors_and_the_baselines_have_their_known_values(main_run):
    summary = json.loads((main_run / "summary.json").read_text())
    # Over 200 rows these are largely luck: other seeds move the median from 3.1e-4 to 3.6e-4.
    assert summary["test_mse_median"] <= 3.8e-4
    assert summary["test_mse"] <= 2.6e-4
    x, t = mackey_glass(11_506), np.arange(1501, 11_501)
    windows = np.stack([x[t - lag] for lag in (20, 15, 10, 5, 0)])
    fresh = lab.Forecaster.load(main_run).model.combination.networks.predict(windows)
    assert np.mean((fresh - x[t + 5]) ** 2) <= 2.35e-4
    assert summary["persistence_test_mse"] == pytest.approx(2.876e-2, rel=1e-3)
    assert summary["linear_test_mse"] == pytest.approx(1.012e-2, rel=1e-3)
    assert summary["test_mse_median"] == pytest.approx(
        pd.read_csv(main_run / "results.csv")["test_mse"].median()
    )


def test_the_reported_error_the_saved_predictions_and_the_checkpoint_agree(main_run):
    saved, x = pd.read_csv(main_run / "predictions.csv"), mackey_glass(1506)
    assert saved.columns.tolist() == ["time", "target", "prediction"]
    assert saved["time"].tolist() == list(range(1306, 1506))
    assert saved["target"].to_numpy() == pytest.approx(x[1306:])
    reported = json.loads((main_run / "summary.json").read_text())["test_mse"]
    assert ((saved["target"] - saved["prediction"]) ** 2).mean() == pytest.approx(reported)
    windows = np.stack([x[np.arange(1301, 1501) - lag] for lag in (20, 15, 10, 5, 0)])
    model = lab.Forecaster.load(main_run).model.combination.networks
    assert model.predict(windows) == pytest.approx(saved["prediction"].to_numpy())
    assert model.predict(windows[:, :1]).shape == (1,)


def test_a_mackey_run_forecasts_the_true_continuation(main_run):
    future = lab.forecast(main_run, steps=15).tables["forecast"]
    assert future["time"].tolist() == list(range(1506, 1521))
    assert future["prediction"].to_numpy() == pytest.approx(mackey_glass(1521)[1506:], abs=0.05)


def test_the_same_seed_gives_the_same_numbers_and_zero_is_a_seed_like_any():
    first, again, other = (lab.fit_mackey(seed=s, seeds=1, epochs=4) for s in (0, 0, 1))
    pd.testing.assert_frame_equal(first.table, again.table, check_exact=True)
    assert first.summary["test_mse"] == pytest.approx(first.summary["test_mse_median"])
    assert first.summary["test_mse"] != other.summary["test_mse"]


def test_a_noisy_fit_shares_one_draw_so_its_mean_cannot_cancel_the_noise():
    result = lab.fit_mackey(noise=0.09, seeds=8, epochs=12, layers=4)
    assert result.table["noise_seed"].nunique() == 1
    assert 0.014 < result.summary["test_mse"] < 0.03
    assert 0.005 < result.summary["clean_test_mse"] < result.summary["test_mse"]


def test_a_large_network_falls_back_to_adam_and_says_so():
    assert "Trained with Adam" in str(lab.fit_mackey(layers=(40, 40), seeds=1, epochs=10))


def test_total_divergence_saves_no_model(tmp_path):
    with pytest.raises(FloatingPointError, match="diverged"):
        lab.fit_mackey(optimizer="sgd", lr=1e9, seeds=2, out=tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {"settings.json", "tensorboard"}


def test_the_clean_sweep_chooses_on_validation_and_tests_only_its_choice(tmp_path):
    result = lab.sweep_mackey(layers=(1, 5), weight_decay=(0, 1e300), seeds=3, out=tmp_path)
    assert (result.summary["best_width"], result.summary["best_weight_decay"]) == (5, 0)
    tested = result.table.dropna(subset="test_mse")
    assert tested.index.equals(where(result.table, width=5, weight_decay=0).index)
    assert "6 of 12 networks diverged" in str(result)
    assert len(list((tmp_path / "tensorboard").glob("width *"))) == 4
    noisy = lab.sweep_noise(
        clean_run=tmp_path, layers=2, noise=0, weight_decay=0, seeds=1, epochs=2
    )
    assert set(noisy.table["layers"]) == {"5", "5 2"}


def test_the_noise_study_pairs_its_seeds_and_does_not_leak():
    result = lab.sweep_noise(first_layer=6, layers=(2, 5), noise=0.09, weight_decay=1e-3, seeds=8)
    table = result.table
    assert (table["noise_seed"] == table["seed"]).all()
    tested = table.dropna(subset="test_mse").pivot(
        index="seed", columns="layers", values="test_mse"
    )
    assert tested.shape == (8, 2)
    assert 1.6e-2 < tested.mean().min() < tested.mean().max() < 2.3e-2
    gap = where(result.tables["differences"], against="noisy")["mse_difference"].item()
    assert gap == pytest.approx(tested.diff(axis=1).iloc[:, 1].mean())
    assert result.tables["cost"]["weights"].tolist() == [43, 53, 77]
    chosen, widths = result.tables["chosen"], result.tables["second_layer"]
    assert chosen["val_mse"].tolist() == [widths.iloc[0, 1], widths.iloc[1:, 1].min()]
    [two, three] = result.figures["second_layer"].axes[0].lines[::-1]
    assert chosen["val_mse"].tolist() == [two.get_ydata()[0], three.get_ydata().min()]


def test_optimisers_are_compared_and_a_rate_that_diverges_is_counted(tmp_path):
    result = lab.sweep_optimizers(lr=(0.01, 0.1, 1e300), seeds=2, epochs=40, layers=4, out=tmp_path)
    rows = result.tables["optimizers"]
    assert where(rows, optimizer="plain backprop")["diverged"].tolist() == [0, 0, 2]
    assert rows["val_mse"].idxmin() == len(rows) - 1  # Levenberg–Marquardt
    assert rows["test_mse"].count() == 3
    assert "does best at η = 0.1" in result.findings["rate"]
    assert "At η = 1e+300 it diverges in both runs" in result.findings["rate"]
    assert (tmp_path / "tensorboard" / "lr 0.1, plain backprop").is_dir()
    with pytest.raises(FloatingPointError):
        lab.sweep_optimizers(optimizer="sgd", lr=1e6, seeds=1, epochs=40)


def test_one_seed_names_no_optimiser_as_the_most_accurate():
    findings = lab.sweep_optimizers(lr=0.01, seeds=1, epochs=20, layers=4).findings
    assert "no other reaches a clearly lower validation error" in findings["optimizers"]


def test_the_grid_over_both_layers_tests_its_ends_and_a_single_layer_of_equal_size():
    result = lab.sweep_layers(first_layer=(1, 4), layers=(2, 3), seeds=2, epochs=10)
    deep = result.table[result.table["second_layer"] > 0].groupby("layers")["val_mse"].median()
    assert result.tables["best_and_worst"]["layers"].tolist() == [deep.idxmin(), deep.idxmax()]
    assert result.tables["depth"]["weights"].tolist() == [29, 43, 43]
    tested = set(result.table.dropna(subset="test_mse")["layers"])
    assert tested == {deep.idxmin(), deep.idxmax(), "4", "6", "4 3"}
    assert "first layer's width 4 lies at the edge" in result.findings["grid"]


def test_the_noise_study_names_clean_targets_and_a_width_from_another_series(tmp_path):
    small = {"layers": 2, "weight_decay": 0, "seeds": 2, "epochs": 5, "rows": 300}
    lab.sweep_mackey(out=tmp_path, **small)
    same, other = (
        lab.sweep_noise(clean_run=tmp_path, noise=0.1, noise_on="train", tau=tau, **small)
        for tau in (25, 17)
    )
    assert "clean_run" not in same.findings and "--tau differed" in other.findings["clean_run"]
    assert "noisy targets" not in str(same) and "Against clean" in same.findings["depth"]
    assert same.tables["differences"]["against"].tolist() == ["clean"]
    assert same.figures["depth"] and same.figures["growth"]


def test_a_lead_is_not_put_down_to_size_for_want_of_seeds():
    findings = lab.sweep_layers(seeds=5, first_layer=8, layers=6).findings
    assert "may be chance" in findings["size"] and "cannot tell whether" in findings["depth"]


def test_one_optimiser_alone_has_its_finding():
    result = lab.sweep_optimizers(seeds=2, optimizer="lm", rows=120, epochs=5)
    assert "Only Levenberg–Marquardt was run" in result.findings["optimizers"]
