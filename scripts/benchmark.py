"""Speed and error beside the peers."""

from perceptron_lab.experiments.benchmark.settings import Benchmark
from perceptron_lab.scripts.cli import command

if __name__ == "__main__":
    command(Benchmark)
