"""The LightningDataModule: each block of a forecasting problem as one standardised batch."""

from collections.abc import Iterator, Sequence

import torch
from lightning.pytorch import LightningDataModule
from torch import Tensor

from .windows import Block, Problem


class OneBatch:
    """A loader of one ready-made batch. A DataLoader would cost more than the update itself."""

    def __init__(self, inputs: Tensor, targets: Tensor):
        self.batch = inputs, targets

    def __iter__(self) -> Iterator[tuple[Tensor, Tensor]]:
        yield self.batch

    def __len__(self) -> int:
        return 1


class SeriesDataModule(LightningDataModule):
    """Adds the noise, embeds, splits, and standardises on the training block.

    Give one noise seed for data that all networks share, or one for each network. There is no
    test loader: the test block is for the chosen, saved forecaster alone.
    """

    def __init__(self, problem: Problem, noise_seeds: Sequence[int] = (0,)):
        super().__init__()
        self.problem, self.noise_seeds = problem, noise_seeds
        self.scaling = problem.scaling(noise_seeds)

    def train_dataloader(self) -> OneBatch:
        return self._loader("train")

    def val_dataloader(self) -> OneBatch:
        return self._loader("val")

    def _loader(self, block: Block) -> OneBatch:
        _, x, y = self.problem.windows(block, self.noise_seeds)
        pair = self.scaling.inputs(x), self.scaling.targets(x, y)
        return OneBatch(*(torch.from_numpy(array).float().contiguous() for array in pair))
