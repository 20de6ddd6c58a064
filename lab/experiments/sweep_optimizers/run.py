"""Runs `sweep-optimizers`, from its settings to its result."""

import time
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from perceptron_lab.engine.history import History, Study
from perceptron_lab.engine.listeners import unheard
from perceptron_lab.experiments.mackey_method import (
    OPTIMIZERS,
    RULES,
    hidden_layers,
    limits,
    series_method,
)
from perceptron_lab.experiments.unlearnt import unlearnt
from perceptron_lab.forecasting.assessment import with_test_errors
from perceptron_lab.forecasting.candidates import Candidate, train_candidates
from perceptron_lab.forecasting.mackey import mackey_problem
from perceptron_lab.forecasting.settings import Training
from perceptron_lab.forecasting.sweeps import ranked, with_tests
from perceptron_lab.output.labels import Status, grid
from perceptron_lab.output.result import Figures, Result
from perceptron_lab.output.statistics import median
from perceptron_lab.output.wording import listed, seeds_used

from . import figures as draw
from .findings import findings
from .settings import SweepOptimizers


def run(settings: SweepOptimizers) -> Result:
    problem = mackey_problem(settings)
    histories, tables = {}, []
    for optimizer in settings.optimizer:
        for lr in [None] if optimizer == "lm" else sorted(settings.lr):
            trial = f"lr {lr:g}, {OPTIMIZERS[optimizer]}" if lr else OPTIMIZERS[optimizer]
            candidate = Candidate(
                problem, settings.layers, [settings.weight_decay], {"trial": trial}
            )
            history, table = _timed(candidate, settings, optimizer, lr)
            histories[trial] = history
            tables.append(table)
    table = pd.concat(tables, ignore_index=True)
    if not any(histories.values()):
        raise FloatingPointError("training diverged in every network: lower the learning rates")

    trials = table.groupby("trial", sort=False).agg(
        optimizer=("optimizer", "first"),
        lr=("lr", "first"),
        cut_short=("status", lambda status: int((status == Status.EPOCH_LIMIT).sum())),
        ms_per_fit=("ms_per_fit", "first"),
    )
    trials = trials.join(ranked(table, ["trial"]).set_index("trial"))
    best = (
        trials[np.isfinite(trials["val_mse"])].groupby("optimizer", sort=False)["val_mse"].idxmin()
    )
    tested = [with_test_errors(h, problem) for trial in best if (h := histories[trial])]
    table = (
        with_tests(table, pd.concat(tested), ["trial"]) if tested else table.assign(test_mse=np.nan)
    )
    trials["test_mse"] = table.groupby("trial")["test_mse"].agg(median)[best]

    shown = [
        "optimizer",
        "lr",
        "val_mse",
        "test_mse",
        "epochs",
        "ms_per_fit",
        "cut_short",
        "diverged",
    ]
    curves = {trial: h.band("val_mse") for trial, h in histories.items() if h}
    return Result(
        settings,
        table,
        {"best": trials.loc[best, shown].to_dict("records")},
        unlearnt(Study([h for h in histories.values() if h])) or findings(table, trials, best),
        {"optimizers": trials[shown].replace({"optimizer": OPTIMIZERS}).reset_index(drop=True)},
        Figures(
            rates=partial(draw.rates, trials, curves),
            optimizers=partial(draw.optimizers, trials.loc[best], curves),
        ),
        method=_method(settings),
    )


def _timed(
    candidate: Candidate, settings: SweepOptimizers, optimizer: str, lr: float | None
) -> tuple[History | None, pd.DataFrame]:
    """Trains in this process, so that its CPU time is the trial's. No history if all diverge."""
    shared = ("seed", "seeds", "device", "epochs", "patience", "activation")
    chosen = {name: getattr(settings, name) for name in shared}
    chosen.update(optimizer=optimizer, lr=lr)
    training = Training(**chosen, jobs=1)
    with suppress(FloatingPointError):
        with unheard():  # compiles, outside the timing
            train_candidates([candidate], replace(training, epochs=1))
        started = time.process_time()
        history = train_candidates([candidate], training, "{trial}").pick()
        milliseconds = 1000 * (time.process_time() - started) / settings.seeds
        return history, history.table.assign(ms_per_fit=float(f"{milliseconds:.3g}"))
    labels = grid(seed=settings.seed_range).assign(**candidate.labels, optimizer=optimizer, lr=lr)
    return None, labels.assign(status=Status.DIVERGED.value)


def _method(settings: SweepOptimizers) -> dict[str, str]:
    stops = "; ".join(f"{OPTIMIZERS[o]} {limits(settings, o)}" for o in settings.optimizer)
    return series_method(settings, hidden_layers(settings.layers)) | {
        "Rule": f"{' '.join(RULES[o] for o in settings.optimizer)} All have weight decay "
        f"λ = {settings.weight_decay:g}.",
        "Rate": f"η = {listed(sorted(settings.lr), 'or')}, for those that have one.",
        "Stopping": f"Early stopping on validation: {stops}.",
        "Timing": "CPU time on one core, with the seeds trained together, divided by their number. "
        "It includes validation and Lightning's own work.",
        "Seeds": seeds_used(settings.seed_range, "the initial weights, the same for all"),
    }
