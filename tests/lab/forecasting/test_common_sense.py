"""Ordinary series, each with a future that anyone would draw alike."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from perceptron_lab import Forecaster
from perceptron_lab.datamodules.series import from_values
from perceptron_lab.forecasting.updating import updated


def noise(n, size):
    return np.random.default_rng(n).normal(0, size, n)


def fitted(values, step=None, **flags):
    """The networks are trained only for form's sake: they have nothing to add to these."""
    if step:
        values = pd.Series(values, pd.date_range("2021-01-01", periods=len(values), freq=step))
    return Forecaster(seeds=1, epochs=2, lags=1, layers=2, **flags).fit(values)


def band(values, steps, step=None):
    """The prediction, and the lower and upper ends."""
    return fitted(values, step).forecast_band(steps).to_numpy().T


def wave(n, period=12):
    return 10 + np.sin(2 * np.pi * np.arange(n) / period)


@pytest.mark.parametrize(("size", "since"), [(100, 5), (100, 40), (-10, 10)])
def test_a_lasting_shift_moves_the_forecast(size, since):
    values = 100 + noise(200, 3)
    values[-since:] += size
    forecaster = fitted(values)
    assert forecaster.forecast(20) == pytest.approx(100 + size, abs=4)
    assert f" at {200 - since}" in forecaster.result_.findings["shifts"]


@pytest.mark.parametrize("sales", [[48, 55, 43, 52, 58, 47], np.arange(5, 55, 5)])
def test_after_a_late_launch_the_forecast_is_near_the_last_values(sales):
    path, lower, upper = band(np.append(np.zeros(90), sales), 7)
    assert path == pytest.approx(50, abs=6)
    assert (upper - lower > 5).all()


@pytest.mark.parametrize("shape", [lambda t: 1 / (1 + np.exp(14 - t / 7)), lambda t: t / 110])
def test_growth_that_has_ended_is_not_continued(shape):
    path, _, upper = band(1000 * shape(np.arange(160)).clip(max=1) + noise(160, 5), 200)
    assert path == pytest.approx(1000, rel=0.05)
    assert upper.max() < 1200


def test_swings_that_grow_with_the_level_are_followed():
    truth = np.exp(np.arange(96) / 50) * (wave(96) - 7)
    path, *_ = band(truth[:72] * (1 + noise(72, 0.02)), 24, "MS")
    assert path == pytest.approx(truth[72:], rel=0.06)


def test_a_shop_is_forecast_only_for_its_days():
    days = pd.date_range("2023-01-02", periods=77)
    days, week = days[days.day_of_week != 6], [50, 48, 52, 55, 70, 120]
    future = fitted(pd.Series(np.tile(week, 10) + noise(60, 2), days[:60])).forecast(6)
    assert future.index.tolist() == days[60:].tolist()
    assert future.to_numpy() == pytest.approx(week, abs=4)


def test_a_shop_is_forecast_only_for_its_hours():
    hours = pd.date_range("2023-01-02", periods=24 * 10, freq="h")
    hours, day = hours[(hours.hour >= 9) & (hours.hour <= 17)], 50 - 5 * np.abs(np.arange(9) - 4)
    future = fitted(pd.Series(np.tile(day, 9) + noise(81, 1), hours[:81])).forecast(9)
    assert future.index.tolist() == hours[81:].tolist()
    assert future.idxmax().hour == 13


@pytest.mark.parametrize(("months", "step"), [(24, "MS"), (60, "MS"), (36, None)])
def test_a_peak_in_each_december_is_no_spike(months, step):
    year = np.append(np.full(11, 100), 175)
    path, *_ = band(np.resize(year, months) + noise(months, 3), 12, step)
    assert path == pytest.approx(year, abs=10)


@pytest.mark.parametrize(
    ("period", "cycles", "step"), [(365.25, 2.1, "D"), (288, 3, "5min"), (500, 3, None)]
)
def test_a_long_season_is_found_from_a_few_cycles(period, cycles, step):
    n, steps = int(period * cycles), int(period)
    truth = wave(n + steps, period)
    path, *_ = band(truth[:n] + noise(n, 0.1), steps, step)
    assert path == pytest.approx(truth[n:], abs=0.2)


def test_a_day_and_a_week_are_followed_together_and_the_weekend_is_no_shift():
    hours = np.arange(168 * 4)
    truth = wave(len(hours), 24) - 2 * (hours % 168 >= 120)
    forecaster = fitted(truth[:-168] + noise(504, 0.1), "h")
    assert forecaster.result_.summary["seasons"] == [24, 168]
    assert "shifts" not in forecaster.result_.findings
    assert np.abs(forecaster.forecast(168) - truth[-168:]).mean() < 0.1


def test_nights_without_sun_are_no_stuck_sensor():
    truth = (wave(48 * 4, 48) - 10).clip(0)
    forecaster = fitted(truth[:-48] * (1 + noise(144, 0.05)), "30min")
    assert forecaster.result_.summary["ignored"] <= 2
    assert forecaster.forecast(48).to_numpy() == pytest.approx(truth[-48:], abs=0.12)


def test_a_given_season_overrides():
    values = wave(80) + noise(80, 0.1)
    assert fitted(values, "MS", season=5).result_.summary["seasons"] == [5]
    assert fitted(values, "MS", season=1).result_.summary["seasons"] == []


@pytest.mark.parametrize(
    ("where", "value"),
    [(0, 1000), (50, 1000), (-3, 1000), (-1, -5), (slice(-9, -5), 30), (slice(120, 170), 10)],
    ids=["first", "early", "late", "last", "outage", "stuck"],
)
def test_a_fault_of_the_sensor_does_not_move_the_forecast(where, value):
    values = wave(200) + noise(200, 0.1)
    values[where] = value
    path, lower, upper = band(values, 24)
    assert path == pytest.approx(wave(224)[200:], abs=0.15)
    assert upper - lower == pytest.approx(0.45, abs=0.2)


def test_the_band_widens_after_a_gap():
    values = wave(200) + noise(200, 0.1)
    _, *whole = band(values, 24)
    values[-30:-1] = np.nan
    path, lower, upper = band(values, 24)
    assert path == pytest.approx(wave(224)[200:], abs=0.15)
    assert (upper - lower > 1.1 * np.diff(whole, axis=0)).all()


def test_falling_counts_stop_at_zero():
    path, lower, upper = band(np.random.default_rng(0).poisson(np.linspace(300, 3, 100)), 30)
    assert lower.min() == 0
    assert path[-1] < 5
    assert (lower < upper).all()


def test_rare_sales_get_a_band_from_zero_to_a_large_sale():
    rng = np.random.default_rng(0)
    path, lower, upper = band((rng.random(150) < 0.25) * rng.integers(2, 8, 150), 8)
    assert path == pytest.approx(1.1, abs=0.6)
    assert (lower == 0).all()
    assert upper == pytest.approx(6, abs=1.5)


def test_a_percentage_stays_within_100():
    _, lower, upper = band((98 + noise(120, 3)).clip(max=100), 100)
    assert upper.max() == 100
    assert lower.min() > 88


def test_a_wave_without_any_noise_does_not_explode():
    truth = np.sin(np.arange(160) / 1.93) + np.sin(np.arange(160) / 3.7) / 2
    path, lower, upper = band(truth[:60], 100)
    assert np.abs(path).max() < 2
    assert (lower < upper).all()


WEEK = np.array([0.8, 0.75, 0.85, 0.9, 1.2, 1.6, 0.9])


def shop(days):
    """Expected sales, and sales."""
    expected = 200 * np.resize(WEEK, days)
    return expected, np.random.default_rng(days).poisson(expected).astype(float)


@pytest.mark.parametrize("shut", [[-3, -2, -1], [-7, -6, -4, -2], [20, 91, 140, 211, 300, 353]])
def test_days_on_which_a_shop_was_shut_make_no_season_and_no_new_level(shut):
    expected, sales = shop(414)
    sales[:400][shut] = 0
    forecaster = fitted(sales[:400], "D")
    assert forecaster.model.periods == [7]
    assert forecaster.forecast(14).to_numpy() == pytest.approx(expected[400:], rel=0.1)


def test_a_day_that_is_always_zero_stays_zero_when_sales_double():
    expected, sales = (
        x * (np.arange(214) % 7 != 6) * (1 + (np.arange(214) >= 175)) for x in shop(214)
    )
    path, *_ = band(sales[:200], 14, "D")
    assert path == pytest.approx(expected[200:], rel=0.1, abs=0)


def test_a_burst_that_has_nearly_faded_is_no_new_level():
    expected, sales = shop(214)
    sales[192:] += 3000 * np.exp(-np.arange(22) / 2)
    path, *_ = band(sales[:200], 14, "D")
    assert path == pytest.approx(expected[200:], rel=0.1)


def test_a_shift_in_proportion_is_named_with_its_sign_and_size():
    expected, sales = shop(164)
    sales[140:] /= 5
    forecaster = fitted(sales[:150], "D")
    assert forecaster.forecast(14).to_numpy() == pytest.approx(expected[150:] / 5, rel=0.15)
    assert re.search(r"shifted by -(7[89]|8[012])%", forecaster.result_.findings["shifts"])


@pytest.mark.parametrize("places", [[30, 100, 190, 260], [280, 288, 294, 299], [142, 221, 299]])
def test_spikes_make_no_season_and_do_not_hide_each_other(places):
    values = 50 + noise(300, 3)
    values[places] = 300 + np.arange(len(places)) * 150
    assert band(values, 100, "D")[0] == pytest.approx(50, abs=3)


@pytest.mark.parametrize(
    ("length", "middle", "width"), [(60, 32, 7), (56, 30, 8), (150, 80, 18), (400, 300, 25)]
)
def test_an_s_curve_that_is_levelling_off_does_not_speed_up_again(length, middle, width):
    truth = 98 / (1 + np.exp((middle - np.arange(length + 100)) / width))
    path, *_ = band(truth[:length] + noise(length, 0.5), 100)
    assert path == pytest.approx(truth[length:], rel=0.08)


@pytest.mark.parametrize("after", [0, 1, 30])
def test_a_spike_right_after_a_gap_does_not_move_the_forecast(after):
    values = 50 + noise(200, 2)
    values[-after - 16 : -after - 1], values[-after - 1] = np.nan, 125
    path, lower, upper = band(values, 10, "D")
    assert path == pytest.approx(50, abs=3)
    assert upper - lower == pytest.approx(8, abs=4)


def test_a_trend_that_goes_on_across_a_gap_makes_no_spike():
    values = 3 * np.arange(100.0) + noise(100, 0.5)
    values[80:99] = np.nan
    assert not len(fitted(values).model.ignored)


@pytest.mark.parametrize("weeks", [3, 12])
def test_a_day_on_which_a_shop_no_longer_opens_is_forecast_as_closed(weeks):
    truth = np.tile([80.0, 76, 80, 84, 104, 128, 48], 42)
    truth[7 * (40 - weeks) + 5 :: 7] = 0
    path, lower, upper = band(truth[:280] + noise(280, 4) * (truth[:280] > 0), 14, "D")
    assert path == pytest.approx(truth[280:], abs=6)
    assert (upper - lower < 25).all()


@pytest.mark.parametrize("open_days", [1, 2, 5])
def test_closed_days_do_not_narrow_the_band_of_the_open_ones(open_days):
    is_open = np.arange(287) % 7 < open_days
    _, lower, upper = band((100 + noise(280, 15)) * is_open[:280], 7, "D")
    inside = np.diff(norm(100, 15).cdf([lower, upper]), axis=0)[0, :open_days]
    assert ((inside > 0.75) & (inside < 0.99)).all()


def test_rare_events_are_no_spikes():
    values = np.zeros(200)
    values[[28, 47, 63, 82, 152, 194, 199]] = 1, 2, 1, 1, 1, 1, 1
    assert not len(fitted(values, "D").model.ignored)


def test_two_seasons_do_not_both_add_the_same_peak():
    days = pd.date_range("2021-01-01", periods=730)
    assert band(100 + 900 * (days.day == 1) + noise(730, 10), 70, "D")[0].max() < 1200


def test_it_says_when_a_series_is_too_short_for_its_year():
    forecaster = fitted(wave(550, 365.25) + noise(550, 0.2), "D")
    assert "365.25 steps would need 730 values" in forecaster.result_.findings["seasons"]


@pytest.mark.parametrize(("ceiling", "since"), [(100, 5), (640, 10)])
def test_a_rise_that_has_met_a_ceiling_stays_there(ceiling, since):
    values = np.append(np.linspace(0.4, 0.97, 70) + noise(70, 0.005), np.ones(since)) * ceiling
    assert band(values, 24)[0] == pytest.approx(ceiling, rel=0.01)


def test_a_price_list_has_no_season():
    prices = 9.99 + np.repeat([0, 1, 2, 3.5], [21, 35, 30, 14])
    assert fitted(prices, "W").model.periods == []


@pytest.mark.parametrize(
    "values",
    [
        np.append(np.zeros(23), [113.6, 69.7, 543, 330.2, 201]),
        np.append(np.zeros(24), [-6.5, 0, -7.1, -8.1]),
        np.concatenate([np.zeros(132), [42.5, np.nan, 55, 60, 54.4], 50 + noise(25, 5)]),
        (np.arange(401) % 7 == 0) * (50 + noise(401, 1)),
    ],
    ids=[
        "a spike among the few values of a launch",
        "an exact step",
        "a launch just before the test block",
        "open one day a week",
    ],
)
def test_a_series_with_few_usable_values_gets_a_band_of_some_width(values):
    path, lower, upper = band(values, 14, "D")
    assert ((lower <= path) & (path <= upper) & (lower < upper)).all()


@pytest.mark.parametrize("days", [2, 7])
def test_a_promotion_that_has_just_ended_is_no_new_level(days):
    expected, sales = shop(384)
    sales[369 - days : 369] *= 2.5
    assert band(sales[:370], 14, "D")[0] == pytest.approx(expected[370:], rel=0.1)


@pytest.mark.parametrize(("factor", "days"), [(2.5, 2), (2.5, 8), (0.3, 4)])
def test_the_band_holds_both_levels_while_a_shift_is_young(factor, days):
    expected, sales = shop(384)
    sales[370 - days :] *= factor
    _, lower, upper = band(sales[:370], 14, "D")
    for future in expected[370:], factor * expected[370:]:
        assert np.mean((lower < future) & (future < upper)) > 0.8


@pytest.mark.parametrize(("step", "zeros"), [("D", 8), ("D", 20), ("MS", 3), ("MS", 7), ("W", 40)])
def test_sales_that_have_ceased_stay_at_zero(step, zeros):
    sales = shop(140)[1] if step == "D" else 200 + noise(140, 10)
    sales[-zeros:] = 0
    path, lower, upper = band(sales, 14, step)
    assert not path.any() and not lower.any()
    assert (upper > 150).all() if zeros < 28 else (upper < 5).all()


def test_a_business_that_rests_each_winter_opens_again():
    sales = np.resize([0, 0, 0, 40, 80, 120, 150, 140, 90, 30, 0, 0], 75) * (1 + noise(75, 0.05))
    assert band(sales, 4, "MS")[0] == pytest.approx([40, 80, 120, 150], rel=0.25)


@pytest.mark.parametrize(
    "end", [[np.nan] * 12 + [0] * 3, [0, np.nan] * 3 + [0], [100] * 12 + [0] * 3]
)
def test_gaps_around_the_last_zeros_leave_the_band_its_reach(end):
    path, _, upper = band(np.append(100 + noise(60, 5), end), 4, "MS")
    assert not path.any() and (upper > 90).all() and (upper < 150).all()


def test_networks_have_no_say_once_a_newer_file_ends_in_zeros(tmp_path, henon):
    series = pd.Series(np.append(50 + 30 * henon, np.zeros(10)), name="y")
    forecaster = Forecaster(seeds=2, epochs=30, lags=2).fit(series[:-10])
    assert forecaster.model.combination.uses_networks
    future = updated(forecaster.model, from_values(series)).future(50, 0.9)
    assert not future["prediction"].any() and future["upper"].between(50, 110).all()


def test_an_off_season_without_any_sale_is_no_end():
    year = np.array([200, 180, 120, 60, 15, 2, 1, 3, 20, 80, 150, 190])
    sales = np.resize(year, 56) * (1 + noise(56, 0.05))
    sales[-3:] = 0
    assert band(sales, 6, "MS")[0][2:] == pytest.approx(np.roll(year, 2)[:4], rel=0.3)


def test_a_yearly_peak_that_doubles_is_no_promotion():
    sales = 100 + noise(130, 4)
    sales[48:52] += 40
    sales[100:104] += 80
    assert band(sales, 30, "W")[0][23:26].min() > 125


def test_a_refill_in_the_last_value_is_no_spike():
    ends = np.cumsum(np.random.default_rng(0).integers(30, 70, 8))
    level = np.concatenate([np.linspace(100, 20, n) for n in np.diff(ends, prepend=0)] + [[100]])
    assert band(level + noise(len(level), 1), 1)[0] == pytest.approx(100, abs=10)


def test_the_band_after_final_zeros_reaches_a_negative_level():
    _, lower, _ = band(np.append(noise(100, 5) - 100, np.zeros(8)), 3, "D")
    assert (lower < -100).all()
