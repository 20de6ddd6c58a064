"""Runs `fit-table`, from its settings to its result."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.datamodules.files.cells import listing
from perceptron_lab.datamodules.files.encoding import Encoding
from perceptron_lab.datamodules.files.examples import Examples
from perceptron_lab.engine.listeners import unheard
from perceptron_lab.engine.workers import run_short_tasks
from perceptron_lab.output import progress
from perceptron_lab.output.result import Figures, Result
from perceptron_lab.tables.answers import answers, labels
from perceptron_lab.tables.fitting import FEWEST_IN_CLASS, Learner, has_two_classes, original_rows
from perceptron_lab.tables.model import TableModel
from perceptron_lab.tables.scores import scores

from . import figures as draw
from . import findings
from .settings import FitTable

PARTS = 5
FEWEST_ROWS = 10


class Refit(NamedTuple):
    """The fit to all rows."""

    model: TableModel
    chosen: dict[str, float]
    strays: np.ndarray


def run(settings: FitTable) -> Result:
    examples = _examples(settings)
    classes, y = examples.classes, examples.targets
    learner = Learner(
        len(classes),
        settings.layers,
        settings.activation,
        settings.lr,
        settings.epochs,
        settings.weight_decay,
        settings.seed,
    )
    rows, outputs, (model, chosen, strays) = _tested_and_refitted(examples, learner, settings)

    held_out = answers(outputs["network"], classes)
    held_out.insert(0, "target", labels(classes)[y[rows]] if classes else y[rows])
    held_out.insert(0, "row", examples.values.index[rows])
    by_model = {name: scores(each, y[rows]) for name, each in outputs.items()}
    result = Result(
        settings,
        summary={
            "task": "classification" if classes else "regression",
            "target": examples.target,
            "classes": classes,
            "inputs": list(examples.values),
            "rows": len(y),
            "held_out_rows": len(rows),
            **chosen,
            **{f"test_{measure}": value for measure, value in by_model["network"].items()},
            "scores": by_model,
        },
        findings={
            "read": examples.describe(),
            **findings.verdicts(outputs, y[rows], examples),
            **findings.on_strays(examples, strays, rows, outputs["network"]),
            "saved": findings.saved(settings, len(y), len(strays), **chosen),
        },
        tables={
            "scores": pd.DataFrame(by_model).T.rename_axis("model").reset_index(),
            "held_out": held_out,
        },
        model=model,
    )
    if classes:
        counts = np.zeros((len(classes), len(classes)), int)
        np.add.at(counts, (y[rows], outputs["network"].argmax(1)), 1)
        confusion = pd.DataFrame(counts, classes, [f"predicted_{name}" for name in classes])
        result.tables["confusion"] = confusion.rename_axis("target").reset_index()
        result.figures = Figures(
            confusion=partial(draw.confusion, counts, classes, examples.target)
        )
    else:
        result.figures = Figures(residuals=partial(draw.residuals, held_out, examples.target))
    return result


def _examples(settings: FitTable) -> Examples:
    if settings.target is None:
        columns = listing(settings.read_table(settings.file).kinds)
        raise InputError(f"name the column to predict with --target; the columns are {columns}")
    examples = settings.read_examples(settings.file, settings.target, settings.task)
    if len(examples.targets) < FEWEST_ROWS:
        hint = ": fit-two-layer --data learns from fewer" if examples.classes else ""
        raise InputError(
            f"the table has {len(examples.targets)} rows, and a test needs {FEWEST_ROWS}{hint}"
        )
    if examples.classes and not has_two_classes(examples.targets):
        raise InputError(
            f"--target {examples.target} needs two classes with at least {FEWEST_IN_CLASS} rows"
        )
    return examples


def _tested_and_refitted(
    examples: Examples, learner: Learner, settings: FitTable
) -> tuple[np.ndarray, dict[str, np.ndarray], Refit]:
    """The held-out rows, each model's outputs for them, and the model of all rows."""
    splits = list(learner.splits(examples.targets, original_rows(examples), PARTS))
    first, *others = (partial(_outputs, examples, learner, *split) for split in splits)
    tasks: list[Callable[[], Any]] = [*others, partial(_refitted, examples, learner, settings)]
    with progress.bar("fitting", 1 + len(tasks)) as advance:
        shown = first()  # in TensorBoard
        advance()
        with unheard():
            *parts, refitted = run_short_tasks(tasks, settings.jobs, on_result=lambda *_: advance())
    rows = np.concatenate([test for _, test in splits])
    outputs = {name: np.vstack([part[name] for part in [shown, *parts]]) for name in shown}
    return np.sort(rows), {name: each[np.argsort(rows)] for name, each in outputs.items()}, refitted


def _outputs(
    examples: Examples, learner: Learner, fit: np.ndarray, test: np.ndarray
) -> dict[str, np.ndarray]:
    """Of each model for the `test` rows, which not even the encoding has seen."""
    encoding, y = Encoding.fit(examples.values.iloc[fit]), examples.targets[fit]
    X, X_test = (encoding.matrix(examples.values.iloc[rows]) for rows in (fit, test))
    network = learner.fit(X, y)
    X, y = (np.delete(A, learner.strays(network), 0) for A in (X, y))
    estimators = {
        "network": network,
        "linear model": learner.fit_linear(X, y),
        "largest class" if learner.classes else "mean": learner.fit_constant(X, y),
    }
    return {name: learner.outputs(estimator, X_test) for name, estimator in estimators.items()}


def _refitted(examples: Examples, learner: Learner, settings: FitTable) -> Refit:
    encoding = Encoding.fit(examples.values)
    X, y = encoding.matrix(examples.values), examples.targets
    fitted = learner.fit(X, y)
    network = learner.network(fitted)
    model = TableModel(
        network,
        encoding,
        examples.inputs,
        examples.target,
        examples.classes,
        settings.missing,
        fitted.fences_,
    )
    decay = fitted.alpha_ / learner.alpha_per_decay(len(y))
    return Refit(model, {"weight_decay": decay, "epochs": fitted.n_iter_}, learner.strays(fitted))
