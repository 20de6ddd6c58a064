"""TensorBoard: median curves, weight histograms, figures and a row in the HParams tab."""

import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.plugins.hparams.summary_v2 import hparams_pb
from torch.utils.tensorboard import FileWriter
from torch.utils.tensorboard.summary import histogram

from perceptron_lab.engine.history import History, Study

from .labels import where
from .statistics import Band

MOST_POINTS = 200

HPARAMS: dict[str, Any] = {
    "layers": "",
    "optimizer": "",
    "lr": 0.0,
    "weight_decay": 0.0,
    "noise": 0.0,
}
"""The HParams tab needs the same keys and types in every run; these stand in for absent ones.
It shows five until asked for more."""


@dataclass
class Trace:
    """One TensorBoard run: a configuration, not a network, so that it stays quick to open."""

    name: str
    curves: Mapping[str, Band] = field(default_factory=dict)
    hparams: Mapping[str, Any] | None = None
    metrics: Mapping[str, float] = field(default_factory=dict)
    histograms: Mapping[str, Mapping[int, np.ndarray]] = field(default_factory=dict)


def trace(history: History, name: str, curves: bool = True) -> Trace:
    """One configuration's median curves, tagged like `curves/train_mse`, and its HParams row."""
    first = history.table.iloc[0].dropna()
    hparams = {key: type(blank)(first.get(key, blank)) for key, blank in HPARAMS.items()}
    if first.get("batch_size", "full") != "full":
        hparams["optimizer"] += f", batches of {first['batch_size']}"
    final = history.table[list(history.curves)].fillna(np.inf).median()
    return Trace(
        re.sub(r"[^\w.=+-]+", "_", name),
        {f"curves/{curve}": history.band(curve) for curve in history.curves if curves},
        hparams,
        {f"final/{curve}": value for curve, value in final.items()},
    )


def traces(study: Study, by: Sequence[str], **labels: object) -> list[Trace]:
    """A trace for each combination of the columns `by`, among the networks with these labels."""
    cells = where(study.table, **labels)[list(by)].drop_duplicates().to_dict("records")
    return [
        trace(study.pick(**labels, **cell), "_".join(f"{k}={v}" for k, v in cell.items()))
        for cell in cells
    ]


def write_traces(folder: Path, traces: Sequence[Trace]) -> None:
    for one in traces:
        writer = FileWriter(str(folder / one.name), max_queue=100_000)
        if one.hparams is not None:
            writer.add_summary(hparams_pb(one.hparams, trial_id=f"{folder.parent.name}/{one.name}"))
        for step, values in _scalars(one).items():
            writer.add_summary(Summary(value=values), step)
        for tag, snapshots in one.histograms.items():
            for step, weights in snapshots.items():
                if len(finite := weights[np.isfinite(weights)]):
                    writer.add_summary(histogram(tag, finite.astype(float), 40), step)
        writer.close()


def _scalars(one: Trace) -> dict[int, list[Any]]:
    """The values by step: one event a step is much quicker to write than one a value."""
    points = [(0, tag, value) for tag, value in one.metrics.items()]
    for tag, band in one.curves.items():
        last = len(band.x) - 1
        for i in [*range(0, last, last // MOST_POINTS + 1), last]:
            points.append((int(band.x[i]), tag, band.median[i]))
    steps: dict[int, list[Any]] = {}
    for step, tag, value in points:
        if np.isfinite(value):
            steps.setdefault(step, []).append(Summary.Value(tag=tag, simple_value=value))
    return steps


def write_figures(folder: Path, pngs: Mapping[str, bytes]) -> None:
    writer = FileWriter(str(folder / "figures"))
    for name, png in pngs.items():
        width, height = Image.open(io.BytesIO(png)).size
        image = Summary.Image(width=width, height=height, colorspace=3, encoded_image_string=png)
        writer.add_summary(Summary(value=[Summary.Value(tag=f"figures/{name}", image=image)]), 0)
    writer.close()
