"""The optimisers by name."""

from .levenberg_marquardt import LevenbergMarquardt
from .network import Network
from .optimisers import Adam, Momentum, Optimiser
from .rule import PerNetwork

SOLVERS = ("lm", "adam", "sgd")


def make_optimiser(
    name: str, network: Network, lr: PerNetwork, decay: PerNetwork, momentum: float = 0.9
) -> Optimiser:
    if name == "lm":
        return LevenbergMarquardt(network, decay)
    if name == "adam":
        return Adam(network, lr, decay)
    return Momentum(network, lr, decay, momentum)
