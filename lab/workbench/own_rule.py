"""A learning rule of the user's own, written for one network with plain matrices."""

import torch
from torch import Tensor

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.models import losses, rule
from perceptron_lab.models.network import Activity, Network


class OneNetwork:
    """A network without the population's axis. X is (inputs + 1, N), with its row of ones."""

    def __init__(self, population: Network):
        self.weights = [W[0].clone() for W in population.weights]
        self._like = population

    def forward(self, X: Tensor) -> Activity:
        """`.inputs`, `.net_inputs` and `.outputs`, each a list by layer."""
        activity = self._population().forward(X[None])
        return Activity(*([A[0] for A in layers] for layers in activity))

    def predict(self, X: Tensor) -> Tensor:
        return self.forward(X).outputs[-1]

    def gradients(self, X: Tensor, T: Tensor) -> list[Tensor]:
        """δXᵀ for each layer, summed over the patterns."""
        return [slope[0] for slope in losses.gradient(self._population(), X[None], T[None])]

    def _population(self) -> Network:
        return self._like.with_weights([W[None] for W in self.weights])


class Rule:
    """Subclass it, write `step` in any torch operations, and pass the class as `rule=`."""

    def __init__(self, network: OneNetwork, lr: float):
        self.network, self.lr = network, lr

    def step(self, X: Tensor, T: Tensor) -> None:
        """Change or replace the matrices in `self.network.weights`, from one batch.

        X is (inputs + 1, N), its last row all ones, and T is (outputs, N).
        """
        raise NotImplementedError(f"{type(self).__name__} needs a method step(self, X, T)")


class Adapter(rule.Rule):
    """Shows a user's rule to the engine as that of a population of one.

    The user's tensors are made outside the engine's inference mode, so autograd works on them.
    """

    def __init__(self, kind: type[Rule], network: Network, lr: rule.PerNetwork):
        super().__init__(network, lr)
        with torch.inference_mode(False):
            self.own = kind(OneNetwork(network), self.lr.item())

    def step(self, X: Tensor, T: Tensor) -> None:
        with torch.inference_mode(False):
            self.own.step(X[0].clone(), T[0].clone())
            weights = self.own.network.weights
            if any(W.dtype != X.dtype for W in weights):  # NumPy's, or float32
                weights = self.own.network.weights = [torch.as_tensor(W).to(X) for W in weights]
        shapes = [tuple(W.shape[1:]) for W in self.network.weights]
        if (left := [tuple(W.shape) for W in weights]) != shapes:
            raise InputError(f"step left weights of shapes {left}; they must stay {shapes}")
        for W, changed in zip(self.network.weights, weights, strict=True):
            W[0] = changed.detach()
