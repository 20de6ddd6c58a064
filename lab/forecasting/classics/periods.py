"""Finds the lengths of a series' seasons, among the calendar's and those that the data suggest."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.signal import correlate, detrend, find_peaks
from scipy.special import fdtri

from perceptron_lab.forecasting.backtest import bridged

from .oddities import FEW
from .seasons import evidence, explained, fit_season

COMMON = (4, 7, 12, 24, 52)
"""Tried on a series without dates, on less evidence than an arbitrary period needs."""
NEEDED_BY_CALENDAR, NEEDED_BY_COMMON, NEEDED_BY_OTHER = 1.3, 2.3, 3.0
"""Evidence, as −log₁₀ of a chance. An arbitrary period needs the series' log₁₀ length besides."""
CYCLES_IN_DOUBT, DOUBT, LEAST_EXPLAINED = 5, 3, 0.6
LEAST_OF_REST = 0.25
"""An unrelated second season has to explain this share of what the first leaves."""
MOST_OF_REST = 0.75
"""With the odd values counted in full, bursts that line up by luck seldom explain this share."""
FEWEST_PRESENT, MOST_FOUND, MOST_PEAKS = 14, 3, 3
PART_IF_WHOLE, PART_IF_FRACTIONAL = 0.6, 0.3
"""A period is preferred to its multiple if it has this share of that one's spare evidence."""
WHOLE_BONUS = 1.25
"""A period that is not a whole number must have this many times the evidence of one that is."""


def find_periods(values: np.ndarray, calendar: Sequence[float]) -> list[float]:
    """The calendar's seasons that the values confirm, then the clearest in what they leave."""
    present = values[~np.isnan(values)]
    if len(present) < FEWEST_PRESENT:
        return []
    is_odd, found = present != np.median(present), []
    is_sparse = is_odd.mean() < 0.5 and is_odd.sum() < 5 * np.count_nonzero(np.diff(is_odd))
    is_staircase = np.mean(np.diff(present) == 0) > 0.9
    if is_staircase and np.count_nonzero(np.diff(present)) <= FEW:
        return []
    for period in calendar:
        is_confirmed = fits(period, values) and evidence(values, period) > NEEDED_BY_CALENDAR
        if is_confirmed and (not is_sparse or _matters(values, period)):
            found.append(period)
            values = _without(values, period)
    for _ in range(MOST_FOUND):
        needed = dict.fromkeys(suggested(values), NEEDED_BY_OTHER + math.log10(len(values)))
        for period in needed:
            if parts := [whole for whole in found if period % whole == 0]:
                needed[period] *= np.inf if _is_lucky_multiple(values, period, max(parts)) else 1
                continue
            # A few odd values, or what a season or the calendar leaves, may line up by luck.
            has_few_cycles = len(values) < CYCLES_IN_DOUBT * (1 + is_sparse) * period
            if has_few_cycles and (found or is_sparse or calendar):
                is_luck = is_sparse or is_staircase or _rests_on_odd_values(values, period)
                needed[period] *= np.inf if is_luck else DOUBT
            if found and explained(values, period) < LEAST_OF_REST:
                needed[period] = np.inf
        if not calendar:
            needed |= {
                p: NEEDED_BY_COMMON * (DOUBT if found and len(values) < CYCLES_IN_DOUBT * p else 1)
                for p in COMMON
            }
        clearest = _clearest(values, {p: least for p, least in needed.items() if p not in found})
        if clearest is None:
            break
        values = _without(values, clearest)
        found.append(clearest)
    # A harmonic, such as half a week of days, says nothing that the whole season does not.
    found = [p for p in found if not (p % 1 and any(_divides(p, q) for q in found if q % 1 == 0))]
    return sorted(found)


def _rests_on_odd_values(values: np.ndarray, period: float) -> bool:
    """Whether it explains little once the extremes are cut; fewer are, if it accounts for them."""
    share = 0.05 if explained(values, period, clip=len(values)) > MOST_OF_REST else 0.15
    bulk = values.clip(*np.nanquantile(values, [share, 1 - share]))
    return explained(bulk, period) < LEAST_OF_REST


def _is_lucky_multiple(values: np.ndarray, period: float, part: float) -> bool:
    """Each short cycle may be high or low as a whole, as a cloudy day is. So a multiple has to
    explain what Fisher's F gives once in a hundred, or else much of what is left.
    """
    parts, cycles = period / part, len(values) / period
    ratio = fdtri(parts - 1, parts * (cycles - 1), 0.99)
    by_chance = (ratio - 1) / (ratio - 1 + cycles)
    enough = MOST_OF_REST if cycles < CYCLES_IN_DOUBT else MOST_OF_REST / 2
    return bool(explained(values, period, clip=len(values)) < min(by_chance, enough))


def _clearest(values: np.ndarray, needed: dict[float, float]) -> float | None:
    margins = {
        period: evidence(values, period) / (WHOLE_BONUS if period % 1 else 1) - least
        for period, least in needed.items()
        if fits(period, values)
    }
    margins = {p: margin for p, margin in margins.items() if margin > 0 and _matters(values, p)}
    if not margins:
        return None
    best = max(margins, key=margins.__getitem__)
    # Every multiple of a season is one too. If it adds something, the next round finds it.
    parts = [
        period
        for period, margin in margins.items()
        if _divides(period, best)
        and margin > margins[best] * (PART_IF_FRACTIONAL if period % 1 else PART_IF_WHOLE)
    ]
    return max(parts, key=margins.__getitem__, default=best)


def _divides(part: float, whole: float) -> bool:
    return part < whole / 1.5 and abs(whole / part - round(whole / part)) < 0.05


def _matters(values: np.ndarray, period: float) -> bool:
    """The fewer the cycles, the more of each the others have to explain."""
    return explained(values, period) > LEAST_EXPLAINED * period / len(values)


def _without(values: np.ndarray, period: float) -> np.ndarray:
    return values - fit_season(values, period, longest=len(values))[1]


def values_needed(period: float) -> int:
    """Two cycles, give or take the leap days."""
    return 2 * int(period)


def fits(period: float, values: np.ndarray) -> bool:
    can_be_read = period % 1 == 0 or np.isfinite(np.diff(values)).any()  # between two steps
    return bool(period >= 2 and len(values) >= values_needed(period) and can_be_read)


def suggested(values: np.ndarray) -> list[float]:
    """Peaks of the autocorrelation, which suit a sharp profile, and of the spectrum."""
    centred = detrend(bridged(values))
    periods: list[float] = []
    for x in centred, np.diff(centred):
        memory = correlate(x, x)[len(x) - 1 :][: len(values) // 2 + 2]
        peaks = _highest_peaks(memory).tolist()
        periods += [peak // k for peak in peaks for k in (1, 2, 3) if peak % k == 0]
    fine = 1 << min(22, len(values).bit_length() + 5)
    spectrum = np.abs(np.fft.rfft(centred * np.hanning(len(values)), fine))
    for peak in _highest_peaks(spectrum).tolist():
        periods += [round(fine / peak), round(fine / peak, 3)]
    return [period for period in dict.fromkeys(periods) if fits(period, values)]


def _highest_peaks(curve: np.ndarray) -> np.ndarray:
    peaks, _ = find_peaks(curve, height=0)
    return peaks[np.argsort(-curve[peaks])[:MOST_PEAKS]]
