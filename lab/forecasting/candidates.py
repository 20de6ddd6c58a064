"""Forecasting networks to compare, and their training with one optimiser for all."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.datamodules.windows import Problem
from perceptron_lab.engine.history import Study
from perceptron_lab.engine.lightning_loop import LightningJob
from perceptron_lab.engine.scheduler import train_all
from perceptron_lab.models.initialise import parameter_count
from perceptron_lab.models.network import Network
from perceptron_lab.models.rates import rate_for
from perceptron_lab.output.labels import grid, layers_label

from .settings import EPOCHS_AND_PATIENCE, LM_DEFAULT_UP_TO, Training

HISTOGRAM_EPOCHS = frozenset([0, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000])


@dataclass(frozen=True)
class Candidate:
    """One problem and one shape, to be trained with each weight decay and each seed."""

    problem: Problem
    layers: tuple[int, ...]
    decays: Sequence[float]
    labels: Mapping[str, object] = field(default_factory=dict)
    start: Network | None = None
    """Weights to go on from, a network for each seed."""

    @property
    def sizes(self) -> tuple[int, ...]:
        return (len(self.problem.lags), *self.layers, 1)


def train_candidates(
    candidates: Sequence[Candidate],
    settings: Training,
    name: str = "",
    *,
    headline: bool = False,
    own_noise: bool = True,
    lm_updates: int = 1,
) -> Study:
    """`name` and `headline` are for TensorBoard, as `Job` explains.

    With `own_noise` each seed has its own draw of the noise, the same for all candidates, which
    makes comparisons paired. Otherwise all networks see the first seed's draw.
    """
    optimizer = optimizer_for([candidate.sizes for candidate in candidates], settings)
    epochs, patience = EPOCHS_AND_PATIENCE[optimizer]

    def job(candidate: Candidate) -> LightningJob:
        try:
            lr = rate_for(optimizer, candidate.sizes, settings.lr, prefix="--")
        except ValueError as error:
            raise InputError(error) from None
        labels = grid(
            **{label: [value] for label, value in candidate.labels.items()},
            layers=[layers_label(candidate.layers)],
            weight_decay=np.array(candidate.decays, float),
            noise=[candidate.problem.noise],
            optimizer=[optimizer],
            lr=[lr or np.nan],
            seed=settings.seed_range,
        )
        return LightningJob(
            labels=labels.assign(noise_seed=labels["seed"] if own_noise else settings.seed),
            name=name,
            headline=headline,
            snapshots=HISTOGRAM_EPOCHS if headline else (),
            problem=candidate.problem,
            layers=candidate.layers,
            activation=settings.activation,
            optimizer=optimizer,
            lr=lr,
            epochs=settings.epochs or epochs,
            patience=settings.patience or patience,
            start=candidate.start,
            lm_updates=lm_updates,
        )

    return train_all(map(job, candidates), settings)


def optimizer_for(shapes: Collection[Sequence[int]], settings: Training) -> str:
    """The one that suits the largest shape. With two, a comparison would be between them."""
    small = max(map(parameter_count, shapes)) <= LM_DEFAULT_UP_TO
    return settings.optimizer or ("lm" if small else "adam")
