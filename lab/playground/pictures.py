"""What the charts show, as plain arrays."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple, cast

import numpy as np
import torch
from contourpy import contour_generator
from matplotlib.colors import to_rgb
from torch import Tensor
from torch.nn.functional import interpolate

from perceptron_lab.models.network import Activity, Network, with_bias
from perceptron_lab.output.style import CLASS_COLOURS, INK

GRID, PIXELS = 45, 150
"""Networks are evaluated on a coarse grid, and the shading is interpolated from it."""

RGB = np.array([to_rgb(colour) for colour in CLASS_COLOURS], np.float32) * 255
MARKERS = np.array(["circle", "triangle", "square", "diamond"])
EDGE = f"{INK}88"

Columns = dict[str, np.ndarray | list]
"""One layer of a chart."""


class Survey(NamedTuple):
    """A population's activity all over a box."""

    box: np.ndarray  # (2, 2)
    first: Activity
    scores: Tensor  # (P, outputs, GRID²), the last layer's net inputs

    @classmethod
    def of(cls, network: Network, box: np.ndarray, bias: bool) -> Survey:
        """One at a time, in float32: large tensors in every frame would fragment the memory."""
        X, rough = (
            with_bias(torch.from_numpy(mesh(box))[None].float(), bias),
            network.to(torch.float32),
        )
        first = rough[:1].forward(X)
        others = (rough[i : i + 1].forward(X).net_inputs[-1] for i in range(1, len(rough)))
        return cls(box, first, torch.cat([first.net_inputs[-1], *others]))

    def units(self) -> list[np.ndarray]:
        """For each layer from the inputs on, the first network's (units, rows, columns)."""
        layers = [self.first.inputs[0][:, :-1], *self.first.outputs]
        return [A[0].unflatten(1, (GRID, GRID)).numpy() for A in layers]

    def background(self, pixels: np.ndarray) -> dict[str, Columns]:
        """The shading, and a scale along each axis."""
        (left, right), (bottom, top) = self.box
        size = {"dw": [right - left], "dh": [top - bottom]}
        step = max(1, int(right - left) // 3)
        ticks = [(0, 0), (step, 0), (-step, 0), (0, step), (0, -step)]
        x, y = np.transpose(ticks).tolist()
        return {
            "shading": {"image": [pixels], "x": [left], "y": [bottom], **size},
            "ticks": {"x": x, "y": y, "text": [str(sum(tick)).replace("-", "−") for tick in ticks]},
        }


def contours(
    box: np.ndarray, fields: Iterable[np.ndarray], levels: Iterable[float] = (0,)
) -> Columns:
    """The lines of all fields, each a square grid's values, as one path with NaN at each break."""
    pieces = [np.empty((0, 2))]
    for field in (field for field in fields if np.isfinite(field).all()):
        side = math.isqrt(len(field))
        tracer = contour_generator(z=field.reshape(side, side), line_type="ChunkCombinedNan")
        for [[line]] in cast(Any, tracer.multi_lines(list(levels))):
            pieces += [] if line is None else [line / (side - 1), np.full((1, 2), np.nan)]
    x, y = (box[:, 0] + np.ptp(box, axis=1) * np.concatenate(pieces)).T.astype(
        np.float32, order="C"
    )
    return {"x": x, "y": y}


def mesh(box: np.ndarray) -> np.ndarray:
    """(2, GRID²), row by row from the bottom."""
    return np.stack(np.meshgrid(*np.linspace(box[:, 0], box[:, 1], GRID).T)).reshape(2, -1)


def enlarged(fields: Tensor) -> Tensor:
    """(K, GRID²) → (K, PIXELS, PIXELS)"""
    grids = fields.float().nan_to_num().unflatten(1, (GRID, GRID))[None]
    return interpolate(grids, PIXELS, mode="bilinear", align_corners=True)[0]


def tinted(classes: np.ndarray, strength: np.ndarray) -> np.ndarray:
    """RGBA pixels, from white at a strength of 0 to the class's colour at 1."""
    levels = np.linspace(0, 1, 64)[:, None, None]
    palette = np.full((64, len(RGB), 4), 255, np.uint8)
    palette[:, :, :3] = 255 + levels * (RGB - 255)
    level = (63 * np.nan_to_num(strength).clip(0, 1)).astype(int)
    return palette.view(np.uint32)[level, classes, 0]


def marks(labels: np.ndarray, hollow: np.ndarray) -> Columns:
    """A colour and a shape for each point's class."""
    colours = np.array(CLASS_COLOURS)[labels]
    return {
        "marker": MARKERS[labels % len(MARKERS)].tolist(),
        "fill": np.where(hollow, "#FFFFFF", colours).tolist(),
        "edge": np.where(hollow, colours, EDGE).tolist(),
    }


def signed(values: np.ndarray) -> np.ndarray:
    """Positive in the first class's colour and negative in the second's, in full at ±1."""
    return tinted(1 * (values < 0), np.abs(values))


WIDTH = 2.4
"""Of the network's diagram, whose height is 1."""
THUMBNAIL, MARGIN = 32, 3
"""A unit's picture, and the room above and below it, in pixels."""
PITCH = 1 + 2 * MARGIN / THUMBNAIL


def diagram(network: Network, units: list[np.ndarray], bias: int) -> dict[str, Columns]:
    """The first network: each unit as its picture, and a line for each weight and each bias."""
    sizes = [len(layer) for layer in units]
    sides = [min(0.24, 1 / (size * PITCH)) for size in sizes]
    xs = np.linspace(0, WIDTH, len(sizes))
    ys = [((n - 1) / 2 - np.arange(n)) * side * PITCH for n, side in zip(sizes, sides, strict=True)]
    lines = []
    for below, W in enumerate(network.weights):
        start, end = xs[below] + sides[below] / 2, xs[below + 1] - sides[below + 1] / 2
        weights, y = W[0].numpy(), ys[below + 1][:, None]
        lines.append(np.broadcast_arrays(start, ys[below], end, y, weights[:, :-1]))
        low = y - 0.42 * sides[below + 1]
        lines.append(np.broadcast_arrays(end - 0.045, low, end, low, bias * weights[:, -1:]))
    x0, y0, x1, y1, weight = np.hstack([np.reshape(line, (5, -1)) for line in lines])
    size = np.abs(np.nan_to_num(weight))
    width = 5 * np.tanh(size / size.max().clip(0.1, 4)) * min(1, 7 / max(sizes))
    strips = [_strip(layer) for layer in units[:-1]]
    strips.append(_strip(units[-1], are_classes=network.output == "softmax"))
    names = ["inputs", *(f"{n} hidden" for n in sizes[1:-1]), "output" + "s" * (sizes[-1] > 1)]
    return {
        "weights": {"x0": x0, "y0": y0, "x1": x1, "y1": y1, "weight": weight, "width": width},
        "names": {"x": xs, "y": 0 * xs - 0.56, "text": names},
        "units": {
            "x": np.repeat(xs, sizes),
            "y": np.concatenate(ys),
            "side": np.repeat(sides, sizes),
        },
        "layers": {
            **{"image": strips, "x": xs, "y": 0 * xs},
            **{"dw": sides, "dh": np.multiply(sides, sizes) * PITCH},
        },
    }


def _strip(layer: np.ndarray, are_classes: bool = False) -> np.ndarray:
    """A layer's pictures as one, the first unit on top. Each is scaled to lie within ±1."""
    rows, columns = (np.arange(THUMBNAIL) * size // THUMBNAIL for size in layer.shape[1:])
    small = layer[::-1, rows][:, :, columns]
    if are_classes:
        pixels = tinted(np.arange(len(layer))[::-1, None, None], small)
    else:
        pixels = signed(small / np.abs(small).max((1, 2), keepdims=True).clip(1))
    return np.pad(pixels, ((0, 0), (MARGIN, MARGIN), (0, 0))).reshape(-1, THUMBNAIL)
