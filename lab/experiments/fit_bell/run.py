"""Runs `fit-bell`, from its settings to its result."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from perceptron_lab.datamodules.patterns import Patterns
from perceptron_lab.engine.history import Study
from perceptron_lab.engine.rule_loop import RuleJob, every, thinning
from perceptron_lab.engine.scheduler import train_all
from perceptron_lab.experiments.unlearnt import unlearnt
from perceptron_lab.models.activations import ACTIVATIONS
from perceptron_lab.models.initialise import initialise
from perceptron_lab.models.measures import mse
from perceptron_lab.models.network import Activity, Network
from perceptron_lab.models.rules import Backprop
from perceptron_lab.output.labels import grid, where
from perceptron_lab.output.result import Figures, Result
from perceptron_lab.output.statistics import median
from perceptron_lab.output.wording import (
    backprop_used,
    count,
    listed,
    number,
    seeds_used,
    units_used,
)

from . import figures as draw
from .findings import findings
from .samples import FEW, NOISY_POINTS, SHARES, WHOLE, sample
from .settings import FitBell
from .surface import Surface, surface_of

SHOWN_WIDTH = 10
"""Findings and pictures take the width nearest to this, which is ample without being large."""
NOISE_SHARE = 0.1
"""The default noise, as a share of the function's range."""


def run(settings: FitBell) -> Result:
    surface, widths = surface_of(settings.function), sorted(settings.layers)
    usual_noise = float(f"{NOISE_SHARE * surface.scale:.2g}")
    noise = usual_noise if settings.noise is None else settings.noise
    shown = min(widths, key=lambda width: abs(width - SHOWN_WIDTH))
    frames = thinning(settings.epochs, 30)
    planned = (
        j for width in reversed(widths) for j in jobs(settings, surface, noise, width, frames)
    )
    study = train_all(planned, settings)
    table = study.table
    clean, quarter = where(table, noise=0.0), where(table, points=NOISY_POINTS)

    def medians(rows: pd.DataFrame) -> pd.Series:
        return rows.groupby("layers")["grid_mse"].agg(median)

    overview = pd.DataFrame(
        {
            "mse_from_all_points": medians(where(clean, points=WHOLE)),
            "mse_from_a_quarter": medians(where(quarter, noise=0.0)),
            "mse_from_a_noisy_quarter": medians(where(quarter, noise=noise)),
            "mse_from_25_points": medians(where(clean, points=FEW[-1])),
            "mse_of_a_constant": surface.constant_mse,
        }
    )
    whole = Study([h for h in study.histories if h.table["points"].iloc[0] == WHOLE])
    return Result(
        settings,
        table,
        {
            "grid_mse_median": overview["mse_from_all_points"].to_dict(),
            "constant_mse": surface.constant_mse,
        },
        unlearnt(whole, surface.constant_mse)
        or findings(table, shown, noise, surface.constant_mse),
        {"widths": overview.rename_axis("hidden_units").reset_index()},
        Figures(
            surfaces=partial(
                draw.surfaces, surface, whole, sorted({*widths[:3], shown, widths[-1]})
            ),
            hidden_size=partial(draw.hidden_size, whole, surface.constant_mse),
            generalisation=partial(draw.generalisation, clean, surface.constant_mse),
            shares=partial(draw.shares, clean, shown),
            noise=partial(draw.noise, quarter, noise),
        ),
        {"surface": partial(draw.learning, surface, whole.pick(layers=shown), frames)},
        method=_method(settings, surface, noise),
    )


def jobs(
    settings: FitBell, surface: Surface, noise: float, width: int, frames: Sequence[int] = ()
) -> Iterator[RuleJob]:
    def data(labels: pd.DataFrame) -> dict[str, list[Patterns]]:
        sets = [sample(surface, r.seed, r.points, r.noise, noise) for r in labels.itertuples()]
        return {name: [one[name] for one in sets] for name in sets[0]} | {"grid": [surface.scaled]}

    # Unequal sets share a population through zero columns, which a unit must answer with zero.
    can_pad = ACTIVATIONS[settings.activation].forward(torch.zeros(1)).item() == 0
    few = [list(FEW)] if can_pad else [[points] for points in FEW]
    for counts in [WHOLE], *([points] for points in reversed(SHARES)), *few:
        noises = sorted({0.0, noise}) if counts == [NOISY_POINTS] else [0.0]
        labels = grid(
            layers=[width],
            optimizer=["backprop"],
            weight_decay=[settings.weight_decay],
            points=counts,
            noise=noises,
            seed=settings.seed_range,
        )
        # The gradient is a sum over patterns, so fewer patterns take a larger rate.
        labels["lr"] = settings.lr * WHOLE / np.maximum(labels["points"], FEW[-1])
        is_whole = counts == [WHOLE]
        marks = [*every(50, settings.epochs), *frames] if is_whole else thinning(settings.epochs, 8)
        amount = f"{counts[0]} to {counts[-1]} points" if counts[1:] else count(counts[0], "point")
        yield RuleJob(
            labels=labels,
            name=f"width {width}, {amount}" + ", noise {noise:g}" * (len(noises) > 1),
            network=lambda labels: initialise((2, width, 1), labels["seed"], settings.activation),
            data=data,
            rule=partial(Backprop, momentum=settings.momentum),
            measures={"mse": partial(_mse_in_own_units, surface.scale)},
            marks=sorted(set(marks)),
            snapshots=frames if is_whole else (),
        )


def _mse_in_own_units(scale: float, network: Network, activity: Activity, T: Tensor) -> Tensor:
    return mse(network, activity, T) * scale**2


def _method(settings: FitBell, surface: Surface, noise: float) -> dict[str, str]:
    low, high = (number(height) for height in surface.heights(np.array([-0.5, 0.5])))
    function = "f(x, y) = exp(−(x² + y²)/10) − 0.5"
    if settings.function:
        function = f"A function of x and y that ranges from {low} to {high}, scaled for training,"
    return {
        "Data": f"{function} on the {WHOLE} points of a grid from −5 to 5 in steps of 0.5.",
        "Splits": f"Networks learn from all points, from {FEW[0]} to {FEW[-1]} random ones, or "
        f"from {listed((f'{share:.0%}' for share in SHARES.values()), 'or')} of them. All are "
        "scored on the whole grid, and the last kind also on the unseen points alone. The quarter "
        f"is learnt once more with Gaussian noise of deviation {noise:g} on its targets.",
        "Network": f"One hidden layer of {listed(sorted(settings.layers), 'or')} units. "
        f"{units_used(settings.activation, 'phi')}",
        "Rule": f"{backprop_used(settings.momentum, settings.weight_decay)} Each update takes "
        "the whole batch.",
        "Rate": f"η = {settings.lr:g} on the whole grid, and {WHOLE}/n times that on n points, "
        f"with n counted as at least {FEW[-1]}.",
        "Stopping": f"After {count(settings.epochs, 'epoch')}.",
        "Seeds": seeds_used(settings.seed_range, "the initial weights, the points and the noise"),
    }
