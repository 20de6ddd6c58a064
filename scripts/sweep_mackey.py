"""Select size and weight decay on the clean series."""

from perceptron_lab.experiments.sweep_mackey.settings import SweepMackey
from perceptron_lab.scripts.cli import command

if __name__ == "__main__":
    command(SweepMackey)
