"""Tables with a row a network: making their labels, and picking rows by them."""

from collections.abc import Iterable
from enum import StrEnum

import numpy as np
import pandas as pd


class Status(StrEnum):
    """How a network's training ended."""

    CONVERGED = "converged"
    STOPPED_EARLY = "stopped early"
    EPOCH_LIMIT = "epoch limit"
    DIVERGED = "diverged"


def diverged(table: pd.DataFrame) -> np.ndarray:
    return np.asarray(table["status"]) == Status.DIVERGED.value


def matches(table: pd.DataFrame, **labels: object) -> np.ndarray:
    mask = np.ones(len(table), bool)
    for column, value in labels.items():
        mask &= (table[column] == value).to_numpy()
    return mask


def where(table: pd.DataFrame, **labels: object) -> pd.DataFrame:
    """The rows with these labels."""
    return table[matches(table, **labels)]


def grid(**values: Iterable[object]) -> pd.DataFrame:
    """Labels for every combination of the values, the last one changing fastest."""
    options = {name: pd.Series(list(given)) for name, given in values.items()}
    places = np.indices([len(given) for given in options.values()]).reshape(len(options), -1)
    columns = zip(options.items(), places, strict=True)
    return pd.DataFrame({name: given.array.take(place) for (name, given), place in columns})


def layers_label(layers: Iterable[int]) -> str:
    """Widths with a space between them, as typed. A spreadsheet would take 8-6 for a date."""
    return " ".join(map(str, layers))
