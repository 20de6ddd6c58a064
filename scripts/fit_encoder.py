"""The 8-3-8 encoder."""

from perceptron_lab.experiments.fit_encoder.settings import FitEncoder
from perceptron_lab.scripts.cli import command

if __name__ == "__main__":
    command(FitEncoder)
