import numpy as np
import pytest
import torch

from perceptron_lab.datamodules.scaling import Scaling
from perceptron_lab.datamodules.windows import Problem
from perceptron_lab.forecasting.classics.fit import fit_classics
from perceptron_lab.forecasting.combination import Combination, Share
from perceptron_lab.forecasting.ensemble import Ensemble
from perceptron_lab.forecasting.rollout import is_stable, roll
from perceptron_lab.models.network import Network

VALUES, END = np.append(np.random.default_rng(0).normal(size=99), 1), np.array([100])


def multiplying_by(factor, horizon=1):
    one = np.ones((1, 1, 1))
    silent = Network([torch.zeros(1, 1, 2), torch.zeros(1, 1, 2)], "asinh", "linear")
    scaling = Scaling(one, 0 * one, factor * one, 0 * one, one)
    return Ensemble(silent, scaling, Problem(VALUES, (0,), horizon, (0, 70, 85, 100)))


def test_predictions_are_fed_back_a_horizon_later():
    [path] = roll(multiplying_by(0.5, horizon=2), VALUES, END, np.arange(1, 5), settled=True)
    assert path == pytest.approx([VALUES[-2] / 2, 0.5, VALUES[-2] / 4, 0.25])


def test_networks_that_drift_off_slowly_are_unstable():
    assert is_stable(multiplying_by(0.99), VALUES, settled=True)
    assert not is_stable(multiplying_by(1.02), VALUES, settled=True)


def test_the_classics_take_over_where_the_networks_stray():
    blend, ahead = fit_classics(VALUES, [], None).blend, np.arange(1, 201)
    both = Combination(blend, multiplying_by(1.02), Share.always(1), settled=True)
    [path], [classical] = both.paths(VALUES, END, ahead), blend.paths(VALUES, END, ahead)
    assert path[:20] == pytest.approx(1.02 ** ahead[:20])
    assert path[100:] == pytest.approx(classical[100:])
