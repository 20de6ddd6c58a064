"""Runs `predict`, from its settings to its result."""

from dataclasses import replace

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.datamodules.files.cells import listing
from perceptron_lab.datamodules.files.inputs import read_inputs
from perceptron_lab.datamodules.files.table import Table
from perceptron_lab.output.result import Result
from perceptron_lab.tables.answers import answers
from perceptron_lab.tables.model import TableModel

from .settings import Predict


def run(settings: Predict) -> Result:
    if isinstance(settings.run, pd.DataFrame):
        raise InputError("predict takes the run of fit-table first, and then the table")
    model = TableModel.load(settings.run)
    reading = replace(settings, missing=settings.missing or model.missing)
    table = _with_empty_rows(reading.read_table(settings.file, model.inputs[0].name))
    values, notes = read_inputs(table, model.inputs, reading.missing)
    predicted = answers(model.outputs(values), model.classes)

    # The user's columns stay beside the answers, under another name where theirs is taken.
    given = table.cells.reset_index(drop=True)
    while taken := given.columns.intersection(predicted.columns).tolist():
        given = given.rename(columns={name: f"{name} (given)" for name in taken})
    findings = {
        "read": f"Predicted {model.target} for each of {len(values):,} rows, in their order, "
        f"from {listing(values)}: see predictions.csv.",
        "cells": " ".join([*table.notes, *notes, *_on_odd_cells(table, values, model)]),
    }
    return Result(
        settings,
        summary={"target": model.target, "rows": len(values)},
        findings={key: text for key, text in findings.items() if text},
        tables={
            "overview": _overview(predicted["prediction"], model),
            "predictions": pd.concat([given, predicted], axis=1),
        },
    )


def _with_empty_rows(table: Table) -> Table:
    """In a file of one column, an empty row is a row with an empty cell."""
    if not len(table.empty_rows):
        return table
    if len(table.kinds) > 1:
        return table.noting(f"Passed over the empty rows {listing(table.empty_rows, 5)}.")
    rows = table.cells.index.union(table.empty_rows)
    return replace(table, cells=table.cells.reindex(rows, fill_value=""))


def _on_odd_cells(table: Table, values: pd.DataFrame, model: TableModel) -> list[str]:
    """Sentences on the cells that the model had to fill in, or has never seen the like of."""
    notes = []
    for name, is_unseen in model.encoding.unseen(values).items():
        if is_unseen.any():
            new = [cell or "(empty)" for cell in table.cells[table.find(name)][is_unseen].unique()]
            notes.append(
                f"In {name}, categories that the model does not know count as an average one: "
                f"{listing(new, 5)} ({_share(is_unseen)})."
            )
    for each in (each for each in model.inputs if each.kind == "number"):
        column, (low, high) = values[each.name], each.usual
        if column.hasnans:
            notes.append(f"In {each.name}, empty cells got the median ({_share(column.isna())}).")
        is_far = np.maximum(low - column, column - high) > high - low
        if is_far.any():
            notes.append(
                f"In {each.name}, values lie far outside the fit's {low:.6g} to {high:.6g} "
                f"({_share(is_far)}): trust those predictions less."
            )
    return notes


def _share(rows: pd.Series) -> str:
    return f"{rows.sum():,} of {len(rows):,} rows"


def _overview(predictions: pd.Series, model: TableModel) -> pd.DataFrame:
    if model.classes:
        return predictions.value_counts().sort_index().reset_index(name="rows")
    spread = predictions.quantile([0, 0.5, 1]).set_axis(["lowest", "median", "highest"])
    return spread.to_frame().T.reset_index(drop=True)
