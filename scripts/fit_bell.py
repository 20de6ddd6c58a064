"""Function approximation."""

from perceptron_lab.experiments.fit_bell.settings import FitBell
from perceptron_lab.scripts.cli import command

if __name__ == "__main__":
    command(FitBell)
