"""`Forecaster`: fit a series from Python, continue it, save it and load it."""

from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.datamodules.files.clock import Clock
from perceptron_lab.datamodules.series import from_values
from perceptron_lab.engine.resources import check_device, one_core
from perceptron_lab.output.result import Result
from perceptron_lab.reading import Reading
from perceptron_lab.settings import checked, expanded

from . import loading
from .choices import Outlook, SeriesChoices
from .model import Model
lazy from .head_start import fit_values


class Forecaster:
    """Takes the flags of `fit-series` as keywords, such as `Forecaster(horizon=3, seeds=5)`.

    It prints nothing and writes no file until `save`. After `fit`, `result_` holds the errors,
    the findings and the figures.
    """

    result_: Result

    def __init__(self, *, missing: Any = None, **settings: Any):
        if "out" in settings:
            raise InputError("a Forecaster writes no run folder: use its `save`, or `fit_series`")
        self.settings = SeriesChoices(**settings)
        self.missing = checked("--missing", missing, Reading.__annotations__["missing"])
        self._model: Model | None = None

    def fit(self, values: ArrayLike | pd.Series | pd.DataFrame) -> Self:
        """NaN marks a gap. An index or a column of times is used, so missing dates are gaps too."""
        check_device(self.settings.device)
        with one_core():
            self.result_ = fit_values(from_values(values, self.missing), self.settings)
        self._model = self.result_.model
        return self

    def forecast(self, steps: int) -> pd.Series | np.ndarray:
        """The next values: a Series if the data had times or a name, and an array otherwise."""
        path = self.forecast_band(steps)["prediction"].rename(self.model.series.name)
        plain = self.model.series.clock == Clock() and self.model.series.name is None
        return path.to_numpy(copy=True) if plain else path

    def forecast_band(self, steps: int, level: float = 90) -> pd.DataFrame:
        """`prediction`, and the `lower` and `upper` ends of a `level`% band, indexed by time."""
        asked = Outlook(steps=steps, level=level)
        return self.model.future(asked.steps, asked.share).set_index("time")

    def save(self, path: str | Path) -> None:
        """Write the checkpoint, in the format of a run's `model.ckpt`."""
        self.model.save(expanded(path))

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """From a checkpoint, or from the folder of a forecasting run."""
        model = loading.load(expanded(path))
        forecaster = cls(horizon=model.horizon)
        forecaster._model = model
        return forecaster

    @property
    def model(self) -> Model:
        if self._model is None:
            raise InputError("this Forecaster is not fitted yet: call `fit` first")
        return self._model
