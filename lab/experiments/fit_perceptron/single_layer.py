"""A single-layer training job, as the three studies of `fit_perceptron` make it."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from perceptron_lab.datamodules.patterns import Patterns
from perceptron_lab.engine.monitor import Stopping
from perceptron_lab.engine.rule_loop import Job, every
from perceptron_lab.models.initialise import initialise
from perceptron_lab.models.measures import CLASSIFICATION, class_errors
from perceptron_lab.models.rules import DeltaRule, PerceptronRule

RULES = {"perceptron": PerceptronRule, "delta": DeltaRule}


def single_layer_job(
    labels: pd.DataFrame,
    data: Mapping[str, Sequence[Patterns]],
    epochs: int,
    init_std: float = 0.01,
    **options: Any,
) -> Job:
    """The labels' `optimizer` names the rule. The perceptron rule stops when no error is left."""
    rule = labels["optimizer"].iloc[0]
    sizes = [len(matrix) for matrix in data["train"][0]]
    network = initialise(sizes, labels["seed"], output="linear", std=init_std)
    marks = every(1 + epochs // 2000, epochs)
    marks = sorted({*marks, *options.get("snapshots", ())})
    if rule == "delta":
        return Job(labels, network, DeltaRule, data, CLASSIFICATION, marks, **options)
    options["stopping"] = Stopping(solved="train_error")
    return Job(labels, network, PerceptronRule, data, {"error": class_errors}, marks, **options)
