"""A single-layer training job, as the three studies of `fit_perceptron` make it."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from perceptron_lab.engine.monitor import Stopping
from perceptron_lab.engine.rule_loop import RuleJob, Sets, every
from perceptron_lab.models.initialise import initialise
from perceptron_lab.models.measures import CLASSIFICATION, class_errors
from perceptron_lab.models.rules import RULES

SINGLE_LAYER_RULES = ("perceptron", "delta")
INIT_STD = 0.01


def single_layer_job(
    labels: pd.DataFrame,
    data: Callable[[pd.DataFrame], Sets],
    epochs: int,
    init_std: float = INIT_STD,
    **options: Any,
) -> RuleJob:
    """The labels' `optimizer` names the rule. The perceptron rule stops when no error is left."""
    rule = labels["optimizer"].iloc[0]
    sizes = [len(matrix) for matrix in data(labels[:1])["train"][0]]
    by_mistakes = rule == "perceptron"
    return RuleJob(
        labels=labels,
        network=lambda rows: initialise(sizes, rows["seed"], output="linear", std=init_std),
        data=data,
        rule=RULES[rule],
        measures={"error": class_errors} if by_mistakes else CLASSIFICATION,
        marks=sorted({*every(1 + epochs // 2000, epochs), *options.get("snapshots", ())}),
        stopping=Stopping(solved="train_error" if by_mistakes else None),
        **options,
    )
