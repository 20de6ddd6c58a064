"""What `fit-series` says of the networks, and of the test."""

from typing import Any

import numpy as np

from perceptron_lab.datamodules.windows import lags_from
from perceptron_lab.output.labels import layers_label

from .candidates import Candidate
from .choices import SeriesChoices
from .fitting import Fit
from .network_share import Contribution
from .scoring import Scores

FRAMES = {
    "levels": "what a linear fit to those values leaves",
    "changes": "what a linear fit to their differences from the newest leaves",
    "persistence": "the change from the newest value",
}


def network_findings(fit: Fit, scores: Scores, settings: SeriesChoices) -> dict[str, str]:
    chosen = _choice(fit.search.chosen, settings) if fit.search else "No networks were trained."
    return {
        "chosen": chosen,
        "verdict": f"{_verdict(fit, scores.added)} {_test(fit, scores.summary)}",
    }


def _choice(chosen: Candidate, settings: SeriesChoices) -> str:
    def given(text: str, flag: object) -> str:
        return text if flag is None else f"{text} (as given)"

    lags = chosen.problem.lags
    recent = lags == lags_from(len(lags)) and len(lags) > 1
    inputs = f"the last {len(lags)} values" if recent else f"lags {layers_label(lags)}"
    layers = given(f"hidden layers {layers_label(chosen.layers)}", settings.layers)
    decay = given(f"weight decay {chosen.decays[0]:g}", settings.weight_decay)
    return (
        f"The best networks use {given(inputs, settings.lags)}, {layers} and {decay}; "
        f"they learn {FRAMES[chosen.problem.frame]}."
    )


def _verdict(fit: Fit, added: Contribution | None) -> str:
    nothing = "The network adds nothing here:"
    if not fit.search:
        return f"{nothing} too few values of the training block are usable, or vary."
    if not fit.search.stable:
        return f"{nothing} fed its own predictions, it strays far from the data."
    if not fit.tested.uses_networks:
        return f"{nothing} on validation it did not clearly beat the classics."
    if not added:
        return f"{nothing} it won on validation, but fails on the newest values."
    gain = (
        f"the test errors 1 to {added.furthest} steps ahead are {added.ratio:.3g} times "
        "those of the classics alone"
    )
    if added.is_clear:
        return f"The network helps: with it {gain}."
    return f"The network won on validation, but adds nothing that the test block confirms: {gain}."


def _test(fit: Fit, summary: dict[str, Any]) -> str:
    baseline = summary["better_baseline"]
    error = min(summary["persistence_test_mse"], summary["linear_test_mse"])
    if error <= 1e-20 * np.nanmean(fit.problem.series[fit.problem.span("test")] ** 2):
        return f"On the test block {baseline} is already exact."
    ahead = "One step" if fit.problem.horizon == 1 else f"{fit.problem.horizon} steps"
    ratio = np.sqrt(summary["test_mse"] / error)
    gain = "a clear gain" if summary["beats_baseline"] else "a gain that may be chance"
    return (
        f"{ahead} ahead, the forecaster's test RMSE is {ratio:.3g} times that of {baseline}, "
        f"the better baseline: {gain if ratio < 1 else 'no gain'}."
    )
