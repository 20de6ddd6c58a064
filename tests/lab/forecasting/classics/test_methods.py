import numpy as np
import pytest

from perceptron_lab.forecasting.classics.fit import fit_classics
from perceptron_lab.forecasting.classics.methods import (
    Autoregression,
    LastSeason,
    Smoothing,
    autoregression,
)

WALK, AHEAD = np.random.default_rng(0).normal(size=60).cumsum(), np.arange(1, 9)


def test_smoothing_equals_its_recursion():
    alpha, beta, damping, level, trend = method = 0.4, 0.1, 0.9, 1.0, 0.2
    for value in WALK[:50]:
        error = value - (level + damping * trend)
        level, trend = level + damping * trend + alpha * error, damping * trend + beta * error
    [path] = Smoothing(*method).paths(WALK, np.array([50]), AHEAD)
    assert path == pytest.approx(level + trend * np.cumsum(damping**AHEAD))


@pytest.mark.parametrize("of_changes", [False, True])
def test_an_autoregression_equals_its_recursion(of_changes):
    x = list(np.diff(WALK[:50]) if of_changes else WALK[:50])
    for _ in AHEAD:
        x.append(0.1 + 0.5 * (x[-1] - 0.1) - 0.3 * (x[-2] - 0.1))
    method = Autoregression(np.array([0.5, -0.3]), 0.1, of_changes)
    [path] = method.paths(WALK, np.array([50]), AHEAD)
    assert path == pytest.approx(WALK[49] + np.cumsum(x[-8:]) if of_changes else x[-8:])


def test_an_autoregression_finds_its_coefficients():
    x = [0.0, 0.0]
    for shock in np.random.default_rng(0).normal(size=5000):
        x.append(0.5 * x[-1] - 0.3 * x[-2] + shock)
    found = autoregression(np.array(x), of_changes=False).coefficients
    assert found == pytest.approx([0.5, -0.3] + [0] * 28, abs=0.05)


def test_the_last_season_is_repeated():
    [path] = LastSeason(3).paths(np.arange(10), np.array([7]), AHEAD)
    assert path.tolist() == [4, 5, 6, 4, 5, 6, 4, 5]


def test_a_forecast_sees_no_value_from_its_origin_on():
    values = 30 + WALK + 5 * np.sin(np.arange(60) * np.pi / 2)
    blend, origins = fit_classics(values[:40], [4], None).blend, np.array([45, 60])
    other = np.append(values[:45], values[45:] + 20)
    assert blend.periods == [4]
    assert blend.paths(other, origins, AHEAD)[0] == pytest.approx(
        blend.paths(values, origins, AHEAD)[0]
    )
