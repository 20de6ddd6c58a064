"""Times entrants in interleaved rounds, and compares them only at equal or better error."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from perceptron_lab.engine.listeners import unheard
from perceptron_lab.models.compiled.kernel import forget_kernels
from perceptron_lab.output import progress

from . import BRIEF, BRIEF_RUNS


class Outcome(NamedTuple):
    error: float
    seconds: float = np.nan
    """If the entrant keeps its own time, so as to leave out its scoring."""
    validation_error: float = np.nan
    fresh_error: float = np.nan
    """On much more unseen data than `error`. Where there is one, it is the judge."""


@dataclass(frozen=True)
class Entrant:
    name: str
    run: Callable[[], float | tuple[float, ...]]
    """Returns the error, or an `Outcome`."""
    ours: bool = False
    """Our first entrant, with compilation and without, is what the defaults do."""
    scale: float = 1.0
    """For a slow peer that is given part of the work: the whole divided by that part."""
    once: bool = False
    """It is slow, so one round must do."""
    compiling: bool = False
    """Its time includes compilation, so it meets only entrants of which that is true too."""


@dataclass(frozen=True)
class Contest:
    name: str
    error: str
    entrants: Sequence[Entrant]
    slack: float = 0.0
    """Where both sides run the same rule, their errors differ by chance alone: by up to this."""
    chance: float = np.inf
    """The error of a model that has learned nothing."""
    yardstick: bool = False
    """There are no peers: times are given as multiples of the first entrant's."""
    for_accuracy: bool = False
    """The errors are the result, and the times only their price."""


def timed[T](work: Callable[[], T]) -> tuple[T, float]:
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def with_and_without_compiling(name: str, run: Callable[[], Outcome]) -> list[Entrant]:
    """Two entries of ours: as in a new process, and as in any later fit."""

    def afresh() -> Outcome:
        forget_kernels()
        return run()

    first = Entrant(f"{name}, with compilation", afresh, ours=True, compiling=True)
    return [first, Entrant(name, run, ours=True)]


def race(contest: Contest, repeats: int) -> pd.DataFrame:
    """A row an entrant, with its median time, and for a peer our lead over it."""
    entrants = contest.entrants
    rounds: list[list[Outcome]] = [[] for _ in entrants]
    with progress.bar(contest.name, repeats * len(entrants)) as entrant_ended, unheard():
        for _ in range(repeats):
            for entrant, outcomes in zip(entrants, rounds, strict=True):
                if not (entrant.once and outcomes):
                    outcomes.append(_turn(entrant))
                entrant_ended()
    table = pd.DataFrame([np.median(outcomes, 0) for outcomes in rounds], columns=Outcome._fields)
    table.insert(0, "contest", contest.name)
    table.insert(1, "entrant", [entrant.name for entrant in entrants])
    table.insert(2, "ours", [entrant.ours for entrant in entrants])
    table = table.assign(error_is=contest.error, chance_error=contest.chance)
    table["for_accuracy"] = contest.for_accuracy
    table["multiple"] = table["seconds"] / table["seconds"][0] if contest.yardstick else np.nan
    compiling = np.array([entrant.compiling for entrant in entrants])
    leads = [
        _lead(row, table[table["ours"] & (compiling == compiling[index])], contest.slack)
        if not (row["ours"] or contest.yardstick)
        else {}
        for index, row in table.iterrows()
    ]
    return table.join(pd.DataFrame(leads, columns=["defaults_speed_up", "speed_up", "matched_by"]))


def _turn(entrant: Entrant) -> Outcome:
    outcomes = [_run(entrant)]
    if outcomes[0].seconds < BRIEF:
        outcomes += [_run(entrant) for _ in range(BRIEF_RUNS - 1)]
    return Outcome(*np.median(outcomes, 0))


def _run(entrant: Entrant) -> Outcome:
    result, elapsed = timed(entrant.run)
    outcome = Outcome(*np.ravel(result))
    seconds = elapsed if np.isnan(outcome.seconds) else outcome.seconds
    return outcome._replace(seconds=seconds * entrant.scale)


def _lead(peer: pd.Series, ours: pd.DataFrame, slack: float) -> dict[str, object]:
    """Our defaults' lead, and that of our fastest entry that is as good on validation.

    The judging error takes no part in that choice. It only strikes out a lead won at worse error.
    """
    judge = "error" if np.isnan(peer["fresh_error"]) else "fresh_error"

    def speed_up(entry: pd.Series) -> float:
        fair = entry[judge] <= peer[judge] + slack
        return peer["seconds"] / entry["seconds"] if fair else np.nan

    defaults = ours.iloc[0]
    equals = ours[ours["validation_error"] <= peer["validation_error"]]
    pick = equals.loc[equals["seconds"].idxmin()] if len(equals) else defaults
    return {
        "defaults_speed_up": speed_up(defaults),
        "speed_up": speed_up(pick),
        "matched_by": pick["entrant"],
    }
