"""The clean sweep against `GridSearchCV`, each as a whole process, imports included."""

import pickle
from pathlib import Path
from tempfile import TemporaryDirectory

from perceptron_lab.experiments.benchmark.settings import Benchmark
from perceptron_lab.experiments.sweep_mackey.settings import SweepMackey
from perceptron_lab.output.run_folder import SUMMARY, read_json

from .commands import command, python
from .mackey import standard_blocks
from .race import Contest, Entrant


def contests(settings: Benchmark) -> list[Contest]:
    grid = SweepMackey(seeds=1 if settings.quick else 20)
    iterations = 20 if settings.quick else 1000

    def ours() -> float:
        with TemporaryDirectory() as folder:
            command("sweep-mackey", folder, "--seeds", grid.seeds)
            return read_json(Path(folder, SUMMARY))["test_mse_median"]

    def peer() -> float:
        blocks, unit = standard_blocks()
        with TemporaryDirectory() as folder:
            task = Path(folder, "task.pickle")
            task.write_bytes(
                pickle.dumps((blocks, grid.layers, grid.weight_decay, grid.seeds, iterations))
            )
            return float(python("-m", "perceptron_lab.benchmarks.sklearn_peer", task)) * unit

    entrants = [Entrant("ours", ours, ours=True), Entrant("GridSearchCV, L-BFGS", peer, once=True)]
    return [Contest("clean sweep, whole process", "median test MSE of the choice", entrants)]
