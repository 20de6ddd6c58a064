"""What all views share: a scene, its training, and the curves."""

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

import numpy as np
import torch

from perceptron_lab.datamodules.patterns import Patterns
from perceptron_lab.datamodules.windows import BLOCKS
from perceptron_lab.models.initialise import initialise
from perceptron_lab.models.network import Network
from perceptron_lab.playground import export
from perceptron_lab.playground.pictures import Columns
from perceptron_lab.playground.scene import Scene
from perceptron_lab.playground.training import Mark, Setup, Training
from perceptron_lab.playground.uploads import Upload
from perceptron_lab.workbench.curves import TITLES, measures_for
from perceptron_lab.workbench.recipe import Recipe

Charts = dict[str, dict[str, Columns]]
"""The layers of each chart, by the chart's name: the picture, the network, and the curves."""


class View:
    """By default: backprop on fixed patterns, with φ at the output."""

    INTRODUCTION: ClassVar[str]
    TITLES: ClassVar[tuple[str, str]]
    """Of the picture, and of the chart beside it."""
    STD: ClassVar[float | None] = None
    """Of the first weights, where the usual one does not suit."""

    lit: int | None = None
    """The training pattern whose update is being explained."""
    data: Mapping[str, Patterns]

    def __init__(self, scene: Scene, upload: Upload | None = None):
        """`upload` is the file to take the data from, if any."""
        self.scene, self.upload = scene, upload
        self.lesson, self.notice = "", upload.note if upload else self.INTRODUCTION
        self.make_data()
        self.restart()

    def make_data(self) -> None:
        raise NotImplementedError

    def charts(self, network: Network, mark: Mark) -> Charts:
        """All but the curves."""
        raise NotImplementedError

    def reading(self, network: Network, mark: Mark) -> str:
        """How the first network is doing, in a sentence."""
        raise NotImplementedError

    def obstacle(self) -> str | None:
        """Why there is nothing to learn, if so."""
        return None

    @property
    def rule(self) -> str:
        return "backprop"

    @property
    def layers(self) -> tuple[int, ...]:
        return self.scene.layers

    @property
    def output(self) -> str:
        return "phi"

    @property
    def sizes(self) -> list[int]:
        inputs, outputs = map(len, self.data["train"])
        return [inputs, *self.layers, outputs]

    def restart(self) -> None:
        scene = self.scene
        units = scene.activation, self.output
        self.start = initialise(self.sizes, scene.seed_range, *units, self.STD, dtype=torch.float64)
        self.training = Training(self.start, scene.seed_range, self.setup())

    @property
    def recipe(self) -> Recipe:
        decay = 0 if self.rule == "perceptron" else self.scene.weight_decay
        return Recipe.of(self.rule, self.scene.lr, self.scene.momentum, decay)

    def explain_next_pattern(self) -> str:
        """Learn from it, light it up, and tell the update as HTML."""
        self.lit, explanation = self.training.one_pattern(replace(self.recipe, momentum=0))
        return explanation._repr_html_()

    def setup(self) -> Setup:
        scene, recipe = self.scene, self.recipe
        measures = measures_for(self.start, self.data["train"].targets, recipe.is_perceptron)
        return Setup(recipe, self.data, measures, scene.batch_size, bool(scene.bias))

    @property
    def loss(self) -> str:
        return next(iter(self.training.setup.measures))

    def titles(self) -> list[str]:
        return [*self.TITLES, TITLES[self.loss].capitalize()]

    def curves(self, mark: Mark) -> dict[str, Columns]:
        """The first network's loss as a line, and all the seeds' from lowest to highest."""
        training = self.training
        is_ahead = training.viewed is None and mark.epoch > training.marks[-1].epoch
        marks = training.marks + [mark] * is_ahead
        cursor = [] if training.viewed is None else [mark.epoch]
        layers: dict[str, Columns] = {"cursor": {"epoch": cursor}}
        for block in BLOCKS:
            name = f"{block}_{self.loss}"
            measured = [m for m in marks if name in m.errors]
            values = np.reshape([m.errors[name] for m in measured], (-1, self.scene.seeds))
            values = np.nan_to_num(values, nan=np.inf).clip(
                0 if self.loss == "error" else 1e-12, 1e12
            )
            layers[block] = {
                "epoch": np.array([m.epoch for m in measured], float),
                **{"first": values[:, 0], "low": values.min(1), "high": values.max(1)},
            }
        return layers

    def program(self, network: Network, mark: Mark) -> str:
        """Python that gives what is shown."""
        scene, training = self.scene, self.training
        options: dict[str, object] = {"rule": self.rule, "lr": scene.lr}
        options["batch_size"] = scene.batch_size or None
        if self.rule == "backprop":
            options["momentum"] = scene.momentum
        if self.recipe.weight_decay:
            options["weight_decay"] = scene.weight_decay
        is_between_epochs = training.viewed is not None or not training.done
        repeatable = training.is_unaltered and is_between_epochs and mark.epoch
        parts = [export.opening(self.data, network, bool(scene.bias))]
        if self.data["train"].inputs.size:
            parts += self.exported_readings()
            if repeatable:
                start = self.start if self.STD else self.sizes
                options["epochs"] = mark.epoch
                parts.append(export.from_the_start(start, scene.seed, options))
            else:
                parts.append(export.onwards(options))
        return "\n\n".join(filter(None, parts)) + "\n"

    def exported_readings(self) -> list[str]:
        return [export.errors(self.data)]


def spread(values: np.ndarray, spec: str, what: str) -> str:
    """The range over the seeds, as a second line."""
    sound = values[np.isfinite(values)]
    if len(values) == 1 or not len(sound):
        return ""
    low, high = format(sound.min(), spec), format(sound.max(), spec)
    return f"\nOver {len(sound)} seeds: {low if low == high else f'{low} to {high}'} {what}."
