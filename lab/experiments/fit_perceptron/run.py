"""Runs `fit-perceptron`, from its settings to its result."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import torch

from perceptron_lab.datamodules.patterns import XOR, gaussians
from perceptron_lab.engine.history import History, Study
from perceptron_lab.engine.rule_loop import RuleJob, batch_limit, thinning
from perceptron_lab.engine.scheduler import train_all
from perceptron_lab.experiments.class_data import ClassData, class_data
from perceptron_lab.output.labels import Status, diverged, grid, where
from perceptron_lab.output.result import Figures, Result
from perceptron_lab.output.statistics import median
from perceptron_lab.output.wording import compare, mode_name

from . import class_balance, separation_map
from . import figures as draw
from .settings import FitPerceptron
from .single_layer import SINGLE_LAYER_RULES, single_layer_job

LAST_EPOCHS = 10
"""The stretch at the end over which the boundary's movement is measured."""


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
    result = Result(
        settings,
        study.table,
        findings=_findings(settings, data, rules.table, rate),
        tables={"rules": _overview(where(main, lr=rate)), "rates": _overview(main)},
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
        extra.describe(study, result)
    return result


def _default_rates(settings: FitPerceptron, data: ClassData) -> list[float]:
    """On standardised data the batch delta rule is stable below 2 / (patterns · inputs)."""
    if settings.data is None:
        return [0.0001, 0.001, 0.005]
    inputs, _, patterns = data.shape
    return [float(f"{share / (patterns * inputs):.1g}") for share in (0.1, 0.4, 1.3)]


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
        median_epochs=("converged_epoch", "median"),
        train_error=("train_error", median),
        test_error=("test_error", median),
    )
    order = {name: rank for rank, name in enumerate(table["data"].unique())}
    return overview.reset_index().sort_values("data", key=lambda c: c.map(order), kind="stable")


def _findings(
    settings: FitPerceptron, data: ClassData, table: pd.DataFrame, rate: float
) -> dict[str, str]:
    table = where(table, lr=rate)
    unconverged = table["converged_epoch"].isna() & ~diverged(table)
    table = table.assign(
        converged_epoch=table["converged_epoch"].mask(unconverged, settings.epochs)
    )
    names, sizes = list(data.splits), [str(size) for size in settings.batch_size]
    usual_bias = not settings.no_bias

    def values(column: str, name: str, rule: str, size: str, bias: bool = usual_bias) -> pd.Series:
        return where(table, data=name, optimizer=rule, batch_size=size, bias=bias)[column]

    def rules_on(column: str, name: str, what: str) -> str:
        a, b = (values(column, name, rule, sizes[-1]) for rule in SINGLE_LAYER_RULES)
        measure = f"{what} ({name}, {mode_name(sizes[-1])}, η = {rate:g})"
        return compare("the perceptron rule", a, "the delta rule", b, measure)

    speed = "epochs to no errors"
    hard = names[min(1, len(names) - 1)]
    findings = {
        "speed": rules_on("converged_epoch", names[0], speed),
        "settling": rules_on("movement", hard, "the degrees that the weights turn in a late epoch"),
        "overlap": rules_on("test_error", hard, "the share of test errors"),
    }
    for rule in SINGLE_LAYER_RULES if len(sizes) > 1 else ():
        a, b = (values("converged_epoch", names[0], rule, size) for size in (sizes[0], sizes[-1]))
        first, last = (f"{mode_name(size)} learning" for size in (sizes[0], sizes[-1]))
        measure = f"epochs to no errors ({names[0]}, {rule} rule)"
        findings[f"mode_{rule}"] = compare(first, a, last, b, measure)
    if not settings.no_bias:
        a, b = (values("train_error", names[0], "delta", sizes[-1], bias) for bias in (True, False))
        measure = f"the share of training errors ({names[0]}, delta rule)"
        findings["bias"] = compare("a network with a bias", a, "one without", b, measure)
    if "XOR" in names:
        errors = where(table, data="XOR")["train_error"]
        findings["xor"] = (
            f"On XOR {(errors == 0).sum()} of {len(errors)} networks end without errors; "
            f"the median one misclassifies {median(errors):.0%} of its training points."
        )
    return findings | data.findings(table, ["optimizer", "batch_size", "bias"])
