"""Classes in the plane, with points that can be changed while they are being learned."""

from copy import deepcopy

import numpy as np
import torch

from perceptron_lab.datamodules.patterns import Patterns
from perceptron_lab.models.network import Network
from perceptron_lab.output.wording import BLOCK_NAMES
from perceptron_lab.playground import export, pictures
from perceptron_lab.playground.points import Points
from perceptron_lab.playground.training import Mark
from perceptron_lab.playground.uploads import TableUpload

from .view import Charts, View, spread

OUTPUTS = {"perceptron": "linear", "delta": "linear", "backprop": "phi", "descent": "softmax"}


class Classify(View):
    INTRODUCTION = "Draw some points in the other colour's region, and watch the network follow."
    TITLES = "Points and regions", "The network, unit by unit"

    held: int | None = None
    """The point that is being dragged."""

    def make_data(self) -> None:
        scene = self.scene
        if isinstance(self.upload, TableUpload):
            self.points = deepcopy(self.upload.points)
        elif scene.data == "drawn":
            self.points = Points()
        else:
            self.points = Points.generated(scene.data, scene.points, scene.noise, seed=0)

    def restart(self) -> None:
        self._read_points()
        super().restart()

    def _read_points(self) -> None:
        points = self.points
        targets = np.eye(len(points.classes))[:, points.labels]
        if self.output != "softmax":
            targets = 2 * targets[: 1 if len(targets) == 2 else None] - 1
        every = Patterns(points.xy, targets)
        self.data = {"train": every.take(~points.held_out), "test": every.take(points.held_out)}

    @property
    def rule(self) -> str:
        return self.scene.rule

    @property
    def layers(self) -> tuple[int, ...]:
        return () if self.output == "linear" else self.scene.layers

    @property
    def output(self) -> str:
        return OUTPUTS[self.rule]

    def touch(self, across: float, up: float, brush: int | None, starts: bool) -> None:
        """A stroke that starts on a point drags it. Others add points of a class, or erase.

        The place is given in shares of the picture, from its lower left corner.
        """
        points = self.points
        x, y = points.box[:, 0] + np.ptp(points.box, axis=1) * (across, up)
        near = points.near(x, y)
        if starts:
            self.held = None if brush is None else near
        if self.held is not None:
            if starts:
                return
            points.move(self.held, x, y)
        elif brush is None and near is not None:
            points.remove(near)
        elif brush is not None and near is None:
            points.add(x, y, brush % len(points.classes))
        else:
            return
        self._read_points()
        self.training.set_data(self.setup())

    def obstacle(self) -> str | None:
        classes = len(set(self.points.labels[~self.points.held_out]))
        if classes == 1:
            return "All training points are of one class. Pick another class, and add some more."
        return None if classes else "There are no points to learn. Click the picture to add some."

    def exported_readings(self) -> list[str]:
        are_signs = self.rule == "perceptron" or self.sizes[-1] == 1
        mistakes = export.mistakes(self.data, are_signs)
        losses = export.cross_entropies if self.output == "softmax" else export.errors
        return [export.origin(self.points), f"{losses(self.data)}\n{mistakes}"]

    def reading(self, network: Network, mark: Mark) -> str:
        counts = {name: data.inputs.shape[1] for name, data in self.data.items()}
        if "train_error" not in mark.errors:
            return ""
        wrong = {
            name: mark.errors.get(f"{name}_error", np.zeros(1)) * n for name, n in counts.items()
        }
        text = f"Wrong: {wrong['train'][0]:.0f} of {counts['train']} training points"
        if counts["test"]:
            text += f", {wrong['test'][0]:.0f} of {counts['test']} test points"
        judged = "test" if counts["test"] else "train"
        return f"{text}.{spread(wrong[judged], '.0f', f'{BLOCK_NAMES[judged]} points wrong')}"

    def charts(self, network: Network, mark: Mark) -> Charts:
        points = self.points
        survey = pictures.Survey.of(network, points.box, self.training.setup.bias)
        scores = survey.scores
        if scores.shape[1] == 1:
            scores = torch.cat((scores, -scores), 1)
        leads = _leads(scores).numpy()  # a class's boundary is where its lead is zero
        leads = leads[:, :1] if len(points.classes) == 2 else leads
        lead, winner = pictures.enlarged(_leads(scores[:1])[0]).max(0)
        # A lone linear layer's scale says nothing of its confidence.
        lead = 8 * lead / lead.max() if self.output == "linear" else lead
        shading = pictures.tinted(winner.numpy(), (0.08 + 0.27 * (lead / 4).tanh()).numpy())
        x, y = points.xy.copy()
        lit = np.flatnonzero(~points.held_out)[[] if self.lit is None else [self.lit]]
        return {
            "plane": {
                **survey.background(shading),
                "others": pictures.contours(points.box, leads[1:].reshape(-1, leads.shape[2])),
                "first": pictures.contours(points.box, leads[0]),
                "points": {"x": x, "y": y, **pictures.marks(points.labels, points.held_out)},
                "lit": {"x": x[lit], "y": y[lit]},
            },
            "network": pictures.diagram(network, survey.units(), self.scene.bias),
        }


def _leads(scores: torch.Tensor) -> torch.Tensor:
    """(P, classes, N): by how much each class's score passes the best of the others."""
    if scores.shape[1] == 2:
        return scores - scores.flip(1)
    best, second = scores.topk(2, 1).values.split(1, 1)
    return scores - torch.where(scores == best, second, best)
