"""Runs `fit-mackey`, from its settings to its result."""

import time
from dataclasses import replace

from perceptron_lab.experiments.mackey_method import hidden_layers, series_method, training_method
from perceptron_lab.forecasting.assessment import assess
from perceptron_lab.forecasting.candidates import Candidate, train_candidates
from perceptron_lab.forecasting.mackey import mackey_problem
from perceptron_lab.forecasting.presentation import present
from perceptron_lab.output.labels import Status
from perceptron_lab.output.result import Result
from perceptron_lab.output.wording import count, divergences, number, some_of

from .settings import FitMackey


def run(settings: FitMackey) -> Result:
    problem = replace(mackey_problem(settings), noise=settings.noise, noise_on=settings.noise_on)
    candidate = Candidate(problem, settings.layers, [settings.weight_decay])
    started = time.perf_counter()
    study = train_candidates([candidate], settings, "fit", headline=True, own_noise=False)
    seconds = time.perf_counter() - started
    result = present(assess(study.pick(), problem), settings)
    result.summary["fit_seconds"] = seconds
    result.findings = _findings(result) | result.findings
    del result.findings["stopping"]  # `early_stopping` says the same, and what follows from it
    optimizer, lr = result.table.iloc[0][["optimizer", "lr"]]
    result.method = series_method(
        settings, hidden_layers(settings.layers), f"{settings.noise:g}" if settings.noise else ""
    ) | training_method(settings, optimizer, lr, f"{settings.weight_decay:g}")
    return result


def _findings(result: Result) -> dict[str, str]:
    summary, table = result.summary, result.table
    baseline = min(summary["linear_test_mse"], summary["persistence_test_mse"])
    verdict = "is not clearly better than"
    if summary["beats_baseline"]:
        verdict = f"is {number(baseline / summary['test_mse'])} times lower than"
    cut_short = (table["status"] == Status.EPOCH_LIMIT).sum()
    ending = "None was cut short by the epoch limit"
    if cut_short:
        ending = f"The epoch limit ended {some_of(cut_short, len(table), 'run')}, perhaps too early"
    return {
        "skill": f"The forecaster's test MSE, {number(summary['test_mse'])}, {verdict} that of "
        f"the better baseline ({summary['better_baseline']}, {number(baseline)}). The median "
        f"network alone scores {number(summary['test_mse_median'])}.",
        "early_stopping": "The median network is at its best on validation after "
        f"{count(summary['best_epoch_median'], 'epoch')}, and stops after "
        f"{table['epochs'].median():,g}. {ending}.",
        **divergences(table),
    }
