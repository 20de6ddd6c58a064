"""Fit a forecaster to your own series."""

from perceptron_lab.scripts.cli import command
from perceptron_lab.settings.forecasting import FitSeries

if __name__ == "__main__":
    command(FitSeries)
