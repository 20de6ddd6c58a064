"""Runs `forecast`, from its settings to its result."""

from functools import partial

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.forecasting import figures as draw
from perceptron_lab.forecasting import loading, wording
from perceptron_lab.forecasting.model import RECENT
from perceptron_lab.forecasting.updating import updated
from perceptron_lab.output.result import Figures, Result
from perceptron_lab.settings import option

from .newer_file import READING_FLAGS, with_newer_file
from .settings import Forecast


def run(settings: Forecast) -> Result:
    model, findings = loading.load(settings.run), {}
    if settings.data is not None:
        whole, understood = with_newer_file(model, settings.data, settings)
        model, findings = updated(model, whole), {"read": understood}
    elif given := [name for name in READING_FLAGS if getattr(settings, name) is not None]:
        raise InputError(f"{option(given[0])} says how to read --data: give both")
    findings |= wording.describe(model)

    future = model.future(settings.steps, settings.share)
    covered = model.coverage(settings.steps, settings.share)
    share = covered["covered"].sum() / max(1, covered["forecasts"].sum())
    findings["coverage"] = (
        f"On the fit's test block the {100 * settings.share:g}% band covered {share:.0%} of "
        f"{covered['forecasts'].sum():,} forecasts, 1 to {len(covered)} steps ahead."
    )
    if model.recent_gaps:
        findings["gaps"] = (
            f"Missing or ignored among the latest {RECENT} values: {model.recent_gaps}."
        )
    return Result(
        settings,
        summary={"test_coverage": share},
        findings=findings,
        tables={"forecast": future, "coverage": covered},
        figures=Figures(forecast=partial(draw.forecast, model.series, future, settings.share)),
    )
