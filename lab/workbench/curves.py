"""What `Net.train` measures, and the curves that it returns."""

from collections.abc import Iterator, Mapping

import numpy as np
from torch import Tensor

from perceptron_lab.engine.history import History
from perceptron_lab.models import measures
from perceptron_lab.models.network import Activity, Network
from perceptron_lab.output import style
from perceptron_lab.output.labels import diverged
from perceptron_lab.output.wording import BLOCK_NAMES

from .arrays import class_threshold

TITLES = {
    "mse": "mean squared error",
    "cross_entropy": "cross-entropy",
    "error": "share of patterns wrong",
}


def measures_for(network: Network, T: np.ndarray, perceptron: bool) -> dict[str, measures.Measure]:
    """The loss, and for classes the share that is wrong. The perceptron has no other loss."""
    if perceptron:
        return {"error": measures.sign_errors}
    if network.output == "softmax":
        is_one_hot = class_threshold(T) is not None
        return measures.PROBABILITIES if is_one_hot else {"cross_entropy": measures.cross_entropy}
    if (threshold := class_threshold(T)) is None:
        return measures.REGRESSION
    is_one_of_n = ((threshold < T).sum(0) == 1).all()
    count = measures.class_errors if is_one_of_n else measures.sign_errors

    def errors(network: Network, activity: Activity, T: Tensor) -> Tensor:
        centred = activity._replace(outputs=[activity.outputs[-1] - threshold])
        return count(network, centred, (T - threshold).sign())

    return {**measures.REGRESSION, "error": errors}


class Curves(Mapping[str, np.ndarray]):
    """Arrays by name, such as `train_mse`, with a value before training and after each epoch."""

    def __init__(self, history: History):
        self.epochs = history.epochs
        self.diverged = bool(diverged(history.table).any())
        self._curves = {name: curve[:, 0] for name, curve in history.curves.items()}

    @property
    def loss(self) -> np.ndarray:
        """On the training patterns. For the perceptron it is the share that is wrong."""
        return next(iter(self.values()))

    def plot(self) -> style.Picture:
        kinds = [kind for kind in TITLES if f"train_{kind}" in self]
        figure, axes = style.panels(1, len(kinds))
        for ax, kind in zip(axes.flat, kinds, strict=True):
            for block, label in BLOCK_NAMES.items():
                if (name := f"{block}_{kind}") in self:
                    ax.plot(self.epochs, self[name], color=style.COLOURS[block], label=label)
            ax.set(xlabel="epoch", ylabel=TITLES[kind])
            style.whole_ticks(ax)
            if kind != "error":
                style.log_scale(ax)
        style.legend(figure)
        return figure

    def __getitem__(self, name: str) -> np.ndarray:
        return self._curves[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._curves)

    def __len__(self) -> int:
        return len(self._curves)

    def __repr__(self) -> str:
        if self.diverged:
            return f"Diverged by epoch {self.epochs[-1]}, from a loss of {self.loss[0]:.3g}."
        moves = [f"{name} from {curve[0]:.3g} to {curve[-1]:.3g}" for name, curve in self.items()]
        return f"Epochs 0 to {self.epochs[-1]}: {', '.join(moves)}."

    def _repr_png_(self) -> bytes:
        return self.plot().png()
