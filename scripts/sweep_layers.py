"""A grid over both hidden layers on the clean series, with its best and worst tested."""

from perceptron_lab.experiments.sweep_layers.settings import SweepLayers
from perceptron_lab.scripts.cli import command

if __name__ == "__main__":
    command(SweepLayers)
