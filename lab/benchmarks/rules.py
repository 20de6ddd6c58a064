"""The sequential perceptron and delta rules, with an error curve, against `partial_fit`."""

from dataclasses import replace
from functools import partial

import loky
import numpy as np
from sklearn.linear_model import Perceptron, SGDRegressor

from perceptron_lab.datamodules.patterns import Patterns, gaussians, generator
from perceptron_lab.engine.rule_loop import train_all
from perceptron_lab.engine.workers import run_tasks
from perceptron_lab.experiments.benchmark.settings import Benchmark
from perceptron_lab.experiments.fit_perceptron.settings import FitPerceptron
from perceptron_lab.experiments.fit_perceptron.single_layer import RULES, single_layer_job
from perceptron_lab.output.labels import grid

from .race import Contest, Entrant

RATE = 0.001


def contests(settings: Benchmark) -> list[Contest]:
    """On overlapping classes, where the perceptron errs often and so can skip the least."""
    seeds, epochs = (4, 5) if settings.quick else (100, 100)
    defaults = FitPerceptron()
    classes = gaussians(defaults.overlapping_means, defaults.overlapping_spread)
    sets = [classes.draw(defaults.points, generator(seed)) for seed in range(seeds)]

    def ours(rule: str, jobs: int | None) -> float:
        labels = grid(optimizer=[rule], lr=[RATE], seed=range(seeds))
        job = single_layer_job(labels, {"train": sets}, epochs, batch_size=1)
        history = train_all([job], replace(defaults, jobs=jobs)).pick()
        return float(history.curves["train_error"][1:].mean())

    def peer(rule: str) -> float:
        cores = min(seeds, loky.cpu_count())
        tasks = [partial(_curves, rule, sets[core::cores], epochs) for core in range(cores)]
        return float(np.vstack(run_tasks(tasks, "")).mean())

    return [
        Contest(
            f"sequential {rule} rule, {seeds} seeds",
            "mean of the training-error curves",
            [
                Entrant("ours, one core", partial(ours, rule, 1), ours=True),
                Entrant("ours, all cores", partial(ours, rule, None), ours=True),
                Entrant("scikit-learn, partial_fit", partial(peer, rule)),
            ],
            slack=0.01,
        )
        for rule in RULES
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
