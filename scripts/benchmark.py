"""Speed and error beside the peers."""

from perceptron_lab.scripts.cli import command
from perceptron_lab.settings.tools import Benchmark

if __name__ == "__main__":
    command(Benchmark)
