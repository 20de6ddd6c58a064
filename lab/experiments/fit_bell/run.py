"""Runs `fit-bell`, from its settings to its result."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.patterns import Patterns, bell, generator
from perceptron_lab.engine.history import Study
from perceptron_lab.engine.rule_loop import RuleJob, every, thinning
from perceptron_lab.engine.scheduler import train_all
from perceptron_lab.models.initialise import initialise
from perceptron_lab.models.measures import REGRESSION
from perceptron_lab.models.rules import Backprop
from perceptron_lab.output.labels import grid, where
from perceptron_lab.output.result import Figures, Result
from perceptron_lab.output.statistics import mean, median
from perceptron_lab.output.wording import compare, divergences

from . import figures as draw
from .settings import FitBell

BELL = bell()
WHOLE = BELL.inputs.shape[1]
FEW, SHARES = range(1, 26), (44, 110, 220)
"""Training set sizes: a handful of points, and a tenth, a quarter and half of the grid."""
NOISY_POINTS = 110


def run(settings: FitBell) -> Result:
    widths = sorted(settings.layers)
    shown = min(widths, key=lambda width: abs(width - 10))
    frames = thinning(settings.epochs, 30)
    planned = (job for width in reversed(widths) for job in jobs(settings, width, frames))
    study = train_all(planned, settings)
    table = study.table
    clean = where(table, noise=0.0)

    def medians(rows: pd.DataFrame, column: str) -> pd.Series:
        return rows.groupby("layers")[column].agg(median)

    few, noisy = where(clean, points=FEW[-1]), where(table, points=NOISY_POINTS)
    overview = pd.DataFrame(
        {
            "mse_from_all_points": medians(where(clean, points=WHOLE), "grid_mse"),
            "mse_from_a_quarter": medians(where(noisy, noise=0.0), "grid_mse"),
            "mse_from_a_noisy_quarter": medians(where(noisy, noise=settings.noise), "grid_mse"),
            "mse_from_25_points": medians(few, "grid_mse"),
        }
    )
    whole = Study([h for h in study.histories if h.table["points"].iloc[0] == WHOLE])
    return Result(
        settings,
        table,
        {"grid_mse_median": overview["mse_from_all_points"].to_dict()},
        _findings(table, widths, shown, settings.noise),
        {"widths": overview.rename_axis("hidden_units").reset_index()},
        Figures(
            surfaces=partial(draw.surfaces, whole, sorted({*widths[:3], shown})),
            hidden_size=partial(draw.hidden_size, whole),
            generalisation=partial(draw.generalisation, clean),
            noise=partial(draw.noise, noisy, settings.noise),
        ),
        {"surface": partial(draw.learning, whole.pick(layers=shown), frames)},
    )


def _sets(seed: int, points: int, train_noise: float, test_noise: float) -> dict[str, Patterns]:
    """A seed shuffles the grid once, so its smaller training sets lie inside its larger ones."""
    rng = generator(seed)
    order, noise = rng.permutation(WHOLE), rng.standard_normal(WHOLE)

    def part(columns: np.ndarray, deviation: float) -> Patterns:
        return Patterns(BELL.inputs, BELL.targets + deviation * noise).take(columns)

    sets = {"train": part(order[:points], train_noise)}
    if points == NOISY_POINTS:
        sets |= {"test": part(order[points:], 0), "noisy_test": part(order[points:], test_noise)}
    return sets


def jobs(settings: FitBell, width: int, frames: list[int]) -> list[RuleJob]:
    def data(labels: pd.DataFrame) -> dict[str, list[Patterns]]:
        sets = [_sets(r.seed, r.points, r.noise, settings.noise) for r in labels.itertuples()]
        return {name: [one[name] for one in sets] for name in sets[0]} | {"grid": [BELL]}

    def job(points: Sequence[int], noises: Sequence[float] = (0.0,)) -> RuleJob:
        labels = grid(
            layers=[width],
            optimizer=["backprop"],
            points=points,
            noise=noises,
            seed=settings.seed_range,
        )
        # The gradient is a sum over patterns, so fewer patterns take a larger rate.
        labels["lr"] = settings.lr * WHOLE / np.maximum(labels["points"], FEW[-1])
        whole = points[0] == WHOLE
        count = f"{points[0]} to {points[-1]}" if len(points) > 1 else points[0]
        marks = every(50, settings.epochs) + frames if whole else thinning(settings.epochs, 8)
        return RuleJob(
            labels=labels,
            name=f"width {width}, {count} points" + ", noise {noise:g}" * (len(noises) > 1),
            network=lambda labels: initialise((2, width, 1), labels["seed"]),
            data=data,
            rule=partial(Backprop, momentum=settings.momentum),
            measures=REGRESSION,
            marks=sorted(set(marks)),
            snapshots=frames if whole else (),
        )

    noises = {NOISY_POINTS: sorted({0.0, settings.noise})}
    return [job(FEW), job([WHOLE]), *(job([n], noises.get(n, [0.0])) for n in reversed(SHARES))]


def _findings(table: pd.DataFrame, widths: list[int], shown: int, noise: float) -> dict[str, str]:
    def errors(width: int, points: int, column: str = "grid_mse", noise: float = 0.0) -> pd.Series:
        return where(table, layers=width, points=points, noise=noise)[column]

    def widths_on(other: int, points: int) -> str:
        return compare(
            *(f"width {shown}", errors(shown, points), f"width {other}", errors(other, points)),
            f"the whole grid's MSE, trained on {points} points",
        )

    trend = ", ".join(f"{median(errors(shown, n)):.1e} from {n}" for n in (1, 10, 25, 110, WHOLE))
    clean, noisy = (
        errors(shown, NOISY_POINTS, column) for column in ("test_mse", "noisy_test_mse")
    )
    trained_on_noise = errors(shown, NOISY_POINTS, "test_mse", noise)
    findings = {
        "points": f"With {shown} hidden units the median MSE on the whole grid is {trend} points.",
        "test_noise": f"Noise on the test targets adds {mean(noisy - clean):.2e} to the test "
        f"MSE; its variance is {noise**2:.2e}.",
        "train_noise": compare(
            *("training on clean targets", clean, "training on noisy ones", trained_on_noise),
            f"MSE against the clean function at unseen points (width {shown})",
        ),
    }
    if widths[0] != shown:
        findings["narrow"] = widths_on(widths[0], WHOLE)
    if widths[-1] != shown:
        findings["wide"] = widths_on(widths[-1], FEW[-1])
    return findings | divergences(table)
