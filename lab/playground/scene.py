"""The playground's settings, and the address that holds them."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Annotated, Any
from urllib.parse import urlencode

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.models.activations import FORECASTING_UNIT
from perceptron_lab.models.rules import RULES
from perceptron_lab.models.solvers import SOLVERS
from perceptron_lab.settings import Activation, Flag, Momentum, Seed, checked

from .points import MOST_POINTS, SHAPES

MOST_LAYERS, MOST_UNITS, MOST_SEEDS = 3, 25, 8
"""What the picture of the network can hold, and what still trains at a pace to watch."""

VIEWS = ("classify", "approximate", "encode", "forecast")

SUITING_RULE: dict[str, dict[str, Any]] = {
    "perceptron": {"lr": 0.2, "batch_size": 1, "speed": 1},
    "delta": {"lr": 0.001, "batch_size": 0, "speed": 10},
    "backprop": {"lr": 0.02, "batch_size": 0, "speed": 30},
    "descent": {"lr": 0.2, "batch_size": 20, "speed": 30},
}
"""What changes with the rule, since one's rate would stall or wreck another."""
SUITING_OPTIMISER = {"lm": 10, "adam": 300, "sgd": 1000}
"""The speed."""


@dataclass(frozen=True)
class Scene:
    view: Annotated[str, Flag("the tab", choices=VIEWS)] = "classify"
    data: Annotated[str, Flag("the points", choices=(*SHAPES, "drawn", "file"))] = "spiral"
    series: Annotated[str, Flag("what to forecast", choices=("mackey", "file"))] = "mackey"
    points: Annotated[int, Flag("training points", 4, MOST_POINTS // 2)] = 200
    share: Annotated[float, Flag("of the bell's grid, for training", 0.01, 1)] = 0.4
    lags: Annotated[int, Flag("past values of a file's series", 1, 24)] = 12
    noise: Annotated[float, Flag("its standard deviation", 0, 1)] = 0.0
    rule: Annotated[str, Flag("the rule", choices=tuple(RULES))] = "backprop"
    optimizer: Annotated[str, Flag("for forecasting", choices=SOLVERS)] = "lm"
    layers: Annotated[tuple[int, ...], Flag("widths", 0, MOST_UNITS, (0, MOST_LAYERS))] = (6, 6)
    activation: Activation = "tanh"
    bias: Annotated[int, Flag("1 for biases, 0 for none", 0, 1)] = 1
    lr: Annotated[float, Flag("η", 0, 1000, above=True)] = 0.02
    momentum: Momentum = 0.9
    batch_size: Annotated[int, Flag("0 for all patterns", 0, MOST_POINTS)] = 0
    weight_decay: Annotated[float, Flag("λ", 0, 1000)] = 0.0
    seed: Seed = 0
    seeds: Annotated[int, Flag("networks at once", 1, MOST_SEEDS)] = MOST_SEEDS
    speed: Annotated[int, Flag("epochs a second, at most", 1, 10_000)] = 30

    def changed(self, name: str, text: str) -> Scene:
        """With one setting read from its text. Raises InputError if it cannot be."""
        kinds = {item.name: item.type for item in fields(self)}
        if name not in kinds:
            raise InputError(f"there is no setting {name[:30]!r}")
        text = text[:30]
        value = checked(name, text.split() if name == "layers" else text, kinds[name])
        if name == "layers":
            return replace(self, layers=tuple(filter(None, value)))
        return replace(self, **{name: value})

    def texts(self) -> dict[str, str]:
        return {name: _text(value) for name, value in vars(self).items()}

    def address(self) -> str:
        """The query for this scene: its view, its rule, and what differs from their usual."""
        usual = _usual(self.view, self.rule).texts()
        usual |= {"view": Scene.view, "rule": OPENING[self.view].rule}
        return urlencode({name: text for name, text in self.texts().items() if text != usual[name]})

    @property
    def wants_file(self) -> bool:
        return {"classify": self.data, "forecast": self.series}.get(self.view) == "file"

    @property
    def seed_range(self) -> range:
        return range(self.seed, self.seed + self.seeds)


OPENING = {
    # Unlike φ, a softmax never saturates on a mistake, so a trained network follows new points.
    "classify": Scene(rule="descent", **SUITING_RULE["descent"]),
    "approximate": Scene("approximate", layers=(8,), activation="phi", lr=0.05),
    "encode": Scene("encode", layers=(3,), activation="phi", lr=0.1, speed=100),
    "forecast": Scene("forecast", layers=(8, 6), activation=FORECASTING_UNIT, noise=0.05, speed=10),
}


def scene_from(query: Mapping[str, str]) -> tuple[Scene, list[str]]:
    """All that can be used of an address, and what is wrong with the rest."""
    scene, faults = _usual(query.get("view", ""), query.get("rule", "")), []
    for name, text in query.items():
        try:
            scene = scene.changed(name, text)
        except InputError as error:
            faults.append(str(error))
    return scene, faults


def _usual(view: str, rule: str) -> Scene:
    opening = OPENING.get(view, OPENING[Scene.view])
    return replace(opening, **SUITING_RULE.get(rule, {})) if opening.view == Scene.view else opening


def _text(value: object) -> str:
    if isinstance(value, tuple):
        return " ".join(map(str, value))
    return f"{value:.12g}" if isinstance(value, float) else str(value)
