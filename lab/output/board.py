"""TensorBoard, live: median curves while training runs, and the HParams rows once all is done.

A run is a configuration, not a network, so that TensorBoard stays quick to open.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from string import Formatter
from typing import Any

import numpy as np
import pandas as pd

from perceptron_lab.engine.history import History
from perceptron_lab.engine.job import Job
from perceptron_lab.engine.listeners import Listener
from perceptron_lab.engine.monitor import Measurement

from . import events
from .labels import diverged
from .statistics import median
from .wording import BLOCK_NAMES, mode_name

SPACING = 1.02
"""A curve's next point lies this many times further on: every epoch at first, 220 of 1,500."""

HPARAMS: dict[str, Any] = {
    **{"data": "", "layers": "none", "optimizer": "", "weight_decay": 0.0, "noise": 0.0},
    **{"lr": "none", "activation": "none", "mode": "batch", "tau": "none"},
}
"""The HParams tab needs the same keys and types in every run; these stand in for absent ones."""

METRICS = [f"final/{m}" for m in ("val_mse", "test_mse", "train_mse", "test_error", "train_error")]
"""Its columns: the medians at the kept weights."""


class Board(Listener):
    """Writes under `folder`. `settings` holds what the HParams rows need beyond the labels."""

    def __init__(self, folder: Path, settings: Mapping[str, Any] | None = None):
        self.folder, self.settings = folder, settings or {}
        self.runs: dict[str, events.Run] = {}
        self.rows: dict[str, tuple[dict[str, Any], dict[str, float]]] = {}
        self.headline: str | None = None

    def started(self, populations: Sequence[Job]) -> None:
        self.populations = populations
        self.due = np.zeros(len(populations))
        self.running = [np.ones(len(population.labels), bool) for population in populations]
        self.live: dict[str, int] = {}
        """How many networks each growing curve is the median of."""
        self.drawn_by: dict[int, dict[str, np.ndarray]] = {}

    def measured(self, population: int, measurement: Measurement) -> None:
        """The first population to report on a configuration draws its curves."""
        job, (epoch, _, errors, running) = self.populations[population], measurement
        if population not in self.drawn_by:
            mine = {name: rows for name, rows in _configurations(job) if name not in self.live}
            self.drawn_by[population] = mine
            for name, rows in mine.items():
                self.live[name] = len(rows)
                self._start_curves(job, name, errors)
        due, before = epoch >= self.due[population], self.running[population]
        if due:
            self.due[population] = epoch * SPACING
        elif np.array_equal(before, running):
            return
        self.running[population] = running
        for name, rows in self.drawn_by[population].items():
            ends = not running[rows].any()
            if before[rows].any() and (due or ends):
                point = {curve: median(values[None, rows], 1) for curve, values in errors.items()}
                self._add_points(job, name, [epoch], point)

    def finished(self, jobs: Sequence[Job], histories: Sequence[History]) -> None:
        for job, history in zip(jobs, histories, strict=True):
            for name, rows in _configurations(job):
                networks = history.take(rows)
                if self.live.get(name) != len(rows):  # it trained in parts, or in an earlier run
                    self._redraw(job, name, networks)
                if job.headline:
                    self._add_best(name, networks)
                self.rows[name] = self._hparams(networks), _final_errors(networks)

    def complete(self, figures: Mapping[str, bytes], test_mse: float | None = None) -> None:
        """What only a finished run shows. `test_mse` is that of the headline fit."""
        columns = events.hparams_columns(HPARAMS, 5, METRICS)
        folder = os.fsencode(self.folder.parent.name).decode(errors="replace")
        for name, (hparams, errors) in self.rows.items():
            if name == self.headline and test_mse is not None:
                errors["final/test_mse"] = test_mse
            row = events.hparams_row(hparams, f"{name}, {folder}")
            self._run(name).write([(0, columns), (0, row), (0, events.scalars(errors))])
        if figures:
            pictures = [(0, events.image(f"figures/{n}", png)) for n, png in figures.items()]
            events.Run(self.folder / "figures").write(pictures)

    def _run(self, name: str) -> events.Run:
        if name not in self.runs:
            self.runs[name] = events.Run(self.folder / name)
        return self.runs[name]

    def _start_curves(self, job: Job, name: str, curves: Mapping[str, object]) -> None:
        for curve in curves:
            self.runs.pop(_place(job, name, curve)[0], None)

    def _add_points(
        self,
        job: Job,
        name: str,
        epochs: Sequence[int] | np.ndarray,
        curves: Mapping[str, np.ndarray],
    ) -> None:
        by_run: dict[str, list[dict[str, float]]] = {}
        for curve, values in curves.items():
            run, tag = _place(job, name, curve)
            for point, value in zip(by_run.setdefault(run, [{} for _ in epochs]), values):  # noqa: B905
                point |= _tagged(tag, value)
        for run, points in by_run.items():
            self._run(run).write(zip(map(int, epochs), map(events.scalars, points), strict=True))

    def _redraw(self, job: Job, name: str, networks: History) -> None:
        epochs = networks.epochs[networks.epochs <= networks.table["epochs"].max()]
        _, shown = np.unique(np.log(epochs + 1) // np.log(SPACING), return_index=True)
        shown = np.union1d(shown, len(epochs) - 1)
        self._start_curves(job, name, networks.curves)
        curves = {curve: median(values[shown], 1) for curve, values in networks.curves.items()}
        self._add_points(job, name, epochs[shown], curves)

    def _add_best(self, name: str, networks: History) -> None:
        """A dot on the main chart where the weights were kept, and the weights' histograms."""
        self.headline, table = name, networks.table
        if "best_epoch" not in table or diverged(table).all():
            return
        best = int(table["best_epoch"][~diverged(table)].median())
        for curve in (c for c in networks.curves if c.startswith("val_")):
            dot = _tagged(curve.removeprefix("val_"), median(table[curve]))
            self._run(f"best epoch {best}").write([(best, events.scalars(dot))])
        stages = [("weights", epoch, networks.at(epoch)) for epoch in networks.snapshots]
        self._run(name).write(
            (epoch, events.histogram(f"{group}/layer_{layer}", W.numpy()))
            for group, epoch, network in [*stages, ("kept_weights", best, networks.network)]
            for layer, W in enumerate(network.weights, start=1)
        )

    def _hparams(self, networks: History) -> dict[str, Any]:
        known = {**self.settings, **_words(networks.table.iloc[0].dropna())}
        if len(networks.network.weights) > 1:
            known["activation"] = networks.network.hidden

        def typed(key: str, blank: Any) -> Any:
            value = known.get(key, blank)
            if not isinstance(value, str | int | float | np.number):
                return blank  # not set, or a grid of which this job uses nothing
            return (
                f"{value:g}" if isinstance(value, float) and blank == "none" else type(blank)(value)
            )

        return {key: typed(key, blank) for key, blank in HPARAMS.items()}


def _configurations(job: Job) -> Iterator[tuple[str, np.ndarray]]:
    """Each run's name, with the rows of its networks."""
    if not job.name:
        return
    fields = {field for _, field, _, _ in Formatter().parse(job.name)}
    columns = [c for c in job.labels if c in fields or (c == "batch_size" and "mode" in fields)]
    groups = job.labels.groupby(columns or np.zeros(len(job.labels)), sort=False, dropna=False)
    for rows in groups.indices.values():
        name = job.name.format(**_words(job.labels.iloc[rows[0]]))
        yield re.sub(r"[^\w.,%+ -]+", "_", name), rows


def _words(labels: pd.Series) -> dict[str, Any]:
    """A network's labels, with its batch size in the manual's words."""
    return {"mode": mode_name(labels.get("batch_size", "full")), **labels}


def _place(job: Job, name: str, curve: str) -> tuple[str, str]:
    """A curve's run and tag. Runs that share a tag share a chart."""
    block, _, measure = curve.partition("_")
    return (BLOCK_NAMES[block], measure) if job.headline else (name, curve)


def _tagged(tag: str, value: float) -> dict[str, float]:
    """Charts open on a linear axis, where a falling MSE soon lies on zero, unlike its log."""
    logarithm = {f"curves/log10_{tag}": np.log10(value)} if "mse" in tag and value > 0 else {}
    return {**logarithm, f"curves/{tag}": value}


def _final_errors(networks: History) -> dict[str, float]:
    return {f"final/{curve}": median(networks.table[curve]) for curve in networks.curves}
