"""A ReLU/softmax network, by batch and stochastic descent."""

from perceptron_lab.experiments.fit_moons.settings import FitMoons
from perceptron_lab.scripts.cli import command

if __name__ == "__main__":
    command(FitMoons)
