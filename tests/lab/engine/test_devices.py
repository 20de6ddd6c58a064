"""Machines with a GPU. The first test pretends to have one, and the others need one."""

import os

import pandas as pd
import pytest
import torch

import perceptron_lab as lab
from perceptron_lab.engine.workers import run_tasks

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


def test_a_worker_trains_on_the_cpu_although_its_parent_has_used_cuda(monkeypatch):
    def states(parent=os.getpid()):  # noqa: B008
        assert os.getpid() == parent, "Cannot re-initialize CUDA in forked subprocess"
        return []

    def error():
        return lab.fit_mackey(seeds=1, epochs=2).summary["test_mse"]

    expected = error()
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_rng_state_all", states)
    assert run_tasks([error] * 2, jobs=2) == [expected] * 2


@needs_gpu
@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("fit_moons", {"epochs": 2}),
        ("fit_encoder", {"epochs": 20}),
        ("fit_mackey", {"epochs": 3}),
        ("fit_mackey", {"epochs": 30, "optimizer": "adam", "noise": 0.09}),
    ],
)
def test_a_gpu_gives_the_results_of_the_cpu(name, flags):
    cpu, gpu = (getattr(lab, name)(seeds=2, device=d, **flags).table for d in ("cpu", "cuda"))
    pd.testing.assert_frame_equal(gpu, cpu, rtol=0.02)
