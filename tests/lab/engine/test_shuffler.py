import numpy as np
import pytest
import torch
from scipy.stats import chisquare

from perceptron_lab.engine.shuffler import MOST_FOR_SHORT_KEYS, Shuffler


@pytest.mark.parametrize("patterns", [1, 7, 256, 3001, MOST_FOR_SHORT_KEYS + 1])
def test_orders_are_permutations_that_depend_on_the_seed_alone(patterns):
    together, alone = Shuffler([5, 0, 5, 9], patterns), Shuffler([9], patterns)
    for _ in range(12):
        orders = together.next(torch.tensor([0, 2, 3]))
        assert (orders.sort().values == torch.arange(patterns)).all()
        assert torch.equal(orders[0], orders[1])
        assert torch.equal(orders[2:], alone.next(torch.tensor([0])))


def test_all_orders_are_equally_likely():
    shuffler = Shuffler([0], 4)
    orders = torch.cat([shuffler.next(torch.tensor([0])) for _ in range(6000)])
    counts = np.unique(orders, axis=0, return_counts=True)[1]
    assert len(counts) == 24 and chisquare(counts).pvalue > 0.01
