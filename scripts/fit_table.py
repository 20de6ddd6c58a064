"""Fit a classifier or a regressor to a table, and save it."""

from perceptron_lab.experiments.fit_table.settings import FitTable
from perceptron_lab.scripts.cli import command

if __name__ == "__main__":
    command(FitTable)
