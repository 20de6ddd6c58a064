"""Where the tensors of a call lie in memory. Native code works on them there, without copies."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from .program import require


class View(NamedTuple):
    """Where one network's part of a tensor lies in one of the storages."""

    storage: int
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


class Arrangement(NamedTuple):
    """In numbers, for each storage: the start of the part in use, and a row's stride and size."""

    firsts: tuple[int, ...]
    strides: tuple[int, ...]
    sizes: tuple[int, ...]
    views: tuple[View | None, ...]
    """For each tensor."""


def is_plain(tensor: Tensor) -> bool:
    on_cpu = type(tensor) is Tensor and tensor.is_cpu
    return on_cpu and tensor.dtype is torch.float32 and not tensor.requires_grad


def arranged(tensors: Sequence[Tensor], P: int) -> tuple[list[int], Arrangement]:
    """The address of each storage's part in use. A tensor needs a float32 row a network."""
    storages: dict[int, int] = {}
    places: list[Any] = []
    for A in tensors:
        shape, offset = A.shape, int(A.storage_offset())
        if shape and shape[0] == P and 0 not in shape and is_plain(A):
            storage = storages.setdefault(A.data_ptr() - 4 * offset, len(storages))
            places.append((storage, offset, shape, A.stride()))
        else:
            places.append(None)
    arrangement = _arrangement(tuple(places), P)
    return [
        at + 4 * first for at, first in zip(storages, arrangement.firsts, strict=True)
    ], arrangement


@lru_cache(256)
def _arrangement(places: tuple[Any, ...], P: int) -> Arrangement:
    firsts, strides, sizes = [], [], []
    for storage in dict.fromkeys(place[0] for place in places if place):
        group = [place[1:] for place in places if place and place[0] == storage]
        first = min(offset for offset, _, _ in group)
        last = max(
            o + int(np.dot(np.subtract(shape, 1)[1:], steps[1:])) for o, shape, steps in group
        )
        size, [stride, *others] = last + 1 - first, {steps[0] for _, _, steps in group}
        rows_lie_apart = stride >= size and not others
        require(P == 1 or rows_lie_apart)
        firsts.append(first)
        strides.append(stride)
        sizes.append(size)
    views = tuple(p and View(p[0], p[1] - firsts[p[0]], p[2][1:], p[3][1:]) for p in places)
    return Arrangement(tuple(firsts), tuple(strides), tuple(sizes), views)
