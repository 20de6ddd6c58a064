"""What the approximations show, in words."""

import pandas as pd

from perceptron_lab.output.comparison import compare, mse
from perceptron_lab.output.labels import where
from perceptron_lab.output.statistics import mean, median
from perceptron_lab.output.wording import answer, count, divergences, edge_warning, listed, number

from .samples import FEW, NOISY_POINTS, SHARES, WHOLE

CAPTURED = 0.1
"""A network has the shape once it leaves no more than this share of a constant's error."""
MUCH_WORSE = 2
"""The factor by which a wider network falls short, beyond what the seeds would explain."""
ON_GRID = mse("whole-grid")


def findings(table: pd.DataFrame, shown: int, noise: float, constant: float) -> dict[str, str]:
    clean, quarter = where(table, noise=0.0), where(table, points=NOISY_POINTS)
    plain, noisy = (where(quarter, layers=shown, noise=added) for added in (0.0, noise))
    found = {
        **_widths(where(clean, points=WHOLE), constant),
        "points": _few_points(where(clean, layers=shown), constant),
        "wide": _few_units_and_many(where(clean, points=FEW[-1]), constant),
        "shares": _shares(where(clean, layers=shown)),
    }
    if noise:
        sides = {"clean training": plain["test_mse"], "noisy training": noisy["test_mse"]}
        found |= {
            "overfitting": _overfitting(where(quarter, noise=noise)),
            "train_noise": compare(mse("test"), sides).told(
                f"at width {shown}, on clean test targets"
            ),
            "test_noise": "Noise on the test targets alone adds a mean of "
            f"{number(mean(plain['noisy_test_mse'] - plain['test_mse']))} to the test MSE at width "
            f"{shown}; the noise's variance is {number(noise**2)}.",
        }
    return found | divergences(table)


def _medians(runs: pd.DataFrame, by: str, column: str = "grid_mse") -> pd.Series:
    return runs.groupby(by)[column].agg(median)


def _units(width: int) -> str:
    return count(width, "hidden unit")


def _best_width(errors: pd.Series) -> str:
    """The narrowest width that no other improves on by enough to matter."""
    width = errors.index[errors * (1 - ON_GRID.least_share) <= errors.min()][0]
    rest, widest = "", errors.index[-1]
    if errors[widest] > MUCH_WORSE * errors[width]:
        rest = f", while {widest} do worse at this learning rate ({number(errors[widest])})"
    elif width < widest:
        rest = ", and more gain too little to matter"
    warning = edge_warning(width, errors.index, "width", least=1)
    return f"{number(errors[width])} with {_units(width)}{rest}.{warning}"


def _widths(runs: pd.DataFrame, constant: float) -> dict[str, str]:
    errors = _medians(runs, "layers")
    baseline = f"a constant's error ({number(constant)})"
    enough = errors.index[errors <= CAPTURED * constant]
    if enough.empty:
        return {
            "narrow": f"No width removes {1 - CAPTURED:.0%} of {baseline}: the lowest median MSE "
            f"is {number(errors.min())}."
        }
    found = {
        "narrow": f"It takes {_units(enough[0])} to remove {1 - CAPTURED:.0%} of {baseline}. The "
        f"median MSE is then {number(errors[enough[0]])}; it falls to {_best_width(errors)}"
        if errors[enough[0]] * (1 - ON_GRID.least_share) > errors.min()
        else f"Against {baseline}, the median MSE is {_best_width(errors)}"
    }
    if len(too_few := errors[errors.index < enough[0]]):
        left = (f"{number(error)} with {_units(width)}" for width, error in too_few.items())
        found["too_few"] = f"Narrower networks have a median MSE of {listed(left)}."
    return found


def _few_points(runs: pd.DataFrame, constant: float) -> str:
    errors, fitted = (_medians(runs, "points", column)[FEW] for column in ("grid_mse", "train_mse"))
    network, worse = _units(runs["layers"].iloc[0]), errors.index[errors >= constant]
    most = (
        f"From {FEW[-1]} points its median MSE is {number(errors[FEW[-1]])} on the whole grid, "
        f"against {number(fitted[FEW[-1]])} on those points."
    )
    if worse.empty:
        return f"A network of {network} beats a constant even from one point. {most}"
    if worse[-1] == FEW[-1]:
        return f"A network of {network} does not reliably beat a constant from few points. {most}"
    needs = "more than " + count(worse[-1], "point")
    return f"A network of {network} needs {needs} even to beat a constant. {most}"


def _few_units_and_many(runs: pd.DataFrame, constant: float) -> str:
    errors, fitted = (_medians(runs, "layers", column) for column in ("grid_mse", "train_mse"))
    ends = " ".join(
        f"Width {width} has a median MSE of {number(fitted[width])} on its {FEW[-1]} points and "
        f"{number(errors[width])} on the whole grid."
        for width in dict.fromkeys(errors.index[[0, -1]])
    )
    if errors.min() >= constant:
        return f"From {FEW[-1]} points, no width beats a constant. {ends}"
    widest = errors.index[-1]
    many = _widest_against_the_rest(runs, errors) if len(errors) > 1 else ""
    if len(few := fitted.index[(fitted > CAPTURED * constant) & (fitted.index < widest)]):
        many = f"a width of {listed(few, 'or')} underfits, while {many}"
    return answer(f"from {FEW[-1]} points, {many}" if len(errors) > 1 else None, ends)


def _widest_against_the_rest(runs: pd.DataFrame, errors: pd.Series) -> str:
    widest, rival = errors.index[-1], errors.iloc[:-1].idxmin()
    sides = {str(width): where(runs, layers=width)["grid_mse"] for width in (rival, widest)}
    if (winner := compare(ON_GRID, sides).winner) == str(widest):
        return f"the widest, {widest}, does best"
    standing = "does worse than" if winner else "cannot be told from"
    return f"width {widest} {standing} width {rival}"


def _shares(runs: pd.DataFrame) -> str:
    errors = _medians(runs, "points", "test_mse")
    points = {share: n for n, share in SHARES.items()}
    steps = (f"{number(errors[points[share]])} from {share:.0%}" for share in (0.1, 0.2, 0.5, 0.8))
    sides = {f"{share:.0%}": where(runs, points=points[share])["test_mse"] for share in (0.2, 0.8)}
    verdict = compare(mse("test"), sides).verdict("{} does better", "the error hardly changes")
    return answer(
        f"between 20% and 80% of the points, {verdict}",
        f"With {_units(runs['layers'].iloc[0])}, the median MSE on the unseen points is "
        f"{listed(steps)} of the grid.",
    )


def _overfitting(runs: pd.DataFrame) -> str:
    """A wider network overfits if it is nearer to its noisy targets and further from the truth."""
    errors, fitted = (_medians(runs, "layers", column) for column in ("test_mse", "train_mse"))
    best, widest = errors.idxmin(), errors.index[-1]
    sides = {width: where(runs, layers=width)["test_mse"] for width in (best, widest)}
    gap = best != widest and compare(mse("test"), {str(w): e for w, e in sides.items()}).winner
    if gap and fitted[widest] < fitted[best]:
        return (
            f"Wide networks overfit noisy targets. From {best} to {_units(widest)} the median "
            f"training MSE falls from {number(fitted[best])} to {number(fitted[widest])}, while "
            f"that on the clean function at unseen points rises from {number(errors[best])} to "
            f"{number(errors[widest])}."
        )
    return (
        "No width clearly overfits the noisy targets. On the clean function at unseen points, the "
        f"median MSE is lowest with {_units(best)}, at {number(errors[best])}."
    ) + edge_warning(best, errors.index, "width", least=1)
