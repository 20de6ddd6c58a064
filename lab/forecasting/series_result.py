"""A user's series, fitted and scored, as a result: its summary, sentences, tables and figures."""

import time

import numpy as np

from perceptron_lab.datamodules.series import Series
from perceptron_lab.output.result import Result

from . import fitting, wording
from .choices import SeriesChoices
from .groundwork import Groundwork
from .presentation import fit_figures, training_findings
from .scoring import score
from .verdict import network_findings


def fitted_result(series: Series, groundwork: Groundwork, settings: SeriesChoices) -> Result:
    started = time.perf_counter()
    fit = fitting.fit(series, groundwork, settings)
    seconds = groundwork.seconds + time.perf_counter() - started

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
