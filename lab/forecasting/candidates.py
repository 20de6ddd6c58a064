"""The sweep engine: a grid of configurations and seeds, trained as populations on all cores."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from perceptron_lab.datamodules.windows import Problem
from perceptron_lab.engine.history import History, Study
from perceptron_lab.engine.lightning_loop import Population, fit, schedule_for
from perceptron_lab.engine.resources import check_data, check_size, even_groups, workers_for
from perceptron_lab.engine.workers import CAN_FORK, run_tasks
from perceptron_lab.models.initialise import parameter_count
from perceptron_lab.models.network import CHUNK
from perceptron_lab.output.files import atomically
from perceptron_lab.output.labels import layers_label

from .settings import Sweep, Training

MOST_NETWORKS, MOST_NUMBERS, MOST_DATA = 128, 3_500_000, 30_000_000
"""Bounds on a population: its networks, its largest working tensor, and its noisy data."""


@dataclass(frozen=True)
class Candidate:
    """One problem and one shape, to be trained with each weight decay and each seed."""

    problem: Problem
    layers: tuple[int, ...]
    decays: Sequence[float]
    labels: Mapping[str, object] = field(default_factory=dict)


def train_candidates(
    candidates: Sequence[Candidate],
    settings: Training,
    *,
    own_noise: bool = True,
    store: Path | None = None,
    scheduler: str | None = None,
    snapshots: Container[int] = (),
) -> Study:
    """Train the grid. Populations already saved in `store` are loaded, and new ones are saved.

    With `own_noise` each seed has its own draw of the noise, the same for all candidates, which
    makes comparisons paired. Otherwise all networks see the first seed's draw.
    """
    planned = [
        p
        for candidate in candidates
        for p in _populations(candidate, settings, own_noise, snapshots)
    ]
    paths = [store / f"{index}.pt" for index in range(len(planned))] if store else []
    histories = {
        index: History.from_state(torch.load(path, weights_only=True))
        for index, path in enumerate(paths)
        if path.exists()
    }
    # Slowest first, so that no core is left with a long task at the end.
    pending = sorted(set(range(len(planned))) - set(histories), key=lambda i: -_cost(planned[i]))

    def keep(position: int, history: History) -> None:
        histories[pending[position]] = history
        if store:
            with atomically(paths[pending[position]]) as file:
                torch.save(history.state(), file)

    tasks = [partial(fit, planned[index]) for index in pending]
    # Workers that must import Lightning afresh repay that only on a long sweep.
    jobs = settings.jobs or (None if CAN_FORK or isinstance(settings, Sweep) else 1)
    run_tasks(tasks, "training", workers_for(settings.device, jobs), scheduler, keep)
    return Study([histories[index] for index in range(len(planned))])


def _populations(
    candidate: Candidate, settings: Training, own_noise: bool, snapshots: Container[int]
) -> list[Population]:
    """The grouping depends on the grid alone, so a run can resume with any number of workers."""
    problem = candidate.problem
    sizes = (len(problem.lags), *candidate.layers, 1)
    check_size(len(candidate.decays) * settings.seeds, parameter_count(sizes))
    check_data(settings.seeds * len(problem.series))
    schedule = schedule_for(settings, sizes)
    seeds = np.tile(settings.seed_range, len(candidate.decays))
    labels = pd.DataFrame(
        {
            **candidate.labels,
            "layers": layers_label(candidate.layers),
            "weight_decay": np.repeat(candidate.decays, settings.seeds).astype(float),
            "noise": problem.noise,
            "optimizer": schedule.optimizer,
            "lr": schedule.lr,
            "seed": seeds,
            "noise_seed": seeds if own_noise else settings.seed,
        }
    )
    rows = min(problem.edges[1] - problem.edges[0], problem.most or np.inf)
    width = parameter_count(sizes) if schedule.optimizer == "lm" else sum(sizes)
    most = min(MOST_NETWORKS, MOST_NUMBERS / (width * max(width, min(rows, CHUNK))))
    most = min(most, MOST_DATA / (rows * (sizes[0] if problem.noise and own_noise else 1)))
    rest = schedule, settings.activation, settings.device, snapshots
    groups = even_groups(len(labels), int(most))
    return [Population(problem, sizes, labels.iloc[group], *rest) for group in groups]


def _cost(population: Population) -> int:
    return len(population.labels) * parameter_count(population.sizes)
