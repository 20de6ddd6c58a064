"""Fit one architecture to the Mackey–Glass series."""

from perceptron_lab.experiments.fit_mackey.settings import FitMackey
from perceptron_lab.scripts.cli import command

if __name__ == "__main__":
    command(FitMackey)
