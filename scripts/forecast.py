"""Continue a fitted series past the end of its data."""

from perceptron_lab.experiments.forecast.settings import Forecast
from perceptron_lab.scripts.cli import command

if __name__ == "__main__":
    command(Forecast)
