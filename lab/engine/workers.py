"""Runs independent tasks: in this process, in worker processes, or on a Dask cluster."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import as_completed
from contextlib import closing
from typing import TypeVar

import loky
import torch

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.output import progress

T = TypeVar("T")
Finished = Generator[tuple[int, T], None, None]

CAN_FORK = sys.platform == "linux"
"""A forked worker starts with torch and Lightning loaded. A fresh one needs seconds for them."""


def run_tasks(
    tasks: Sequence[Callable[[], T]],
    label: str,
    jobs: int | None = None,
    scheduler: str | None = None,
    on_result: Callable[[int, T], None] | None = None,
) -> list[T]:
    """The tasks' results, in order. `on_result` sees each one as soon as it is ready."""
    workers = min(jobs or loky.cpu_count(), len(tasks))
    if scheduler:
        finished = _on_cluster(tasks, scheduler)
    elif workers > 1 and not multiprocessing.current_process().daemon:
        finished = _on_workers(tasks, workers)
    else:
        finished = ((index, task()) for index, task in enumerate(tasks))
    results = {}
    with progress.bar(label, len(tasks)) as task_ended, closing(finished):
        for index, result in finished:
            results[index] = result
            if on_result:
                on_result(index, result)
            task_ended()
    return [results[index] for index in range(len(tasks))]


def _on_workers(tasks: Sequence[Callable[[], T]], workers: int) -> Finished[T]:
    context = multiprocessing.get_context("fork") if CAN_FORK else None
    pool = loky.ProcessPoolExecutor(workers, context=context, initializer=_start_worker)
    try:
        futures = {pool.submit(task): index for index, task in enumerate(tasks)}
        for future in as_completed(futures):
            yield futures[future], future.result()
    except loky.BrokenProcessPool:
        raise OSError("a worker process died, perhaps out of memory: try fewer --jobs") from None
    except BaseException:
        pool.shutdown(kill_workers=True)
        raise
    pool.shutdown()


def _start_worker() -> None:
    """Leave signals to the parent, and do not outlive it if it is killed."""
    gc.freeze()  # the parent's garbage, with its finalisers, is not ours to collect
    torch.set_num_threads(1)  # OpenMP's threads do not survive a fork: using them would hang
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    progress.silence()

    def exit_with(parent: multiprocessing.process.BaseProcess) -> None:
        parent.join()
        os._exit(1)

    if CAN_FORK:
        parent = multiprocessing.parent_process()
        threading.Thread(target=exit_with, args=[parent], daemon=True).start()


def _on_cluster(tasks: Sequence[Callable[[], T]], address: str) -> Finished[T]:
    """Dask reruns the tasks of a worker that it loses."""
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install distributed") from None
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"no Dask scheduler answers at {address}") from None
    with client:
        futures = {client.submit(task, pure=False): index for index, task in enumerate(tasks)}
        for future in distributed.as_completed(futures, loop=client.loop):
            yield futures[future], future.result()
