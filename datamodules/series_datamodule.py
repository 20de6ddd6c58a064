"""The LightningDataModules: each block of a series as one batch of windows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd
import torch
from lightning.pytorch import LightningDataModule
from numpy.typing import ArrayLike
from torch import Tensor

from .errors import InputError
from .mackey_glass import LAGS, mackey_glass_problem
from .series import from_values
from .windows import Block, Problem, lags_from

ROUNDING = 1e-4
"""Float32 serves while it changes no value by more than this share of what is to be learned."""


class OneBatch:
    """A loader of one ready-made batch. A DataLoader would cost more than the update itself."""

    standardiser: Tensor
    """Where it is set, `MLPModule` takes its scaling from it."""

    def __init__(self, inputs: Tensor, targets: Tensor):
        self.batch = inputs, targets

    def __iter__(self) -> Iterator[tuple[Tensor, Tensor]]:
        yield self.batch

    def __len__(self) -> int:
        return 1


class SeriesDataModule(LightningDataModule):
    """Windows of a series, in consecutive blocks for training, validation and test.

    A batch is rows of inputs (N, inputs) and of targets (N, 1), in the series' own units. One
    number N as `lags` means the last N values; several are steps back from the newest. A window
    that touches a gap (NaN) is left out. `predict` gets the test block.

    `noise` is added once to the series, drawn with `seed`. With a list of seeds each network gets
    its own draw. In place of `values`, a ready `Problem` brings its own lags, blocks and noise.
    """

    def __init__(
        self,
        values: ArrayLike | pd.Series | Problem,
        lags: int | Sequence[int] = 5,
        horizon: int = 1,
        *,
        val_size: float = 0.15,
        test_size: float = 0.15,
        noise: float = 0.0,
        seed: int | Sequence[int] = 0,
    ):
        super().__init__()
        if not isinstance(values, Problem):
            series = from_values(values).trimmed().values
            problem = Problem.split(series, lags_from(lags), horizon, val_size, test_size)
            values = _noisy(problem, noise, "all")
        self.problem, self.noise_seeds = values, np.ravel(seed).tolist()
        self.inputs = len(self.problem.lags)
        self.scaling = self.problem.scaling(self.noise_seeds)

    def train_dataloader(self) -> OneBatch:
        return self._loader("train")

    def val_dataloader(self) -> OneBatch:
        return self._loader("val")

    def test_dataloader(self) -> OneBatch:
        return self._loader("test")

    def predict_dataloader(self) -> OneBatch:
        return self._loader("test")

    def transfer_batch_to_device(
        self, batch: Any, device: torch.device, dataloader_idx: int
    ) -> Any:
        """`MLPModule` moves it once it is standardised, because some devices lack float64."""
        if hasattr(self.trainer and self.trainer.lightning_module, "standardiser"):
            return batch
        return super().transfer_batch_to_device(batch, device, dataloader_idx)

    def _loader(self, block: Block) -> OneBatch:
        _, x, y = self.problem.windows(block, self.noise_seeds)
        rows = [torch.from_numpy(array).mT.squeeze(0) for array in (x, y)]
        if all((A.float() - A).abs().max() <= ROUNDING * self.scaling.scale.min() for A in rows):
            rows = [A.float() for A in rows]
        loader = OneBatch(*(A.contiguous() for A in rows))
        loader.standardiser = torch.from_numpy(self.scaling.matrix())
        return loader


class MackeyGlassDataModule(SeriesDataModule):
    """x(t + 5) from five past values, for t = 301…1500, in blocks of 800, 200 and 200.

    `generator` takes the series' `tau`, `beta`, `gamma`, `power` and `start`.
    """

    def __init__(
        self,
        noise: float = 0.0,
        *,
        noise_on: Literal["all", "train"] = "all",
        seed: int | Sequence[int] = 0,
        lags: int | Sequence[int] = LAGS,
        horizon: int = 5,
        rows: int = 1200,
        **generator: float,
    ):
        problem = mackey_glass_problem(lags_from(lags), horizon, rows, **generator)
        super().__init__(_noisy(problem, noise, noise_on), seed=seed)


def _noisy(problem: Problem, noise: float, noise_on: Literal["all", "train"]) -> Problem:
    if not 0 <= noise < np.inf or noise_on not in ("all", "train"):
        raise InputError('noise must be at least 0, and noise_on "all" or "train"')
    return replace(problem, noise=noise, noise_on=noise_on)
