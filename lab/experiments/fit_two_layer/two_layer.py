"""A two-layer training job, as the three studies of `fit_two_layer` make it."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from perceptron_lab.engine.history import History
from perceptron_lab.engine.rule_loop import RuleJob, Sets, batch_limit, thinning
from perceptron_lab.models.initialise import initialise
from perceptron_lab.models.measures import CLASSIFICATION
from perceptron_lab.models.network import Network
from perceptron_lab.models.rules import Backprop
from perceptron_lab.output.labels import Status, grid

from .settings import FitTwoLayer

SETTLED = 0.05
"""A network has converged once its training MSE stays within this share of its whole fall."""


def jobs(
    settings: FitTwoLayer,
    name: str,
    sets: Callable[[pd.DataFrame], Sets],
    size: int | str,
    rate: float,
    epochs: int,
    **labelled: Iterable[object],
) -> Iterator[RuleJob]:
    """One for each width, the widest first. `labelled` holds the study's own labels."""
    for width in sorted(settings.layers, reverse=True):
        labels = grid(
            layers=[width],
            **labelled,
            optimizer=["backprop"],
            batch_size=[str(size)],
            lr=[rate],
            weight_decay=[settings.weight_decay],
            bias=[not settings.no_bias],
            seed=settings.seed_range,
        )
        inputs, outputs = map(len, sets(labels[:1])["train"][0])
        yield RuleJob(
            labels=labels,
            name=name,
            network=partial(_network, (inputs, width, outputs), settings.activation),
            data=sets,
            rule=partial(Backprop, momentum=settings.momentum),
            measures=CLASSIFICATION,
            marks=thinning(epochs, 70),
            batch_size=batch_limit(size),
            bias=not settings.no_bias,
        )


def _network(sizes: tuple[int, ...], activation: str, labels: pd.DataFrame) -> Network:
    return initialise(sizes, labels["seed"], activation)


def with_convergence(history: History) -> History:
    """`converged_epoch` is empty for a network whose error never fell by more than that share."""
    mse, table = history.curves["train_mse"], history.table
    fall = mse[0] - mse[-1]
    near = np.abs(mse - mse[-1]) <= SETTLED * fall
    table["converged_epoch"] = np.where(fall > SETTLED * mse[0], history.holds_from(near), np.nan)
    table.loc[table["train_error"] == 0, "status"] = Status.CONVERGED.value
    return history


def settled_epochs(runs: pd.DataFrame) -> pd.Series:
    """Any curve is near its end just before the end. To count, it must stay twice as long again."""
    return runs["converged_epoch"].where(runs["converged_epoch"] <= runs["epochs"] / 3)
