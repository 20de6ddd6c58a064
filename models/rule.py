"""What every learning rule is built on: its copy of a population, and the loop over `step`."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor

from .losses import gradient, loss_of
from .network import Network, zero_biases
from .passes import chunks, in_order, native_steps, summed

PerNetwork = float | Sequence[float] | np.ndarray
"""One value for all networks, or one for each."""


class Rule:
    """Trains its own copy of a population. A subclass writes `step`, in any torch operations."""

    def __init__(self, network: Network, lr: PerNetwork):
        self.network = network.clone()
        self.lr = self.column(lr).unsqueeze(2)  # (P, 1, 1)
        self.rows = torch.arange(len(network), device=self.lr.device)
        """Where the networks still in training stood in the original population."""

    def step(self, X: Tensor, T: Tensor) -> None:
        """One update of `self.network.weights` from all the patterns given, be they only one."""
        raise NotImplementedError

    def epoch(
        self, X: Tensor, T: Tensor, batch_size: int | None = None, order: Tensor | None = None
    ) -> None:
        """`step` on each batch in turn. No batch size means all patterns at once.

        `order`, (N,), lists the columns as the networks are to meet them.
        """
        size = min(batch_size or X.shape[2], X.shape[2])
        if native := native_steps(self, X, T, size, ordered=order is not None):
            native.run(1, order)
        else:
            self._plain_epoch(X, T, size, order)

    def _plain_epoch(self, X: Tensor, T: Tensor, size: int, order: Tensor | None = None) -> None:
        for x, t in chunks(*in_order(X, T, order), size):
            self.step(x, t)

    def course(
        self,
        X: Tensor,
        T: Tensor,
        batch_size: int | None = None,
        shuffle: Callable[[], Tensor] | None = None,
    ) -> Callable[[int], None]:
        """A function that makes so many more epochs, each in the order that `shuffle` gives.

        It prepares native code once if it can. So it serves only while the data stays as it is,
        and until `keep` or anything else gives an attribute of the rule a new value.
        """
        size, is_usual = min(batch_size or X.shape[2], X.shape[2]), type(self).epoch is Rule.epoch
        prepare = partial(native_steps, self, X, T, size, ordered=bool(shuffle))
        prepared = prepare() if is_usual else None
        plain = partial(self.epoch, X, T, batch_size)
        if is_usual:  # it need not try to compile again
            plain = partial(self._plain_epoch, X, T, size)

        def advance(epochs: int) -> None:
            native = prepare() if prepared and not prepared.lasts else prepared
            if shuffle:
                epoch = partial(native.run, 1) if native else plain
                for _ in range(epochs):
                    epoch(shuffle())
            elif native:
                native.run(epochs)
            else:
                for _ in range(epochs):
                    plain()

        return advance

    def converged(self) -> Tensor:
        """(P,): the networks that this rule knows it cannot improve."""
        return torch.zeros_like(self.rows, dtype=torch.bool)

    def keep(self, mask: Tensor) -> None:
        """Drop the other networks and their rows of the state, so that they cost no more time."""

        def kept(value: object) -> object:
            if isinstance(value, list):
                return [kept(item) for item in value]
            if isinstance(value, Tensor) and value.shape[:1] == mask.shape:
                return value[mask]
            return value[mask] if isinstance(value, Network) else value

        vars(self).update({name: kept(value) for name, value in vars(self).items()})

    def column(self, values: PerNetwork) -> Tensor:
        """(P, 1), with the type and device of the weights."""
        column = np.broadcast_to(np.asarray(values, float), len(self.network))[:, None]
        return torch.tensor(column).to(self.network.weights[0])


class GradientRule(Rule):
    """A rule that descends a loss summed over the patterns, with or without weight decay."""

    def __init__(self, network: Network, lr: PerNetwork, weight_decay: PerNetwork = 0.0):
        super().__init__(network, lr)
        self.decay = self.column(weight_decay).unsqueeze(2) if np.any(weight_decay) else None

    def slopes(self, X: Tensor, T: Tensor) -> list[Tensor]:
        """δXᵀ for each layer."""
        return summed(gradient, self.network, X, T)

    def with_decay(self, slope: Tensor, W: Tensor, T: Tensor) -> Tensor:
        """Add the slope of (λ/2)‖W‖², biases left out, to that of the summed loss.

        λ weighs against the mean loss, so it has the same effect at every batch size.
        """
        if self.decay is None:
            return slope
        return slope + self.decay * zero_biases(W) / loss_of(self.network).to_mean(T)
