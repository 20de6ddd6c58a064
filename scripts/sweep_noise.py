"""The study of noise, depth, regularisation and cost."""

from perceptron_lab.scripts.cli import command
from perceptron_lab.settings.forecasting import SweepNoise

if __name__ == "__main__":
    command(SweepNoise)
