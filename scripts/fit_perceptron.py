"""The perceptron and delta rules, batch and sequential."""

from perceptron_lab.scripts.cli import command
from perceptron_lab.settings.handouts import FitPerceptron

if __name__ == "__main__":
    command(FitPerceptron)
