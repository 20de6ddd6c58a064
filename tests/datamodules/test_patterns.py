import numpy as np
import pytest

from perceptron_lab.datamodules import patterns


def test_gaussian_classes_are_shuffled_and_have_their_means_and_spread():
    inputs, [targets] = patterns.gaussians((2, 1, -1, 0), 0.5).draw(5000, patterns.generator(0))
    assert inputs[:, targets > 0].mean(1) == pytest.approx([2, 1], abs=0.03)
    assert inputs[:, targets < 0].mean(1) == pytest.approx([-1, 0], abs=0.03)
    assert inputs[:, targets < 0].std(1) == pytest.approx([0.5, 0.5], abs=0.03)
    assert targets.sum() == 0
    assert abs(targets[:5000].mean()) < 0.1


def test_removal_takes_its_share_of_each_lobe():
    rng = patterns.generator(0)
    whole = patterns.TWO_LOBES.draw(100, rng)
    kept, removed = patterns.unbalanced(whole, patterns.ONE_LOBE, rng)
    for ((x, _), [t]), counts in (kept, [40, 10, 100]), (removed, [10, 40, 0]):
        assert [((t > 0) & (x < 0)).sum(), ((t > 0) & (x > 0)).sum(), (t < 0).sum()] == counts


def test_the_bell_and_the_encoders_patterns():
    inputs, [heights] = patterns.bell()
    assert inputs.shape == (2, 441)
    assert heights[[220, 0]] == pytest.approx([0.5, np.exp(-5) - 0.5])
    assert patterns.one_of_n(8).inputs.sum(0).tolist() == [-6] * 8


def test_a_split_shares_no_point():
    train, test = patterns.split(patterns.moons(2000, 0.1, 0), 0.3, patterns.generator(0))
    assert (train.targets.shape, test.targets.shape) == ((2, 1400), (2, 600))
    assert not set(train.inputs[0]) & set(test.inputs[0])
