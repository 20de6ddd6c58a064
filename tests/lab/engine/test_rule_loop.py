from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from perceptron_lab.datamodules.patterns import XOR, Patterns, generator
from perceptron_lab.engine import scheduler, sizing
from perceptron_lab.engine.monitor import Stopping
from perceptron_lab.engine.rule_loop import RuleJob
from perceptron_lab.engine.scheduler import train, train_all
from perceptron_lab.experiments.fit_two_layer.settings import FitTwoLayer
from perceptron_lab.models.initialise import initialise
from perceptron_lab.models.measures import CLASSIFICATION, REGRESSION
from perceptron_lab.models.rules import Backprop, DeltaRule
from perceptron_lab.output.labels import grid


def job(seeds, **options):
    return RuleJob(
        labels=grid(lr=[0.2], seed=seeds),
        network=lambda labels: initialise((2, 4, 1), labels["seed"]),
        data=lambda labels: {"train": [XOR.draw(16, generator(s)) for s in labels["seed"]]},
        rule=Backprop,
        measures=CLASSIFICATION,
        marks=range(16),
        batch_size=1,
        **options,
    )


def test_shuffling_and_stopping_do_not_depend_on_companions():
    stopping = Stopping(solved="train_error")
    together = train(job(range(4), stopping=stopping))
    assert together.table["epochs"].nunique() > 1
    for seed in range(4):
        alone = train(job([seed], stopping=stopping))
        torch.testing.assert_close(alone.network.flat()[0], together.network.flat()[seed])


def test_a_job_split_over_workers_gives_the_same_table(monkeypatch):
    whole = train(job(range(4)))
    monkeypatch.setattr(sizing, "POPULATION_WORKING", 1)
    monkeypatch.setattr(scheduler, "WORTH_WORKERS", 0)
    pd.testing.assert_frame_equal(
        train_all([job(range(4))], FitTwoLayer()).table, whole.table, rtol=1e-3
    )


def test_shuffling_changes_the_path():
    fixed = train(replace(job([0]), shuffle=False))
    assert not np.allclose(fixed.curves["train_mse"], train(job([0])).curves["train_mse"])


def test_autograd_is_off_while_rules_run():
    seen = []

    class Spy(Backprop):
        def step(self, *arguments):
            seen.append(torch.is_grad_enabled())

    train(replace(job([0]), rule=Spy))
    assert set(seen) == {False}


def test_a_smaller_set_beside_a_larger_one_trains_and_scores_as_it_does_alone():
    def sized(counts):
        return replace(
            job([0]),
            labels=grid(lr=[0.05], seed=[0], weight_decay=[0.01], points=counts),
            data=lambda labels: {"train": [XOR.draw(n, generator(0)) for n in labels["points"]]},
            batch_size=None,
        )

    padded, alone = train(sized([3, 20])), train(sized([3]))
    pd.testing.assert_frame_equal(padded.table[:1], alone.table, rtol=1e-4)


class Replacing(DeltaRule):
    def step(self, X, T):
        (W,) = self.network.weights
        self.network.weights[0] = W - self.lr * (W @ X - T) @ X.mT


class SettingData(DeltaRule):
    def step(self, X, T):
        (W,) = self.network.weights
        W.data = W - self.lr * (W @ X - T) @ X.mT


class Slowing(DeltaRule):
    def converged(self):
        self.lr = self.lr / 2
        return super().converged()


@pytest.mark.parametrize(("rule", "decline"), [(Replacing, 1), (SettingData, 1), (Slowing, 2)])
def test_a_rule_may_replace_its_tensors_between_epochs(rule, decline):
    x, t = np.linspace(-1, 1, 20)[None], np.linspace(0, 1, 20)[None]
    start = initialise((1, 1), [0], output="linear")
    job = RuleJob(
        labels=grid(lr=[0.01], seed=[0]),
        network=lambda _: start,
        data=lambda _: {"train": [Patterns(x, t)]},
        rule=rule,
        measures=REGRESSION,
        marks=range(6),
    )
    W, X = start.flat().numpy(), np.vstack([x, np.ones(20)])
    for epoch, mse in enumerate(train(job).curves["train_mse"][:, 0], start=1):
        assert mse == pytest.approx(np.mean((W @ X - t) ** 2), rel=1e-4)
        W = W - 0.01 / decline**epoch * (W @ X - t) @ X.T
