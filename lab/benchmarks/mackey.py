"""64 seeds of 5-8-6-1 on Mackey–Glass, against scikit-learn, plain Lightning and JAX."""

from functools import partial
from importlib.util import find_spec
from typing import Any

import loky
import numpy as np
import torch
from lightning.pytorch import LightningModule, Trainer

from perceptron_lab.datamodules.series_datamodule import OneBatch
from perceptron_lab.engine.lightning_loop import quietly
from perceptron_lab.engine.workers import run_tasks
from perceptron_lab.experiments.benchmark.settings import Benchmark
from perceptron_lab.experiments.fit_mackey.settings import FitMackey
from perceptron_lab.forecasting.assessment import with_test_errors
from perceptron_lab.forecasting.candidates import Candidate, train_candidates
from perceptron_lab.forecasting.mackey import mackey_problem

from . import jax_peer, sklearn_peer
from .race import Contest, Entrant

ADAM_RATE = 0.03
Blocks = sklearn_peer.Blocks


def standard_blocks() -> tuple[Blocks, float]:
    """The standardised blocks, a row a pattern, and the factor back to the series' own MSE."""
    problem = mackey_problem(FitMackey())
    scaling = problem.scaling()
    windows = (problem.windows(block) for block in ("train", "val", "test"))
    blocks = [(scaling.inputs(x)[0].T, scaling.targets(x, y)[0, 0]) for _, x, y in windows]
    return blocks, scaling.scale.item() ** 2


def contests(settings: Benchmark) -> list[Contest]:
    seeds, epochs = (4, 50) if settings.quick else (64, 1000)
    blocks, unit = standard_blocks()
    few = min(seeds, 2 * loky.cpu_count())

    def median_of(fit: Any, count: int, *arguments: object) -> float:
        tasks = [partial(fit, blocks, seed, *arguments) for seed in range(count)]
        return float(np.median(run_tasks(tasks, ""))) * unit

    def jax_with(compilation: bool) -> tuple[float, float]:
        error, first, again = jax_peer.in_new_process(
            jax_peer.mackey, blocks, seeds, epochs, ADAM_RATE
        )
        return error * unit, first if compilation else again

    entrants = [
        *(
            Entrant(f"ours, --epochs {budget}", partial(_ours, seeds, budget), ours=True)
            for budget in (12, 16, 20, 25, 30)
        ),
        Entrant("ours, defaults", partial(_ours, seeds, None), ours=True),
        Entrant(
            "scikit-learn, tanh, L-BFGS",
            partial(median_of, sklearn_peer.lbfgs_error, seeds, epochs),
            once=True,
        ),
        Entrant(
            f"Lightning, one network at a time ({few} timed)",
            partial(median_of, _lightning_error, few, epochs),
            scale=seeds / few,
            once=True,
        ),
    ]
    if find_spec("jax"):
        entrants.append(Entrant("JAX, with compilation", partial(jax_with, True)))
        entrants.append(Entrant("JAX, compiled", partial(jax_with, False)))
    return [Contest(f"Mackey–Glass, {seeds} seeds", "median test MSE", entrants)]


def _ours(seeds: int, epochs: int | None) -> float:
    settings = FitMackey(seeds=seeds, epochs=epochs)
    problem = mackey_problem(settings)
    history = train_candidates(
        [Candidate(problem, settings.layers, [settings.weight_decay])], settings
    ).pick()
    return with_test_errors(history, problem)["test_mse"].median()


class UsualModule(LightningModule):
    """One network on autograd and torch's Adam, keeping its best weights on validation."""

    def __init__(self) -> None:
        super().__init__()
        nn = torch.nn
        self.net = nn.Sequential(
            nn.Linear(5, 8), nn.Tanh(), nn.Linear(8, 6), nn.Tanh(), nn.Linear(6, 1)
        )
        self.lowest, self.best = np.inf, self.net.state_dict()

    def training_step(self, batch: tuple[torch.Tensor, torch.Tensor]) -> torch.Tensor:
        return torch.nn.functional.mse_loss(self.net(batch[0])[:, 0], batch[1])

    def validation_step(self, batch: tuple[torch.Tensor, torch.Tensor]) -> None:
        if (error := self.training_step(batch).item()) < self.lowest:
            self.lowest, self.best = error, {k: v.clone() for k, v in self.net.state_dict().items()}

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), ADAM_RATE, fused=True)


def _lightning_error(blocks: Blocks, seed: int, epochs: int) -> float:
    train, val, test = (OneBatch(*(torch.tensor(a).float() for a in block)) for block in blocks)
    with torch.random.fork_rng(), quietly():
        torch.manual_seed(seed)
        module = UsualModule()
        Trainer(accelerator="cpu", devices=1, max_epochs=epochs, barebones=True).fit(
            module, train, val
        )
    module.net.load_state_dict(module.best)
    return module.training_step(test.batch).item()
