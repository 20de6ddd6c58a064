"""What the sweep over noise and depth shows, in words."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from perceptron_lab.output.comparison import Comparison, compare, mse
from perceptron_lab.output.labels import where
from perceptron_lab.output.statistics import mean
from perceptron_lab.output.wording import edge_warning, listed, number, percent

AGAINST = {"test_mse": "noisy", "clean_test_mse": "clean"}
"""The test errors, by their targets."""
THREE, TWO = "the three-layer network", "the two-layer network"


def distinct_errors(tested: pd.DataFrame) -> dict[str, str]:
    """Those of AGAINST that differ: the test block may have no noise."""
    is_clean = np.allclose(tested["test_mse"], tested["clean_test_mse"], atol=0, equal_nan=True)
    return {"test_mse": "clean"} if is_clean else AGAINST


def depths(tested: pd.DataFrame, noise: float) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The chosen three-layer networks, and the two-layer ones."""
    rows = where(tested, noise=noise)
    return rows[rows["second_layer"] > 0], rows[rows["second_layer"] == 0]


def findings(
    table: pd.DataFrame, tested: pd.DataFrame, best: pd.DataFrame, by_decay: pd.DataFrame
) -> dict[str, str]:
    """`best` ranks each width at its best decay, and `by_decay` has means over all the widths."""
    found = {"growth": _growth(tested[tested["second_layer"] > 0]), **_depth(tested)}
    deep, errors = best[best["second_layer"] > 0], by_decay["val_mse"].unstack("noise")
    # Where every mean is infinite there is no best.
    deep = deep[np.isfinite(deep.groupby("noise")["val_mse"].transform("min"))]
    if best["second_layer"].nunique() > 2 and table["seed"].nunique() > 1:
        found |= _second_layer(table, deep) if len(deep) else {"width": _undecided("width")}
    if len(errors) > 1:
        errors = errors.loc[:, np.isfinite(errors.min())]
        found |= _decay(errors) if errors.size else {"trend": _undecided("weight decay")}
    return found


def _undecided(setting: str) -> str:
    return f"No {setting} can be called the best, since networks diverged with each."


def _at(values: pd.Series) -> str:
    """From text by noise level."""
    return listed(f"{text} at σ = {noise:g}" for noise, text in values.items())


def _growth(chosen: pd.DataFrame) -> str:
    noisy, clean = (chosen.groupby("noise")[column].agg(mean) for column in AGAINST)
    opening = ""
    if len(noisy) > 1 and np.isfinite(noisy).all():
        opening = (
            f"From σ = {noisy.index[0]:g} to {noisy.index[-1]:g} the error grows by a factor of "
            f"{number(noisy.iloc[-1] / noisy.iloc[0])}. "
        )
    ending = f" Against the clean series it is {listed(clean.map(number))}."
    return (
        f"{opening}The best three-layer network's mean test MSE is {_at(noisy.map(number))}."
        + ending * (distinct_errors(chosen) == AGAINST)
    )


def _second_layer(table: pd.DataFrame, best: pd.DataFrame) -> dict[str, str]:
    """Even the best and the worst of many widths, whose gap chance widens, may not differ."""
    gaps, winners, spreads = {}, {}, {}
    for noise, ranking in best.groupby("noise"):
        sides = {
            f"{row['second_layer']:g}": where(table, **row)["val_mse"]
            for row in ranking.iloc[[0, -1]][["noise", "second_layer", "weight_decay"]].to_dict(
                "records"
            )
        }
        gap = compare(mse("validation"), sides, mean)
        gaps[noise], winners[noise] = gap.values[1] / gap.values[0] - 1, gap.winner
        first = ranking.iloc[0]
        spreads[noise] = first["val_q3"] / first["val_q1"] - 1
    clear = {noise: width for noise, width in winners.items() if width}
    verdict = "The second layer's width is mostly chance: none is clearly better than another."
    if clear:
        verdict = f"A width that clearly beats the worst is {_at(pd.Series(clear))}."
        verdict += " Elsewhere the choice is mostly chance." * (len(clear) < len(winners))
    picks = best.groupby("noise")["second_layer"].first()
    widths = best["second_layer"].unique()
    warnings = dict.fromkeys(edge_warning(picks[noise], widths, "width", 1) for noise in clear)
    return {
        "width": f"{verdict} The worst width's mean validation MSE is above the best's by "
        f"{_at(pd.Series(gaps).map(percent))}.",
        "width_spread": "Within the best width alone, the seeds' upper quartile lies above the "
        f"lower by {listed(map(percent, spreads.values()))}.",
        "width_chosen": f"The width with the lowest mean is {_at(picks)}.{''.join(warnings)}",
    }


def _decay(errors: pd.DataFrame) -> dict[str, str]:
    """`errors` has a row for each decay, and a column for each noise level."""
    best, weakest = errors.idxmin(), errors.index[0]
    trend = ""
    if len(best) > 1:
        rises = best.is_monotonic_increasing and best.iloc[-1] > best.iloc[0]
        course = "rises" if rises else "does not rise steadily"
        trend = f"The best weight decay {course} with the noise. "
    warnings = dict.fromkeys(edge_warning(decay, errors.index, "weight decay") for decay in best)
    gains, losses = 1 - errors.min() / errors.loc[weakest], errors.iloc[-1] / errors.min() - 1
    found = {
        "trend": f"{trend}Over all widths, the mean validation MSE is lowest with a decay of "
        f"{_at(best.map('{:g}'.format))}.{''.join(warnings)}"
    }
    if np.isfinite(errors.to_numpy()).all():
        is_small = gains.max() <= mse("validation").least_share
        gain = (
            f"Against a decay of {weakest:g}, the best gains {_at(gains.map(percent))}"
            f"{', which is too little to matter' if is_small else ''}."
        )
        if (best == weakest).all():
            gain = f"No decay does better than the weakest, {weakest:g}."
        loss = f" The strongest decay, {errors.index[-1]:g}, loses {listed(losses.map(percent))}"
        found["decay"] = gain + f"{loss} against the best." * bool(losses.any())
    return found


def _depth(tested: pd.DataFrame) -> dict[str, str]:
    def gaps(column: str) -> dict[float, Comparison]:
        found = {}
        for noise in tested["noise"].unique():
            sides = zip((THREE, TWO), (rows[column] for rows in depths(tested, noise)), strict=True)
            found[noise] = compare(mse("test"), dict(sides), mean)
        return found

    noisy = gaps("test_mse")
    winners = pd.Series({noise: gap.winner for noise, gap in noisy.items() if gap.winner})
    verdict = "Neither two layers nor three are clearly better, at any level of noise."
    if len(winners):
        is_by_failures = any(any(noisy[noise].failures) for noise in winners.index)
        verdict = f"The {'safer choice' if is_by_failures else 'clear winner'} is {_at(winners)}."
        verdict += " Elsewhere there is none." * (len(winners) < len(noisy))
    elif tested["seed"].nunique() == 1:
        verdict = "One seed cannot tell."
    own, *other = (_leads(gaps(column), kind) for column, kind in distinct_errors(tested).items())
    return {"depth": f"{verdict} {own}"} | ({"lead": other[0]} if other else {})


def _leads(gaps: Mapping[float, Comparison], targets: str) -> str:
    def lead(gap: Comparison) -> str:
        if any(gap.failures):
            return "unknown, since networks diverged,"
        kind = "real" if gap.winner else "real, but too small to matter"
        two, three = gap.values if gap.names[0] == TWO else gap.values[::-1]
        share = f"{percent(abs(three / two - 1))} {'lower' if three < two else 'higher'}"
        return f"{share} ({kind if gap.is_real else 'within chance'})"

    leads = pd.Series({noise: lead(gap) for noise, gap in gaps.items()})
    return f"Against {targets} targets, the three-layer network's mean test MSE is {_at(leads)}."
