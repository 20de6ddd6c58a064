"""Backprop on classes that no line separates."""

from perceptron_lab.experiments.fit_two_layer.settings import FitTwoLayer
from perceptron_lab.scripts.cli import command

if __name__ == "__main__":
    command(FitTwoLayer)
