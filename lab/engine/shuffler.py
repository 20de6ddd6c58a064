"""A new order of the patterns for each epoch. A network's orders depend on its seed alone."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor

ORDER_STREAM = 2


class Shuffler:
    """Each network's patterns are dealt once, by its seed. Then each epoch shuffles all alike.

    Every network still meets a random order in every epoch, unrelated to its last and to another
    seed's. But an epoch costs one shuffle, however many networks there are.
    """

    def __init__(self, seeds: Iterable[int], patterns: int):
        deals = [np.random.default_rng([ORDER_STREAM, s]).permutation(patterns) for s in seeds]
        self.deals = torch.from_numpy(np.stack(deals))  # (P, N)
        self.common = torch.Generator().manual_seed(ORDER_STREAM)

    def dealt(self, data: Tensor) -> Tensor:
        """(P or 1, rows, N) → (P, rows, N), with each pattern's numbers together in memory."""
        sets, rows, patterns = data.shape
        places = self.deals.numpy() + patterns * np.arange(sets)[:, None]
        by_pattern = data.cpu().numpy().mT.reshape(-1, rows)  # NumPy moves rows faster than torch
        return torch.from_numpy(by_pattern.take(places, 0)).to(data.device).mT

    def next(self, device: str = "cpu") -> Tensor:
        """(N,): the order of the dealt patterns in another epoch."""
        order = torch.randperm(self.deals.shape[1], generator=self.common, dtype=torch.int32)
        return order.to(device)
