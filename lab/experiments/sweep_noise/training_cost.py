"""Part of `sweep_noise`: what depth and width cost."""

import time
from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
import torch

from perceptron_lab.datamodules.windows import Problem
from perceptron_lab.engine.workers import run_short_tasks
from perceptron_lab.experiments.mackey_method import shape_name
from perceptron_lab.forecasting.settings import Training
from perceptron_lab.models.initialise import initialise, parameter_count
from perceptron_lab.models.network import with_bias
from perceptron_lab.models.solvers import make_optimiser
from perceptron_lab.output.labels import layers_label, where
from perceptron_lab.output.wording import number

NETWORKS, ROUNDS = 16, 3
EPOCHS = {"lm": 3, "adam": 30, "sgd": 30}
"""Enough to outweigh the cost of a call."""


def costs(
    problem: Problem,
    shapes: Mapping[int, tuple[int, ...]],
    trained: pd.DataFrame,
    settings: Training,
) -> pd.DataFrame:
    """A row a shape, with times for one network.

    Times from the sweep would mix in compiling, and companions that stop sooner or later.
    So each shape's CPU time is taken afresh: on one core, in a population of the same size, in
    interleaved rounds of which the quickest counts. A fit costs that time an epoch for the mean
    number of epochs that the shape needed in the sweep.
    """
    scaling, (_, x, y) = problem.scaling(), problem.windows("train")
    inputs, targets = (
        torch.from_numpy(A).float() for A in (scaling.inputs(x), scaling.targets(x, y))
    )
    X, T = (A.to(settings.device).expand(NETWORKS, -1, -1) for A in (with_bias(inputs), targets))
    sizes = [(len(problem.lags), *layers, 1) for layers in shapes.values()]

    @torch.inference_mode()
    def milliseconds(shape: tuple[int, ...], optimizer: str) -> float:
        network = initialise(shape, range(NETWORKS), settings.activation, "linear")
        rule = make_optimiser(optimizer, network.to(settings.device), 0.01, 1e-4)
        started = time.thread_time()
        rule.course(X, T)(EPOCHS[optimizer])
        rule.flat.cpu()  # waits for a GPU
        return 1000 * (time.thread_time() - started) / (EPOCHS[optimizer] * NETWORKS)

    def quickest(optimizer: str) -> np.ndarray:
        return np.min([[milliseconds(s, optimizer) for s in sizes] for _ in range(ROUNDS)], 0)

    timings = [partial(quickest, name) for name in ("sgd", trained["optimizer"].iloc[0])]
    backprop, epoch = run_short_tasks(timings, settings.jobs if X.is_cpu else 1)
    epochs = np.array([where(trained, second_layer=second)["epochs"].mean() for second in shapes])
    return pd.DataFrame(
        {
            "layers": [layers_label(layers) for layers in shapes.values()],
            "weights": [parameter_count(shape) for shape in sizes],
            "backprop_ms_per_epoch": backprop,
            "ms_per_epoch": epoch,
            "epochs_per_fit": epochs,
            "ms_per_fit": epoch * epochs,
        }
    )


def cost_finding(cost: pd.DataFrame) -> str:
    first, last = cost.iloc[0], cost.iloc[-1]

    def rise(column: str) -> str:
        return f"{last[column] / first[column]:.1f} times"

    return (
        f"An epoch of plain backprop takes {rise('backprop_ms_per_epoch')} as long in the "
        f"{shape_name(last['layers'])} network as with one hidden layer of {first['layers']}. It "
        f"has {rise('weights')} as many weights, {last['weights']} against {first['weights']}. A "
        f"whole fit, as trained here, takes {rise('ms_per_fit')} as long: "
        f"{number(last['ms_per_fit'])} ms a network, against {number(first['ms_per_fit'])} ms."
    )
