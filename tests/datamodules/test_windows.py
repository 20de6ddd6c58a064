from dataclasses import replace

import numpy as np
import pytest
import torch

from perceptron_lab import InputError
from perceptron_lab.datamodules.mackey_glass import mackey_glass, mackey_glass_problem
from perceptron_lab.datamodules.series_datamodule import SeriesDataModule
from perceptron_lab.datamodules.windows import BLOCKS, Problem, lags_from

RAMP = Problem(np.arange(100.0), (4, 2, 0), 3, (0, 60, 80, 100))


def test_mackey_glass_has_the_known_values():
    expected = [0.10768470, 0.10203001, 0.74588625, 0.78015851]
    assert mackey_glass(1506)[[25, 26, 301, 1505]] == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("name", ["tau", "beta", "gamma", "power", "start"])
def test_every_parameter_changes_the_series(name):
    other = {"tau": 17, "beta": 0.25, "gamma": 0.12, "power": 9, "start": 1.2}[name]
    assert np.abs(mackey_glass(400, **{name: other}) - mackey_glass(400))[300:].max() > 0.01


def test_blocks_are_consecutive_and_lags_count_back_from_the_newest_value():
    blocks = [RAMP.windows(block) for block in BLOCKS]
    assert np.concatenate([block.times for block in blocks]).tolist() == list(range(7, 100))
    assert blocks[1].inputs[0, :, 0].tolist() == [53, 55, 57]
    assert blocks[1].targets[0, 0, 0] == 60


def test_one_lag_is_a_count():
    assert (lags_from([3]), lags_from([0]), lags_from([3, 0])) == ((2, 1, 0), (0,), (3, 0))


def test_a_time_step_has_one_noisy_value_in_inputs_targets_and_blocks():
    noisy, seen = replace(RAMP, noise=0.5), {}
    for block in BLOCKS:
        times, inputs, targets = noisy.windows(block, [7])
        for back, values in zip((7, 5, 3, 0), [*inputs[0], targets[0, 0]], strict=True):
            for time, value in zip(times - back, values, strict=True):
                assert seen.setdefault(time, value) == value
    assert np.std([value - time for time, value in seen.items()]) == pytest.approx(0.5, rel=0.2)
    assert not np.array_equal(*noisy.observed([7, 8]))


def test_noise_on_train_leaves_the_other_blocks_clean():
    noisy = replace(RAMP, noise=0.5, noise_on="train")
    clean = [np.array_equal(noisy.windows(b).inputs, RAMP.windows(b).inputs) for b in BLOCKS]
    assert clean == [False, True, True]


def test_a_gap_removes_exactly_the_windows_that_touch_it():
    gappy = replace(RAMP, series=np.where(RAMP.series == 20, np.nan, RAMP.series))
    times, inputs, _ = gappy.windows("train")
    assert set(RAMP.times("train")) - set(times) == {20, 23, 25, 27}
    assert (inputs[0, 2] == times - 3).all()


@pytest.mark.parametrize("frame", ["plain", "levels", "changes", "persistence"])
def test_scaling_standardises_the_training_block_and_can_be_undone(frame):
    problem = replace(RAMP, series=np.random.default_rng(0).normal(size=100).cumsum(), frame=frame)
    data = SeriesDataModule(problem)
    [(x, y)] = loader = data.train_dataloader()
    *inputs, ones, targets = loader.standardiser[0] @ torch.hstack((x, y**0, y)).double().T
    assert max(row.mean().abs() for row in inputs) < 1e-6
    assert [inputs[0].std(correction=0), targets.std(correction=0)] == pytest.approx([1, 1])
    assert (ones == 1).all()
    _, x, y = problem.windows("test")
    assert data.scaling.predictions(x, data.scaling.targets(x, y)) == pytest.approx(y)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"beta": 100, "gamma": 0, "power": 0}, "overflows"),
        ({"beta": 0.3, "power": 0}, "overflows"),
        ({"tau": 10_000}, "dies out"),
        ({"beta": 0.05}, "dies out"),
        ({"tau": 2}, "dies out"),
    ],
)
def test_a_series_that_overflows_or_dies_out_is_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        mackey_glass_problem(**settings)
