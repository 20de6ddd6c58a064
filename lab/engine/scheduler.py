"""The one way to train: jobs go in, and run as populations on all cores or on a cluster."""

import hashlib
from collections.abc import Iterable
from contextlib import nullcontext, suppress
from functools import partial
from itertools import islice
from pathlib import Path

import loky

from perceptron_lab.output.files import Damaged, load_tensors, save_tensors
from perceptron_lab.output.labels import diverged
from perceptron_lab.settings import RESUME_FOLDER, Settings

from . import listeners, sizing, workers
from .history import History, Study, merge
from .job import Job
from .monitor import Measurement
from .resources import one_core

WORTH_WORKERS = 2e9 if workers.CAN_FORK else 1e11
"""The work, in multiplications, that repays starting worker processes."""


def train_all(jobs: Iterable[Job], settings: Settings) -> Study:
    """A history for each job. Raises FloatingPointError if no network at all survives.

    A resumable command saves each population as it ends, and trains only those that it lacks.
    """
    planned = sizing.sized(jobs)
    work = sum(len(job.labels) * size.work for job, size in planned)
    overheads = sorted(size.overhead for _, size in planned)[:-1]  # one is paid in any case
    # A GPU is used from one process, which a fork could not share.
    parallel = settings.device == "cpu" and work + sum(overheads) > WORTH_WORKERS
    # The parts do not depend on --jobs, so neither do the results, nor what a run can resume.
    cores = loky.cpu_count() if parallel else 1
    groups = [
        sizing.populations(job, size, max(1, round(cores * len(job.labels) * size.work / work)))
        for job, size in planned
    ]
    parts = [part for group in groups for part in group]
    costs = [
        len(part.labels) * size.work
        for group, (_, size) in zip(groups, planned, strict=True)
        for part in group
    ]
    with one_core() if parallel else nullcontext():  # which a fork then need not set up
        trained = iter(_train(parts, costs, settings, settings.jobs if parallel else 1))
    histories = [merge(list(islice(trained, len(group)))) for group in groups]
    for listener in listeners.current.get():
        listener.finished([job for job, _ in planned], histories)
    if all(diverged(history.table).all() for history in histories):
        raise FloatingPointError(
            "training diverged in every network: lower the learning rate or the weight decay"
        )
    return Study(histories)


def train(job: Job, device: str = "cpu") -> History:
    """One job, in this process."""
    [history] = train_all([job], Settings(device=device, jobs=1)).histories
    return history


def _train(
    parts: list[Job], costs: list[float], settings: Settings, jobs: int | None
) -> list[History]:
    store = settings.out / RESUME_FOLDER if settings.out and settings.resumable else None
    paths = [store / _file_name(part) for part in parts] if store else []
    histories = {index: saved for index, path in enumerate(paths) if (saved := _load(path))}
    # Slowest first, so that no core is left with a long task at the end.
    pending = sorted(set(range(len(parts))) - set(histories), key=lambda index: -costs[index])
    audience = listeners.current.get()

    def tell(number: int, measurement: Measurement) -> None:
        for listener in audience:
            listener.measured(number, measurement)

    def keep(number: int, history: History) -> None:
        histories[pending[number]] = history
        if store:
            save_tensors(history.state(), paths[pending[number]])

    for listener in audience:
        listener.started([parts[index] for index in pending])
    send = workers.send if audience else _ignore
    tasks = [partial(parts[index].train, settings.device, send) for index in pending]
    workers.run_tasks(tasks, jobs, settings.scheduler, tell, keep)
    return [histories[index] for index in range(len(parts))]


def _ignore(measurement: Measurement) -> None:
    """Nobody is listening."""


def _file_name(population: Job) -> str:
    """Within a run, whose settings are fixed, the labels say which networks these are."""
    return f"{hashlib.sha256(population.labels.to_csv(index=False).encode()).hexdigest()[:16]}.pt"


def _load(path: Path) -> History | None:
    """None if the population is missing or damaged, so that it is trained again."""
    with suppress(FileNotFoundError, Damaged, KeyError, TypeError, ValueError):
        return History.from_state(load_tensors(path))
    return None
