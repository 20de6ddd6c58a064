"""The perceptron and delta rules, batch and sequential."""

from perceptron_lab.experiments.fit_perceptron.settings import FitPerceptron
from perceptron_lab.scripts.cli import command

if __name__ == "__main__":
    command(FitPerceptron)
