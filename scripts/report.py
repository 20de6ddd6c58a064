"""Every experiment, as one HTML page."""

from perceptron_lab.experiments.report.settings import Report
from perceptron_lab.scripts.cli import command

if __name__ == "__main__":
    command(Report)
