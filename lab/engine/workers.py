"""Runs independent tasks: in this process, in worker processes, or on a Dask cluster.

Wherever a task runs, what it passes to `send` reaches the caller while it is still running.
"""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import Context, ContextVar
from functools import partial
from importlib.util import find_spec
from multiprocessing.connection import Connection, wait
from typing import Any

import cloudpickle
import loky.backend
import torch
lazy import distributed

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.models.compiled.kernel import Kernels, adopt_kernels, own_kernels

Task = Callable[[], Any]
Receiver = Callable[[int, Any], object]
"""Takes a task's number, and a message or the result."""

CAN_FORK = sys.platform == "linux"
"""A forked worker starts with torch and Lightning loaded. A fresh one needs seconds for them."""

POST_EVERY = 0.25
"""Seconds for which a worker gathers messages: live to the eye, and few enough to cost nothing."""

_outbox: ContextVar[Callable[[Any], object]] = ContextVar("outbox")


def send(message: object) -> None:
    """From inside a task, to the caller's `on_message`."""
    _outbox.get()(message)


def run_tasks[T](
    tasks: Sequence[Callable[[], T]],
    jobs: int | None = None,
    scheduler: str | None = None,
    on_message: Receiver = lambda *_: None,
    on_result: Receiver = lambda *_: None,
) -> list[T]:
    """The tasks' results, in order. `on_result` sees each one as soon as it is ready."""
    results: dict[int, T] = {}

    def keep(number: int, result: T) -> None:
        results[number] = result
        on_result(number, result)

    workers = min(jobs or loky.cpu_count(), len(tasks))
    if scheduler:
        _on_cluster(tasks, scheduler, on_message, keep)
    elif workers > 1 and _may_start_workers():
        _on_workers(tasks, workers, on_message, keep)
    else:
        for number, task in enumerate(tasks):
            keep(number, _with_outbox(task, partial(on_message, number)))
    return [results[number] for number in range(len(tasks))]


def run_short_tasks[T](
    tasks: Sequence[Callable[[], T]], jobs: int | None = None, on_result: Receiver = lambda *_: None
) -> list[T]:
    """For work of a few seconds, which repays a fork but not a fresh worker's imports."""
    return run_tasks(tasks, jobs if CAN_FORK else 1, on_result=on_result)


def can_run_aside(jobs: int | None) -> bool:
    return CAN_FORK and (jobs or loky.cpu_count()) > 1 and _may_start_workers()


def run_aside[T](task: Callable[[], T], meanwhile: Task) -> T:
    """The result of a task that a fork runs, while this process does something else."""
    results: dict[int, T] = {}
    _on_workers([task], 1, lambda *_: None, results.__setitem__, meanwhile)
    return results[0]


def _may_start_workers() -> bool:
    """A worker has none of its own, and a thread's fork could copy a lock that another holds."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    return in_main_thread and not multiprocessing.current_process().daemon


def _with_outbox(task: Task, outbox: Callable[[Any], object]) -> Any:
    token = _outbox.set(outbox)
    try:
        return task()
    finally:
        _outbox.reset(token)


def _posting(task: Task, post: Callable[[list[Any]], None]) -> Any:
    """Run a task far from its caller, and post its messages in bundles."""
    bundle: list[Any] = []
    due = 0.0

    def gather(message: object) -> None:
        nonlocal bundle, due
        bundle.append(message)
        if time.monotonic() >= due:
            post(bundle)
            bundle, due = [], time.monotonic() + POST_EVERY

    result = _with_outbox(task, gather)
    post(bundle)
    return result


def _on_workers(
    tasks: Sequence[Task],
    workers: int,
    on_message: Receiver,
    on_result: Receiver,
    meanwhile: Task = lambda: None,
) -> None:
    """A pipe to each worker and no threads, so that however this ends, killing them is enough."""
    waiting = iter(range(len(tasks)))
    busy: dict[Any, int] = {}
    compiled_elsewhere: defaultdict[Connection, Kernels] = defaultdict(dict)

    def hand_out(pipe: Connection) -> None:
        busy.pop(pipe, None)
        if (number := next(waiting, None)) is not None:
            order = number if CAN_FORK else tasks[number]
            pipe.send_bytes(cloudpickle.dumps((order, compiled_elsewhere.pop(pipe, {}))))
            busy[pipe] = number
        else:
            ends[pipe]()  # the system frees its memory while the others work on

    with ExitStack() as stack:
        with _signals_deferred():
            ends = dict(_start_worker(tasks if CAN_FORK else (), stack) for _ in range(workers))
        pipes = list(ends)
        for pipe in pipes:
            hand_out(pipe)
        meanwhile()
        while busy:
            for pipe in filter(wait(list(busy)).__contains__, pipes):
                number, (kind, content) = busy[pipe], _receive(pipe)
                if kind == "error":
                    raise content
                if kind == "result":
                    hand_out(pipe)
                    on_result(number, content)
                elif kind == "kernels":
                    adopt_kernels(content)
                    for other in busy.keys() - {pipe}:
                        compiled_elsewhere[other] |= content
                else:
                    for message in content:
                        on_message(number, message)


def _receive(pipe: Connection) -> tuple[str, Any]:
    try:
        return pickle.loads(pipe.recv_bytes())
    except EOFError, OSError:
        raise OSError("a worker process died, perhaps out of memory: try fewer --jobs") from None


@contextmanager
def _signals_deferred() -> Iterator[None]:
    """Ctrl-C in the middle of a fork would strike the worker too, or be swallowed."""
    caught: list[int] = []
    numbers = signal.SIGINT, signal.SIGTERM
    handlers = {n: signal.signal(n, lambda number, _: caught.append(number)) for n in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for arrived in caught[:1]:
            signal.raise_signal(arrived)


def _start_worker(inherited: Sequence[Task], stack: ExitStack) -> tuple[Connection, Task]:
    """The pipe to it, and the function that ends it."""
    context = multiprocessing.get_context("fork") if CAN_FORK else loky.backend.get_context("loky")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(inherited, theirs), daemon=True)
    process.start()
    theirs.close()
    end = process.kill if CAN_FORK else process.terminate  # loky lacks the first
    for last_to_first in ours.close, process.join, end:
        stack.callback(last_to_first)
    return ours, end


def _serve(inherited: Sequence[Task], pipe: Connection) -> None:
    """A worker's life. It leaves signals to the parent, and does not outlive it."""
    gc.freeze()  # the parent's garbage, with its finalisers, is not ours to collect
    torch.set_num_threads(1)  # OpenMP's threads do not survive a fork: using them would hang
    # Nor does CUDA, whose random state Lightning reads even when it trains on the CPU.
    vars(torch.cuda)["is_available"] = lambda: False
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if inherited:  # a fork holds the parent's end of its own pipe, so it would never see it close
        threading.Thread(target=_exit_with_parent, daemon=True).start()

    def post(kind: str, content: object) -> None:
        pipe.send_bytes(cloudpickle.dumps((kind, content)))

    try:
        while True:
            order, kernels = pickle.loads(pipe.recv_bytes())
            adopt_kernels(kernels)
            task = inherited[order] if inherited else order
            known = own_kernels()
            try:
                # In a new context, without the listeners that came with the fork.
                result = Context().run(_posting, task, partial(post, "messages"))
                if inherited:  # other forks then need not compile the same again
                    post("kernels", {k: v for k, v in own_kernels().items() if k not in known})
                post("result", result)
            except Exception as error:
                error.add_note(f"In a worker process:\n{traceback.format_exc()}")
                post("error", error)
    except EOFError, OSError:  # the parent is gone
        os._exit(1)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _on_cluster(
    tasks: Sequence[Task], address: str, on_message: Receiver, on_result: Receiver
) -> None:
    """Dask reruns the tasks of a worker that it loses."""
    if not find_spec("distributed"):
        raise InputError("--scheduler needs Dask: pip install distributed")
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except OSError, ValueError:
        raise InputError(f"no Dask scheduler answers at {address}") from None
    with client:
        mail = distributed.Queue(client=client)
        running = {
            client.submit(_posting, task, partial(_mail, mail.name, number), pure=False): number
            for number, task in enumerate(tasks)
        }
        while running:
            time.sleep(POST_EVERY / 5)
            done = [future for future in running if future.done()]
            for number, bundle in map(pickle.loads, mail.get(batch=True)):
                for message in bundle:
                    on_message(number, message)
            for future in done:
                on_result(running.pop(future), future.result())


def _mail(queue: str, number: int, bundle: list[Any]) -> None:
    distributed.Queue(queue, distributed.get_client()).put(pickle.dumps((number, bundle)))
