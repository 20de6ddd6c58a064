"""Select size and weight decay on the clean series."""

from perceptron_lab.scripts.cli import command
from perceptron_lab.settings.forecasting import SweepMackey

if __name__ == "__main__":
    command(SweepMackey)
