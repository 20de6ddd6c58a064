"""The study of noise, depth, regularisation and cost."""

from perceptron_lab.experiments.sweep_noise.settings import SweepNoise
from perceptron_lab.scripts.cli import command

if __name__ == "__main__":
    command(SweepNoise)
