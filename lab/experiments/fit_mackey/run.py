"""Runs `fit-mackey`, from its settings to its result."""

import time
from dataclasses import replace

import numpy as np

from perceptron_lab.engine.history import History
from perceptron_lab.experiments.mackey_method import hidden_layers, series_method, training_method
from perceptron_lab.experiments.unlearnt import unlearnt
from perceptron_lab.forecasting.assessment import assess
from perceptron_lab.forecasting.candidates import Candidate, train_candidates
from perceptron_lab.forecasting.mackey import mackey_problem
from perceptron_lab.forecasting.presentation import present
from perceptron_lab.output.labels import Status, diverged
from perceptron_lab.output.result import Result
from perceptron_lab.output.statistics import median
from perceptron_lab.output.wording import answer, count, divergences, number, some_of

from .settings import FitMackey


def run(settings: FitMackey) -> Result:
    problem = replace(mackey_problem(settings), noise=settings.noise, noise_on=settings.noise_on)
    candidate = Candidate(problem, settings.layers, [settings.weight_decay])
    started = time.perf_counter()
    study = train_candidates([candidate], settings, "fit", headline=True, own_noise=False)
    seconds = time.perf_counter() - started
    result = present(assess(study.pick(), problem), settings)
    result.summary["fit_seconds"] = seconds
    result.findings = unlearnt(study) or _findings(result, study.pick()) | result.findings
    result.findings.pop("stopping", None)  # `early_stopping` says the same, and what follows
    optimizer, lr = result.table.iloc[0][["optimizer", "lr"]]
    result.method = series_method(
        settings, hidden_layers(settings.layers), f"{settings.noise:g}" if settings.noise else ""
    ) | training_method(settings, optimizer, lr, f"{settings.weight_decay:g}")
    return result


def _findings(result: Result, history: History) -> dict[str, str]:
    summary = result.summary
    baseline = min(summary["linear_test_mse"], summary["persistence_test_mse"])
    alone = summary["test_mse_median"]
    verdict = "the networks are not clearly better than a baseline"
    if summary["beats_baseline"]:
        factor = number(baseline / summary["test_mse"])
        verdict = f"the networks' error is {factor} times lower than the better baseline's"
    return {
        "skill": answer(
            verdict,
            f"Their mean prediction has a test MSE of {number(summary['test_mse'])}, "
            f"against {number(baseline)} for {summary['better_baseline']}."
            + f" The median network alone scores {number(alone)}."
            * bool(np.isfinite(alone)),
        ),
        **_early_stopping(history, summary["best_epoch_median"]),
        **divergences(result.table),
    }


def _early_stopping(history: History, best_epoch: float) -> dict[str, str]:
    which = " that did not diverge" * bool(diverged(history.table).any())
    history = history.sound()
    table = history.table
    limited = (table["status"] == Status.EPOCH_LIMIT).sum()
    ending = "The epoch limit cut no run short"
    if limited:
        ending = f"The epoch limit ended {some_of(limited, len(table), 'run')}, perhaps too early"
    train, val = (
        f"from {number(median(table[curve]))} to {number(median(history.curves[curve][-1]))}"
        for curve in ("train_mse", "val_mse")
    )
    last = table["epochs"].median()
    found = {
        "early_stopping": f"The median network{which} stops after {count(last, 'epoch')}, and was "
        f"at its best on validation after {best_epoch:,g}. {ending}."
    }
    if best_epoch < last:
        found["waiting"] = (
            f"Between the best epoch and the stop, the median training MSE goes {train}, and the "
            f"validation MSE {val}."
        )
    return found
