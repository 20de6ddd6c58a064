"""How torch runs here: the device, the threads, and the size of a population."""

from collections.abc import Iterator
from contextlib import contextmanager

import loky
import numpy as np
import torch
from threadpoolctl import threadpool_limits

from perceptron_lab.datamodules.errors import InputError

MAX_WEIGHTS, MAX_DATA = 50_000_000, 200_000_000


@contextmanager
def one_thread() -> Iterator[None]:
    """On small tensors more threads are erratic and often slower, so cores get whole populations.

    One thread also keeps results independent of the core count, and is safe in a forked worker.
    """
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def one_core() -> Iterator[None]:
    """The same for NumPy as well. Finding its libraries takes milliseconds, so this wraps a run."""
    with one_thread(), threadpool_limits(1, "blas"):
        yield


def check_device(name: str) -> None:
    try:
        kind = torch.device(name).type
        torch.zeros(1, device=name)
    except (RuntimeError, AssertionError, ImportError):
        kind = None
    if kind not in ("cpu", "cuda", "mps"):
        raise InputError(f"--device {name} is not available here; use --device cpu")


def check_size(networks: int, parameters: int) -> None:
    if networks * parameters > MAX_WEIGHTS:
        raise InputError(
            f"{networks:,} networks of {parameters:,} weights exceed the limit of "
            f"{MAX_WEIGHTS:,} weights in all: use fewer --seeds or smaller --layers"
        )


def check_data(numbers: int) -> None:
    if numbers > MAX_DATA:
        raise InputError(
            f"the seeds' data sets hold {numbers:,} numbers, past the limit of {MAX_DATA:,}: "
            "use fewer --seeds or less data"
        )


def workers_for(device: str, jobs: int | None) -> int:
    """A GPU is used from one process, which a fork could not share."""
    return (jobs or loky.cpu_count()) if device == "cpu" else 1


def even_groups(count: int, most: int) -> list[np.ndarray]:
    """0 … count − 1 in the fewest groups of at most `most`, as equal as can be."""
    return np.array_split(np.arange(count), -(-count // max(1, most)))
