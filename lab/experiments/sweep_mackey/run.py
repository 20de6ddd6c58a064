"""Runs `sweep-mackey`, from its settings to its result."""

import time
from functools import partial

import pandas as pd

from perceptron_lab.engine.history import History
from perceptron_lab.forecasting.assessment import assess
from perceptron_lab.forecasting.mackey import mackey_problem
from perceptron_lab.forecasting.presentation import optimizer_finding, present
from perceptron_lab.forecasting.sweeps import clean_sweep
from perceptron_lab.output.labels import where
from perceptron_lab.output.result import Figures, Result
from perceptron_lab.output.wording import compare, divergences

from . import figures as draw
from .settings import SweepMackey


def run(settings: SweepMackey) -> Result:
    started = time.perf_counter()
    study, ranking = clean_sweep(settings, settings.layers, settings.weight_decay)
    seconds = time.perf_counter() - started
    width, decay = int(ranking["width"][0]), float(ranking["weight_decay"][0])
    fit = assess(study.pick(width=width, weight_decay=decay), mackey_problem(settings))
    final = present(fit, settings)

    table = study.table.assign(weight_rms=pd.concat(map(_weight_rms, study.histories)).to_numpy())
    keys = ["width", "weight_decay", "seed"]
    table = table.merge(final.table[[*keys, "test_mse"]], "left", keys)
    chosen = (
        f"Chosen on validation: {width} hidden units and weight decay {decay:g}. Their median test "
        f"MSE is {final.summary['test_mse_median']:.2e}, and that of their mean prediction "
        f"{final.summary['test_mse']:.2e}; least squares scores "
        f"{final.summary['linear_test_mse']:.2e}."
    )
    return Result(
        settings,
        table,
        {"best_width": width, "best_weight_decay": decay, **final.summary, "fit_seconds": seconds},
        {"chosen": chosen, **_findings(table, width, decay), **divergences(table)}
        | optimizer_finding(table, settings),
        {"best": ranking.head(5), "configurations": ranking, **final.tables},
        Figures(
            validation=partial(draw.validation_map, ranking),
            weight_decay=partial(draw.decay_histograms, study, width),
            predictions=final.figures.drawings["predictions"],
        ),
        model=final.model,
    )


def _weight_rms(history: History) -> pd.Series:
    return pd.Series(history.network.without_biases().square().mean(1).sqrt().numpy())


def _findings(table: pd.DataFrame, width: int, decay: float) -> dict[str, str]:
    best, findings = where(table, width=width, weight_decay=decay), {}
    widths, decays = sorted(table["width"].unique()), sorted(table["weight_decay"].unique())
    for key, other in ("narrow", widths[0]), ("half", widths[(len(widths) - 1) // 2]):
        if other != width and (key == "narrow" or other != widths[0]):
            rival = where(table, width=other, weight_decay=decay)["val_mse"]
            names = f"width {width}", f"width {other}"
            findings[key] = compare(names[0], best["val_mse"], names[1], rival, "validation MSE")
    ends = {end: where(table, width=width, weight_decay=end) for end in (decays[0], decays[-1])}
    for key, (other, rival) in zip(("weak_decay", "strong_decay"), ends.items(), strict=False):
        if other != decay:
            findings[key] = compare(
                *(f"weight decay {decay:g}", best["val_mse"], f"{other:g}", rival["val_mse"]),
                f"validation MSE at width {width}",
            )
    sizes = " and ".join(f"{rows['weight_rms'].median():.2f} at {d:g}" for d, rows in ends.items())
    findings["weights"] = f"By weight decay, the median network's RMS weight is {sizes}."
    return findings
