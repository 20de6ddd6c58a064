"""Stochastic descent on the moons, against scikit-learn with batches of one, and JAX."""

import warnings
from dataclasses import replace
from functools import partial
from statistics import fmean

import loky
import numpy as np
from sklearn.neural_network import MLPClassifier

from perceptron_lab.datamodules.patterns import Patterns
from perceptron_lab.engine.scheduler import train_all
from perceptron_lab.engine.workers import run_tasks
from perceptron_lab.experiments.benchmark.settings import Benchmark
from perceptron_lab.experiments.fit_moons import run as fit_moons
from perceptron_lab.experiments.fit_moons.settings import FitMoons

from . import jax_peer
from .race import Contest, Entrant, Outcome, timed, with_and_without_compiling

SEEDS_AND_EPOCHS = (1, 20), (10, 20), (100, 20), (1000, 10)


def contests(settings: Benchmark) -> list[Contest]:
    sizes = [(2, 1)] if settings.quick else SEEDS_AND_EPOCHS
    return [_contest(FitMoons(seeds=s, epochs=e, eval_every=e, batch_size=(1,))) for s, e in sizes]


def _contest(settings: FitMoons) -> Contest:
    """Every entrant is handed its data, and JAX its first weights too."""
    [job] = fit_moons.jobs(settings)
    data = job.data(job.labels)
    job = replace(
        job, data=lambda labels: {k: [sets[s] for s in labels["seed"]] for k, sets in data.items()}
    )

    def ours() -> Outcome:
        study, seconds = timed(partial(train_all, [job], settings))
        return _outcome(study.table["test_error"], seconds)

    entrants = with_and_without_compiling("ours", ours)
    if 1 < settings.seeds <= 10:
        few = min(settings.seeds, loky.cpu_count())
        tasks = [
            partial(_sklearn_error, data["train"][s], data["test"][s], s, settings)
            for s in range(few)
        ]
        name, scale = f"scikit-learn, all cores ({few} timed)", settings.seeds / few
        entrants.append(Entrant(name, lambda: fmean(run_tasks(tasks)), scale=scale, once=True))
    weights = [W.numpy() for W in job.network(job.labels).weights]
    sets = (
        [np.stack(part).astype("f") for part in zip(*one, strict=True)] for one in data.values()
    )
    entrants += jax_peer.entrants(
        _outcome, jax_peer.moons, weights, *sets, settings.epochs, settings.lr
    )
    name = f"moons, {settings.seeds:,} seed{'s' * (settings.seeds > 1)}, {settings.epochs} epochs"
    return Contest(name, "mean share of test errors", entrants, slack=0.005, chance=0.5)


def _outcome(errors: np.ndarray, seconds: float) -> Outcome:
    return Outcome(float(np.mean(errors)), seconds)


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
