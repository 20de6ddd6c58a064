"""Times entrants in interleaved rounds, and compares them only at equal or better error."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from perceptron_lab.output import progress


@dataclass(frozen=True)
class Entrant:
    name: str
    run: Callable[[], float | tuple[float, float]]
    """Returns the error, or the error and the seconds if it keeps its own time."""
    ours: bool = False
    scale: float = 1.0
    """For a slow peer that is given part of the work: the whole divided by that part."""
    once: bool = False
    """It takes minutes, so one round must do."""


@dataclass(frozen=True)
class Contest:
    name: str
    error: str
    entrants: Sequence[Entrant]
    slack: float = 0.0
    """Where both sides run the same rule, their errors differ by chance alone: by up to this."""


def race(contest: Contest, repeats: int) -> pd.DataFrame:
    """A row an entrant. A peer's `speed_up` is its time over that of our fastest equal entry."""
    seconds: list[list[float]] = [[] for _ in contest.entrants]
    errors = np.zeros(len(seconds))
    with progress.bar(contest.name, repeats * len(seconds)) as entrant_ended, progress.hidden():
        for round_number in range(repeats):
            for index, entrant in enumerate(contest.entrants):
                if not (entrant.once and round_number):
                    started = time.perf_counter()
                    outcome = entrant.run()
                    elapsed = time.perf_counter() - started
                    errors[index], spent = (
                        outcome if isinstance(outcome, tuple) else (outcome, elapsed)
                    )
                    seconds[index].append(spent * entrant.scale)
                entrant_ended()
    table = pd.DataFrame(
        {
            "contest": contest.name,
            "entrant": [entrant.name for entrant in contest.entrants],
            "ours": [entrant.ours for entrant in contest.entrants],
            "seconds": [np.median(times) for times in seconds],
            "error": errors,
            "error_is": contest.error,
        }
    )
    ours = table[table["ours"]]
    matched = [ours["seconds"][ours["error"] <= error + contest.slack].min() for error in errors]
    return table.assign(speed_up=(table["seconds"] / matched).mask(table["ours"]))
