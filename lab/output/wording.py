"""The words in which results are told."""

import math
from collections.abc import Collection, Iterable

import pandas as pd

from .labels import diverged

BLOCK_NAMES = {"train": "training", "val": "validation", "test": "test"}
NO_VALUE = "no value (diverged)"


def mode_name(size: int | str) -> str:
    return {"full": "batch", "1": "sequential"}.get(str(size), f"mini-batch {size}")


def number(value: float) -> str:
    """Three digits, with an exponent where zeros would have to be counted: 0.0612, 3.06e-03."""
    if not math.isfinite(value):
        return NO_VALUE
    if value == 0 or 0.01 <= abs(value) < 1e6:
        return f"{float(f'{value:.3g}'):,g}"
    return f"{value:.2e}"


def percent(share: float) -> str:
    return f"{share:.1%}" if math.isfinite(share) else NO_VALUE


def count(amount: float, noun: str) -> str:
    """1 epoch, 2.5 epochs, 1,500 epochs."""
    return f"{amount:,.10g} {noun}{'' if amount == 1 else 's'}"


def some_of(part: int, whole: int, noun: str) -> str:
    """3 of 20 runs, all 20 runs, none of the 20 runs, the one run."""
    if whole == 1:
        return f"the one {noun}" if part else f"no {noun}"
    opening = {0: "none of the", whole: "all"}.get(part, f"{part:,} of")
    return f"both {noun}s" if part == whole == 2 else f"{opening} {count(whole, noun)}"


def listed(items: Iterable[object], last_word: str = "and") -> str:
    """a, b and c. Floats are written as they would be typed."""
    *others, last = (f"{item:g}" if isinstance(item, float) else str(item) for item in items)
    return f"{', '.join(others)} {last_word} {last}" if others else last


def sentence(text: str) -> str:
    """With a capital and a full stop. A symbol such as η keeps its case."""
    return f"{text[0].upper() if text[0].isascii() else text[0]}{text[1:]}."


def answer(verdict: str | None, details: str) -> str:
    """A finding that opens with its plain verdict, where the results allow one."""
    return f"{sentence(verdict)} {details}" if verdict else details


def edge_warning(best: float, tried: Collection[float], what: str, least: float = 0) -> str:
    """A sentence to append if the best value ends its grid. Nothing lies below `least`."""
    if len(set(tried)) < 2 or best == least or min(tried) < best < max(tried):
        return ""
    end, beyond = ("largest", "larger") if best == max(tried) else ("smallest", "smaller")
    return (
        f" The {what} {best:g} lies at the edge of the grid: it is the {end} tried, so a {beyond} "
        "one may do better."
    )


def seeds_used(seeds: range, drawn: str) -> str:
    """For a method. `drawn` is what a seed decides."""
    which = f"{seeds[0]} to {seeds[-1]}" if len(seeds) > 1 else f"number {seeds[0]}"
    return f"{count(len(seeds), 'seed')} ({which}) for each configuration. A seed draws {drawn}."


def units_used(hidden: str, output: str) -> str:
    """For a method. The initial weights are those that `initialise` draws by default."""
    names = {"phi": "φ(x) = 2/(1 + e⁻ˣ) − 1", "relu": "ReLU"}
    units = f"All units are {names.get(output, output)}"
    if hidden != output:
        units = f"Hidden units are {names.get(hidden, hidden)}, and the output is "
        units += names.get(output, output)
    return f"{units}. Weights start normal, with variance {2 if hidden == 'relu' else 1}/fan-in."


def backprop_used(momentum: float, weight_decay: float = 0) -> str:
    """For a method."""
    decay = f" and weight decay λ = {weight_decay:g}" if weight_decay else ""
    return f"Backprop on the summed squared error, with momentum α = {momentum:g}{decay}."


def divergences(table: pd.DataFrame) -> dict[str, str]:
    """A finding, if any network diverged."""
    lost = diverged(table).sum()
    return {"diverged": f"{lost:,} of {count(len(table), 'network')} diverged."} if lost else {}
