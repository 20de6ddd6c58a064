"""What a fitted forecaster is made of, in words and as a table."""

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.files.clock import time_in_words

from .backtest import between
from .classics.blend import FEWEST_USED, Blend
from .classics.periods import values_needed
from .model import Model

MOST_NAMED, LEAST_NAMED = 4, 0.05


def describe(model: Model) -> dict[str, str]:
    classics = model.combination.classics
    if not classics:
        return {}
    findings = {"ignored": _ignored(model)}
    if model.combination.share.weight.min() < 1 - LEAST_NAMED:  # or the classics have no say
        findings |= {"seasons": _seasons(model, classics), "shifts": _shifts(model, classics)}
    findings["methods"] = _methods(model)
    return {name: text for name, text in findings.items() if text}


def weights_table(model: Model) -> pd.DataFrame:
    """A row for each distance ahead, and a column with each method's share of the forecast."""
    classics, _, share, *_ = model.combination
    assert classics
    ahead = np.union1d(classics.ahead, share.ahead)
    weights = [(1 - share.at(ahead)) * between(ahead, classics.ahead, w) for w in classics.weights]
    names = [member.name for member in classics.members]
    table = pd.DataFrame(weights, names, ahead).groupby(level=0, sort=False).sum().T
    return table.assign(networks=share.at(ahead)).reset_index(names="step")


def _seasons(model: Model, classics: Blend) -> str:
    lengths = " and ".join(f"{period:,.6g}" for period in classics.periods)
    text = f"{'Seasons' if len(classics.periods) > 1 else 'A season'} of {lengths} steps."
    sentences = [text if classics.periods else "No season is used."]
    for period in () if model.options.get("season") else model.series.clock.seasons():
        if period < len(model.values) < (needed := values_needed(period)):
            sentences.append(
                f"A season of {period:,.6g} steps would need {needed:,} values to show."
            )
    return " ".join(sentences)


def _ignored(model: Model) -> str:
    if not len(ignored := model.ignored):
        return ""
    which = f"{model.series.values[ignored[-1]]:.6g} at {_when(model, ignored[-1])}"
    if len(ignored) == 1:
        return f"Ignored one spike: {which}."
    return f"Ignored {len(ignored):,} values in spikes, outages or stuck runs; the last is {which}."


def _shifts(model: Model, classics: Blend) -> str:
    members = [member.adjustment for member in classics.members]
    heaviest = classics.adjustments[np.bincount(members, classics.weights.mean(1)).argmax()]
    changes = np.diff(heaviest.shifts)
    places = np.flatnonzero(changes)
    is_spike = (np.diff(places) <= 2) & (changes[places[1:]] * changes[places[:-1]] < 0)
    changes[places[1:][is_spike]] = changes[places[:-1][is_spike]] = 0
    sizes = {
        classics.start + at + 1: (
            f"{np.expm1(changes[at]):+.0%}" if heaviest.multiplies else f"{changes[at]:+.4g}"
        )
        for at in np.flatnonzero(changes).tolist()
    }
    shifts = " and ".join(f"by {size} at {_when(model, at)}" for at, size in sizes.items())
    sentences = [f"The level shifted {shifts}."] if sizes else []
    if classics.has_ceased(model.values):
        sentences.append(f"The series has been zero since {_when(model, classics.start)}.")
    elif classics.start:
        sentences.append(
            f"The classics use only the values from {_when(model, classics.start)} on."
        )
    if sentences and classics.at_former_level(model.values):
        sentences.append("The new level may not last, so the band reaches the old one too.")
    _, _, test, end = model.edges
    changed = [*sizes, classics.start * (end - classics.start < FEWEST_USED)]
    if end == len(model.values) and max(changed) >= test:
        sentences.append("The tested model had not seen that change, but the saved one has.")
    return " ".join(sentences)


def _methods(model: Model) -> str:
    def mix(weights: pd.Series) -> str:
        largest = weights[weights >= LEAST_NAMED].nlargest(MOST_NAMED)
        return ", ".join(f"{name} {weight:.0%}" for name, weight in largest.items())

    table = weights_table(model).set_index("step")
    return (
        f"The forecast's main parts, one step ahead: {mix(table.iloc[0])}; "
        f"{table.index[-1]:,} steps ahead and further: {mix(table.iloc[-1])}."
    )


def _when(model: Model, position: int) -> str:
    return time_in_words(model.series.clock.at(np.array([position]))[0])
