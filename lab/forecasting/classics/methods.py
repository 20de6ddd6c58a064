"""The methods that continue a series once its seasons are taken out.

Each keeps its fitted parameters, and forecasts from any origin with the values before it alone:
`paths(values, origins, ahead)` is (origins, ahead), where 1 ahead is the origin itself.
"""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import hankel
from scipy.signal import lfilter
from statsmodels.tsa.exponential_smoothing.ets import ETSModel
from statsmodels.tsa.stattools import levinson_durbin_pacf, pacf_burg

DOUBT, DOUBT_OF_FALL = 2, 30
"""An estimate that is t standard errors from zero is shrunk by t² / (t² + DOUBT)."""
MOST_LAGS, LARGEST_LOG = 30, 200
BLUR = 1e-3
"""Without a trace of noise, the lags beyond an exact fit would model its rounding errors."""
LEAST_ALPHA, SHORT = 0.15, 100
"""On a short series the likelihood takes a wandering level for a fixed one too often. So α is at
least LEAST_ALPHA up to SHORT values, and in proportion less beyond."""


class Smoothing(NamedTuple):
    """Exponential smoothing of a level and a damped trend: statsmodels' ETS(A, Ad, N)."""

    alpha: float
    beta: float
    damping: float
    first_level: float
    first_trend: float
    floor: float = 0.0
    """If above zero, it smooths the logarithms of the values, each raised to this at least."""

    def paths(self, values: np.ndarray, origins: np.ndarray, ahead: np.ndarray) -> np.ndarray:
        if self.floor:
            logs = self._replace(floor=0.0).paths(np.log(values.clip(self.floor)), origins, ahead)
            return np.exp(logs.clip(max=LARGEST_LOG))
        model = ETSModel(np.append(values, 0), trend="add", damped_trend=True)  # it needs two
        _, states = model.smooth(np.array(self[:5]), return_raw=True)
        levels, trends = states[origins - 1, :2].T
        carried = np.cumsum(self.damping ** np.arange(1, ahead.max() + 1))[ahead - 1]
        return levels[:, None] + trends[:, None] * carried


class Autoregression(NamedTuple):
    """Each value, or each change, as a weighted sum of those before it."""

    coefficients: np.ndarray
    """For 1, 2, … steps back."""
    mean: float
    of_changes: bool

    def paths(self, values: np.ndarray, origins: np.ndarray, ahead: np.ndarray) -> np.ndarray:
        x = np.diff(values, prepend=values[0] - self.mean) if self.of_changes else values
        order = len(self.coefficients)
        recent = np.pad(x - self.mean, (order, 0))[origins[:, None] + np.arange(order)[::-1]]
        # What each of the recent values adds to each coming one.
        silence, states = np.zeros((order, ahead.max())), hankel(self.coefficients)
        effects = lfilter([1], [1, *-self.coefficients], silence, zi=states)[0]
        if not self.of_changes:
            return self.mean + recent @ effects[:, ahead - 1]
        change = ahead * self.mean + recent @ effects.cumsum(1)[:, ahead - 1]
        return values[origins - 1, None] + change


class LastSeason(NamedTuple):
    """Repeats the last cycle; with a period of 1, the last value."""

    period: int

    def paths(self, values: np.ndarray, origins: np.ndarray, ahead: np.ndarray) -> np.ndarray:
        return values[(origins[:, None] - self.period + (ahead - 1) % self.period).clip(0)]


Method = Smoothing | Autoregression | LastSeason


def damped_trend(values: np.ndarray, dampings: tuple[float, float] = (0.9, 0.98)) -> Smoothing:
    """Its trend has to adapt and to last, or it would only repeat the other methods."""
    bounds = {"smoothing_trend": (0.02, 0.9), "damping_trend": dampings}
    fitted = _ets(values, bounds, trend="add", damped_trend=True)
    names = "smoothing_level smoothing_trend damping_trend initial_level initial_trend"
    return Smoothing(*(fitted[name] for name in names.split()))


def theta(values: np.ndarray) -> Smoothing:
    """The Theta method equals simple smoothing with half of the series' slope."""
    return level(values, _slope(values) / 2)


def line(values: np.ndarray) -> Smoothing:
    return level(values, _slope(values))


def drift(values: np.ndarray) -> Smoothing:
    """Simple smoothing with as much of the likeliest slope as the evidence bears out.

    The fall of a positive quantity has to slow down, so it needs far more evidence.
    """
    fitted, n = _ets(values, {"smoothing_trend": (0, 1e-9)}, trend="add"), len(values)
    alpha, slope = fitted["smoothing_level"], fitted["initial_trend"]
    variance = fitted["mse"] * (alpha**2 / n + 12 * (1 - alpha) / n**3)  # a walk's, and a line's
    doubt = DOUBT_OF_FALL if slope < 0 < values.min() else DOUBT
    return level(values, _shrunk(slope, doubt * variance))


def in_logs(fit: Callable[[np.ndarray], Smoothing], values: np.ndarray) -> Smoothing:
    """A steady trend becomes a steady rate of growth. A series that touches zero has no logs."""
    least = float(values.min())
    return fit(np.log(values))._replace(floor=least / 2) if least > 0 else fit(values)


def recent_mean(values: np.ndarray, span: float) -> Smoothing:
    return Smoothing(2 / (span + 1), 0.0, 1.0, float(values[: round(span)].mean()), 0.0)


def autoregression(values: np.ndarray, of_changes: bool) -> Autoregression:
    """By Burg's method, whose partial correlations stay within ±1, so that it never explodes."""
    x = np.diff(values) if of_changes else values
    blurred = x + np.random.default_rng(0).normal(0, BLUR * x.std(), len(x))
    with np.errstate(all="ignore"):  # a constant leaves 0 / 0
        partial = np.nan_to_num(pacf_burg(blurred, min(MOST_LAGS, len(x) // 3))[0][1:])
    partial = partial.clip(-1, 1)
    partial = _shrunk(partial, DOUBT * (1 - partial**2) / len(x))
    coefficients = levinson_durbin_pacf(np.append(1, partial))[0]
    return Autoregression(coefficients, float(x.mean()), of_changes)


def level(values: np.ndarray, slope: float = 0.0) -> Smoothing:
    """Simple exponential smoothing, around a line of the given slope."""
    fitted = _ets(values - slope * np.arange(1, len(values) + 1), {})
    return Smoothing(fitted["smoothing_level"], 0.0, 1.0, fitted["initial_level"], float(slope))


def _slope(values: np.ndarray) -> float:
    return float(np.polyfit(np.arange(len(values)), values, 1)[0])


def _shrunk(estimate: Any, doubt: Any) -> Any:
    return estimate**3 / (estimate**2 + doubt + 1e-300)


def _ets(
    values: np.ndarray, bounds: dict[str, tuple[float, float]], **form: Any
) -> dict[str, float]:
    """The parameters by name, and the MSE. The optimiser needs values of about unit size."""
    centre, spread = values[0], values.std() or 1.0
    alphas = {"smoothing_level": (LEAST_ALPHA * min(1, SHORT / len(values)), 0.9999)}
    model = ETSModel((values - centre) / spread, bounds=alphas | bounds, **form)
    with warnings.catch_warnings(action="ignore"):  # it complains of an exact or a flat fit
        parameters = model.fit(disp=False, return_params=True)
    fitted = dict(zip(model.param_names, parameters, strict=True))
    fitted["initial_level"] = centre + spread * fitted["initial_level"]
    fitted["initial_trend"] = spread * fitted.get("initial_trend", 0.0)
    one_step, _ = model.smooth(parameters, return_raw=True)
    fitted["mse"] = spread**2 * np.mean((model.endog - one_step) ** 2)
    return {name: float(value) for name, value in fitted.items()}
