"""Runs `fit-series`, from its settings to its result."""

import time
from dataclasses import replace

import numpy as np

from perceptron_lab.datamodules.series import Series
from perceptron_lab.forecasting import fitting, wording
from perceptron_lab.forecasting.choices import SeriesChoices
from perceptron_lab.forecasting.presentation import fit_figures, training_findings
from perceptron_lab.forecasting.scoring import score
from perceptron_lab.output.result import Result

from .findings import network_findings
from .settings import FitSeries


def run(settings: FitSeries) -> Result:
    result = fit_values(settings.read_series(settings.file), settings)
    reading = {name: getattr(settings, name) for name in ("time", "sheet", "missing", "where")}
    result.model = replace(result.model, options=result.model.options | reading)
    return result


def fit_values(series: Series, settings: SeriesChoices) -> Result:
    series, started = series.trimmed(), time.perf_counter()
    fit = fitting.fit(series, settings)
    seconds = time.perf_counter() - started

    scores, model, search = score(fit), fit.model, fit.search
    test = scores.test[["target", "forecaster"]].rename(columns={"forecaster": "prediction"})
    test.insert(0, "time", series.clock.at(test.index.to_numpy()))
    gaps = int(np.isnan(series.values).sum())
    summary = scores.summary | {
        "fit_seconds": seconds,
        "column": series.name,
        "values": len(series.values) - gaps,
        "gaps": gaps,
        "ignored": len(model.ignored),
        "seasons": model.periods,
        "network_share": float(model.combination.share.at(np.array(settings.horizon))),
        "lags": fit.problem.lags,
        "frame": fit.problem.frame,
        "layers": search.chosen.layers if search else None,
        "weight_decay": search.chosen.decays[0] if search else None,
    }
    findings = {"read": series.describe(), **wording.describe(model)}
    findings |= network_findings(fit, scores, settings)
    tables = {
        "errors": scores.errors,
        "predictions": test.reset_index(drop=True),
        "methods": wording.weights_table(model),
    }
    if search:
        findings |= training_findings(scores.networks, settings)
        tables["candidates"] = search.candidates
    figures = fit_figures(series, model.edges, test, search.history if search else None)
    return Result(settings, scores.networks, summary, findings, tables, figures, model=model)
