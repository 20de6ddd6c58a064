"""How torch runs here: the device and the threads."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

import torch
from threadpoolctl import threadpool_limits

from perceptron_lab.datamodules.errors import InputError


def shared(
    change: Callable[[], AbstractContextManager[object]],
) -> Callable[[], AbstractContextManager[None]]:
    """For a change to the whole process: the first thread in makes it, and the last out undoes it.

    If each undid its own, a late thread would restore what an early one had set.
    """
    lock, undo, users = threading.Lock(), ExitStack(), 0

    @contextmanager
    def held() -> Iterator[None]:
        nonlocal users
        with lock:
            if not users:
                undo.enter_context(change())
            users += 1
        try:
            yield
        finally:
            with lock:
                users -= 1
                if not users:
                    undo.close()

    return held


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


_one_blas_thread = shared(lambda: threadpool_limits(1, "blas"))


@contextmanager
def one_core() -> Iterator[None]:
    """The same for NumPy as well. Finding its libraries takes milliseconds, so this wraps a run."""
    with one_thread(), _one_blas_thread():
        yield


def check_device(name: str) -> None:
    try:
        kind = torch.device(name).type
        torch.zeros(1, device=name)
    except RuntimeError, AssertionError, ImportError:
        kind = None
    if kind not in ("cpu", "cuda", "mps"):
        raise InputError(f"--device {name} is not available here; use --device cpu")
