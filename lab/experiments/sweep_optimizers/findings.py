"""What the comparison of optimisers shows, in words."""

import numpy as np
import pandas as pd

from perceptron_lab.experiments.mackey_method import OPTIMIZERS
from perceptron_lab.output.comparison import compare, mse
from perceptron_lab.output.labels import where
from perceptron_lab.output.wording import count, edge_warning, listed, number, sentence, some_of


def findings(table: pd.DataFrame, trials: pd.DataFrame, best: pd.Series) -> dict[str, str]:
    """`trials` has a row for each optimiser and rate, and `best` names each optimiser's best."""
    seeds, found = table["seed"].nunique(), {}
    for optimizer, key in ("sgd", "rate"), ("adam", "adam_rate"):
        if len(rows := where(trials, optimizer=optimizer)):
            found[key] = _rates(rows.set_index("lr"), OPTIMIZERS[optimizer], seeds)
    if len(best) > 1:
        rows = trials.loc[best].sort_values("ms_per_fit")
        scores = listed(
            f"{OPTIMIZERS[row.optimizer]} {number(row.val_mse)} in {number(row.ms_per_fit)} ms"
            for row in rows.itertuples()
        )
        quickest = OPTIMIZERS[rows["optimizer"].iloc[0]]
        found["optimizers"] = sentence(
            f"{quickest} stops soonest. Each at its best rate, the median validation MSE and the "
            f"time for a network are: {scores}"
        )
        for place, other in enumerate(rows.index[1:], start=1):
            sides = {
                OPTIMIZERS[rows["optimizer"][trial]]: where(table, trial=trial)["test_mse"]
                for trial in (rows.index[0], other)
            }
            found[f"test_{place}"] = compare(mse("test"), sides).told()
    return found


def _rates(rows: pd.DataFrame, name: str, seeds: int) -> str:
    errors = rows["val_mse"]
    if np.isinf(errors.min()):
        return sentence(f"{name} diverges at every rate tried")
    best, slowest = errors.idxmin(), errors.index[0]
    parts = [
        f"{name} does best at η = {best:g}, with a median validation MSE of "
        f"{number(errors[best])} after {count(rows['epochs'][best], 'epoch')}"
    ]
    if cut_short := rows["cut_short"][best]:
        parts[0] += f", where the epoch limit ended {some_of(cut_short, seeds, 'run')}"
    if slowest < best and np.isfinite(errors[slowest]):
        ending = "is cut short by the limit" if rows["cut_short"][slowest] > seeds / 2 else "ends"
        parts.append(f"at η = {slowest:g} it {ending} at {number(errors[slowest])}")
    if len(unstable := rows[rows["diverged"] > 0]):
        lost = some_of(unstable["diverged"].iloc[0], seeds, "run")
        parts.append(f"at η = {unstable.index[0]:g} it diverges in {lost}")
    return " ".join(map(sentence, parts)) + edge_warning(best, errors.index, "rate")
