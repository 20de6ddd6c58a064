import numpy as np
import pytest
import torch
from scipy.stats import chisquare

from perceptron_lab.engine.shuffler import Shuffler


def orders(seeds, patterns, epochs):
    """(epochs, seeds, patterns): the columns as each network meets them."""
    shuffler = Shuffler(seeds, patterns)
    dealt = shuffler.dealt(torch.arange(patterns)[None, None])
    return torch.stack([dealt[:, 0, shuffler.next()] for _ in range(epochs)])


@pytest.mark.parametrize("patterns", [1, 7, 3001])
def test_orders_are_permutations_that_depend_on_the_seed_alone(patterns):
    together, alone = orders([5, 0, 5, 9], patterns, 12), orders([9], patterns, 12)
    assert (together.sort().values == torch.arange(patterns)).all()
    assert torch.equal(together[:, 0], together[:, 2])
    assert torch.equal(together[:, 3:], alone)


@pytest.mark.parametrize(("seeds", "epochs"), [(1, 6000), (6000, 1)])
def test_all_orders_are_equally_likely_over_the_epochs_and_over_the_seeds(seeds, epochs):
    counts = np.unique(orders(range(seeds), 4, epochs).flatten(0, 1), axis=0, return_counts=True)[1]
    assert len(counts) == 24 and chisquare(counts).pvalue > 0.01
