"""Continue a fitted series past the end of its data."""

from perceptron_lab.scripts.cli import command
from perceptron_lab.settings.forecasting import Forecast

if __name__ == "__main__":
    command(Forecast)
