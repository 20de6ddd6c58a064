"""A new order of the patterns for each epoch. A network's orders depend on its seed alone."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

ORDER_STREAM = 2
DRAWN_AT_ONCE = 2048
"""A seed's keys for short epochs are drawn several epochs ahead, to spare calls."""
MOST_FOR_SHORT_KEYS = 2**14
"""Up to this many patterns, 32 bits leave so many random ones that few keys tie."""


class Shuffler:
    """Sorts random keys that have the pattern's number in their low bits.

    NumPy sorts in vector instructions, three times as fast as it shuffles.
    """

    def __init__(self, seeds: Sequence[int], patterns: int):
        distinct, self.owners = np.unique(seeds, return_inverse=True)
        self.generators = [np.random.PCG64([ORDER_STREAM, seed]) for seed in distinct.tolist()]
        key = np.uint32 if patterns <= MOST_FOR_SHORT_KEYS else np.uint64
        self.numbers = np.arange(patterns, dtype=key)
        self.low_bits = key(2 ** patterns.bit_length() - 1)
        self.ahead: list[np.ndarray] = []

    def next(self, rows: Tensor) -> Tensor:
        """(len(rows), N), for the networks at these places."""
        self.ahead = self.ahead or self._draw()
        orders = self.ahead.pop()[self.owners[rows.cpu().numpy()]]
        return torch.from_numpy(orders).to(rows.device)

    def _draw(self) -> list[np.ndarray]:
        """For each of the next few epochs, (seeds, N)."""
        patterns = len(self.numbers)
        epochs = 1 + DRAWN_AT_ONCE // patterns
        words = -(-epochs * self.numbers.nbytes // 8)
        bits = np.array([generator.random_raw(words) for generator in self.generators])
        drawn: np.ndarray = bits.view(self.numbers.dtype)
        keys = drawn[:, : epochs * patterns].reshape(-1, epochs, patterns)
        keys &= ~self.low_bits
        keys |= self.numbers
        keys.sort()
        return list((keys & self.low_bits).astype(np.int32).swapaxes(0, 1))
