"""Figures of the encoder."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.colors import CenteredNorm

from perceptron_lab.output import style
from perceptron_lab.output.labels import Status
from perceptron_lab.output.style import COLOURS, Picture

if TYPE_CHECKING:
    from perceptron_lab.engine.history import History


def training(history: History, table: pd.DataFrame, n: int) -> Picture:
    figure, [[curve, epochs, words]] = style.panels(1, 3, (3.2, 2.7))
    colour, solved = COLOURS["train"], table[table["status"] == Status.CONVERGED]
    style.draw_band(curve, history.band("train_mse"), colour)
    curve.set(ylabel="MSE", title="Learning curve")
    style.log_scale(curve)
    style.log_epochs(curve)
    epochs.stairs(*np.histogram(solved["epochs"], 25), fill=True, color=colour)
    epochs.set(xlabel="epochs until the outputs match", ylabel="networks")
    epochs.set_title(f"{len(solved)} of {len(table)} succeed")
    counts = solved["distinct_codes"].value_counts()
    words.bar(counts.index, counts, color=colour)
    words.set(xlabel="different words in the hidden signs", ylabel="networks", xlim=(0.4, n + 0.6))
    words.set_title("How binary the code is")
    style.whole_ticks(words)
    return figure


def codes(activities: np.ndarray, weights: np.ndarray, seed: int) -> Picture:
    figure, [axes] = style.panels(1, 2, (4.8, 2.4))
    shown = (
        ("hidden activity", "active input", activities),
        ("first-layer weight", "input", weights),
    )
    for ax, (title, across, values) in zip(axes, shown, strict=True):
        units, inputs = values.shape
        extent = (0.5, inputs + 0.5, units + 0.5, 0.5)
        image = ax.imshow(values, cmap="PuOr_r", norm=CenteredNorm(), aspect="auto", extent=extent)
        figure.colorbar(image, ax=ax, label=title)
        for (unit, column), value in np.ndenumerate(values) if values.size <= 100 else ():
            colour = "white" if abs(value) > 0.6 * np.abs(values).max() else "black"
            sign = "+" if value > 0 else "−"
            ax.text(column + 1, unit + 1, sign, ha="center", va="center", size=13, color=colour)
        ax.set(xlabel=across, ylabel="hidden unit")
        ax.locator_params(integer=True)
        ax.grid(False)
    figure.suptitle(f"The code of seed {seed}, the first with the most different words")
    return figure
