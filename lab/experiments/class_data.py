"""The data of the classification experiments: generated classes, or the user's table."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from perceptron_lab.datamodules.files.class_file import read_classes
from perceptron_lab.datamodules.patterns import Classes, Patterns, generator, split
from perceptron_lab.engine.resources import check_data

from .classification import Classification

UNSEEN_PER_CLASS, OWN_TEST_SHARE = 50, 0.2
OWN = "your data"


@dataclass(frozen=True)
class ClassData:
    """A training set and a test set for each named data set and seed."""

    splits: Mapping[str, Mapping[int, tuple[Patterns, Patterns]]]
    features: tuple[str, ...] = ("x₁", "x₂")
    classes: tuple[str, ...] = ("class A", "class B")
    note: str | None = None

    def first(self, name: str) -> Patterns:
        """The training set of the first seed, which the pictures show."""
        return next(iter(self.splits[name].values()))[0]

    @property
    def shape(self) -> tuple[int, int, int]:
        """Inputs, outputs and training patterns."""
        inputs, targets = self.first(next(iter(self.splits)))
        return len(inputs), len(targets), inputs.shape[1]

    def of(self, labels: pd.DataFrame) -> dict[str, list[Patterns]]:
        """A job's data, from the `data` and `seed` of each of its networks."""
        keys = zip(labels["data"], labels["seed"], strict=True)
        pairs = [self.splits[name][seed] for name, seed in keys]
        return {"train": [pair[0] for pair in pairs], "test": [pair[1] for pair in pairs]}


def class_data(settings: Classification, generated: Mapping[str, Classes]) -> ClassData:
    """Each seed draws its own points, or its own split of the user's rows."""
    seeds = settings.seed_range
    if settings.data and settings.target:
        table = read_classes(settings.data, settings.target)
        check_data(len(seeds) * table.patterns.inputs.size)
        splits = {
            s: _standardised(*split(table.patterns, OWN_TEST_SHARE, generator(s))) for s in seeds
        }
        features = tuple(f"{name}, standardised" for name in table.features)
        return ClassData({OWN: splits}, features, table.classes, table.note)

    def draw(classes: Classes, seed: int) -> tuple[Patterns, Patterns]:
        rng = generator(seed)
        return classes.draw(settings.points, rng), classes.draw(UNSEEN_PER_CLASS, rng)

    check_data(len(seeds) * len(generated) * 4 * settings.points)
    return ClassData({name: {s: draw(c, s) for s in seeds} for name, c in generated.items()})


def _standardised(train: Patterns, test: Patterns) -> tuple[Patterns, Patterns]:
    mean, spread = train.inputs.mean(1, keepdims=True), train.inputs.std(1, keepdims=True)
    spread[spread <= 1e-12 * abs(mean)] = 1
    return (
        Patterns((train.inputs - mean) / spread, train.targets),
        Patterns((test.inputs - mean) / spread, test.targets),
    )
