"""What `fit-table` says of its scores and of the saved model."""

import numpy as np

from perceptron_lab.datamodules.files.cells import listing
from perceptron_lab.datamodules.files.examples import Examples
from perceptron_lab.output.labels import layers_label
from perceptron_lab.output.statistics import mean_interval
from perceptron_lab.output.wording import count
from perceptron_lab.tables.scores import errors, losses

from .settings import FitTable


def verdicts(outputs: dict[str, np.ndarray], y: np.ndarray, examples: Examples) -> dict[str, str]:
    """A model is called better only if the 95% interval of the rows' differences says so."""
    network, linear, constant = outputs.values()
    classes = examples.classes

    def score(each: np.ndarray) -> str:
        error = errors(each, y).mean()
        return f"{error:.1%} errors" if classes else f"an RMSE of {np.sqrt(error):,.4g}"

    def standing(other: np.ndarray, powers: tuple[float, ...] = (1, 0.5)) -> str:
        ours, theirs = errors(network, y), errors(other, y)
        # One far row can hide a clear gain in the squared errors, but not in the absolute ones.
        gains = [mean_interval(theirs**power - ours**power) for power in powers]
        if ours.mean() < theirs.mean():
            return "better" if any(gain.low > 0 for gain in gains) else "no better"
        return "worse" if any(gain.high < 0 for gain in gains) else "no better"

    def verdict(other: np.ndarray, name: str, word: str) -> str:
        reason = ", judged by the absolute errors" * (word != standing(other, (1,)))
        return f"It is {word} than {name} ({score(other)}){reason}."

    against_constant, against_linear = standing(constant), standing(linear)
    usual = f"largest class, {classes[np.bincount(y).argmax()]}" if classes else "mean"
    test = f"On {len(y):,} rows"
    if len(y) == len(examples.targets):
        test += ", each held out of one of five fits,"
    else:
        test += " that were held out,"
    findings = {
        "test": f"{test} the network has {score(network)}.",
        "baseline": verdict(constant, f"the {usual}", against_constant),
        "linear": verdict(linear, "a linear model", against_linear),
    }
    if "no better" in (against_constant, against_linear):
        findings["chance"] = "“No better” means that chance can explain any difference."
    knows_the_odds = mean_interval(losses(constant, y) - losses(network, y)).low > 0
    if classes and against_constant != "better" and knows_the_odds:
        findings["baseline"] += " Its probabilities do tell the classes apart: rank rows by them."
    return findings


def on_strays(
    examples: Examples, strays: np.ndarray, rows: np.ndarray, outputs: np.ndarray
) -> dict[str, str]:
    """`rows` were held out, and got these `outputs`."""
    if not len(strays):
        return {}
    cells = zip(examples.values.index[strays], examples.targets[strays], strict=True)
    where = listing(f"{value:,.6g} in row {row}" for row, value in cells)
    sentence = f"Far from every other {examples.target}, and so not trained on: {where}."
    if (is_stray := np.isin(rows, strays)).any():
        others = errors(outputs, examples.targets[rows])[~is_stray]
        sentence += f" On the other held-out rows the RMSE is {np.sqrt(others.mean()):,.4g}."
    return {"strays": sentence}


def saved(settings: FitTable, rows: int, strays: int, weight_decay: float, epochs: float) -> str:
    return (
        f"The model for predict was then fitted to all {rows - strays:,} {'other ' * bool(strays)}"
        f"rows: hidden layers {layers_label(settings.layers)}, weight decay {weight_decay:.2g}, "
        f"{count(epochs, 'epoch')}."
    )
