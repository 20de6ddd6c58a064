import numpy as np
import pytest

from perceptron_lab.forecasting.classics.periods import find_periods


def test_noise_and_random_walks_seldom_get_a_season():
    draws = np.random.default_rng(0).normal(size=(20, 150))
    assert sum(bool(find_periods(values, [])) for values in [*draws, *draws.cumsum(1)]) <= 3


@pytest.mark.parametrize("period", [5, 12, 17, 60])
def test_any_profile_on_a_trend_is_found_without_dates(period):
    rng = np.random.default_rng(period)
    values = np.tile(rng.normal(size=period), 6) + rng.normal(0.05, 0.1, 6 * period).cumsum()
    assert find_periods(values, []) == [period]


def test_a_week_and_a_year_are_found_without_dates():
    days, noise = np.arange(1100), np.random.default_rng(0).normal(0, 0.1, 1100)
    values = np.resize([0, 0, 0, 0.2, 0.6, 1.2, -1], 1100) + np.sin(2 * np.pi * days / 365.25)
    assert find_periods(values + noise, []) == pytest.approx([7, 365], rel=0.02)


def test_cloudy_days_and_promotions_seldom_make_a_second_season():
    extra = 0
    for rng in map(np.random.default_rng, range(15)):
        sun = np.sin(np.arange(24 * 32) * np.pi / 12).clip(0) * rng.uniform(0.2, 1, 32).repeat(24)
        sales = np.resize([0, 0, 0, 0, 0.2, 0.4, -0.3], 370) + rng.normal(0, 0.05, 370)
        sales[rng.choice(np.arange(10, 350, 9), 4, False)[:, None] + np.arange(5)] += 1
        extra += len(find_periods(sun, [24]) + find_periods(sales, [7])) - 2
    assert extra <= 5  # of 30


@pytest.mark.parametrize(("days", "period", "width"), [(56, 28, 3), (84, 14, 1), (365, 28, 1)])
def test_a_payday_is_a_second_season(days, period, width):
    week = np.resize([100, 100, 110, 110, 130, 160, 70], days)
    sales = week + 60 * ((np.arange(days) - 4) % period < width)
    assert find_periods(sales + np.random.default_rng(0).normal(0, 4, days), [7]) == [7, period]
