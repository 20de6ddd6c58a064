"""What the estimators share: reading the data, running the engine, and the fitted attributes."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import torch
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import StandardScaler
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from perceptron_lab.datamodules.patterns import Patterns, generator
from perceptron_lab.engine.listeners import Listener, listening
from perceptron_lab.engine.monitor import Stopping
from perceptron_lab.engine.resources import one_thread
from perceptron_lab.engine.rule_loop import stack
from perceptron_lab.engine.scheduler import train
from perceptron_lab.models.measures import Measure, measure
from perceptron_lab.models.network import Network, outputs
from perceptron_lab.models.rule import Rule
from perceptron_lab.output.labels import Status

from .checks import dense, positive, row_weights
from .fences import Fences
from .rows import Rows, weighted_rows
from .training import Cooling, EstimatorJob, Narrator, narrate

Seed = int | np.random.RandomState | None
DIVERGED = "training diverged: lower the learning rate"


class Estimator(BaseEstimator):
    """A subclass reads its rows with `_rows`, and passes its rule to `_train` or `_one_epoch`."""

    max_iter: int
    shuffle: bool
    verbose: bool
    random_state: Seed
    network_: Network
    input_mean_: np.ndarray
    input_scale_: np.ndarray

    @property
    def learning_curves_(self) -> pd.DataFrame:
        """By epoch, from the untrained network on."""
        return pd.DataFrame(self._curves).rename_axis("epoch")

    def __sklearn_is_fitted__(self) -> bool:
        return self._fitted

    @property
    def _fitted(self) -> bool:
        return hasattr(self, "network_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _begin(self, continues: bool) -> None:
        """Forget any earlier fit, unless this one continues it."""
        if continues and self._fitted:
            return
        for name in [name for name in vars(self) if name.endswith("_") and name[0] != "_"]:
            delattr(self, name)
        self._curves: dict[str, list[float]] = {}
        self._seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        self._scaler = StandardScaler()
        self._momentum: dict[type, dict[str, torch.Tensor]] = {}
        self.t_ = 0

    def _validated(self, X: Any, y: Any, **options: Any) -> tuple[np.ndarray, np.ndarray]:
        options |= {"reset": not self._fitted, "dtype": [np.float64, np.float32]}
        X, y = validate_data(self, X, y, accept_sparse="csr", **options)
        return dense(X), y

    def _one_hot(self, y: np.ndarray, classes: Any) -> np.ndarray:
        """(N, classes). The first fit or partial fit settles `classes_`."""
        check_classification_targets(y)
        if not self._fitted:
            self.classes_ = np.unique(y if classes is None else classes)
        elif classes is not None and not np.array_equal(np.unique(classes), self.classes_):
            raise ValueError(f"classes must stay those of the first call: {self.classes_}")
        if len(self.classes_) < 2:
            raise ValueError("y holds only one class; at least two are needed")
        if np.count_nonzero(one_hot := self.classes_[:, None] == y) < len(y):
            raise ValueError(f"y has classes that the first call lacked; it had {self.classes_}")
        return one_hot.T.astype(float)

    def _check_first_classes(self, classes: Any) -> None:
        if classes is None and not self._fitted:
            raise ValueError("classes must be passed on the first call to partial_fit")

    def _rows(self, X: np.ndarray, Y: np.ndarray, sample_weight: Any) -> Rows:
        rows = weighted_rows(X, Y, row_weights(sample_weight, len(X)), self.shuffle)
        self.fences_ = Fences.fit(rows.X, rows.Y)
        if not self.fences_:
            return rows
        rows = rows.take(np.flatnonzero(~self.fences_.spoilt(rows.X, rows.Y)))
        return rows._replace(X=self.fences_.tamed(rows.X))

    def _standardised(self, X: np.ndarray) -> np.ndarray:
        centred = X - self.input_mean_
        centred /= self.input_scale_
        return centred.T

    def _resume(self, rule: Rule) -> Rule:
        """Give the rule what the last call left of its optimiser's averages."""
        for name, saved in self._momentum.get(type(rule), {}).items():
            getattr(rule, name).copy_(saved)
        return rule

    def _suspend(self, rule: Rule) -> None:
        settings = "lr", "decay", "flat", "rows"
        state = {k: v for k, v in vars(rule).items() if torch.is_tensor(v) and k not in settings}
        self._momentum = {type(rule): state}

    def _train(self, rule: Rule, stopping: Stopping, cool: bool, resumes: bool, **job: Any) -> int:
        """Keeps the network of the best group, and returns that group's number.

        With `resumes`, a fit that meets `max_iter` is left as it stands, to be continued.
        """
        audience: list[Listener] = [Cooling(rule, stopping)] if cool else []
        start = self._resume(rule).network
        labels = pd.DataFrame({"seed": self._seed + self.t_, "lr": rule.lr.ravel().numpy()})
        planned = EstimatorJob(
            labels=labels,
            name="fit",
            headline=True,
            network=lambda _: start,
            rule=lambda *_: rule,
            marks=range(positive("max_iter", self.max_iter) + 1),
            shuffle=self.shuffle,
            stopping=stopping,
            **job,
        )
        with listening(*audience, *([Narrator()] if self.verbose else [])):
            try:
                history = train(planned)
            except FloatingPointError:
                raise FloatingPointError(DIVERGED) from None
        errors = history.table[stopping.best].to_numpy()[:: planned.copies]
        best = int(np.where(np.isnan(errors), np.inf, errors).argmin())
        row = best * planned.copies
        status, epochs = (history.table[column].array[row] for column in ("status", "epochs"))
        if status == Status.DIVERGED:
            raise FloatingPointError(DIVERGED)
        unfinished = status == Status.EPOCH_LIMIT
        if unfinished and resumes:
            self._suspend(rule)
        else:
            self._momentum = {}
        curves = {name: curve[: epochs + 1, row].tolist() for name, curve in history.curves.items()}
        rows = planned.data(labels)["train"][0].inputs.shape[1]
        kept = rule.network if unfinished and resumes else history.network[row : row + 1]
        self._record(kept, curves, rows)
        if unfinished and stopping.patience:
            message = f"max_iter={self.max_iter} was reached before training converged: raise it"
            warnings.warn(message, ConvergenceWarning, stacklevel=4)
        return best

    @one_thread()
    def _one_epoch(
        self,
        rule: Rule,
        patterns: Patterns,
        measures: Mapping[str, Measure],
        batch_size: int,
        bias: bool = True,
    ) -> None:
        """`partial_fit`. A job for the engine would cost more than a small batch does."""
        X, T, _ = stack([patterns], bias, rule.lr)
        rows = X.shape[2]
        order = generator(self._seed + self.t_).permutation(rows)
        before = {} if self._curves else measure(rule.network, X, T, measures)
        self._resume(rule).epoch(X, T, batch_size, torch.tensor(order) if self.shuffle else None)
        after = measure(rule.network, X, T, measures)
        if not all(error.isfinite() for error in after.values()):
            raise FloatingPointError(DIVERGED)
        curves = {f"train_{k}": [before.get(k, v).item(), v.item()] for k, v in after.items()}
        self._suspend(rule)
        self._record(rule.network, curves, rows)
        if self.verbose:
            narrate(len(self.loss_curve_), {name: curve[-1] for name, curve in curves.items()})

    def _record(self, network: Network, curves: Mapping[str, list[float]], rows: int) -> None:
        """Each curve begins before this call's first epoch."""
        self.network_ = Network(network.weights, network.hidden, network.output)[:1].clone()
        self._curves = self._curves or {name: curve[:1] for name, curve in curves.items()}
        self.n_iter_ = len(next(iter(curves.values()))) - 1
        for name, curve in self._curves.items():
            curve += curves[name][1:] if name in curves else [np.nan] * self.n_iter_
        self.loss_curve_ = next(iter(self._curves.values()))[1:]
        self.t_ += rows * self.n_iter_

    def _outputs(self, X: Any, output: str | None = None) -> np.ndarray:
        """(N, outputs), through another `output` unit if one is named."""
        check_is_fitted(self)
        X = dense(validate_data(self, X, reset=False, accept_sparse="csr", dtype=float))
        X = self.fences_.tamed(X) if self.fences_ else X
        network = Network(
            self.network_.weights, self.network_.hidden, output or self.network_.output
        )
        with one_thread():
            return outputs(network, self._standardised(X))[0].T

    def _layers(self) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """Weights (fan_in, units) and biases, with the standardisation folded into the first."""
        matrices = [W[0].double().numpy() for W in self.network_.weights]
        weights, biases = [W[:, :-1].T for W in matrices], [W[:, -1] for W in matrices]
        weights[0] = weights[0] / self.input_scale_[:, None]
        biases[0] = biases[0] - self.input_mean_ @ weights[0]
        return weights, biases
