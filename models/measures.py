"""What is measured on a data set while a population trains."""

from collections.abc import Callable, Mapping, Sequence

from torch import Tensor

from .losses import cross_entropy, squared_error
from .network import Activity, Network
from .passes import summing

Measure = Callable[[Network, Activity, Tensor], Tensor]
"""Gives a sum over the patterns, (P,), which `measure` turns into a mean."""


def mse(network: Network, activity: Activity, T: Tensor) -> Tensor:
    return squared_error(network, activity, T) * (2 / T.shape[1])


def sign_errors(network: Network, activity: Activity, T: Tensor) -> Tensor:
    """Patterns for which some output lacks its target's sign. An output of zero has no sign."""
    return _count((activity.outputs[-1] * T).amin(1) <= 0, activity)


def class_errors(network: Network, activity: Activity, T: Tensor) -> Tensor:
    """Misclassified patterns: by sign with one output, and by the largest of several."""
    if T.shape[1] == 1:
        return sign_errors(network, activity, T)
    output = activity.outputs[-1]
    own = (output * T.relu()).sum(1, keepdim=True)  # the right class's output
    return _count((output >= own).sum(1) > 1, activity)


def _count(wrong: Tensor, activity: Activity) -> Tensor:
    """NaN for a network whose outputs have overflowed, where a comparison would count none."""
    return wrong.sum(1) + 0 * activity.outputs[-1].sum((1, 2))


REGRESSION: dict[str, Measure] = {"mse": mse}
CLASSIFICATION: dict[str, Measure] = {"mse": mse, "error": class_errors}
PROBABILITIES: dict[str, Measure] = {"cross_entropy": cross_entropy, "error": class_errors}


def measure(
    network: Network, X: Tensor, T: Tensor, measures: Mapping[str, Measure]
) -> dict[str, Tensor]:
    """Each measure's mean over the patterns, (P,)."""
    return Gauge(X, T, measures)(network)


class Gauge:
    """`measure` on one data set, again and again. It prepares anew only for other tensors."""

    def __init__(self, X: Tensor, T: Tensor, measures: Mapping[str, Measure]):
        self.X, self.T, self.measures = X, T, measures
        self.count = X.new_tensor(X.shape[2])
        self.prepared_for: object = None

    def __call__(self, network: Network) -> dict[str, Tensor]:
        if (now := (network, *(W.data_ptr() for W in network.weights))) != self.prepared_for:
            self.totals = summing(_totals, network, self.X, self.T, tuple(self.measures.values()))
            self.prepared_for = now
        totals = zip(self.measures, self.totals(), strict=True)
        return {name: total / self.count for name, total in totals}


def _totals(network: Network, measures: Sequence[Measure], X: Tensor, T: Tensor) -> list[Tensor]:
    activity = network.forward(X)
    return [function(network, activity, T) for function in measures]
