"""The data of the classification experiments: generated classes, or the user's table."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from perceptron_lab.datamodules.files.encoding import Encoding
from perceptron_lab.datamodules.patterns import Classes, Patterns, generator, split
from perceptron_lab.datamodules.scaling import moments
from perceptron_lab.engine.sizing import check_data
from perceptron_lab.models.network import Network

from .classification import Classification

UNSEEN_PER_CLASS, OWN_TEST_SHARE = 50, 0.2
FEWEST_TO_SPLIT = 10
"""A smaller table, such as XOR's four points, is a lesson in what can be learnt at all."""
OWN = "your data"


@dataclass(frozen=True)
class ClassData:
    """A training set and a test set for each named data set and seed."""

    splits: Mapping[str, Mapping[int, tuple[Patterns, Patterns]]]
    features: tuple[str, ...] = ("x₁", "x₂")
    classes: tuple[str, ...] = ("class A", "class B")
    note: str | None = None
    has_test_set: bool = True

    def first(self, name: str) -> Patterns:
        """The points that the pictures show."""
        return self._first_training_set(name)

    def _first_training_set(self, name: str) -> Patterns:
        return next(iter(self.splits[name].values()))[0]

    def in_own_units(self, network: Network, bias: bool) -> Network:
        """The first seed's network, as one that takes the points of `first`."""
        return network

    @property
    def shape(self) -> tuple[int, int, int]:
        """Inputs, outputs and training patterns."""
        inputs, targets = self._first_training_set(next(iter(self.splits)))
        return len(inputs), len(targets), inputs.shape[1]

    def of(self, labels: pd.DataFrame) -> dict[str, list[Patterns]]:
        """A job's data, from the `data`, `seed` and `bias` of each of its networks."""
        keys = zip(labels["data"], labels["seed"], labels["bias"], strict=True)
        pairs = [self._pair(*key) for key in keys]
        return {"train": [pair[0] for pair in pairs], "test": [pair[1] for pair in pairs]}

    def _pair(self, name: str, seed: int, bias: bool) -> tuple[Patterns, Patterns]:
        return self.splits[name][seed]

    def findings(self, table: pd.DataFrame, by: list[str]) -> dict[str, str]:
        """On the data itself. The columns `by` of the results tell the configurations apart."""
        return {}


@dataclass(frozen=True, kw_only=True)
class OwnData(ClassData):
    """A user's table. Networks see it scaled, and the pictures show all of it as it was given."""

    points: Patterns
    _scaled: dict[tuple[int, bool], tuple[Patterns, Patterns]] = field(default_factory=dict)

    def first(self, name: str) -> Patterns:
        return self.points

    def in_own_units(self, network: Network, bias: bool) -> Network:
        centre, scale = map(torch.tensor, _scaling(self._first_training_set(OWN), bias))
        W, *others = (W[:1].cpu().double() for W in network.weights)
        weights = W[:, :, :-1] / scale.T
        first = torch.cat([weights, W[:, :, -1:] - weights @ centre], dim=2)
        return Network([first, *others], network.hidden, network.output)

    def _pair(self, name: str, seed: int, bias: bool) -> tuple[Patterns, Patterns]:
        if (seed, bias) not in self._scaled:
            centre, scale = _scaling(self.splits[name][seed][0], bias)
            train, test = (Patterns((X - centre) / scale, T) for X, T in self.splits[name][seed])
            self._scaled[seed, bias] = train, test
        return self._scaled[seed, bias]

    def findings(self, table: pd.DataFrame, by: list[str]) -> dict[str, str]:
        targets = self.points.targets
        counts = (np.vstack([targets, -targets]) if len(targets) == 1 else targets).clip(0).sum(1)
        guessing = 1 - counts.max() / counts.sum()
        best = table["test_error"].fillna(1).groupby([table[name] for name in by]).mean().min()
        # The seeds share the table's rows, so the rows, and not the seeds, set the uncertainty.
        margin = min(2 * np.sqrt(guessing * (1 - guessing) / counts.sum()), 0.75 * guessing)
        verdict = "better than" if best < guessing - margin else "no better than"
        baseline = (
            f"As far as {counts.sum():,.0f} rows can tell, the networks are {verdict} the largest "
            f"class: always answering {self.classes[counts.argmax()]} makes {guessing:.1%} errors, "
            f"and the best configuration a mean of {best:.1%} on "
            f"{'the test rows' if self.has_test_set else 'the rows that it learnt'}."
        )
        return {"baseline": baseline, "data": self.note or ""}


def _scaling(train: Patterns, bias: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each input's centre and scale, (inputs, 1).

    Centring does a bias's work, so a network without a bias gets the points where they are.
    """
    mean, spread = moments(train.inputs, axis=1)
    return (mean, spread) if bias else (np.zeros_like(mean), np.hypot(mean, spread))


def class_data(settings: Classification, generated: Mapping[str, Classes]) -> ClassData:
    """Each seed draws its own points, or its own split of the user's rows."""
    seeds = settings.seed_range
    if settings.data is not None and settings.target is not None:
        return _own_data(settings, settings.data, settings.target)

    def draw(classes: Classes, seed: int) -> tuple[Patterns, Patterns]:
        rng = generator(seed)
        return classes.draw(settings.points, rng), classes.draw(UNSEEN_PER_CLASS, rng)

    check_data(len(seeds) * len(generated) * 4 * settings.points)
    return ClassData({name: {s: draw(c, s) for s in seeds} for name, c in generated.items()})


def _own_data(settings: Classification, source: Path | pd.DataFrame, target: str) -> OwnData:
    """Targets are ±1: one row for two classes, and otherwise one a class."""
    examples = settings.read_examples(source, target, "classification")
    encoding = Encoding.fit(examples.values)
    check_data(settings.seeds * len(examples.values) * len(encoding.names()))
    targets = 2 * np.eye(len(examples.classes))[:, examples.targets] - 1
    points = Patterns(
        encoding.matrix(examples.values).T, targets[:1] if len(targets) == 2 else targets
    )

    note, can_split = examples.describe(), len(examples.values) >= FEWEST_TO_SPLIT
    if not can_split:
        note += " So few rows leave none for a test: every error is that on the training rows."
    splits = {
        seed: split(points, OWN_TEST_SHARE, generator(seed)) if can_split else (points, points)
        for seed in settings.seed_range
    }
    features = tuple(encoding.names())
    return OwnData({OWN: splits}, features, examples.classes, note, can_split, points=points)
