"""Function approximation."""

from perceptron_lab.scripts.cli import command
from perceptron_lab.settings.handouts import FitBell

if __name__ == "__main__":
    command(FitBell)
