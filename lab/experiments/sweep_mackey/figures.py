"""Figures of the sweep over width and weight decay."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from perceptron_lab.forecasting.figures import ranking_band
from perceptron_lab.output import style
from perceptron_lab.output.labels import where
from perceptron_lab.output.style import COLOURS, Picture

if TYPE_CHECKING:
    from perceptron_lab.engine.history import Study


def validation_map(ranking: pd.DataFrame) -> Picture:
    figure, [[cells, lines]] = style.panels(1, 2, (4.9, 4.0), width_ratios=(3, 2))
    spread = (ranking["val_q3"] - ranking["val_q1"]) / 2 / ranking["val_mse"]
    notes = ranking["val_mse"].map("{:.1e}".format) + spread.map("\n±{:.0%}".format)
    ranking = ranking.assign(note=notes.where(np.isfinite(ranking["val_mse"]), "diverged"))
    errors, notes = (
        ranking.pivot(index="width", columns="weight_decay", values=v) for v in ("val_mse", "note")
    )
    style.heat_map(cells, errors, "median validation MSE", notes=notes.to_numpy())
    chosen = ranking.iloc[0]
    style.frame(cells, errors, chosen["width"], chosen["weight_decay"], COLOURS["val"], "chosen")
    cells.set(xlabel="weight decay λ", ylabel="hidden units")
    cells.set_title("Median, ± half the interquartile range")
    for decay, colour in zip(errors.columns, style.shades(errors.shape[1]), strict=True):
        rows = where(ranking, weight_decay=decay).sort_values("width")
        style.draw_band(
            lines, ranking_band(rows, rows["width"].to_numpy()), colour, f"λ = {decay:g}"
        )
    lines.set(xlabel="hidden units", ylabel="validation MSE", title="Median and quartiles")
    style.log_scale(lines)
    style.whole_ticks(lines)
    style.legend(figure, 7)
    return figure


def decay_histograms(study: Study, width: int) -> Picture:
    decays = np.unique(study.table["weight_decay"])
    decays = decays[np.unique(np.linspace(0, len(decays) - 1, 6).round().astype(int))]
    figure, [axes] = style.panels(
        1, len(decays), (min(2.3, 9.8 / len(decays)), 2.5), sharex=True, sharey=True
    )
    networks = [study.pick(width=width, weight_decay=decay).network for decay in decays]
    weights = [n.without_biases().numpy() for n in networks]
    reach = max(np.quantile(np.abs(w), 0.98) for w in weights)
    for ax, decay, w, colour in zip(axes, decays, weights, style.shades(len(decays)), strict=True):
        ax.stairs(
            *np.histogram(w.clip(-reach, reach), 41, (-reach, reach)), fill=True, color=colour
        )
        ax.set(xlabel="weight", title=f"λ = {decay:g}")
    axes[0].set_ylabel("count over all seeds")
    figure.suptitle(f"Weights of networks with {width} hidden units; the end bins hold all beyond")
    return figure
