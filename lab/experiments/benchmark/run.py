"""Runs `benchmark`, from its settings to its result."""

import platform
from importlib import import_module
from importlib.util import find_spec

import loky
import pandas as pd

from perceptron_lab.benchmarks.race import race
from perceptron_lab.output.result import Result

from .settings import Benchmark

METHOD = (
    "A speed-up is a peer's time over ours, and below 1 a loss: first with our defaults, then with "
    "our fastest entry that matches the peer on validation. A dash means that our error was "
    "higher: on the fresh stretch where there is one, and by more than 0.01 for the rules or 0.005 "
    "for the moons and estimators."
)
SHOWN = ["contest", "entrant", "seconds", "error", "fresh_error", "defaults_speed_up", "speed_up"]


def run(settings: Benchmark) -> Result:
    modules = [import_module(f"perceptron_lab.benchmarks.{name}") for name in settings.only]
    repeats = 1 if settings.quick else settings.repeats
    table = pd.concat(race(c, repeats) for module in modules for c in module.contests(settings))
    findings = {name: _headline(name, rows) for name, rows in table.groupby("contest", sort=False)}
    findings["method"] = METHOD
    if not find_spec("jax"):
        findings["jax"] = "JAX is not installed, so it is left out: pip install jax"
    return Result(
        settings,
        table,
        {"cores": loky.cpu_count(), "platform": platform.platform()},
        findings,
        {"times": table[SHOWN]},
    )


def _headline(contest: str, rows: pd.DataFrame) -> str:
    """What our defaults do, against the fastest peer."""
    ours, peers = rows[rows["ours"]], rows[~rows["ours"]]
    if rows["for_accuracy"].any():
        errors = ", ".join(f"{row.entrant} {row.error:.3g}" for row in rows.itertuples())
        return f"{contest}, {rows['error_is'].iloc[0]}: {errors}."
    if rows["multiple"].notna().any():
        multiples = ", ".join(f"{row.entrant} {row.multiple:.1f}" for row in ours.itertuples())
        return f"As multiples of {peers['entrant'].iloc[0]}: {multiples}."
    if peers.empty:
        errors = ", ".join(f"{row.entrant} {row.fresh_error:.2e}" for row in ours.itertuples())
        return f"{contest}, error on the fresh stretch: {errors}."
    peer = peers.iloc[peers["seconds"].argmin()]
    lead = peer["defaults_speed_up"]
    verdict = (
        "have a higher error than" if pd.isna(lead) else f"run at {lead:.2f} times the speed of"
    )
    return f"{contest}: our defaults {verdict} the fastest peer ({peer['entrant']})."
