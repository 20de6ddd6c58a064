import numpy as np
import pytest
import torch

from perceptron_lab.models.compiled.kernel import Call
from perceptron_lab.models.passes import _applied

FUNCTIONS = {
    "exp": lambda x: x.exp(),
    "log": lambda x: x.log(),
    "sqrt": lambda x: x.sqrt(),
    "tanh": lambda x: x.tanh(),
    "asinh": lambda x: x.asinh(),
    "sign": lambda x: x.sign(),
    "relu": torch.relu,
    "clamp": lambda x: x.clamp(-1, 2),
    "abs": lambda x: x.abs() ** 3,
    "reciprocal": lambda x: 1 / x,
    "amax": lambda x: torch.cat((x, torch.ones_like(x), -x), 1).amax(1, keepdim=True),
    "amin": lambda x: torch.cat((torch.ones_like(x), x), 1).amin(1, keepdim=True),
    "comparisons": lambda x: (x < 0) * 1.0 + (x <= 0) * 2 + (x > 1) * 4 + (x >= 1) * 8,
    "equality": lambda x: (x == 0) * 1.0 + (x != 1) * 2,
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_equals_torchs_over_all_of_float32(name):
    rng = np.random.default_rng(0)
    any_bits = rng.integers(0, 2**32, 20_000, np.uint32).view(np.float32)
    edges = np.array([0, 1, 0.3, np.inf, np.nan, 1e-45, 1e-39, 88.7, 88.8, 103, 104, 3.4e38], "f")
    values = np.concatenate(
        [any_bits, edges, -edges, *rng.normal(0, [1, 40], (5000, 2)).T.astype("f")]
    )
    X = torch.from_numpy(values)[None, None]
    (ours,) = Call(_applied, [FUNCTIONS[name]], X, X, 1024).run()
    expected = FUNCTIONS[name](X.double()).float()
    torch.testing.assert_close(ours, expected, rtol=1e-6, atol=3e-45, equal_nan=True)
