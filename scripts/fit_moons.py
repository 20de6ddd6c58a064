"""A ReLU/softmax network, by batch and stochastic descent."""

from perceptron_lab.scripts.cli import command
from perceptron_lab.settings.handouts import FitMoons

if __name__ == "__main__":
    command(FitMoons)
