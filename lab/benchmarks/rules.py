"""The sequential perceptron and delta rules, with an error curve, against `partial_fit`."""

from functools import partial

import loky
import numpy as np
from sklearn.linear_model import Perceptron, SGDRegressor

from perceptron_lab.datamodules.patterns import Patterns, gaussians, generator
from perceptron_lab.engine.scheduler import train_all
from perceptron_lab.engine.workers import run_tasks
from perceptron_lab.experiments.benchmark.settings import Benchmark
from perceptron_lab.experiments.fit_perceptron.settings import FitPerceptron
from perceptron_lab.experiments.fit_perceptron.single_layer import (
    SINGLE_LAYER_RULES,
    single_layer_job,
)
from perceptron_lab.output.labels import grid

from .race import Contest, Entrant

RATE = 0.001


def contests(settings: Benchmark) -> list[Contest]:
    """On overlapping classes, where the perceptron rule never stops early."""
    seeds, epochs = (20, 5) if settings.quick else (100, 100)
    defaults = FitPerceptron()
    classes = gaussians(defaults.overlapping_means, defaults.overlapping_spread)
    sets = [classes.draw(defaults.points, generator(seed)) for seed in range(seeds)]

    def ours(rule: str) -> float:
        labels = grid(optimizer=[rule], lr=[RATE], seed=range(seeds))
        job = single_layer_job(
            labels, lambda rows: {"train": [sets[s] for s in rows["seed"]]}, epochs, batch_size=1
        )
        return float(train_all([job], defaults).histories[0].curves["train_error"][1:].mean())

    def peer(rule: str) -> float:
        cores = min(seeds, loky.cpu_count())
        tasks = [partial(_curves, rule, sets[core::cores], epochs) for core in range(cores)]
        return float(np.vstack(run_tasks(tasks)).mean())

    return [
        Contest(
            f"sequential {rule} rule, {seeds} seeds",
            "mean of the training-error curves",
            [
                Entrant("ours", partial(ours, rule), ours=True),
                Entrant("scikit-learn, partial_fit", partial(peer, rule)),
            ],
            slack=0.01,
            chance=0.5,
        )
        for rule in SINGLE_LAYER_RULES
    ]


def _curves(rule: str, sets: list[Patterns], epochs: int) -> np.ndarray:
    curves = np.empty((len(sets), epochs))
    for seed, (inputs, [targets]) in enumerate(sets):
        x, common = inputs.T.copy(), {"eta0": RATE, "random_state": np.random.RandomState(seed)}
        if rule == "perceptron":
            model, extra = Perceptron(**common), {"classes": [-1, 1]}
        else:
            model, extra = SGDRegressor(penalty=None, learning_rate="constant", **common), {}
        for epoch in range(epochs):
            model.partial_fit(x, targets, **extra)
            curves[seed, epoch] = np.mean(
                (x @ model.coef_.ravel() + model.intercept_) * targets <= 0
            )
            extra = {}
    return curves
