"""Figures of a table model's answers on held-out rows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from perceptron_lab.output import style
from perceptron_lab.output.style import COLOURS, MOST_POINTS, Picture, plain

MOST_NUMBERED = 26
"""With more classes the counts no longer fit in their cells."""


def confusion(counts: np.ndarray, classes: Sequence[str], target: str) -> Picture:
    """Shaded by the share of each true class, so that a rare class shows as well as a large one."""
    side = float(np.clip(2.5 + 0.3 * len(classes), 4, 14))
    figure, [[ax]] = style.panels(size=(side + 1.5, side))
    shares = counts / counts.sum(1, keepdims=True).clip(1)
    image = ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    figure.colorbar(image, ax=ax, label="share of the true class", format="{x:.0%}")
    names, size = [plain(name[:24]) for name in classes], 10 if len(classes) <= 12 else 7
    slant = {"rotation": 45, "ha": "right"} if max(map(len, names)) * len(names) > 30 else {}
    ax.set_xticks(range(len(names)), names, fontsize=size, **slant)
    ax.set_yticks(range(len(names)), names, fontsize=size)
    ax.set(xlabel=f"predicted {plain(target)}", ylabel=f"true {plain(target)}")
    ax.set_title(f"{counts.sum():,} held-out rows")
    ax.grid(False)
    for (row, column), count in np.ndenumerate(counts):
        if len(classes) <= MOST_NUMBERED and (count or len(classes) <= 5):
            colour = "white" if shares[row, column] > 0.55 else "black"
            ax.text(column, row, f"{count:,}", ha="center", va="center", color=colour, size=size)
    return figure


def residuals(held_out: pd.DataFrame, target: str) -> Picture:
    figure, [[against, left]] = style.panels(1, 2, (4.4, 3.7), sharex=True)
    shown = held_out.iloc[:: len(held_out) // MOST_POINTS + 1]
    predicted, true, name = shown["prediction"], shown["target"], plain(target)
    dots = {"color": COLOURS["prediction"], "alpha": 0.6 if len(shown) < 1000 else 0.25}
    against.plot(predicted, true, ".", **dots)
    middle = (true.median(), true.median())
    against.axline(middle, slope=1, color=COLOURS["target"], linewidth=1, label="no error")
    against.set(xlabel=f"predicted {name}", ylabel=f"true {name}")
    left.plot(predicted, true - predicted, ".", **dots)
    left.axhline(0, color=COLOURS["target"], linewidth=1)
    left.set(xlabel=f"predicted {name}", ylabel="residual: true − predicted")
    part = f"{len(shown):,} of " if len(shown) < len(held_out) else ""
    figure.suptitle(f"{part}{len(held_out):,} held-out rows")
    style.legend(figure)
    return figure
