"""A model's outputs as the columns of a table that users read."""

from collections.abc import Sequence

import numpy as np
import pandas as pd


def labels(classes: Sequence[str]) -> np.ndarray:
    """The classes in the type that pandas would give them: numbers, True and False, or text."""
    names = pd.Series(classes, dtype=object)
    numbers = pd.to_numeric(names, errors="coerce")
    if [f"{number:.15g}" for number in numbers] == list(classes):
        return numbers.to_numpy()
    return (names == "True").to_numpy() if set(classes) == {"True", "False"} else names.to_numpy()


def answers(outputs: np.ndarray, classes: Sequence[str]) -> pd.DataFrame:
    """`prediction`, and for classes a `probability_NAME` of each."""
    if not classes:
        return pd.DataFrame({"prediction": outputs[:, 0]})
    table = pd.DataFrame(outputs, columns=[f"probability_{name}" for name in classes])
    table.insert(0, "prediction", labels(classes)[outputs.argmax(1)])
    return table
