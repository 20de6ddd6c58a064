"""Tables with a row a network: making their labels, and picking rows by them."""

from collections.abc import Iterable
from itertools import product

import numpy as np
import pandas as pd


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
    return pd.DataFrame(product(*values.values()), columns=list(values))


def layers_label(layers: Iterable[int]) -> str:
    """Widths with a space between them, as typed. A spreadsheet would take 8-6 for a date."""
    return " ".join(map(str, layers))
