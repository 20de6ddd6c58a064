"""Runs `fit-encoder`, from its settings to its result."""

from functools import partial

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.patterns import one_of_n
from perceptron_lab.engine.monitor import Stopping
from perceptron_lab.engine.rule_loop import RuleJob, every
from perceptron_lab.engine.scheduler import train_all
from perceptron_lab.experiments.unlearnt import unlearnt
from perceptron_lab.models.initialise import initialise
from perceptron_lab.models.measures import mse, sign_errors
from perceptron_lab.models.network import Network, outputs
from perceptron_lab.models.rules import Backprop
from perceptron_lab.output.labels import Status, grid
from perceptron_lab.output.result import Figures, Result
from perceptron_lab.output.statistics import rate_interval
from perceptron_lab.output.wording import (
    answer,
    backprop_used,
    count,
    divergences,
    listed,
    percent,
    seeds_used,
    some_of,
)

from . import figures as draw
from .settings import FitEncoder

INIT_STD = 0.01
"""Larger weights often saturate a hidden unit early, and the code then has one unit fewer."""
LEGIBLE = 0.9
"""With a smaller share of matching signs, reading the weights would often give a wrong word."""


def run(settings: FitEncoder) -> Result:
    n, (width,) = settings.inputs, settings.layers
    patterns = one_of_n(n)
    job = RuleJob(
        labels=grid(
            layers=[width], optimizer=["backprop"], lr=[settings.lr], seed=settings.seed_range
        ),
        name=f"{n}-{width}-{n} encoder",
        network=lambda labels: initialise((n, width, n), labels["seed"], std=INIT_STD),
        data=lambda _: {"train": [patterns]},
        rule=partial(Backprop, momentum=settings.momentum),
        measures={"mse": mse, "error": sign_errors},
        marks=every(1 + (settings.epochs - 1) // 5000, settings.epochs),
        stopping=Stopping(solved="train_error"),
    )
    study = train_all([job], settings)
    history = study.pick()

    first_layer = history.network.weights[0]
    codes = outputs(Network([first_layer]), patterns.inputs)  # (P, h, n) hidden activities
    weights = first_layer[:, :, :-1].numpy()  # (P, h, n)
    table = history.table.assign(
        distinct_codes=[len(np.unique(code.T > 0, axis=0)) for code in codes],
        sign_agreement=((weights > 0) == (codes > 0)).mean((1, 2)),
    )
    solved = table[table["status"] == Status.CONVERGED]
    success = rate_interval(len(solved), len(table))
    shown = (solved if len(solved) else table)["distinct_codes"].idxmax()
    summary = {
        "success_rate": success.value,
        "success_interval": success[1:],
        "epochs_median": solved["epochs"].median(),
        "all_codes_distinct": (solved["distinct_codes"] == n).mean(),
    }
    words = pd.DataFrame({"active_input": np.arange(1, n + 1)})
    words["hidden_signs"] = ["".join(map(str, (code > 0).astype(int))) for code in codes[shown].T]
    words = words.join(pd.DataFrame(codes[shown].T.round(2)).rename(columns=lambda j: f"h{j + 1}"))
    findings = {
        "success": answer(
            f"the encoder learnt its patterns in {some_of(len(solved), len(table), 'run')}",
            "That is, its rounded outputs matched the inputs within "
            f"{count(settings.epochs, 'epoch')}. With 95% confidence, {percent(success.low)} to "
            f"{percent(success.high)} of all seeds would succeed.",
        ),
        **divergences(table),
        **(_code_findings(solved, n, width) if len(solved) else {}),
    }
    return Result(
        settings,
        table,
        summary,
        findings if len(solved) else unlearnt(study) or findings,
        {"codes": words},
        Figures(
            training=partial(draw.training, history, table, n),
            codes=partial(draw.codes, codes[shown], weights[shown], table["seed"][shown]),
        ),
        method=_method(settings),
    )


def _code_findings(solved: pd.DataFrame, n: int, width: int) -> dict[str, str]:
    low, median, high = solved["epochs"].quantile([0.25, 0.5, 0.75])
    spread = f", and the middle half {low:,.0f} to {high:,.0f}" * (len(solved) > 1)
    words, agreement = solved["distinct_codes"], solved["sign_agreement"].mean()
    binary = some_of((words == n).sum(), len(words), "successful run")
    code = (
        f"The hidden code is a binary numbering in {binary}. That takes {n} different {width}-bit "
        "words in the hidden signs."
    )
    if fewer := sorted(set(words) - {n}):
        code += (
            f" The others spell {listed(fewer, 'or')}, and tell the remaining patterns apart by "
            "the size of an activity."
        )
    return {
        "epochs": f"Those that succeeded needed a median of {count(round(median), 'epoch')}"
        f"{spread}.",
        "codes": code,
        "signs": answer(
            f"the weights' signs {'do not ' * int(agreement <= LEGIBLE)}spell out the code",
            "The weight from an input to a hidden unit has the sign of that unit's bit in the "
            f"input's code in {percent(agreement)} of all cases.",
        ),
    }


def _method(settings: FitEncoder) -> dict[str, str]:
    n = settings.inputs
    return {
        "Data": f"{n} patterns, each with one input at +1 and the others at −1, and each its own "
        "target. All are trained on: there is nothing to hold out.",
        "Network": f"{n}-{settings.layers[0]}-{n}, of φ units. The initial weights are normal, "
        f"with deviation {INIT_STD:g}.",
        "Rule": f"{backprop_used(settings.momentum)} Each update takes the whole batch.",
        "Rate": f"η = {settings.lr:g}.",
        "Stopping": "When every output has the sign of its target, or after "
        f"{count(settings.epochs, 'epoch')}.",
        "Seeds": seeds_used(settings.seed_range, "the initial weights"),
    }
