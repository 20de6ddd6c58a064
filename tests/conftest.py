import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import torch

from perceptron_lab.models.activations import ACTIVATIONS
from perceptron_lab.models.network import Network, with_bias

ROOT = Path(__file__).parents[1]


class Oracle:
    """The textbook's network in plain torch, for autograd to differentiate."""

    @staticmethod
    def unit(name, x):
        return ACTIVATIONS[name].forward(x)

    def outputs(self, network, weights, X):
        H = X[:, :-1]
        for layer, W in enumerate(weights, start=1):
            name = network.output if layer == len(weights) else network.hidden
            H = self.unit(name, W[:, :, :-1] @ H + W[:, :, -1:] * X[:, -1:])
        return H

    def gradient(self, network, X, loss):
        """Of `loss(outputs, weights)`, summed over the independent networks."""
        weights = [W.clone().requires_grad_() for W in network.weights]
        return torch.autograd.grad(loss(self.outputs(network, weights, X), weights).sum(), weights)

    @staticmethod
    def random_case(seed, *, depth=None, output=None, patterns=None, bias=True):
        """A population of random shape in float64, with inputs and targets that suit it."""
        rng = np.random.default_rng(seed)
        names = list(ACTIVATIONS)
        hidden, output = str(rng.choice(names)), output or str(rng.choice(names))
        sizes = rng.integers(1, 7, 1 + (depth or rng.integers(1, 5)))
        P, N = rng.integers(1, 5), patterns or rng.integers(1, 12)
        weights = [torch.tensor(rng.normal(0, 0.7, (P, b, a + 1))) for a, b in pairwise(sizes)]
        X = with_bias(torch.tensor(rng.normal(size=(P, sizes[0], N))), bias)
        T = torch.tensor(rng.normal(size=(P, sizes[-1], N)))
        return Network(weights, hidden, output), X, T.softmax(1) if output == "softmax" else T

    @staticmethod
    def same(ours, expected, tolerance=1e-10):
        torch.testing.assert_close(ours, expected, atol=tolerance, rtol=tolerance)


@pytest.fixture
def oracle():
    return Oracle()


@pytest.fixture
def script(tmp_path):
    """Starts `python scripts/NAME.py …` in the test's folder."""
    started = []

    def start(name, *arguments, **options):
        command = [sys.executable, ROOT / "scripts" / f"{name}.py", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen(command, cwd=tmp_path, **pipes, **options))
        return started[-1]

    yield start
    for process in started:
        if process.returncode is None:
            process.kill()
            process.communicate()


@pytest.fixture(scope="session")
def henon():
    x, y, values = 0.1, 0.0, []
    for _ in range(400):
        x, y = 1 - 1.4 * x * x + y, 0.3 * x
        values.append(x)
    return np.array(values[50:])
