"""Predict each row of a table with a model that fit-table saved."""

from perceptron_lab.experiments.predict.settings import Predict
from perceptron_lab.scripts.cli import command

if __name__ == "__main__":
    command(Predict)
