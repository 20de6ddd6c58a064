"""A two-layer training job, as the three studies of `fit_two_layer` make it."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from perceptron_lab.engine.history import History
from perceptron_lab.engine.rule_loop import RuleJob, Sets, batch_limit, thinning
from perceptron_lab.experiments.unlearnt import has_learnt
from perceptron_lab.models.initialise import initialise
from perceptron_lab.models.measures import CLASSIFICATION
from perceptron_lab.models.network import Network
from perceptron_lab.models.rules import Backprop
from perceptron_lab.output.labels import Status, grid, where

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


def with_convergence(history: History, job: RuleJob) -> History:
    """`converged_epoch` is empty for a network that has not learnt, or has decayed to zero."""
    mse, table = history.curves["train_mse"], history.table
    first = job.data(where(table, seed=table["seed"][0]))["train"]  # the seeds' sets are alike
    constants = np.repeat([one.targets.var(1).mean() for one in first], len(table) // len(first))
    near = np.abs(mse - mse[-1]) <= SETTLED * (mse[0] - mse[-1])
    learnt = has_learnt(history, constants)
    table["converged_epoch"] = np.where(learnt, history.holds_from(near), np.nan)
    table.loc[table["train_error"] == 0, "status"] = Status.CONVERGED.value
    return history


def settled_epochs(runs: pd.DataFrame) -> pd.Series:
    """Any curve is near its end just before the end. To count, it must stay twice as long again."""
    return runs["converged_epoch"].where(runs["converged_epoch"] <= runs["epochs"] / 3)
