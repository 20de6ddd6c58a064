from dataclasses import replace

import numpy as np
import pandas as pd
import torch

from perceptron_lab.datamodules.patterns import XOR, generator
from perceptron_lab.engine import rule_loop as training
from perceptron_lab.engine.monitor import Stopping
from perceptron_lab.engine.rule_loop import Job, train, train_all
from perceptron_lab.experiments.fit_two_layer.settings import FitTwoLayer
from perceptron_lab.models.initialise import initialise
from perceptron_lab.models.measures import CLASSIFICATION
from perceptron_lab.models.rules import Backprop
from perceptron_lab.output.labels import grid


def job(seeds, **options):
    data = {"train": [XOR.draw(16, generator(seed)) for seed in seeds]}
    network, labels = initialise((2, 4, 1), seeds), grid(lr=[0.2], seed=seeds)
    return Job(labels, network, Backprop, data, CLASSIFICATION, range(16), 1, **options)


def test_shuffling_and_stopping_do_not_depend_on_companions():
    stopping = Stopping(solved="train_error")
    together = train(job(range(4), stopping=stopping))
    assert together.table["epochs"].nunique() > 1
    for seed in range(4):
        alone = train(job([seed], stopping=stopping))
        torch.testing.assert_close(alone.network.flat()[0], together.network.flat()[seed])


def test_a_job_split_over_workers_gives_the_same_table(monkeypatch):
    whole = train(job(range(4)))
    monkeypatch.setattr(training, "MOST_ACTIVITIES", 1)
    pd.testing.assert_frame_equal(
        train_all([job(range(4))], FitTwoLayer()).table, whole.table, rtol=1e-3
    )


def test_shuffling_changes_the_path():
    fixed = train(replace(job([0]), shuffle=False))
    assert not np.allclose(fixed.curves["train_mse"], train(job([0])).curves["train_mse"])


def test_autograd_is_off_while_rules_run():
    seen = []

    class Spy(Backprop):
        def epoch(self, *arguments):
            seen.append(torch.is_grad_enabled())

    train(replace(job([0]), rule=Spy))
    assert set(seen) == {False}
