"""Runs `benchmark`, from its settings to its result."""

import platform
from importlib import import_module
from importlib.util import find_spec

import loky
import pandas as pd

from perceptron_lab.benchmarks.race import race
from perceptron_lab.output.result import Result

from .settings import Benchmark


def run(settings: Benchmark) -> Result:
    modules = [import_module(f"perceptron_lab.benchmarks.{name}") for name in settings.only]
    repeats = 1 if settings.quick else settings.repeats
    table = pd.concat(race(c, repeats) for module in modules for c in module.contests(settings))
    findings = {
        "method": "A peer's speed-up is its time over that of our fastest entry with no worse "
        "error, give or take 0.01 for the rules and 0.005 for the moons and estimators. Below 1 "
        "it is a loss; a dash means that none of ours matched its error."
    }
    if not find_spec("jax"):
        findings["jax"] = "JAX is not installed, so it is left out: pip install jax"
    return Result(
        settings,
        table,
        {"cores": loky.cpu_count(), "platform": platform.platform()},
        findings,
        {"times": table[["contest", "entrant", "seconds", "error", "speed_up"]]},
    )
