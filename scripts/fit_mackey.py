"""Fit one architecture to the Mackey–Glass series."""

from perceptron_lab.scripts.cli import command
from perceptron_lab.settings.forecasting import FitMackey

if __name__ == "__main__":
    command(FitMackey)
