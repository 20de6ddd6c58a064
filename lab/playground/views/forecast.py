"""A time series, learned with the forecaster's own windows, scaling, optimisers and stopping."""

from dataclasses import replace

import numpy as np
import torch

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.datamodules.mackey_glass import mackey_glass_problem
from perceptron_lab.datamodules.patterns import Patterns
from perceptron_lab.datamodules.scaling import Frame
from perceptron_lab.datamodules.windows import BLOCKS, Problem, lags_from
from perceptron_lab.engine.monitor import MIN_DELTA, Monitor, Stopping
from perceptron_lab.forecasting.settings import EPOCHS_AND_PATIENCE, LM_DEFAULT_UP_TO
from perceptron_lab.models.initialise import parameter_count
from perceptron_lab.models.measures import REGRESSION
from perceptron_lab.models.network import Network, outputs
from perceptron_lab.models.rates import rate_for
from perceptron_lab.models.rule import Rule
from perceptron_lab.models.solvers import make_optimiser
from perceptron_lab.playground import export
from perceptron_lab.playground.pictures import Columns
from perceptron_lab.playground.training import Mark, Setup
from perceptron_lab.playground.uploads import SeriesUpload
from perceptron_lab.settings import option

from .view import Charts, View

HELD_OUT_SHARE, BINS = 0.15, 41


class Forecast(View):
    INTRODUCTION = (
        "The network predicts a chaotic series five steps ahead. "
        "Early stopping would keep the weights at the dot, where validation is best."
    )
    TITLES = "Predictions on the test block, which training never sees", "All seeds' weights"

    watched: Mark | None
    """The last mark that early stopping has seen."""

    def make_data(self) -> None:
        scene = self.scene
        if isinstance(self.upload, SeriesUpload):
            values, lags = self.upload.values, lags_from(scene.lags)
            clean = Problem.split(values, lags, 1, HELD_OUT_SHARE, HELD_OUT_SHARE)
            noise = scene.noise * float(np.nanstd(values[clean.span("train")]))
            self.problem = replace(clean, noise=noise, frame=_frame_for(clean))
        else:
            self.problem = replace(mackey_glass_problem(), noise=scene.noise)
        self.scaling = scaling = self.problem.scaling([scene.seed])
        windows = {block: self.problem.windows(block, [scene.seed]) for block in BLOCKS}
        self.test = windows.pop("test")
        self.data = {
            block: Patterns(scaling.inputs(x)[0], scaling.targets(x, y)[0])
            for block, (_, x, y) in windows.items()
        }

    @property
    def output(self) -> str:
        return "linear"

    def restart(self) -> None:
        weights = parameter_count(self.sizes)
        if self.scene.optimizer == "lm" and weights > LM_DEFAULT_UP_TO:
            raise InputError(
                f"with {weights:,} weights Levenberg–Marquardt is too slow to watch: "
                f"keep to {LM_DEFAULT_UP_TO}, or choose Adam first"
            )
        super().restart()
        self._watch_afresh()

    def setup(self) -> Setup:
        name, decay = self.scene.optimizer, self.scene.weight_decay
        lr = rate_for(name, self.sizes, None) or 1.0
        return Setup(
            lambda network: make_optimiser(name, network, lr, decay), self.data, REGRESSION
        )

    def kept(self) -> Mark:
        """Where early stopping, with the commands' patience, leaves the first network so far."""
        marks = self.training.marks
        if self.watched and not any(mark is self.watched for mark in marks):
            self._watch_afresh()  # the marks were thinned, or wound back
        for mark in marks:
            is_new = not self.watched or mark.epoch > self.watched.epoch
            if is_new and not self.monitor.finished:
                errors = {name: torch.from_numpy(e[:1]) for name, e in mark.errors.items()}
                self.monitor.review(mark.epoch, errors, np.inf, recorded=False)
                self.watched = mark
        return next((m for m in marks if m.epoch >= self.monitor.kept_at[0]), marks[-1])

    def _watch_afresh(self) -> None:
        _, patience = EPOCHS_AND_PATIENCE[self.scene.optimizer]
        stopping = Stopping("val_mse", patience, lambda error: MIN_DELTA * error)
        self.monitor = Monitor(Rule(self.start[:1], 1), stopping)
        self.watched = None

    def predictions(self, network: Network) -> np.ndarray:
        """(P, N) on the test block, in the series' own units."""
        x = self.test.inputs
        return self.scaling.predictions(x, outputs(network, self.scaling.inputs(x)))[:, 0]

    def reading(self, network: Network, mark: Mark) -> str:
        [[targets]], newest = self.test.targets, self.test.inputs[0, np.argmin(self.problem.lags)]
        ours, naive = (np.mean((p - targets) ** 2) for p in (self.predictions(network[:1]), newest))
        return (
            f"Test MSE {ours:.3g}; repeating the last value has {naive:.3g}.\n"
            f"Early stopping keeps epoch {self.kept().epoch:,}."
        )

    def curves(self, mark: Mark) -> dict[str, Columns]:
        layers, unit, kept = super().curves(mark), self.scaling.scale.item() ** 2, self.kept()
        for block in self.data:
            layers[block] |= {
                k: unit * np.asarray(layers[block][k]) for k in ("first", "low", "high")
            }
        dot: Columns = {"epoch": [kept.epoch], "error": unit * kept.errors["val_mse"][:1]}
        return {**layers, "kept": dot}

    def charts(self, network: Network, mark: Mark) -> Charts:
        times, [[targets]] = self.test.times.astype(float), self.test.targets
        first, *others = self.predictions(network)
        broken = np.pad(
            np.reshape(others, (-1, len(times))), ((0, 0), (0, 1)), constant_values=np.nan
        )
        weights = np.nan_to_num(network.without_biases().numpy()).clip(-1e12, 1e12)
        reach = np.abs(weights).max()
        counts, edges = np.histogram(weights, BINS, (-reach, reach))
        return {
            "series": {
                "truth": {"x": times, "y": targets},
                "others": {"x": np.tile([*times, np.nan], len(others)), "y": broken.ravel()},
                "first": {"x": times, "y": first},
            },
            "histogram": {"bars": {"left": edges[:-1], "right": edges[1:], "top": counts / 1}},
        }

    def program(self, network: Network, mark: Mark) -> str:
        """The scaling is folded into the weights, so the net works in the series' own units."""
        scene, scaling, weights = self.scene, self.scaling, network[:1].clone().weights
        weights[0] = weights[0] @ torch.from_numpy(scaling.matrix()[:, :-1, :-1])
        weights[-1] *= scaling.scale.item()
        weights[-1][:, :, -1] += scaling.offset.item()
        _, x, y = self.test
        data = {"test": Patterns(x[0], (y - scaling.base @ x)[0])}
        parts = [export.opening(data, network.with_weights(weights)), export.errors(data)]
        if scaling.base.any():
            parts.append("# The net gives the change: add X_test[-1] to get the series' values.")
        if not self.upload and scene.layers:
            shared = ("layers", "activation", "optimizer", "weight_decay", "noise", "seed", "seeds")
            flags = " ".join(f"{option(name)} {scene.texts()[name]}" for name in shared)
            purpose = "To train these networks with early stopping, and save them"
            parts.append(f"# {purpose}:\n# perceptron-lab fit-mackey {flags}")
        return "\n\n".join(parts) + "\n"


def _frame_for(problem: Problem) -> Frame:
    """A network cannot follow a trend to levels that it has not seen, but it can learn changes."""
    train, val = (problem.windows(block).targets for block in BLOCKS[:2])
    low, high = np.quantile(train, [0.2, 0.8])
    return "plain" if low <= np.median(val) <= high else "persistence"
