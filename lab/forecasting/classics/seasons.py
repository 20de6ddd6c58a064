"""The profile of one season: its shape, and the evidence that the series has it."""

import warnings
from typing import NamedTuple

import numpy as np
from scipy.signal import fftconvolve, lfilter
from scipy.special import gammaincc, softmax

from perceptron_lab.forecasting.backtest import bridged

MEMORIES = (1.0, 0.95, 0.85, 0.7, 0.5)
"""The weights of a cycle, beside the next nearer one, that are tried: 1 is a fixed profile."""
TRUST = 0.1
"""Tempers the likelihoods of those weights, since neighbouring errors are not independent."""
CLIP = 5
"""A value counts for at most this many mean deviations from the usual one at its place."""
BORROWERS = 4
NEIGHBOURS = 4
"""The frequencies on each side of a harmonic that it has to stand out from."""


class Season(NamedTuple):
    """A cycle of `period` steps, which need not be a whole number."""

    period: float
    profile: np.ndarray
    """The cycle that follows the fitted values, at evenly spaced places."""

    def after(self, steps: np.ndarray) -> np.ndarray:
        """The profile so many steps after the first position beyond the fitted values."""
        places = np.linspace(0, self.period, len(self.profile), endpoint=False)
        return np.interp(steps, places, self.profile, period=self.period)


def fit_season(values: np.ndarray, period: float, longest: float) -> tuple[Season, np.ndarray]:
    """The coming cycle, and the seasonal part of each value as the *other* cycles foretell it.

    Leaving each cycle out keeps the errors on the fitted values honest. A profile changes only
    over cycles of the series' `longest` season, or it would take over some of that one's part.
    """
    memories = np.power(MEMORIES, period / longest)
    positions, cycles = _cycles(values, period)
    profiles = [_from_other_cycles(cycles, memory) for memory in memories]
    errors = np.array([np.nanmean((cycles - p[:-1]) ** 2) for p in profiles]) + 1e-300
    weights = softmax(-TRUST * len(values) * np.log(errors))
    profile = np.tensordot(weights, profiles, 1)  # (cycles + 1, places)

    # Of the noise in one cycle, a weighted mean over the cycles keeps Σw² / (Σw)².
    recency = weights @ np.power.outer(memories, np.arange(len(cycles)))
    share = (recency**2).sum() / recency.sum() ** 2
    noise = share * np.mean(np.abs(np.fft.rfft(np.nan_to_num(cycles - profile[:-1]))) ** 2, 0)
    harmonics = np.fft.rfft(profile)
    gains = _gains(np.abs(harmonics[-1]) ** 2, noise)
    if period % 1:  # undo the blur of reading values between two steps
        gains /= np.sinc(np.arange(len(gains)) / period) ** 2
    profile = np.fft.irfft(gains * harmonics, cycles.shape[1])
    # The newest level is measured against the profile that the forecast will put back on it.
    profile[-2] += np.linspace(0, 1, cycles.shape[1]) * (profile[-1] - profile[-2])
    fitted = np.interp(
        np.arange(len(values)),
        np.append(positions, len(values)),
        profile.flat[: positions.size + 1],
    )
    return Season(period, profile[-1]), fitted


def evidence(values: np.ndarray, period: float) -> float:
    """−log₁₀ of the chance that a series without this season would seem to have it so clearly.

    Each harmonic is compared with the frequencies beside it, so that neither a slow drift nor a
    cycle of wandering length passes for a season. The lowest 1, 2, 4, … harmonics are pooled.
    """
    _, cycles = _cycles(values, period)
    cycles = _whitened(np.nan_to_num(cycles[-max(2, int(len(values) / period)) :]))
    power = np.abs(np.fft.fft(np.fft.rfft(cycles), axis=0)) ** 2
    distance = np.abs(np.fft.fftfreq(len(cycles), 1 / len(cycles)))
    beside = power[(distance > 0) & (distance <= NEIGHBOURS), 1:]
    # A few cycles have few frequencies between two harmonics, so the next ones' are added.
    harmonics = min(beside.shape[1], -(-2 * NEIGHBOURS // len(beside)))
    means = np.convolve(beside.mean(0), np.full(harmonics, 1 / harmonics), "valid")
    noise = np.pad(means, (harmonics // 2, (harmonics - 1) // 2), mode="edge")
    rounding = 1e-20 * cycles.size * np.nanmean(values**2) + 1e-300
    signal, witnesses = power[0, 1:], harmonics * len(beside)
    # By chance alone each ratio follows Fisher's F, which makes each term a unit exponential.
    surprise = np.cumsum(witnesses * np.log1p(signal / (noise + rounding) / witnesses))
    pooled = np.unique(np.geomspace(1, len(signal), len(signal).bit_length() + 1).round()).astype(
        int
    )
    chances = _log_gamma_tail(surprise[pooled - 1], pooled)
    return float(-(chances.min() + np.log(len(pooled))) / np.log(10))


def explained(values: np.ndarray, period: float, clip: float = CLIP) -> float:
    """The share of the cycles' variance that the other cycles' profile accounts for.

    With a `clip` as large as the series is long, odd values count in full.
    """
    _, cycles = _cycles(values, period, clip)
    foretold = _from_other_cycles(cycles, 1.0)[:-1]
    centred = cycles - np.nanmean(cycles)
    return float(np.nanmean(centred * foretold) / (np.nanmean(centred**2) + 1e-300))


def _whitened(cycles: np.ndarray) -> np.ndarray:
    """Less what the two values before foretell. In smooth noise the harmonics err together."""
    noise = (cycles - cycles.mean(0)).ravel()
    slopes = np.linalg.lstsq(np.column_stack([noise[1:-1], noise[:-2]]), noise[2:])[0]
    fresh = np.convolve(cycles.ravel(), [1, *-slopes], "valid")
    return np.append([0, 0], fresh).reshape(cycles.shape)


def _log_gamma_tail(x: np.ndarray, shape: np.ndarray) -> np.ndarray:
    """log P(a sum of `shape` unit exponentials > x); Chernoff's bound where that underflows."""
    with np.errstate(divide="ignore", invalid="ignore"):
        exact = np.log(gammaincc(shape, x))
        return np.where(np.isfinite(exact), exact, shape - x + shape * np.log(x / shape))


def _cycles(values: np.ndarray, period: float, clip: float = CLIP) -> tuple[np.ndarray, np.ndarray]:
    """Positions and detrended values, both (cycles, places). The last cycle ends with the data."""
    count, places = int(np.ceil(len(values) / period)), round(period)
    positions = len(values) + np.arange(-count * places, 0).reshape(count, -1) * period / places
    detrended = values - _trend(bridged(values), period)
    cycles = np.interp(positions, np.arange(len(values)), detrended, left=np.nan)
    # The median of two values would follow a spike in either, so the trend has a third vote.
    third = np.where(np.isfinite(cycles).sum(0) == 2, 0, np.nan)
    with warnings.catch_warnings(action="ignore"):  # a place may be a gap in every cycle
        usual = np.nanmedian(np.vstack([cycles, third]), 0)
    limit = clip * np.nanmean(np.abs(cycles - usual))
    return positions, np.clip(cycles, usual - limit, usual + limit)


def _trend(values: np.ndarray, period: float) -> np.ndarray:
    """The mean over one period around each value, continued straight to both ends."""
    half = int(np.ceil((period - 1) / 2))
    window = np.clip((period + 1) / 2 - np.abs(np.arange(-half, half + 1)), 0, 1) / period
    means = fftconvolve(values - values[0], window, "valid") + values[0]
    span, outward = min(2 * half, len(means) - 1), np.arange(1, half + 1)
    before = means[0] - outward[::-1] * (means[span] - means[0]) / span
    after = means[-1] + outward * (means[-1] - means[-1 - span]) / span
    return np.concatenate([before, means, after])


def _from_other_cycles(cycles: np.ndarray, memory: float) -> np.ndarray:
    """(cycles + 1, places): for each cycle and the coming one, the earlier ones' weighted mean.

    The first few have too little before them, and borrow from those after.
    """
    borrowed = (1 - np.arange(len(cycles) + 1) / BORROWERS).clip(1e-6)[:, None]

    def others(rows: np.ndarray) -> np.ndarray:
        rows = np.pad(rows, ((0, 1), (0, 0)))
        earlier = lfilter([0, 1], [1, -memory], rows, axis=0)
        return earlier + borrowed * lfilter([0, 1], [1, -memory], rows[::-1], axis=0)[::-1]

    means = others(np.nan_to_num(cycles)) / (others(1.0 * ~np.isnan(cycles)) + 1e-300)
    return means - means.mean(1, keepdims=True)


def _gains(power: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """The share of each harmonic that is not noise, judged alone and with those around it."""
    k = np.arange(len(power))
    low, high = np.maximum(k // 2 - 2, 1), np.minimum(2 * k + 5, len(k))

    def pooled(x: np.ndarray) -> np.ndarray:
        sums = np.append(np.cumsum(x[::-1])[::-1], 0)
        return sums[low] - sums[high]

    def share(whole: np.ndarray, noisy: np.ndarray) -> np.ndarray:
        return (whole - noisy).clip(0) / (whole + 1e-300)

    return np.sqrt(share(power, noise) * share(pooled(power), pooled(noise)))
