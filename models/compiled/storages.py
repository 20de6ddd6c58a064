"""Where the tensors of a call lie in memory. State is changed there; data may be laid out anew."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from .program import require


class View(NamedTuple):
    """Where one network's part of a tensor lies in one of the runs."""

    run: int
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


class Run(NamedTuple):
    """A stretch of a storage, for each network. Tensors share one only if they overlap."""

    storage: int
    first: int
    size: int
    stride: int


def is_plain(tensor: Tensor) -> bool:
    on_cpu = type(tensor) is Tensor and tensor.is_cpu
    return on_cpu and tensor.dtype is torch.float32 and not tensor.requires_grad


def with_contiguous_rows(data: Tensor) -> Tensor:
    if data.stride(2) == 1:
        return data
    return data[:1].contiguous().expand_as(data) if data.stride(0) == 0 else data.contiguous()


def interleaved(data: Tensor, lanes: int) -> Tensor:
    """(P, rows, N) → the first network of each block of `lanes`, with the others right behind it.

    So one load fetches a number for the whole block. What falls in a spare lane is never stored.
    """
    P, rows, N = data.shape
    if P == 1:
        return data.mT.contiguous().mT
    blocks = data.split(lanes)
    shape = len(blocks), N, rows, min(P, lanes)
    packed = data.new_zeros(math.prod(shape) + lanes)[:-lanes].view(shape)
    for target, block in zip(packed, blocks, strict=True):
        target[:, :, : len(block)] = block.permute(2, 1, 0)
    return packed[..., 0].mT


def arranged(
    tensors: Sequence[Tensor], P: int
) -> tuple[list[int], list[Run], tuple[View | None, ...]]:
    """Each run's address, the runs, and a view for each tensor with a float32 row a network."""
    storages: dict[int, int] = {}
    places: list[Any] = []
    for A in tensors:
        shape, offset = A.shape, int(A.storage_offset())
        if shape and shape[0] == P and 0 not in shape and is_plain(A):
            storage = storages.setdefault(A.data_ptr() - 4 * offset, len(storages))
            places.append((storage, offset, shape, A.stride()))
        else:
            places.append(None)
    runs, views = _arrangement(tuple(places), P)
    addresses = list(storages)
    return [addresses[run.storage] + 4 * run.first for run in runs], runs, views


@lru_cache(256)
def _arrangement(places: tuple[Any, ...], P: int) -> tuple[list[Run], tuple[View | None, ...]]:
    runs: list[Run] = []
    views: list[View | None] = [None] * len(places)
    for (storage, offset, shape, strides), k in sorted((p, k) for k, p in enumerate(places) if p):
        end = offset + 1 + int(np.dot(np.subtract(shape, 1)[1:], strides[1:]))
        earlier = [run for run in runs if run.storage == storage]
        if not earlier or offset >= earlier[-1].first + earlier[-1].size:
            runs.append(Run(storage, offset, 0, strides[0]))
        run = runs[-1] = runs[-1]._replace(size=max(runs[-1].size, end - runs[-1].first))
        start = (earlier or [run])[0]
        rows_lie_apart = strides[0] == start.stride >= end - start.first
        require(P == 1 or rows_lie_apart)
        views[k] = View(len(runs) - 1, offset - run.first, shape[1:], strides[1:])
    return runs, tuple(views)
