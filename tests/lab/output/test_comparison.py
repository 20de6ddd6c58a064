import numpy as np
import pytest
from scipy import stats

from perceptron_lab.output.comparison import EPOCHS, compare, errors, mse
from perceptron_lab.output.statistics import mean
from perceptron_lab.output.wording import count, edge_warning, number, percent, some_of


@pytest.mark.parametrize("seed", range(30))
def test_a_large_gap_has_a_winner_exactly_when_the_paired_t_test_finds_one(seed):
    rng = np.random.default_rng(seed)
    a = rng.normal(size=8)
    b = a + rng.normal(rng.uniform(-1.5, 1.5), size=8)
    test = stats.ttest_rel(a, b)
    expected = ("A" if test.statistic < 0 else "B") if test.pvalue < 0.05 else None
    assert compare(errors("test"), {"A": a, "B": b}, mean).winner == expected


def test_a_sure_but_tiny_gap_is_too_small_to_matter():
    gap = compare(EPOCHS, {"batch": [10] * 20, "sequential": [10] * 16 + [11] * 4})
    assert gap.is_real
    assert gap.told("on XOR") == (
        "On XOR, the gap in epochs between batch and sequential is too small to matter: a median "
        "of 10 against 10."
    )


def test_equal_medians_of_scattered_seeds_are_not_called_equal():
    assert "may be chance" in compare(EPOCHS, {"A": [1, 50, 99], "B": [99, 50, 1]}).told()


def test_one_bad_seed_of_the_worse_side_does_not_hide_the_gap():
    good = np.linspace(1, 1.2, 10)
    assert compare(mse("test"), {"B": 2 * good * [50, *[1] * 9], "A": good}).winner == "A"


@pytest.mark.parametrize(
    ("other", "verdict"),
    [
        ([20, 21, 22], "A is quicker"),
        ([10, 11, 12], "level"),
        ([2, 12, 40], "the seeds show no clear difference"),
        ([1, 1, np.nan], "A is safer"),
    ],
)
def test_a_verdict_tells_a_lead_from_a_tie_from_too_few_seeds(other, verdict):
    gap = compare(EPOCHS, {"A": [10, 11, 12], "B": other})
    assert gap.verdict("{} is quicker", "level") == verdict


def test_one_seed_names_no_winner():
    gap = compare(mse("test"), {"A": [1], "B": [9]})
    assert (gap.winner, gap.told()[:20]) == (None, "One seed cannot rank")


def test_the_side_that_diverges_more_never_wins():
    sides = {"A": [1, 1.1, 0.9, 1, 1, *[np.nan] * 3], "B": np.linspace(8, 9, 8)}
    told = compare(mse("test"), sides).told()
    assert told == "B is safer than A: they diverged in 0 and in 3 of 8 seeds."
    assert "cannot be compared" in compare(EPOCHS, {"A": [np.nan], "B": [np.nan]}).told()


def test_numbers_read_as_a_person_would_write_them():
    assert [count(n, "epoch") for n in (1.0, 2.5, 6000)] == [
        "1 epoch",
        "2.5 epochs",
        "6,000 epochs",
    ]
    assert [some_of(n, 3, "run") for n in (0, 1, 3)] == [
        "none of the 3 runs",
        "1 of 3 runs",
        "all 3 runs",
    ]
    assert [number(x) for x in (0, 0.06123, 0.00306, 12345)] == [
        "0",
        "0.0612",
        "3.06e-03",
        "12,300",
    ]
    assert "diverged" in percent(np.nan)


def test_a_best_value_is_flagged_at_an_edge_beyond_which_there_are_others():
    flagged = [bool(edge_warning(best, (0, 1, 2), "decay")) for best in (0, 1, 2)]
    assert flagged == [False, False, True]
    assert "smallest" in edge_warning(1, (1, 2), "rate")
