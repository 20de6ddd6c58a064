"""What the comparison of optimisers shows, in words."""

import numpy as np
import pandas as pd

from perceptron_lab.experiments.mackey_method import OPTIMIZERS
from perceptron_lab.experiments.unlearnt import cut_short
from perceptron_lab.output.comparison import compare, mse
from perceptron_lab.output.labels import where
from perceptron_lab.output.wording import (
    answer,
    count,
    edge_warning,
    listed,
    number,
    sentence,
    some_of,
)


def findings(table: pd.DataFrame, trials: pd.DataFrame, best: pd.Series) -> dict[str, str]:
    """`trials` has a row for each optimiser and rate, and `best` names each optimiser's best."""
    seeds, found = table["seed"].nunique(), {}
    for optimizer, key in ("sgd", "rate"), ("adam", "adam_rate"):
        if len(rows := where(trials, optimizer=optimizer)):
            found[key] = _rates(rows.set_index("lr"), OPTIMIZERS[optimizer], seeds)
    if len(best) > 1:
        rows = trials.loc[best].sort_values("ms_per_fit")
        names = rows["optimizer"].map(OPTIMIZERS)
        quickest, contenders = names.iloc[0], (rows.index[0], rows["val_mse"].iloc[1:].idxmin())
        on_validation = {names[trial]: where(table, trial=trial)["val_mse"] for trial in contenders}
        accuracy = "no other reaches a clearly lower validation error"
        if lowest := compare(mse("validation"), on_validation).winner:
            accuracy = (
                f"{'also' if lowest == quickest else lowest} reaches the lowest validation error"
            )
        scores = listed(
            f"{number(row.val_mse)} in {number(row.ms_per_fit)} ms with {name}"
            for name, row in zip(names, rows.itertuples(), strict=True)
        )
        found["optimizers"] = answer(
            f"{quickest} takes the least time, and {accuracy}",
            f"Each at its best rate, a network reaches a median validation MSE of {scores}.",
        )
        for place, other in enumerate(rows.index[1:], start=1):
            sides = {
                names[trial]: where(table, trial=trial)["test_mse"]
                for trial in (rows.index[0], other)
            }
            found[f"test_{place}"] = compare(mse("test"), sides).told()
    elif len(best):
        row = trials.loc[best.iloc[0]]
        fate = "was run" if trials["optimizer"].nunique() == 1 else "did not diverge"
        found["optimizers"] = sentence(
            f"only {OPTIMIZERS[row['optimizer']]} {fate}: a network reaches a median validation "
            f"MSE of {number(row['val_mse'])} in {number(row['ms_per_fit'])} ms"
        )
    return found | cut_short(table[table["trial"].isin(best)])


def _rates(rows: pd.DataFrame, name: str, seeds: int) -> str:
    errors = rows["val_mse"]
    if np.isinf(errors.min()):
        return sentence(f"{name} diverges at every rate tried")
    best, slowest = errors.idxmin(), errors.index[0]
    verdict = f"{name} does best at" if len(errors) > 1 else f"{name} was tried only at"
    parts = [
        f"its median validation MSE there is {number(errors[best])}, after "
        f"{count(rows['epochs'][best], 'epoch')}"
    ]
    if limited := rows["cut_short"][best]:
        parts[0] += f", though the epoch limit ended {some_of(limited, seeds, 'run')}"
    if slowest < best and np.isfinite(errors[slowest]):
        ending = "is cut short by the limit" if rows["cut_short"][slowest] > seeds / 2 else "ends"
        parts.append(f"at η = {slowest:g} it {ending} at {number(errors[slowest])}")
    if len(unstable := rows[rows["diverged"] > 0]):
        lost = some_of(unstable["diverged"].iloc[0], seeds, "run")
        parts.append(f"at η = {unstable.index[0]:g} it diverges in {lost}")
    return " ".join(map(sentence, [f"{verdict} η = {best:g}", *parts])) + edge_warning(
        best, errors.index, "rate"
    )
