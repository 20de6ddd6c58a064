"""Fit a forecaster to your own series."""

from perceptron_lab.experiments.fit_series.settings import FitSeries
from perceptron_lab.scripts.cli import command

if __name__ == "__main__":
    command(FitSeries)
