"""Backprop on classes that no line separates."""

from perceptron_lab.scripts.cli import command
from perceptron_lab.settings.handouts import FitTwoLayer

if __name__ == "__main__":
    command(FitTwoLayer)
