import pytest
import torch

from perceptron_lab.models.network import with_bias
from perceptron_lab.models.thinning import may_thin, thin


def test_only_enough_patterns_of_a_smooth_series_may_be_thinned():
    wave = torch.arange(900.0).div(10).sin()
    shuffled = wave[torch.randperm(900, generator=torch.manual_seed(0))]
    X = with_bias(torch.stack([torch.stack(pair) for pair in [(wave, -wave), (wave, shuffled)]]))
    assert may_thin(X, 100).tolist() == [True, False]
    assert not may_thin(X, 200).any()
    assert not may_thin(X[:, :, :600], 10).any()


@pytest.mark.parametrize("period", [2, 3, 7, 12, 24])
def test_a_turn_meets_every_phase_and_three_turns_every_pattern(period):
    turns = [thin(torch.arange(900).view(1, 1, -1), turn).flatten() for turn in range(3)]
    assert torch.cat(turns).sort().values.tolist() == list(range(900))
    assert (turns[0] % period).bincount(minlength=period).min() >= 300 / period / 2
