"""A file from the page, read by the readers that the commands use."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.datamodules.files.examples import read_examples
from perceptron_lab.datamodules.files.inputs import choose_inputs
from perceptron_lab.datamodules.files.series_file import read_series
from perceptron_lab.datamodules.files.table_file import read_table
from perceptron_lab.datamodules.patterns import generator
from perceptron_lab.datamodules.scaling import moments
from perceptron_lab.output.style import CLASS_COLOURS

from .points import MOST_POINTS, Points
from .scene import Scene

MOST_BYTES = 5_000_000
MOST_COLUMNS, MOST_VALUES = 200, 2000
"""Columns to choose from, and the newest values of a series that are used."""
SHOWN_POINTS = MOST_POINTS * 4 // 5
"""A larger table is sampled, which leaves room to add points."""
TEST_EVERY = 4


class Upload:
    """A file with a column chosen for each of its roles."""

    chosen: dict[str, str]
    note: str

    def __init__(self, name: str, content: bytes):
        if len(content) > MOST_BYTES:
            raise InputError(f"{name} is larger than the limit of {MOST_BYTES // 10**6} MB")
        self.name, self.content = name, content
        with self._on_disk() as path:
            self.table = read_table(path)
        self.columns = list(self.table.kinds)
        if len(self.columns) > MOST_COLUMNS:
            raise InputError(f"{name} has more than the limit of {MOST_COLUMNS} columns")
        self.choose({})

    def choose(self, wanted: Mapping[str, str]) -> None:
        """Read these columns, or else likely ones. If that fails, nothing changes."""
        raise NotImplementedError

    def into(self, scene: Scene) -> Scene:
        """The scene with this file as its data."""
        raise NotImplementedError

    @contextmanager
    def _on_disk(self) -> Iterator[Path]:
        suffix = ".xlsx" if self.name.lower().endswith((".xlsx", ".xlsm")) else ".csv"
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"upload{suffix}")
            path.write_bytes(self.content)
            try:
                yield path
            except InputError as error:
                flag = " (only the commands have that option)" * (" --" in str(error))
                raise InputError(str(error).replace(str(path), self.name) + flag) from None


class TableUpload(Upload):
    """Two columns of numbers, standardised, and a column of classes."""

    def choose(self, wanted: Mapping[str, str]) -> None:
        chosen = dict(wanted or self._likely())
        x, y, target = chosen.values()
        if target in (x, y):
            raise InputError(f"{target} cannot be both an axis and the class")
        others = [name for name in self.columns if name not in (x, y, target)]
        try:
            examples = read_examples(self.table, target, "classification", others, [x, y])
        except InputError as error:
            raise InputError(str(error).replace("--target", "the column")) from None
        if text := [each.name for each in examples.inputs if each.kind != "number"]:
            raise InputError(f"{text[0]} holds no numbers, so it cannot be an axis")
        if (count := len(examples.classes)) > len(CLASS_COLOURS):
            raise InputError(f"{target} has {count} classes, and {len(CLASS_COLOURS)} can be shown")
        xy = examples.values[[x, y]].to_numpy(float).T
        complete = np.flatnonzero(np.isfinite(xy).all(0))
        if not len(complete):
            raise InputError(f"no row has both {x} and {y}")
        rows = generator(0).permutation(complete)[:SHOWN_POINTS]
        # A handful of rows, such as a truth table, are all needed for training.
        held_out = (np.arange(len(rows)) % TEST_EVERY == 0) & (len(rows) > 5 * TEST_EVERY)
        mean, spread = moments(xy[:, rows[~held_out]], 1)
        scaled, labels = (xy[:, rows] - mean) / spread, examples.targets[rows]
        self.points = Points(scaled, labels, held_out, examples.classes, (mean, spread))
        self.chosen = chosen
        self.note = (
            f"Showing {len(rows):,} of the {len(self.table.cells):,} rows of {self.name}: "
            f"{x} across and {y} up, both standardised, and coloured by {target}."
        )

    def into(self, scene: Scene) -> Scene:
        return replace(scene, data="file", noise=0.0)

    def _likely(self) -> dict[str, str]:
        """The class is a last column of two values, or else the last of a few, words first.

        Two measures are the axes.
        """
        counts = self.table.cells.nunique()
        few = counts.index[counts.between(2, len(CLASS_COLOURS))]
        target = [self.columns[-1], *few, *few.intersection(self.table.of_kind("text"))][-1]
        if counts.iloc[-1] == 2:
            target = self.columns[-1]
        numeric = [name for name in self.table.of_kind("number") if name != target]
        numeric.sort(key=lambda name: name in few)
        if len(numeric) < 2:
            raise InputError(f"{self.name} needs two columns of numbers, and one of classes")
        useful, _ = choose_inputs(self.table, numeric)
        x, y, *_ = dict.fromkeys([each.name for each in useful if each.kind == "number"] + numeric)
        return {"x": x, "y": y, "class": target}


class SeriesUpload(Upload):
    def choose(self, wanted: Mapping[str, str]) -> None:
        numeric = self.table.of_kind("number")
        with self._on_disk() as path:
            try:
                series = read_series(path, wanted.get("values")).trimmed()
            except InputError:
                if wanted or len(numeric) < 2:
                    raise
                # The commands would ask which column is meant. Here another is a click away.
                series = read_series(path, numeric[-1]).trimmed()
        self.values, self.note = series.values[-MOST_VALUES:], series._replace(notes=()).describe()
        if len(series.values) > MOST_VALUES:
            self.note += f" The newest {MOST_VALUES:,} are used."
        self.chosen = {"values": wanted.get("values") or series.name or self.columns[-1]}

    def into(self, scene: Scene) -> Scene:
        """A short series has room for few past values."""
        lags = int(np.clip((len(self.values) - 24) // 3, 1, scene.lags))
        return replace(scene, series="file", noise=0.0, lags=lags)
