"""The way into a fit. While Lightning loads, another core does all that can do without it."""

import sys
from functools import partial

import torch

from perceptron_lab.datamodules.series import Series
from perceptron_lab.datamodules.windows import Problem
from perceptron_lab.engine.imports import load
from perceptron_lab.engine.workers import can_run_aside, run_aside
from perceptron_lab.models.initialise import initialise, parameter_count
from perceptron_lab.models.levenberg_marquardt import LevenbergMarquardt
from perceptron_lab.output.result import Result

from .choices import SeriesChoices
from .groundwork import Groundwork, cut_into_blocks, lay_groundwork
from .settings import LM_DEFAULT_UP_TO
lazy from .series_result import fitted_result

GLIMPSE = 32
"""Patterns enough to be compiled as any larger batch is."""


def fit_values(series: Series, settings: SeriesChoices) -> Result:
    series = series.trimmed()
    arguments = series, cut_into_blocks(series.values, settings), settings
    load_lightning = partial(load, "lightning")
    if "lightning" not in sys.modules and can_run_aside(settings.jobs):
        groundwork = run_aside(partial(_groundwork_and_kernels, *arguments), load_lightning)
    else:
        load_lightning()
        groundwork = lay_groundwork(*arguments)

    return fitted_result(series, groundwork, settings)


def _groundwork_and_kernels(series: Series, blocks: Problem, settings: SeriesChoices) -> Groundwork:
    """One update of each proposed shape compiles it, and a worker hands its kernels back."""
    groundwork = lay_groundwork(series, blocks, settings)
    usual = settings.device == "cpu" and not settings.optimizer
    for shape in groundwork.proposals.shapes if groundwork.proposals and usual else ():
        if parameter_count(shape.sizes) <= LM_DEFAULT_UP_TO:
            network = initialise(shape.sizes, [0], settings.activation, "linear")
            X, T = torch.ones(1, len(shape.lags) + 1, GLIMPSE), torch.ones(1, 1, GLIMPSE)
            LevenbergMarquardt(network).step(X, T)
    return groundwork
