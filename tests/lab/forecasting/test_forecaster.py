import logging
import random

import numpy as np
import pandas as pd
import pytest
import torch

from perceptron_lab import Forecaster, InputError
from perceptron_lab.datamodules.mackey_glass import mackey_glass
from perceptron_lab.datamodules.series import Series
from perceptron_lab.forecasting.choices import SeriesChoices
from perceptron_lab.forecasting.fitting import fit
from perceptron_lab.forecasting.groundwork import cut_into_blocks, lay_groundwork

SMALL = {"lags": 2, "layers": 3, "weight_decay": 1e-4, "seeds": 2, "epochs": 15}
STEPS, SHOCKS = np.arange(400), np.random.default_rng(5).normal(size=400)


def rmse_ratio(values):
    summary = Forecaster(seeds=3).fit(values).result_.summary
    baseline = min(summary["persistence_test_mse"], summary["linear_test_mse"])
    return np.sqrt(summary["test_mse"] / baseline), summary["network_helps"]


@pytest.mark.parametrize(
    "values",
    [
        SHOCKS.cumsum(),
        0.3 * STEPS + SHOCKS,
        np.exp(STEPS / 200 + np.sin(STEPS / 2) / 5 + SHOCKS / 50),
    ],
    ids=["random walk", "trend", "growing season"],
)
def test_where_there_is_nothing_to_add_the_baseline_is_matched_and_no_skill_claimed(values):
    ratio, helps = rmse_ratio(values)
    assert ratio <= 1.1
    assert not helps


def test_chaotic_series_are_predicted_far_better_than_by_the_baselines(henon):
    for values in henon, mackey_glass(900)[200:]:
        ratio, helps = rmse_ratio(values)
        assert ratio <= 0.25
        assert helps


def test_the_search_ends_with_a_scout_that_is_nearly_exact(henon):
    clean, noisy = (
        Forecaster(seeds=2).fit(henon + noise * SHOCKS[: len(henon)]).result_.tables["candidates"]
        for noise in (0, 0.02)
    )
    assert clean["rollout_error"].min() < 0.01 < noisy["rollout_error"].min()
    assert len(clean) == 4 < len(noisy)


def test_the_forecast_continues_the_map(henon):
    forecast = Forecaster(**SMALL | {"weight_decay": 0, "epochs": 60}).fit(henon[:-3]).forecast(3)
    assert isinstance(forecast, np.ndarray)
    assert forecast == pytest.approx(henon[-3:], abs=0.01)


def test_smooth_chaos_is_followed_for_a_hundred_steps():
    past, future = np.split(mackey_glass(900, tau=17, start=1.2)[500:], [300])
    forecaster = Forecaster(seeds=3).fit(past)
    assert np.sqrt(np.mean((forecaster.forecast(100) - future) ** 2)) < 0.02 * past.std()
    far = forecaster.forecast(1000)
    assert past.min() - 0.1 < far.min() < far.max() < past.max() + 0.1


def test_the_saved_networks_go_on_from_the_tested_ones_and_learn_the_newest_values(henon):
    series, settings = Series(henon), SeriesChoices(**SMALL)
    groundwork = lay_groundwork(series, cut_into_blocks(henon, settings), settings)
    fitted = fit(series, groundwork, settings)
    tested, saved = fitted.tested.networks, fitted.model.combination.networks
    _, [inputs], [[targets]] = fitted.problem.windows("test")
    before, after = (np.mean((one.predict(inputs) - targets) ** 2) for one in (tested, saved))
    assert after < before


def test_a_given_weight_decay_is_not_passed_off_as_a_choice(henon):
    findings = Forecaster(**SMALL | {"weight_decay": 1}).fit(henon).result_.findings
    assert "weight decay 1 (as given)" in findings["chosen"]


def test_the_band_covers_about_nine_in_ten_and_widens_like_a_random_walk():
    walk = np.random.default_rng(0).normal(size=12_000).cumsum()
    forecaster = Forecaster(**SMALL).fit(walk)
    for level, quantile in (90, 1.645), (0.5, 0.674):
        band = forecaster.forecast_band(9, level)
        widths = (band["upper"] - band["lower"]).to_numpy() / 2
        assert widths[[0, 8]] == pytest.approx([quantile, 3 * quantile], rel=0.15)
    counts = forecaster.model.coverage(9, 0.9).sum()
    assert counts["covered"] / counts["forecasts"] == pytest.approx(0.9, abs=0.05)


def test_the_test_block_has_no_say_in_the_choice_or_the_weights(henon):
    other = np.concatenate([henon[:-52], SHOCKS[:52]])
    first, second = (Forecaster(seeds=1, epochs=8).fit(values).result_ for values in (henon, other))
    pd.testing.assert_frame_equal(first.tables["candidates"], second.tables["candidates"])
    assert first.table["val_mse"].tolist() == second.table["val_mse"].tolist()
    tests = first.tables["predictions"], second.tables["predictions"]
    assert len(tests[0]) == 52
    assert tests[0]["prediction"][0] == pytest.approx(tests[1]["prediction"][0], rel=1e-12)


def test_refitting_forgets_and_a_column_equals_a_vector(henon):
    refitted = Forecaster(**SMALL).fit(SHOCKS).fit(henon[:, None])
    assert (
        refitted.forecast(4).tolist() == Forecaster(**SMALL).fit(list(henon)).forecast(4).tolist()
    )


def test_dates_and_gaps_survive_saving(henon, tmp_path):
    series = pd.Series(henon, pd.date_range("2020-01-01", periods=len(henon)), name="x")
    fitted = Forecaster(**SMALL).fit(series.drop(series.index[[100, -2]])[::-1])
    assert fitted.result_.summary["windows_left_out"] == 3 + 2
    fitted.save(tmp_path / "model.ckpt")
    band = Forecaster.load(tmp_path / "model.ckpt").forecast_band(80)
    pd.testing.assert_frame_equal(band, fitted.forecast_band(80))
    assert band.index[0] == series.index[-1] + pd.Timedelta(days=1)
    assert (band["lower"] < band["upper"]).all()


@pytest.mark.parametrize(
    ("values", "message"),
    [
        *((SHOCKS[:n], f"has {n} values, and at least 24") for n in (0, 8, 23)),
        (np.ones(99), "constant"),
        (np.ones((50, 2)), "one column"),
        (np.where(STEPS % 2, np.nan, SHOCKS), "gaps leave 0"),
        (["a"] * 50, "must hold numbers"),
    ],
)
def test_a_bad_series_is_refused_with_the_cause(values, message):
    with pytest.raises(InputError, match=message):
        Forecaster().fit(values)


@pytest.mark.parametrize("values", [SHOCKS[:24], 1e9 + 2.0 * STEPS[:40], 1e-30 * SHOCKS[:40]])
def test_the_shortest_series_a_straight_line_and_tiny_values_all_work(values):
    forecast = Forecaster(seeds=1, epochs=5).fit(values).forecast(2)
    assert forecast == pytest.approx(values[-2:], abs=3 * np.ptp(values[-9:]))


def test_the_caller_sees_no_output_no_file_and_no_changed_state(
    henon, tmp_path, monkeypatch, capfd
):
    def state():
        loggers = logging.getLogger(), logging.getLogger("lightning.pytorch")
        return (
            random.getstate(),
            np.random.get_state()[1].tolist(),
            torch.get_rng_state().tolist(),
            torch.get_num_threads(),
            torch.is_grad_enabled(),
            [(logger.level, list(logger.handlers)) for logger in loggers],
        )

    import lightning  # noqa: F401  It sets up its own logger once.

    monkeypatch.chdir(tmp_path)
    before = state()
    Forecaster(**SMALL).fit(henon).forecast(3)
    assert state() == before
    assert capfd.readouterr() == ("", "")
    assert not list(tmp_path.iterdir())
