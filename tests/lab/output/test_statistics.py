import numpy as np
import pytest
from scipy import stats

from perceptron_lab.output.statistics import mean, mean_interval, median, quartiles, rate_interval
from perceptron_lab.output.wording import compare


@pytest.mark.parametrize("seed", range(30))
def test_a_winner_is_named_exactly_when_the_paired_t_test_finds_one(seed):
    rng = np.random.default_rng(seed)
    a = rng.normal(size=8)
    b = a + rng.normal(rng.uniform(-1.5, 1.5), size=8)
    test = stats.ttest_rel(a, b)
    assert mean_interval(a - b)[1:] == pytest.approx(tuple(test.confidence_interval()))
    winner = "A beats B" if test.statistic < 0 else "B beats A"
    opening = winner if test.pvalue < 0.05 else "There is no clear difference"
    assert compare("A", a, "B", b, "MSE").startswith(opening)


def test_one_seed_names_no_winner():
    assert "too few seeds" in compare("A", [1], "B", [9], "MSE")
    assert "beats" not in compare("A", [1], "B", [9], "MSE")


def test_a_diverged_network_counts_as_the_worst_everywhere():
    lucky, sound = [1, 1.1, 0.9, *[np.nan] * 5], np.linspace(8, 9, 8)
    assert median(lucky) == mean(lucky) == mean_interval(lucky).value == np.inf
    assert (median(lucky[:5]), quartiles(lucky[:5])) == (1.1, (1, np.inf))
    sentence = "B is safer than A on MSE: they diverged in 0 and in 5 of 8 seeds."
    assert compare("A", lucky, "B", sound, "MSE") == sentence
    assert "cannot be compared" in compare("A", [np.nan], "B", [np.nan], "MSE")


@pytest.mark.parametrize("successes", [0, 13, 200])
def test_a_rates_interval_is_the_exact_binomial_one(successes):
    expected = tuple(stats.binomtest(successes, 200).proportion_ci())
    assert rate_interval(successes, 200)[1:] == pytest.approx(expected)
