"""A rule with its settings, checked once for `train`, `explain`, `check` and the playground."""

from dataclasses import dataclass
from typing import Annotated, Any

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.models import rule as population
from perceptron_lab.models.network import Network
from perceptron_lab.models.rules import RULES, Backprop, DeltaRule, PerceptronRule
from perceptron_lab.settings import Flag, Momentum, Rate, checked

from .own_rule import Adapter, Rule

GivenRule = str | type[Rule] | type[population.Rule]

BatchSize = Annotated[int | None, Flag("patterns in an update, or None for all", 1)]
Decay = Annotated[float, Flag("λ in the mean loss + (λ/2)‖W‖², biases left out", 0)]


@dataclass(frozen=True)
class Recipe:
    """Call it with a network to get the rule, at work on its own copy of that network."""

    kind: type[Any]
    lr: float
    momentum: float = 0.9
    weight_decay: float = 0.0

    @classmethod
    def of(cls, rule: GivenRule, lr: float, momentum: float, weight_decay: float) -> Recipe:
        kind = RULES.get(rule) if isinstance(rule, str) else rule
        if not (isinstance(kind, type) and issubclass(kind, Rule | population.Rule)):
            raise InputError(
                f"rule must be {', '.join(RULES)} or a subclass of lab.Rule (the class itself), "
                f"not {rule!r}"
            )
        decay = checked("weight_decay", weight_decay, Decay)
        if decay and not issubclass(kind, population.GradientRule):
            raise InputError(f"{kind.__name__} has no weight_decay: leave it at 0")
        return cls(kind, checked("lr", lr, Rate), checked("momentum", momentum, Momentum), decay)

    @property
    def is_perceptron(self) -> bool:
        return issubclass(self.kind, PerceptronRule)

    @property
    def is_single_layer(self) -> bool:
        return issubclass(self.kind, PerceptronRule | DeltaRule)

    def __call__(self, network: Network, rates: object = None) -> population.Rule:
        """The engine also passes the networks' rates, which are all `lr`."""
        if issubclass(self.kind, Rule):
            return Adapter(self.kind, network, self.lr)
        options = {"weight_decay": self.weight_decay} if self.weight_decay else {}
        if issubclass(self.kind, Backprop):
            options["momentum"] = self.momentum
        return self.kind(self.as_trained(network), self.lr, **options)

    def as_trained(self, network: Network) -> Network:
        """The perceptron and delta rules work on WX, whatever unit follows it."""
        if not self.is_single_layer:
            return network
        if len(network.weights) > 1:
            raise InputError(
                f"the perceptron and delta rules train one layer, and this net has "
                f'{len(network.weights)}: drop the hidden layers, or use rule="backprop"'
            )
        return Network(network.weights, network.hidden, "linear")
