"""The training loop of the hand-derived rules. It runs without autograd and without Lightning."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from perceptron_lab.datamodules.patterns import Patterns
from perceptron_lab.models.measures import Measure, measure
from perceptron_lab.models.network import CHUNK, Network, rows_of, with_bias
from perceptron_lab.models.rules import Rule
from perceptron_lab.output import progress
from perceptron_lab.settings import Settings

from .history import History, Study, merge
from .monitor import Monitor, Stopping
from .resources import even_groups, one_thread, workers_for
from .workers import run_tasks

ORDER_STREAM = 2
MOST_ACTIVITIES, MOST_DATA = 1_500_000, 30_000_000
"""The numbers in a population's forward pass, and in its data, past which it is split."""
FEWEST_TO_SHARE = 20
"""Up to this many networks cost little more than one, so a second core would not help."""


@dataclass(frozen=True)
class Job:
    """A population with its data and its rule."""

    labels: pd.DataFrame
    """A row a network, with at least `seed` and `lr`."""
    network: Network
    rule: Callable[[Network, np.ndarray], Rule]
    data: Mapping[str, Sequence[Patterns]]
    """`train`, then any sets that are only measured: one for each network, or one for all."""
    measures: Mapping[str, Measure]
    """The first is the loss."""
    marks: Sequence[int]
    """The epochs at which to measure, from 0 to the last."""
    batch_size: int | None = None
    bias: bool = True
    shuffle: bool = True
    stopping: Stopping = field(default_factory=Stopping)
    snapshots: Container[int] = ()
    train_sample: int | None = None
    """Measure the training curves on this many of the patterns, and not on all."""


def every(interval: int, epochs: int) -> list[int]:
    """Evenly spaced marks that include the first epoch and the last."""
    return [*range(0, epochs, interval), epochs]


def thinning(epochs: int, count: int) -> list[int]:
    """About `count` marks, dense at first, where learning is quick."""
    return [0, *np.unique(np.geomspace(1, epochs, count).round()).astype(int).tolist()]


def batch_limit(size: int | str) -> int | None:
    """`--batch-size` as a job takes it."""
    return None if size == "full" else int(size)


@one_thread()
@torch.inference_mode()
def train(job: Job, device: str = "cpu") -> History:
    rule = job.rule(job.network.to(device), job.labels["lr"].to_numpy())
    monitor = Monitor(rule, job.stopping, job.snapshots)
    stacked = {name: stack(sets, job.bias, device) for name, sets in job.data.items()}
    seeds, owners = np.unique(job.labels["seed"], return_inverse=True)
    shufflers = [np.random.default_rng([ORDER_STREAM, seed]) for seed in seeds]
    orders = np.tile(np.arange(stacked["train"][0].shape[2]), (len(seeds), 1))
    epoch, running = 0, 0

    for mark in job.marks:
        if running != len(rule.rows):
            running, rows = len(rule.rows), rule.rows
            data = {name: [rows_of(A, rows) for A in pair] for name, pair in stacked.items()}
            measured = {**data, "train": [A[:, :, : job.train_sample] for A in data["train"]]}
        while epoch < mark:
            X, T = data["train"]
            if job.shuffle and job.batch_size and job.batch_size < X.shape[2]:
                for rng, order in zip(shufflers, orders, strict=True):
                    rng.shuffle(order)
                index = torch.from_numpy(orders[owners[rule.rows.cpu().numpy()]]).to(device)
                X, T = (A.gather(2, index[:, None].expand_as(A)) for A in (X, T))
            rule.epoch(X, T, job.batch_size)
            epoch += 1
        errors = {
            f"{name}_{kind}": values
            for name, (X, T) in measured.items()
            for kind, values in measure(rule.network, X, T, job.measures).items()
        }
        monitor.review(epoch, errors, last=mark == job.marks[-1])
        progress.within_task(epoch / job.marks[-1])
        if monitor.finished:
            break
    return monitor.history(job.labels)


def stack(
    sets: Sequence[Patterns], bias: bool = True, device: str = "cpu"
) -> tuple[Tensor, Tensor]:
    """X and T. Shorter sets are padded with zero columns, which move no weight."""
    counts = torch.tensor([one.inputs.shape[1] for one in sets])
    width = int(counts.max())
    inputs, targets = (np.zeros((len(sets), len(A), width), np.float32) for A in sets[0])
    for row, (x, t) in enumerate(sets):
        inputs[row, :, : x.shape[1]], targets[row, :, : x.shape[1]] = x, t
    X = with_bias(torch.from_numpy(inputs), bias).mul_(torch.arange(width) < counts[:, None, None])
    return X.to(device), torch.from_numpy(targets).to(device)


def train_all(jobs: Sequence[Job], settings: Settings, workers: int | None = None) -> Study:
    """Train the jobs on all cores, in the order given, so list the slowest first."""
    workers = workers_for(settings.device, settings.jobs or workers)
    pieces = [_pieces(job, workers if len(jobs) <= workers else 1) for job in jobs]
    tasks = [partial(train, piece, settings.device) for group in pieces for piece in group]
    histories = iter(run_tasks(tasks, settings.name, workers))
    return Study([merge([next(histories) for _ in group]) for group in pieces])


def _pieces(job: Job, cores: int) -> list[Job]:
    """The job as populations that fit the cache and the memory, and that keep the cores busy."""
    inputs = job.data["train"][0].inputs
    units, patterns = sum(W.shape[2] for W in job.network.weights), inputs.shape[1]
    # Small batches are measured in chunks, which are larger, but only now and then.
    at_once = max(min(job.batch_size or patterns, patterns), min(CHUNK, patterns) / 10)
    share = max(FEWEST_TO_SHARE, -(-len(job.labels) // cores))
    most = int(min(MOST_ACTIVITIES / (units * at_once), MOST_DATA / inputs.size, share))
    return [
        replace(
            job,
            labels=job.labels.iloc[rows],
            network=job.network[torch.from_numpy(rows)],
            data={
                name: [sets[row] for row in rows] if len(sets) > 1 else sets
                for name, sets in job.data.items()
            },
        )
        for rows in even_groups(len(job.labels), most)
    ]
