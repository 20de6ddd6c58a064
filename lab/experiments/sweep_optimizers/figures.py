"""Figures of the comparison of optimisers."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from perceptron_lab.experiments.mackey_method import OPTIMIZERS
from perceptron_lab.forecasting.figures import ranking_band
from perceptron_lab.output import style
from perceptron_lab.output.labels import where
from perceptron_lab.output.statistics import Band
from perceptron_lab.output.style import INK, PURPLE, RED, Picture

COLOURS = {"sgd": RED, "adam": PURPLE, "lm": INK}


def rates(trials: pd.DataFrame, curves: Mapping[str, Band]) -> Picture:
    figure, [[course, final]] = style.panels(1, 2, (4.8, 3.3))
    first = trials["optimizer"].iloc[0]
    shown = where(trials, optimizer=first)
    for (trial, row), colour in zip(shown.iterrows(), style.shades(len(shown)), strict=True):
        if np.isfinite(row["val_mse"]):
            label = None if first == "lm" else f"η = {row['lr']:g}"
            course.plot(curves[trial].x, curves[trial].median, color=colour, label=label)
    for optimizer, rows in trials.groupby("optimizer", sort=False):
        colour, name = COLOURS[optimizer], OPTIMIZERS[optimizer]
        if optimizer == "lm":
            final.axhline(rows["val_mse"].item(), color=colour, linestyle="--", label=name)
            continue
        style.draw_band(final, ranking_band(rows, rows["lr"].to_numpy()), colour, name, marker="o")
        if len(lost := rows["lr"][np.isinf(rows["val_mse"])]):
            top = {"transform": final.get_xaxis_transform(), "label": f"{name} diverged"}
            final.plot(
                lost,
                np.full(len(lost), 0.97 if optimizer == "sgd" else 0.9),
                "x",
                color=colour,
                markersize=8,
                **top,
            )
    course.set(ylabel="validation MSE", title=f"Learning curves of {OPTIMIZERS[first]}")
    final.set(ylabel="validation MSE", title="At the best epoch")
    style.log_epochs(course)
    style.log_ticks(final, trials["lr"].dropna().tolist() or [1], "learning rate η")
    for ax in course, final:
        style.log_scale(ax)
    style.legend(figure, 5)
    return figure


def optimizers(best: pd.DataFrame, curves: Mapping[str, Band]) -> Picture:
    figure, [[course, times]] = style.panels(1, 2, (4.8, 3.0))
    for trial, row in best.iterrows():
        name = OPTIMIZERS[row["optimizer"]]
        label = name if row["optimizer"] == "lm" else f"{name}, η = {row['lr']:g}"
        style.draw_band(course, curves[trial], COLOURS[row["optimizer"]], label)
        bar = times.barh(
            name.replace("–", "–\n"), row["ms_per_fit"], color=COLOURS[row["optimizer"]]
        )
        times.bar_label(bar, padding=3)
    course.set_ylabel("validation MSE")
    times.set_xlabel("milliseconds for a network")
    times.margins(x=0.15)
    style.log_scale(course)
    style.log_epochs(course)
    style.legend(figure)
    return figure
