"""The lags and the layers that are worth trying on a user's series."""

from dataclasses import replace
from typing import NamedTuple

from perceptron_lab.datamodules.scaling import Frame
from perceptron_lab.datamodules.windows import Problem
from perceptron_lab.models.initialise import parameter_count

from . import lag_search
from .choices import SeriesChoices
from .settings import LM_DEFAULT_UP_TO

SMALL, LARGE = (4,), (8, 6)
RECENT = (3, 4, 8)
LINEAR_ROWS = 5000


class Shape(NamedTuple):
    lags: tuple[int, ...]
    frame: Frame
    layers: tuple[int, ...]

    @property
    def sizes(self) -> tuple[int, ...]:
        return (len(self.lags), *self.layers, 1)


class Proposals(NamedTuple):
    shapes: list[Shape]
    """The most promising first."""
    linear_lags: tuple[int, ...]
    """Those of the best linear model."""


def propose(problem: Problem, settings: SeriesChoices) -> Proposals:
    """A few lags that act nonlinearly, the best linear model's lags, and the last few values."""
    problem = replace(problem, most=LINEAR_ROWS)
    if settings.lags:
        linear = lag_search.best_linear(problem, keep_lags=True)
        options = [(problem.lags, LARGE), (problem.lags, SMALL)]
    else:
        wide = lag_search.widest(problem)
        linear, sparse = lag_search.best_linear(wide), lag_search.sparse_lags(wide)
        options = [(lags, LARGE) for lags in (sparse, *(wide.lags[-n:] for n in RECENT))]
    shapes = [Shape(lags, "levels", settings.layers or layers) for lags, layers in options]
    shapes.insert(1, Shape(linear.lags, linear.frame, settings.layers or SMALL))
    shapes = list(dict.fromkeys(shapes))
    # One large network would force a slower optimiser on all.
    small = [shape for shape in shapes if parameter_count(shape.sizes) <= LM_DEFAULT_UP_TO]
    return Proposals(small or shapes, linear.lags)
