"""Runs `fit-mackey`, from its settings to its result."""

import time
from dataclasses import replace

from perceptron_lab.forecasting.assessment import assess
from perceptron_lab.forecasting.candidates import Candidate, train_candidates
from perceptron_lab.forecasting.mackey import mackey_problem
from perceptron_lab.forecasting.presentation import present
from perceptron_lab.output.result import Result

from .settings import FitMackey


def run(settings: FitMackey) -> Result:
    problem = replace(mackey_problem(settings), noise=settings.noise, noise_on=settings.noise_on)
    candidate = Candidate(problem, settings.layers, [settings.weight_decay])
    started = time.perf_counter()
    study = train_candidates([candidate], settings, "fit", headline=True, own_noise=False)
    seconds = time.perf_counter() - started
    result = present(assess(study.pick(), problem), settings)
    result.summary["fit_seconds"] = seconds
    return result
