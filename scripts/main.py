"""`perceptron-lab COMMAND`: every script as a subcommand."""

import sys
from functools import partial

from perceptron_lab import __version__
from perceptron_lab.experiments.registry import EXPERIMENTS
from perceptron_lab.scripts import play
from perceptron_lab.scripts.cli import Parser, command

COMMANDS = {name.replace("_", "-"): kind for name, kind in EXPERIMENTS.items()}


def main() -> None:
    parser = Parser("perceptron-lab", description="A neural-network laboratory.")
    parser.add_argument("--version", action="version", version=__version__)
    choices = parser.add_subparsers(dest="name", metavar="COMMAND", required=True)
    choices.add_parser("play", help=play.__doc__, add_help=False)
    for name, kind in COMMANDS.items():
        choices.add_parser(name, help=str(kind.__doc__).replace("%", "%%"), add_help=False)
    name = parser.parse_args(sys.argv[1:2] or ["--help"]).name
    run = play.play if name == "play" else partial(command, COMMANDS[name])
    run(sys.argv[2:], f"perceptron-lab {name}")


if __name__ == "__main__":
    main()
