import os
import signal
import time
from functools import partial

import pytest
import torch

from perceptron_lab.engine import workers
from perceptron_lab.engine.workers import run_tasks, send
from perceptron_lab.models.compiled import kernel
from perceptron_lab.models.initialise import initialise


def waits_to_be_heard(path):
    send("started")
    while not path.exists():
        time.sleep(0.01)
    return path.name


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_message_arrives_while_its_task_runs(tmp_path, jobs):
    tasks = [partial(waits_to_be_heard, tmp_path / str(number)) for number in range(3)]
    results = run_tasks(tasks, jobs, on_message=lambda number, _: (tmp_path / str(number)).touch())
    assert results == ["0", "1", "2"]


def test_workers_that_are_started_afresh_give_the_same(monkeypatch):
    monkeypatch.setattr(workers, "CAN_FORK", False)
    assert run_tasks([partial(pow, 2, n) for n in range(3)], jobs=2) == [1, 2, 4]


def test_a_tasks_error_reaches_the_caller_and_ends_the_others():
    with pytest.raises(ZeroDivisionError):
        run_tasks([partial(time.sleep, 600), lambda: 1 / 0], jobs=2)


def test_a_worker_that_dies_is_an_error_and_not_a_hang():
    with pytest.raises(OSError, match="worker process died"):
        run_tasks([partial(os._exit, 1), partial(time.sleep, 0.1)], jobs=2)


def test_ctrl_c_as_the_workers_start_leaves_none_behind(monkeypatch, capfd):
    children, fork = [], os.fork

    def interrupted_fork():
        children.append(fork())
        os.kill(os.getpid(), signal.SIGINT)  # in the parent and in the child, as a terminal does
        return children[-1]

    monkeypatch.setattr(os, "fork", interrupted_fork)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        run_tasks([partial(time.sleep, 600)] * 2, jobs=2)
    signal.signal(signal.SIGINT, before)
    for child in children:
        with pytest.raises(ProcessLookupError):
            os.kill(child, 0)
    assert capfd.readouterr() == ("", "")


def test_what_a_forked_worker_compiles_serves_its_parent(monkeypatch):
    network, X = initialise((2, 3, 1), range(4)), torch.randn(4, 3, 50)
    kernel.forget_kernels()
    theirs, _ = run_tasks([partial(network.predict, X)] * 2, jobs=2)
    monkeypatch.setattr(kernel, "_compile", pytest.fail)
    assert torch.equal(network.predict(X), theirs)


def test_what_one_worker_has_compiled_serves_the_next_task_of_another(tmp_path):
    network, X = initialise((2, 3, 1), range(4)), torch.randn(4, 3, 50)
    waits = partial(waits_to_be_heard, tmp_path / "compiled")

    def counts():
        (tmp_path / "counted").touch()
        return len(kernel.own_kernels())

    # The first worker compiles, and is then kept busy until the second has taken the last task.
    tasks = [partial(network.predict, X), waits, partial(waits_to_be_heard, tmp_path / "counted")]
    kernel.forget_kernels()
    results = run_tasks([*tasks, counts], 2, on_result=lambda *_: (tmp_path / "compiled").touch())
    assert results[-1] == 1
