"""From the size of a job: whether it is allowed, and how it is cut into populations."""

from collections.abc import Iterable

import numpy as np

from perceptron_lab.datamodules.errors import InputError

from .job import Job, Size

MAX_WEIGHTS, MAX_NETWORK, MAX_DATA, MAX_RECORD = 50_000_000, 50_000_000, 200_000_000, 200_000_000
"""In numbers: a job's weights, one network's tensors, the seeds' data, and all results."""

TABLE_ROW = 60
"""What a network's labels and errors take, in numbers."""

POPULATION_WORKING, POPULATION_DATA, POPULATION_NETWORKS = 6_000_000, 30_000_000, 512
"""A population's working tensors should fit the cache, and its data the memory."""

FEWEST_TO_SHARE = 8
"""Fewer networks than these cost little more than one, so another core would not help."""


def sized(jobs: Iterable[Job]) -> list[tuple[Job, Size]]:
    """Refuses at the first job that passes a limit, so a generator need not make the rest."""
    planned, record = [], 0
    for job in jobs:
        size, networks = job.size(), len(job.labels)
        record += networks * (size.weights + size.record + TABLE_ROW)
        _check(networks * size.weights, MAX_WEIGHTS, "the weights", "--seeds or smaller --layers")
        _check(size.data, MAX_NETWORK, "one network's patterns", "patterns or inputs")
        _check(size.working, MAX_NETWORK, "one update's activities", "patterns or smaller --layers")
        check_data(len(set(job.labels["seed"])) * size.patterns)
        _check(record, MAX_RECORD, "the curves and weights", "--seeds, --epochs or --layers")
        planned.append((job, size))
    return planned


def check_data(numbers: int) -> None:
    _check(numbers, MAX_DATA, "the seeds' data sets", "--seeds or less data")


def _check(numbers: int, limit: int, what: str, fewer: str) -> None:
    if numbers > limit:
        raise InputError(
            f"{what} would take {numbers:,} numbers, past the limit of {limit:,}: use fewer {fewer}"
        )


def populations(job: Job, size: Size, cores: int) -> list[Job]:
    """The fewest equal parts that fit the cache and the memory, and that keep `cores` busy."""
    networks = len(job.labels)
    most = min(
        POPULATION_NETWORKS,
        POPULATION_WORKING // size.working,
        networks if size.shares_data else POPULATION_DATA // size.data,
    )
    count = -(-networks // max(1, most))
    if count < cores:
        count = max(count, min(cores, networks // FEWEST_TO_SHARE))
    elif count < networks:
        count += -count % cores  # or one core would end with a population more than the others
    if count == 1 or not size.divisible:
        return [job]
    return [job.take(rows) for rows in np.array_split(np.arange(networks), min(count, networks))]
