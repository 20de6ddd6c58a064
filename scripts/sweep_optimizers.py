"""Plain backprop at several rates, Adam and Levenberg–Marquardt, by error and by time."""

from perceptron_lab.experiments.sweep_optimizers.settings import SweepOptimizers
from perceptron_lab.scripts.cli import command

if __name__ == "__main__":
    command(SweepOptimizers)
