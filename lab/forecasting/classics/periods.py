"""Finds the lengths of a series' seasons, among the calendar's and those that the data suggest."""

from collections.abc import Sequence

import numpy as np
from scipy.signal import correlate, detrend, find_peaks

from perceptron_lab.forecasting.backtest import bridged

from .seasons import evidence, fit_season

COMMON = (4, 7, 12, 24, 52)
"""Tried on a series without dates, on less evidence than an arbitrary period needs."""
NEEDED_BY_CALENDAR, NEEDED_BY_COMMON, NEEDED_BY_OTHER = 1.3, 2.3, 3.0
"""Evidence, as −log₁₀ of a chance. An arbitrary period needs the series' log₁₀ length besides."""
MOST_FOUND, MOST_PEAKS = 2, 3
WHOLE_BONUS = 1.25
"""A period that is not a whole number must have this many times the evidence of one that is."""


def find_periods(values: np.ndarray, calendar: Sequence[float]) -> list[float]:
    """The calendar's seasons that the values confirm, then the clearest in what they leave."""
    found = []
    for period in calendar:
        if fits(period, values) and evidence(values, period) > NEEDED_BY_CALENDAR:
            found.append(period)
            values = values - fit_season(values, period)[1]
    for _ in range(MOST_FOUND):
        needed = dict.fromkeys(suggested(values), NEEDED_BY_OTHER + np.log10(len(values)))
        if not calendar:
            needed |= dict.fromkeys(COMMON, NEEDED_BY_COMMON)
        margins = {
            period: evidence(values, period) / (WHOLE_BONUS if period % 1 else 1) - least
            for period, least in needed.items()
            if fits(period, values) and period not in found
        }
        best = max(margins, key=margins.__getitem__, default=0)
        if margins.get(best, 0) <= 0:
            break
        found.append(best)
        values = values - fit_season(values, best)[1]
    return sorted(found)


def fits(period: float, values: np.ndarray) -> bool:
    """Whether the values hold two cycles, give or take the leap days."""
    return period >= 2 and len(values) >= 2 * int(period)


def suggested(values: np.ndarray) -> list[float]:
    """Peaks of the autocorrelation, which suit a sharp profile, and of the spectrum."""
    centred = detrend(bridged(values))
    periods: list[float] = []
    for x in centred, np.diff(centred):
        memory = correlate(x, x)[len(x) - 1 :][: len(values) // 2 + 2]
        periods += _highest_peaks(memory).tolist()
    fine = 1 << min(22, len(values).bit_length() + 5)
    spectrum = np.abs(np.fft.rfft(centred * np.hanning(len(values)), fine))
    for peak in _highest_peaks(spectrum).tolist():
        periods += [round(fine / peak), round(fine / peak, 3)]
    return [period for period in dict.fromkeys(periods) if fits(period, values)]


def _highest_peaks(curve: np.ndarray) -> np.ndarray:
    peaks, _ = find_peaks(curve, height=0)
    return peaks[np.argsort(-curve[peaks])[:MOST_PEAKS]]
