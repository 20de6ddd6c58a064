"""How the classification experiments speak of their data."""

from collections.abc import Iterable, Mapping

import pandas as pd

from perceptron_lab.datamodules.patterns import REMOVALS, Classes, Cloud
from perceptron_lab.output.wording import count, listed, mode_name, seeds_used

from .class_data import OWN, OWN_TEST_SHARE, UNSEEN_PER_CLASS, ClassData
from .classification import Classification


def on(name: str) -> str:
    phrases = {OWN: OWN, "XOR": "XOR", "two lobes": "the two lobes"}
    return f"on {phrases.get(name, f'the {name} classes')}"


def learning(size: int | str) -> str:
    return f"{mode_name(size)} learning"


def without_absent_test(table: pd.DataFrame, data: ClassData) -> pd.DataFrame:
    """With too few rows to hold any out, the test columns would only repeat the training ones."""
    return table if data.has_test_set else table.drop(columns=table.filter(like="test_").columns)


def clouds(classes: Classes) -> str:
    def side(parts: Iterable[Cloud]) -> str:
        means, spreads = zip(*parts, strict=True)
        centres = listed(f"({x:g}, {y:g})" for x, y in means).replace("-", "−")
        return f"{centres} with deviation {spreads[0]:g}"

    return f"class A around {side(classes.a)}, class B around {side(classes.b)}"


def removals() -> str:
    return "; ".join(removal for removal, shares in REMOVALS.items() if any(shares))


def data_method(
    settings: Classification, data: ClassData, generated: Mapping[str, Classes]
) -> dict[str, str]:
    if settings.data is None:
        sets = " ".join(
            f"{name[0].upper()}{name[1:]}: {clouds(c)}." for name, c in generated.items()
        )
        return {
            "Data": f"Gaussian clouds in the plane, with targets +1 and −1. {sets}",
            "Splits": f"{count(settings.points, 'training point')} a class, shuffled, and "
            f"{UNSEEN_PER_CLASS} new ones a class for the test.",
        }
    return {
        "Data": f"{data.note} The inputs are scaled on the training rows.",
        "Splits": f"A random {OWN_TEST_SHARE:.0%} of the rows are held out for the test."
        if data.has_test_set
        else "None: all rows are trained on.",
    }


def modes_method(settings: Classification) -> str:
    modes = listed(map(mode_name, settings.batch_size))
    shuffled = " Unless an update takes all patterns, they are reshuffled in each epoch."
    return f"Networks are trained by {modes} learning." + shuffled * (
        settings.batch_size != ("full",)
    )


def seeds_method(settings: Classification, data: ClassData) -> str:
    rows = "points and " if settings.data is None else "split and " * data.has_test_set
    return seeds_used(settings.seed_range, f"its own {rows}initial weights, shared by all variants")
