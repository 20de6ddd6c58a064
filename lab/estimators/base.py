"""What the estimators share: checks, standardisation, and the call to the training loop."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from perceptron_lab.engine.rule_loop import RuleJob, Sets
from perceptron_lab.engine.scheduler import train
from perceptron_lab.models.network import Network, outputs

Seed = int | np.random.RandomState | None


def choice(name: str, value: object, allowed: Sequence[str]) -> None:
    if value not in allowed:
        raise ValueError(f"{name} must be one of {', '.join(allowed)}, not {value!r}")


def positive(name: str, value: object, kind: type = Integral) -> Any:
    return check_scalar(value, name, kind, min_val=0, max_val=np.inf, include_boundaries="neither")


class Estimator(BaseEstimator):
    max_iter: int
    random_state: Seed
    input_mean_: np.ndarray
    input_scale_: np.ndarray

    def _seed(self) -> int:
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _encode(self, y: np.ndarray) -> np.ndarray:
        """Labels as one-hot rows, (classes, N)."""
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y holds only one class; at least two are needed")
        return (codes == np.arange(len(self.classes_))[:, None]).astype(float)

    def _train(self, seed: int, lr: float, network: Network, data: Sets, **job: Any) -> None:
        labels = pd.DataFrame({"seed": [seed], "lr": [lr]})
        history = train(
            RuleJob(
                labels=labels,
                name="fit",
                headline=True,
                network=lambda _: network,
                data=lambda _: data,
                marks=range(positive("max_iter", self.max_iter) + 1),
                **job,
            )
        )
        self.network_ = history.network
        curves = {name: curve[:, 0] for name, curve in history.curves.items()}
        self.learning_curves_ = pd.DataFrame(curves, pd.Index(history.epochs, name="epoch"))
        self.loss_curve_ = self.learning_curves_.iloc[1:, 0].tolist()
        self.n_iter_ = int(history.epochs[-1])

    def _standardised(self, X: np.ndarray) -> np.ndarray:
        return ((X - self.input_mean_) / self.input_scale_).T

    def _outputs(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=np.float64)
        return outputs(self.network_, self._standardised(X))[0].T

    def _layers(self) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """Weights (fan_in, units) and biases, with the standardisation folded into the first."""
        matrices = [W[0].double().numpy() for W in self.network_.weights]
        weights, biases = [W[:, :-1].T for W in matrices], [W[:, -1] for W in matrices]
        weights[0] = weights[0] / self.input_scale_[:, None]
        biases[0] = biases[0] - self.input_mean_ @ weights[0]
        return weights, biases
