import numpy as np
import pytest
from scipy import stats

from perceptron_lab.output.statistics import mean, mean_interval, median, quartiles, rate_interval


@pytest.mark.parametrize("seed", range(10))
def test_the_median_and_the_interval_are_the_libraries(seed):
    values = np.random.default_rng(seed).normal(size=(seed + 2, 4))
    for axis in None, 0, 1:
        assert median(values, axis) == pytest.approx(np.median(values, axis))
    expected = tuple(stats.ttest_1samp(values[:, 0], 0).confidence_interval())
    assert mean_interval(values[:, 0])[1:] == pytest.approx(expected)


def test_a_diverged_network_counts_as_the_worst_everywhere():
    lucky = [1, 1.1, 0.9, *[np.nan] * 5]
    assert median(lucky) == mean(lucky) == mean_interval(lucky).value == np.inf
    assert (median(lucky[:5]), quartiles(lucky[:5])) == (1.1, (1, np.inf))


@pytest.mark.parametrize("successes", [0, 13, 200])
def test_a_rates_interval_is_the_exact_binomial_one(successes):
    expected = tuple(stats.binomtest(successes, 200).proportion_ci())
    assert rate_interval(successes, 200)[1:] == pytest.approx(expected)
