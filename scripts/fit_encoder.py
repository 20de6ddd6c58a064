"""The 8-3-8 encoder."""

from perceptron_lab.scripts.cli import command
from perceptron_lab.settings.handouts import FitEncoder

if __name__ == "__main__":
    command(FitEncoder)
