"""64 seeds of 5-8-6-1 on Mackey–Glass, against scikit-learn, plain Lightning and JAX."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any

import loky
import numpy as np
import torch
from lightning.pytorch import LightningModule, Trainer

from perceptron_lab.datamodules.series_datamodule import OneBatch
from perceptron_lab.datamodules.windows import BLOCKS
from perceptron_lab.engine.lightning_loop import quietly
from perceptron_lab.engine.workers import Task, run_tasks
from perceptron_lab.experiments.benchmark.settings import Benchmark
from perceptron_lab.experiments.fit_mackey.settings import FitMackey
from perceptron_lab.forecasting.candidates import Candidate, train_candidates
from perceptron_lab.forecasting.mackey import mackey_problem
from perceptron_lab.models.activations import FORECASTING_UNIT, HIDDEN_UNITS
from perceptron_lab.models.network import with_bias

from . import jax_peer, sklearn_peer
from .race import Contest, Entrant, Outcome, timed, with_and_without_compiling

ADAM_RATE = 0.03
BUDGETS = (8, 10, 12, 16, 20, 30)
"""The limits on our epochs, among which validation picks the one that matches a peer."""
LONG_SERIES = 300_000
"""Rows. Its test block of 50,000 is the fresh stretch; the usual 200 rows are mostly luck."""
DELAYS = (17, 23, 25, 30)
"""The values of τ at which the hidden units are compared."""
Blocks = sklearn_peer.Blocks


@cache
def standard_blocks(tau: int = FitMackey.tau) -> tuple[Blocks, float]:
    """The standardised blocks, a row a pattern, and the factor back to the series' own MSE."""
    problem = mackey_problem(FitMackey(tau=tau))
    scaling = problem.scaling()
    fresh = mackey_problem(FitMackey(tau=tau, rows=LONG_SERIES)).windows("test")
    windows = [*(problem.windows(block) for block in BLOCKS), fresh]
    blocks = [(scaling.inputs(x)[0].T, scaling.targets(x, y)[0, 0]) for _, x, y in windows]
    return blocks, scaling.scale.item() ** 2


def _in_forks(tasks: list[Task]) -> tuple[list[Any], float]:
    return timed(partial(run_tasks, tasks))


def _in_new_processes(tasks: list[Task], warm_up: Task) -> tuple[list[Any], float]:
    """Autograd refuses a fork of a process that has used it. Their start is not timed."""
    workers = min(len(tasks), loky.cpu_count())
    one_thread = {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
    with loky.ProcessPoolExecutor(workers, initializer=warm_up, env=one_thread) as pool:
        results, seconds = zip(*pool.map(timed, tasks), strict=True)
    return list(results), sum(seconds) / workers


def contests(settings: Benchmark) -> list[Contest]:
    seeds, epochs = (4, 50) if settings.quick else (64, 1000)
    blocks, _ = standard_blocks()

    def one_at_a_time(
        name: str, fit: Callable[..., list[float]], count: int, run: Callable[..., Any] = _in_forks
    ) -> Entrant:
        count = min(seeds, count)
        tasks = [partial(fit, blocks, seed, epochs) for seed in range(count)]
        label = f"{name} ({count} timed)"
        return Entrant(label, lambda: _outcome(*run(tasks)), scale=seeds / count, once=True)

    def ours(name: str, **flags: Any) -> Entrant:
        return Entrant(f"ours, {name}", partial(_ours, FitMackey(seeds=seeds, **flags)), ours=True)

    entrants = [
        *with_and_without_compiling("ours, defaults", partial(_ours, FitMackey(seeds=seeds))),
        *(ours(f"--epochs {budget}", epochs=budget) for budget in BUDGETS),
        ours("the peers' Adam", optimizer="adam", activation="tanh", epochs=epochs, weight_decay=0),
        one_at_a_time(
            "scikit-learn, tanh, L-BFGS", sklearn_peer.lbfgs_errors, 8 * loky.cpu_count()
        ),
        one_at_a_time(
            "Lightning, one network at a time",
            _lightning_errors,
            2 * loky.cpu_count(),
            partial(_in_new_processes, warm_up=partial(_lightning_errors, blocks, 0, 1)),
        ),
        *jax_peer.entrants(_outcome, jax_peer.mackey, blocks, seeds, epochs, ADAM_RATE),
    ]
    contest = Contest(f"Mackey–Glass, {seeds} seeds", "median test MSE", entrants, chance=_chance())
    if settings.quick:
        return [contest, _units(FitMackey(seeds=2, epochs=20))]
    return [contest, *(_units(FitMackey(tau=tau)) for tau in DELAYS)]


def _units(settings: FitMackey) -> Contest:
    """The forecaster, which is the networks' mean, with each kind of hidden unit."""
    fits = {
        unit: partial(_ours, replace(settings, activation=unit), mean=True)
        for unit in sorted(HIDDEN_UNITS, key=lambda unit: unit != FORECASTING_UNIT)
    }
    entrants = [Entrant(unit, fit, ours=True, once=True) for unit, fit in fits.items()]
    name = f"Mackey–Glass, τ = {settings.tau}, mean of {settings.seeds} networks"
    return Contest(name, "test MSE", entrants, chance=_chance(settings.tau))


def _chance(tau: int = FitMackey.tau) -> float:
    """The test MSE of always predicting the training block's mean."""
    (_, _, (_, targets), _), unit = standard_blocks(tau)
    return unit * float(np.mean(targets**2))


def _outcome(errors: Any, seconds: float, tau: int = FitMackey.tau) -> Outcome:
    """From each network's standardised MSE on validation, test and the fresh stretch."""
    val, test, fresh = np.median(errors, 0) * standard_blocks(tau)[1]
    return Outcome(test, seconds, val, fresh)


def _ours(settings: FitMackey, mean: bool = False) -> Outcome:
    """The median network's errors, or those of the networks' mean."""
    candidate = Candidate(mackey_problem(settings), settings.layers, [settings.weight_decay])
    study, seconds = timed(partial(train_candidates, [candidate], settings))
    network, errors = study.pick().network, []
    for x, y in standard_blocks(settings.tau)[0][1:]:
        outputs = network.predict(with_bias(torch.tensor(x.T[None]).float()))[:, 0].numpy()
        predictions = outputs.mean(0, keepdims=True) if mean else outputs
        errors.append(np.mean((predictions - y) ** 2, 1))
    return _outcome(np.transpose(errors), seconds, settings.tau)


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


def _lightning_errors(blocks: Blocks, seed: int, epochs: int) -> list[float]:
    train, val, *unseen = (OneBatch(*(torch.tensor(a).float() for a in block)) for block in blocks)
    with torch.random.fork_rng(), quietly():
        torch.manual_seed(seed)
        module = UsualModule()
        Trainer(accelerator="cpu", devices=1, max_epochs=epochs, barebones=True).fit(
            module, train, val
        )
    module.net.load_state_dict(module.best)
    return [module.training_step(loader.batch).item() for loader in (val, *unseen)]
