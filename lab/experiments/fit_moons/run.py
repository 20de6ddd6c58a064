"""Runs `fit-moons`, from its settings to its result."""

from dataclasses import replace
from functools import partial

import pandas as pd

from perceptron_lab.datamodules.patterns import Patterns, generator, moons, split
from perceptron_lab.engine.history import History
from perceptron_lab.engine.rule_loop import RuleJob, batch_limit, every, thinning
from perceptron_lab.engine.scheduler import train_all
from perceptron_lab.experiments.unlearnt import unlearnt
from perceptron_lab.models.initialise import initialise
from perceptron_lab.models.measures import PROBABILITIES
from perceptron_lab.models.network import Network
from perceptron_lab.models.rules import GradientDescent
from perceptron_lab.output.labels import grid, layers_label
from perceptron_lab.output.result import Figures, Result
from perceptron_lab.output.statistics import mean
from perceptron_lab.output.wording import count, listed, mode_name, seeds_used

from . import figures as draw
from . import findings
from .settings import FitMoons

TEST_SHARE = 0.3
FIRST_EPOCHS = 10
"""These are all measured, whatever --eval-every: stochastic descent does most of its work there."""
BATCH_RATES = 0.1, 0.5, 2.0, 10.0


def points(settings: FitMoons, labels: pd.DataFrame) -> dict[str, list[Patterns]]:
    """A seed has its own points and its own split."""
    splits = [
        split(moons(settings.points, settings.noise, seed), TEST_SHARE, generator(seed))
        for seed in labels["seed"]
    ]
    return {"train": [pair[0] for pair in splits], "test": [pair[1] for pair in splits]}


def jobs(settings: FitMoons) -> list[RuleJob]:
    """One for each batch size. A seed has the same points and weights in each."""

    def network(labels: pd.DataFrame) -> Network:
        sizes = (2, *settings.layers, 2)
        return initialise(sizes, labels["seed"], "relu", "softmax", settings.init_std, bias_std=0)

    return [
        RuleJob(
            labels=grid(
                layers=[layers_label(settings.layers)],
                optimizer=["descent"],
                batch_size=[str(size)],
                lr=[settings.lr],
                noise=[settings.noise],
                seed=settings.seed_range,
            ),
            name=f"{descent_name(size)} descent",
            network=network,
            data=partial(points, settings),
            rule=GradientDescent,
            measures=PROBABILITIES,
            marks=every(settings.eval_every, settings.epochs),
            batch_size=batch_limit(size),
        )
        for size in settings.batch_size
    ]


def descent_name(size: int | str) -> str:
    return "stochastic" if str(size) == "1" else mode_name(size)


def run(settings: FitMoons) -> Result:
    first_epochs = range(min(FIRST_EPOCHS, settings.epochs))
    planned = [replace(job, marks=sorted({*first_epochs, *job.marks})) for job in jobs(settings)]
    study = train_all(planned, settings)
    table = study.table
    table[["train_accuracy", "test_accuracy"]] = 1 - table[["train_error", "test_error"]]
    names = {str(size): descent_name(size) for size in settings.batch_size}
    histories = {name: study.pick(batch_size=size) for size, name in names.items()}
    means = _means(table, table["batch_size"].map(names).rename("descent"))
    [train], [test] = points(settings, table[:1]).values()
    result = Result(
        settings,
        table,
        {"test_accuracy": means.set_index("descent")["test_accuracy"].to_dict()},
        unlearnt(study) or findings.descents(histories, train.inputs.shape[1]),
        {"accuracy": means},
        Figures(
            accuracy=partial(draw.accuracy, histories),
            regions=partial(draw.regions, histories, test),
        ),
        method=_method(settings),
    )
    if "batch" in histories and len(histories) > 1:
        _add_batch_rates(result, settings, planned[list(names).index("full")], histories)
    return result


def _add_batch_rates(
    result: Result, settings: FitMoons, batch: RuleJob, histories: dict[str, History]
) -> None:
    """At one learning rate batch descent has far fewer updates, so it gets larger rates too."""
    rates = sorted({*BATCH_RATES, settings.lr})
    labels = pd.concat([batch.labels.assign(lr=rate) for rate in rates], ignore_index=True)
    job = replace(batch, labels=labels, name="rate {lr:g}, batch descent")
    study = train_all([replace(job, marks=thinning(settings.epochs, 40))], settings)
    rival = next(name for name in reversed(histories) if name != "batch")
    result.findings["rate"] = findings.batch_rates(
        study.table, settings.lr, rival, histories[rival].table
    )
    result.tables |= {"rates": _means(study.table, "lr"), "rates_networks": study.table}
    result.figures.drawings["rates"] = partial(draw.rates, study)
    result.method["Rate"] += f" Batch descent is also run at {listed(BATCH_RATES)}."


def _means(table: pd.DataFrame, by: str | pd.Series) -> pd.DataFrame:
    groups = table.groupby(by, sort=False)
    accuracies = 1 - groups[["train_error", "test_error"]].agg(mean)
    accuracies.columns = ["train_accuracy", "test_accuracy"]
    losses = groups[["train_cross_entropy", "test_cross_entropy"]].agg(mean)
    return accuracies.join(losses).reset_index()


def _method(settings: FitMoons) -> dict[str, str]:
    spread = (
        "with variance 2/fan-in"
        if settings.init_std is None
        else f"with deviation {settings.init_std:g}"
    )
    return {
        "Data": f"{settings.points:,} points from scikit-learn's make_moons, with noise "
        f"{settings.noise:g} and one-hot targets.",
        "Splits": f"A random {1 - TEST_SHARE:.0%} for training, and {TEST_SHARE:.0%} for the test.",
        "Network": f"{'-'.join(map(str, (2, *settings.layers, 2)))}, with ReLU hidden units and a "
        f"softmax output. Weights start normal, {spread}, and biases at zero.",
        "Rule": "Gradient descent on the mean cross-entropy, without momentum: "
        f"{listed(map(descent_name, settings.batch_size))}. Unless an update takes all points, "
        "they are reshuffled in each epoch.",
        "Rate": f"η = {settings.lr:g}.",
        "Stopping": f"After {count(settings.epochs, 'epoch')}.",
        "Seeds": seeds_used(settings.seed_range, "its own points, split and initial weights"),
    }
