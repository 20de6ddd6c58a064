import numpy as np
import pytest

from perceptron_lab.benchmarks import forecasts
from perceptron_lab.benchmarks.race import race


def test_each_entrant_is_scored_on_the_future_in_the_cases_unit():
    values = np.arange(44) + np.resize([0, 9, 3, -12], 44) + 50.0
    values += np.random.default_rng(0).normal(0, 0.1, 44)
    cases = [forecasts.Case(forecasts.dated(values[:40], "QS"), values[40:], 4, unit=4)]
    errors, band = (race(contest, 1) for contest in forecasts.by_mase("one", cases))
    errors = errors.set_index("entrant")["error"]
    assert errors["last season"] == pytest.approx(1, abs=0.05)
    assert errors[["ours", "statsmodels ETS"]].max() < 0.1
    assert band["error"][0] <= 0.25
