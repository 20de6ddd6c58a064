"""Every experiment, as one HTML page."""

from perceptron_lab.scripts.cli import command
from perceptron_lab.settings.tools import Report

if __name__ == "__main__":
    command(Report)
