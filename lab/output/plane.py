"""Classes in the plane: their points, straight boundaries and decision regions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from perceptron_lab.datamodules.patterns import Patterns
from perceptron_lab.models.network import Network, outputs

from .style import CLASS_COLOURS, plain


def class_numbers(values: np.ndarray) -> np.ndarray:
    """Targets or outputs, (outputs, N) → (N,). With one output, positive means the first class."""
    return values.argmax(0) if len(values) > 1 else (values[0] <= 0).astype(int)


def points(
    ax: Axes,
    data: Patterns,
    features: Sequence[str] = ("x₁", "x₂"),
    classes: Sequence[str] = ("class A", "class B"),
) -> None:
    """Scatter the classes, and fix the view around them."""
    inputs, targets = data
    size = 3 if inputs.shape[1] > 30 else 7
    for number, name in enumerate(classes):
        colour, marker = CLASS_COLOURS[number % len(CLASS_COLOURS)], "o^sD"[number % 4]
        shown = inputs[:, class_numbers(targets) == number]
        ax.plot(*shown, marker, color=colour, markersize=size, label=plain(name))
    low, high = inputs.min(1), inputs.max(1)
    margin = np.where(high > low, 0.18 * (high - low), 1)
    x_range, y_range = zip(low - margin, high + margin, strict=True)
    ax.set(xlim=x_range, ylim=y_range, xlabel=plain(features[0]), ylabel=plain(features[1]))
    ax.locator_params(nbins=4)
    ax.grid(False)


def boundary(network: Network, ax: Any) -> np.ndarray:
    """Two points, (2, 2), on the line wᵀx = 0 of the first network, far outside the view."""
    *weights, bias = network.weights[0][0, 0].double().tolist()
    view = np.array([ax.get_xlim(), ax.get_ylim()])
    centre, span = view.mean(1), np.ptp(view, axis=1)
    normal = np.multiply(weights, span)  # in units of the view, whatever those of the two inputs
    length = np.hypot(*normal)
    if not 0 < length < np.inf:
        return np.full((2, 2), np.nan)
    direction = normal[:, None] / length
    nearest = -(bias + weights @ centre) / length * direction
    ends = nearest + direction[::-1] * [[1], [-1]] * [-100, 100]
    return centre[:, None] + span[:, None] * ends


def regions(ax: Axes, network: Network, bias: bool = True) -> None:
    """Shade the view by the class that the first network gives."""
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    mesh = np.stack(np.meshgrid(np.linspace(left, right, 240), np.linspace(bottom, top, 240)))
    output = outputs(network[:1], mesh.reshape(2, -1), bias)[0]
    if np.isfinite(output).all():
        ax.imshow(
            class_numbers(output).reshape(240, 240) % len(CLASS_COLOURS),
            cmap=ListedColormap(CLASS_COLOURS),
            vmin=-0.5,
            vmax=len(CLASS_COLOURS) - 0.5,
            alpha=0.25,
            extent=(left, right, bottom, top),
            origin="lower",
            aspect="auto",
            interpolation="nearest",
        )
