"""A table's inputs as a matrix of numbers, through scikit-learn's imputer and one-hot encoder."""

from typing import NamedTuple

import numpy as np
import pandas as pd
lazy from sklearn.impute import SimpleImputer
lazy from sklearn.preprocessing import OneHotEncoder

from perceptron_lab.datamodules.errors import InputError

MOST_CATEGORIES = 100
"""Of one column. Rarer values get no input of their own, and count as unseen."""
FEWEST_MARKED = 20
"""Gaps in one column. From fewer, a network learns only chance facts about those rows."""
MAX_NUMBERS = 100_000_000


class Encoding(NamedTuple):
    """What was learnt from the training rows, in plain types. Each is keyed by the column."""

    medians: dict[str, float]
    marked: list[str]
    """The columns of numbers with many gaps. Each gets a second input, 1 where it is empty."""
    shares: dict[str, dict[str, float]]
    """The categories, and how often each occurs."""

    @classmethod
    def fit(cls, values: pd.DataFrame) -> Encoding:
        numbers = values.select_dtypes("number")
        medians = {}
        if not numbers.empty:
            imputer = SimpleImputer(strategy="median", keep_empty_features=True).fit(numbers)
            medians = dict(zip(numbers, imputer.statistics_.tolist(), strict=True))
        shares = {
            name: values[name].value_counts(normalize=True).head(MOST_CATEGORIES).sort_index()
            for name in values.columns.difference(numbers.columns, sort=False)
        }
        marked = [name for name in numbers if numbers[name].isna().sum() >= FEWEST_MARKED]
        return cls(medians, marked, {name: each.to_dict() for name, each in shares.items()})

    def names(self) -> list[str]:
        """Of the matrix's columns."""
        return [
            *self.medians,
            *(f"{name} is empty" for name in self.marked),
            *(f"{name} is {c or 'empty'}" for name in self.shares for c in self._encoded(name)),
        ]

    def _encoded(self, name: str) -> list[str]:
        """One input tells two categories apart."""
        known = list(self.shares[name])
        return known[1:] if len(known) == 2 else known

    def unseen(self, values: pd.DataFrame) -> pd.DataFrame:
        """Whether each cell of each column of categories holds an unknown one."""
        return pd.DataFrame(
            {name: ~values[name].isin(known) for name, known in self.shares.items()}
        )

    def matrix(self, values: pd.DataFrame) -> np.ndarray:
        """(rows, inputs). An unseen category is the average of the known ones."""
        if len(values) * len(self.names()) > MAX_NUMBERS:
            raise InputError(
                f"{len(values):,} rows of {len(self.names()):,} encoded inputs are more than the "
                f"limit of {MAX_NUMBERS:,} numbers: leave out columns with --ignore"
            )
        parts = [values[list(self.medians)].fillna(self.medians), values[self.marked].isna()]
        unseen = self.unseen(values)
        for name, shares in self.shares.items():
            encoded = self._encoded(name)
            encoder = OneHotEncoder(
                categories=[encoded], handle_unknown="ignore", sparse_output=False
            )
            one_hot = encoder.fit_transform(values[[name]].to_numpy(object))
            one_hot[unseen[name]] = [shares[category] for category in encoded]
            parts.append(one_hot)
        return np.hstack([np.asarray(part, float) for part in parts])
