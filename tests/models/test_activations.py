import subprocess
import sys

import pytest
import torch

from perceptron_lab.models.activations import ACTIVATIONS

TORCHS = {
    "phi": lambda x: torch.tanh(x / 2),
    "logistic": torch.sigmoid,
    "tanh": lambda x: 2 * torch.sigmoid(2 * x) - 1,
    "asinh": lambda x: x.sign() * (x.abs() + (1 + x * x).sqrt()).log(),
    "relu": torch.relu,
    "softmax": lambda x: torch.softmax(x, 1),
}


@pytest.mark.parametrize("name", TORCHS)
def test_a_unit_equals_torchs_even_far_out(oracle, name):
    x = torch.tensor([-1e4, -30, -1, 0, 1e-3, 2, 800, 1e4], dtype=torch.float64).view(1, 2, 4)
    oracle.same(ACTIVATIONS[name].forward(x), TORCHS[name](x))


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_a_derivative_equals_autograds_and_changes_no_argument(oracle, name):
    unit = ACTIVATIONS[name]
    x, error = given = torch.randn(2, 2, 3, 5, generator=torch.manual_seed(0)).double()
    before = given.clone()
    h, pull_back = torch.func.vjp(unit.forward, x)
    oracle.same(unit.backward(error, x, h), *pull_back(error))
    assert torch.equal(given, before)


def test_the_units_can_be_listed_without_torch():
    code = "import sys, perceptron_lab.models.activations; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
