"""Stochastic descent on the moons, against scikit-learn with batches of one, and JAX."""

import warnings
from functools import partial
from importlib.util import find_spec

import numpy as np
from sklearn.neural_network import MLPClassifier

from perceptron_lab.datamodules.patterns import Patterns
from perceptron_lab.engine.rule_loop import train_all
from perceptron_lab.engine.workers import run_tasks
from perceptron_lab.experiments.benchmark.settings import Benchmark
from perceptron_lab.experiments.fit_moons import run as fit_moons
from perceptron_lab.experiments.fit_moons.settings import FitMoons

from . import jax_peer
from .race import Contest, Entrant


def contests(settings: Benchmark) -> list[Contest]:
    sizes = [(2, 1)] if settings.quick else [(10, 20), (100, 20), (1000, 10)]
    return [_contest(FitMoons(seeds=s, epochs=e, eval_every=e, batch_size=(1,))) for s, e in sizes]


def _contest(settings: FitMoons) -> Contest:
    [job] = fit_moons.jobs(settings)
    pairs = list(zip(job.data["train"], job.data["test"], strict=True))

    def ours() -> float:
        return train_all([job], settings).table["test_error"].mean()

    def scikit_learn(jobs: int | None) -> float:
        tasks = [partial(_sklearn_error, *pair, seed, settings) for seed, pair in enumerate(pairs)]
        return float(np.mean(run_tasks(tasks, "", jobs)))

    def jax_with(compilation: bool) -> tuple[float, float]:
        sets = (
            [np.stack(part).astype("f") for part in zip(*job.data[name], strict=True)]
            for name in job.data
        )
        error, first, again = jax_peer.in_new_process(
            jax_peer.moons, *sets, settings.epochs, settings.lr
        )
        return error, first if compilation else again

    entrants = [Entrant("ours", ours, ours=True)]
    if settings.seeds <= 10:
        entrants.append(Entrant("scikit-learn, one core", partial(scikit_learn, 1), once=True))
        entrants.append(Entrant("scikit-learn, all cores", partial(scikit_learn, None), once=True))
    if find_spec("jax"):
        entrants.append(Entrant("JAX, with compilation", partial(jax_with, True)))
        entrants.append(Entrant("JAX, compiled", partial(jax_with, False)))
    name = f"moons, {settings.seeds} seeds, {settings.epochs} epochs"
    return Contest(name, "mean share of test errors", entrants, slack=0.005)


def _sklearn_error(train: Patterns, test: Patterns, seed: int, settings: FitMoons) -> float:
    model = MLPClassifier(
        hidden_layer_sizes=settings.layers,
        solver="sgd",
        alpha=0,
        batch_size=1,
        learning_rate_init=settings.lr,
        momentum=0,
        max_iter=settings.epochs,
        n_iter_no_change=settings.epochs,
        random_state=seed,
    )
    with warnings.catch_warnings(action="ignore"):
        model.fit(train.inputs.T, train.targets.argmax(0))
    return 1 - model.score(test.inputs.T, test.targets.argmax(0))
