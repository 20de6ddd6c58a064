"""Runs `fit-perceptron`, from its settings to its result."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import torch
from scipy.sparse.linalg import svds

from perceptron_lab.datamodules.patterns import XOR, gaussians
from perceptron_lab.engine.history import History, Study
from perceptron_lab.engine.rule_loop import RuleJob, batch_limit, thinning
from perceptron_lab.engine.scheduler import train_all
from perceptron_lab.experiments.class_data import ClassData, class_data
from perceptron_lab.experiments.class_wording import (
    data_method,
    modes_method,
    seeds_method,
    without_absent_test,
)
from perceptron_lab.experiments.unlearnt import unlearnt
from perceptron_lab.output.labels import Status, diverged, grid, where
from perceptron_lab.output.result import Figures, Result
from perceptron_lab.output.statistics import median
from perceptron_lab.output.wording import count, listed, mode_name

from . import class_balance, separation_map
from . import figures as draw
from .findings import findings
from .settings import FitPerceptron
from .single_layer import INIT_STD, SINGLE_LAYER_RULES, single_layer_job

LAST_EPOCHS = 10
"""The stretch at the end over which the boundary's movement is measured."""
RATES_TIMES_EIGENVALUE = 0.1, 0.4, 1.3
"""A user's table gets a slow rate, a brisk one, and one that is still safe on any seed's split."""


def run(settings: FitPerceptron) -> Result:
    generated = {
        "separable": gaussians(settings.separable_means, settings.separable_spread),
        "overlapping": gaussians(settings.overlapping_means, settings.overlapping_spread),
        "XOR": XOR,
    }
    data = class_data(settings, generated)
    rates = sorted(settings.lr or _default_rates(settings, data))
    rate = rates[len(rates) // 2]  # the one that findings and pictures use
    frames = thinning(settings.epochs, 30)
    ending = range(max(0, settings.epochs - LAST_EPOCHS), settings.epochs + 1)

    extras = [] if settings.data is not None else [separation_map, class_balance]
    jobs = [job for extra in extras for job in extra.jobs(settings)]
    study = train_all([*jobs, *_jobs(settings, data, rates, rate, {*frames, *ending})], settings)
    study = Study([_with_convergence(history, ending) for history in study.histories])

    rules = Study([h for h in study.histories if h.table["study"].iloc[0] == "rules"])
    bias = not settings.no_bias
    main = where(rules.table, bias=bias)
    overview = without_absent_test(_overview(main), data)
    result = Result(
        settings,
        without_absent_test(study.table, data),
        findings=(unlearnt(rules) or findings(settings, data, rules.table, rate))
        | data.findings(rules.table, ["optimizer", "batch_size", "lr", "bias"]),
        tables={"rules": where(overview, lr=rate), "rates": overview},
        method=data_method(settings, data, generated) | _method(settings, data, rates, rate),
        figures=Figures(
            learning_curves=partial(draw.learning_curves, rules, bias),
            convergence=partial(draw.convergence, main, settings.epochs),
        ),
    )
    result.summary = {"rules": result.tables["rules"].to_dict("records")}
    if len(data.features) == 2 and len(data.classes) == 2:
        result.figures.drawings["boundaries"] = partial(draw.boundaries, rules, data, rate)
        result.animations["boundary"] = partial(draw.moving, rules, data, rate, bias, frames)
    for extra in extras:
        extra.describe(settings, study, result)
    return result


def _default_rates(settings: FitPerceptron, data: ClassData) -> list[float]:
    """The batch delta rule is stable below 2/λ, where λ is the largest eigenvalue of XXᵀ."""
    if settings.data is None:
        return [0.0001, 0.001, 0.005]

    def eigenvalue(bias: bool) -> float:
        [train] = data.of(grid(data=data.splits, seed=[settings.seed], bias=[bias]))["train"]
        X = np.vstack([train.inputs, np.full_like(train.targets[:1], bias)])
        return float(svds(X, 1, return_singular_vectors=False, rng=0)[0]) ** 2

    # The middle rate also runs without a bias, on inputs that are not centred.
    _, middle, highest = RATES_TIMES_EIGENVALUE
    largest = max(eigenvalue(not settings.no_bias), eigenvalue(False) * middle / highest)
    return [float(f"{product / largest:.2g}") for product in RATES_TIMES_EIGENVALUE]


def _jobs(
    settings: FitPerceptron, data: ClassData, rates: list[float], rate: float, snapshots: set[int]
) -> list[RuleJob]:
    """Every rate with biases, and the middle one without."""
    variants = [(False, rates)] if settings.no_bias else [(True, rates), (False, [rate])]
    jobs = []
    for bias, tried in variants:
        for rule in SINGLE_LAYER_RULES:
            for size in settings.batch_size:
                labels = grid(
                    study=["rules"],
                    data=data.splits,
                    optimizer=[rule],
                    batch_size=[str(size)],
                    lr=tried,
                    bias=[bias],
                    seed=settings.seed_range,
                )
                options: dict[str, Any] = {
                    "batch_size": batch_limit(size),
                    "bias": bias,
                    "snapshots": snapshots,
                }
                name = "{lr:g} {mode} {data}, {optimizer} rule"
                options["name"] = name if bias else f"no bias, {name}"
                jobs.append(single_layer_job(labels, data.of, settings.epochs, **options))
    return jobs


def _with_convergence(history: History, ending: Sequence[int]) -> History:
    """Converged means that no training error is left, from `converged_epoch` to the end."""
    if history.table["study"].iloc[0] != "rules":
        return history
    clean = history.curves["train_error"] == 0
    table = history.table
    table["converged_epoch"] = history.holds_from(clean)
    table.loc[clean[-1], "status"] = Status.CONVERGED.value
    weights = [history.at(epoch).flat().double() for epoch in ending]
    cosines = torch.stack([torch.cosine_similarity(a, b, eps=1e-30) for a, b in pairwise(weights)])
    degrees = cosines.clamp(-1, 1).acos().rad2deg().mean(0).numpy()
    table["movement"] = np.where(diverged(table), np.nan, degrees.round(4))
    return history


def _overview(table: pd.DataFrame) -> pd.DataFrame:
    table = table.assign(rule=table["optimizer"], mode=table["batch_size"].map(mode_name))
    overview = table.groupby(["data", "rule", "mode", "lr"], sort=False).agg(
        converged=("status", lambda status: int((status == Status.CONVERGED).sum())),
        diverged=("status", lambda status: int((status == Status.DIVERGED).sum())),
        median_epochs=("converged_epoch", median),
        train_error=("train_error", median),
        test_error=("test_error", median),
    )
    overview["median_epochs"] = overview["median_epochs"].replace(np.inf, np.nan)  # never
    order = {name: rank for rank, name in enumerate(table["data"].unique())}
    return overview.reset_index().sort_values("data", key=lambda c: c.map(order), kind="stable")


def _method(
    settings: FitPerceptron, data: ClassData, rates: list[float], rate: float
) -> dict[str, str]:
    bias = "no bias" if settings.no_bias else f"a bias (at η = {rate:g} also without)"
    return {
        "Network": f"A single layer with {bias}. The initial weights are normal, with deviation "
        f"{INIT_STD:g}.",
        "Rule": "The perceptron rule, Δw = η·t·x for each misclassified pattern, and the delta "
        f"rule, ΔW = −η(WX − T)Xᵀ. {modes_method(settings)}",
        "Rate": f"η = {listed(rates)}.",
        "Stopping": f"After {count(settings.epochs, 'epoch')}; the perceptron rule also stops when "
        "no training error is left. A network has converged once it makes no more training errors.",
        "Seeds": seeds_method(settings, data),
    }
