"""The bell, learned from a share of its grid."""

import numpy as np

from perceptron_lab.datamodules.patterns import BELL_AXIS, Patterns, bell, generator
from perceptron_lab.models.network import Network
from perceptron_lab.playground import pictures
from perceptron_lab.playground.training import Mark

from .view import Charts, View, spread

BOX = np.array([[-5.4, 5.4], [-5.4, 5.4]])
LEVELS = (-0.35, 0.0, 0.3)
"""Of the contours. The other seeds show only the middle one, or they would hide the rest."""


class Approximate(View):
    INTRODUCTION = (
        "The network sees the bell's height only at the dots. "
        "Its contours should come to lie on the dashed ones."
    )
    TITLES = "The surface from above", "The network, unit by unit"

    def make_data(self) -> None:
        whole, rng = bell(), generator(0)
        order, noise = rng.permutation(BELL_AXIS.size**2), rng.standard_normal(whole.targets.shape)
        noisy = Patterns(whole.inputs, whole.targets + self.scene.noise * noise)
        seen = order[: round(self.scene.share * len(order))]
        self.data = {"train": noisy.take(seen), "test": whole}

    def reading(self, network: Network, mark: Mark) -> str:
        train, test = mark.errors["train_mse"], mark.errors["test_mse"]
        return (
            f"MSE {train[0]:.2g} on the {self.training.count} dots, "
            f"{test[0]:.2g} on the whole clean grid.{spread(test, '.2g', 'on the grid')}"
        )

    def charts(self, network: Network, mark: Mark) -> Charts:
        survey = pictures.Survey.of(network, BOX, self.training.setup.bias)
        heights = network.output_unit.forward(survey.scores)[:, 0]  # (P, GRID²)
        (x, y), [target] = self.data["train"]
        lit = [] if self.lit is None else [self.lit]
        grid, [true] = self.data["test"]
        return {
            "surface": {
                **survey.background(
                    pictures.signed(1.2 * pictures.enlarged(heights[:1])[0].numpy())
                ),
                "others": pictures.contours(BOX, heights[1:].numpy(), LEVELS[1:2]),
                "first": pictures.contours(BOX, heights[:1].numpy(), LEVELS),
                "truth": pictures.contours(grid[:, [0, -1]], [true], LEVELS),
                "samples": {"x": x, "y": y, "height": target},
                "lit": {"x": x[lit], "y": y[lit]},
            },
            "network": pictures.diagram(network, survey.units(), self.scene.bias),
        }
