import numpy as np
import pytest
import torch

import perceptron_lab as lab
from perceptron_lab.datamodules.patterns import XOR, generator
from perceptron_lab.models.initialise import initialise
from perceptron_lab.models.measures import REGRESSION
from perceptron_lab.playground.training import Setup, Training
from perceptron_lab.workbench.recipe import Recipe


@pytest.mark.parametrize("batch_size", [0, 1, 5])
def test_each_seed_learns_as_a_net_of_its_own_however_it_is_paused(batch_size):
    data, seeds = XOR.draw(6, generator(0)), range(3)
    start = initialise([2, 3, 1], seeds, "phi", dtype=torch.float64)
    setup = Setup(Recipe.of("backprop", 0.3, 0.9, 0), {"train": data}, REGRESSION, batch_size)
    training = Training(start, seeds, setup)
    while training.epoch < 4:
        training.advance(1)
    for seed in seeds:
        net = lab.Net([2, 3, 1], seed)
        curves = net.train(*data, lr=0.3, epochs=4, batch_size=batch_size or None)
        losses = [mark.errors["train_mse"][seed] for mark in training.marks]
        assert np.allclose(losses, curves.loss, rtol=1e-10)
