"""The file that holds a forecaster: tensors and plain types, checked as they are read."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.output.files import Damaged, load_tensors, save_tensors

FORMAT_VERSION = 2
State = dict[str, Any]


def write(state: State, path: Path) -> None:
    save_tensors(_plain({"format_version": FORMAT_VERSION, **state}), path)


def read[T](path: Path, build: Callable[[State], T]) -> T:
    """`path` is a checkpoint or the run folder that holds one. Reading runs no code of the file's.

    `build` gets arrays for tensors. If it stumbles, the file is damaged.
    """
    file = path / "model.ckpt" if path.is_dir() else path
    if not file.is_file():
        raise InputError(f"{file} does not exist: give a run of fit-series or fit-mackey")
    state = load_tensors(file)
    if state.get("kind") == "table":
        raise InputError(f"{file} holds a model of a table: use it with the predict command")
    try:
        if (version := state["format_version"]) <= FORMAT_VERSION:
            return build(_arrays(state))
    except ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError, ValueError:
        raise Damaged(f"{file} is damaged, or is not a perceptron-lab checkpoint") from None
    raise InputError(f"{file} has format version {version}: it needs a newer release")


def require_shape(array: np.ndarray, *shape: int) -> None:
    if array.shape != shape or not array.size:
        raise ValueError(f"an array has the shape {array.shape}, not {shape}")


def _plain(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, np.ndarray):
        return torch.from_numpy(value.copy())
    return value.item() if isinstance(value, np.generic) else value


def _arrays(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _arrays(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_arrays(item) for item in value]
    return value.numpy() if isinstance(value, torch.Tensor) else value
