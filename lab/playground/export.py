"""The paragraphs of a Python program that gives what the page shows. They hold only numbers."""

import textwrap
from collections.abc import Mapping

import numpy as np

from perceptron_lab.datamodules.patterns import Patterns
from perceptron_lab.models.network import Network

ENDINGS = {"train": "", "test": "_test"}


def opening(data: Mapping[str, Patterns], network: Network, bias: bool = True) -> str:
    """The patterns as X and T, and the first network as `net`."""
    lines = ["import numpy as np", "import perceptron_lab as lab", "", "# Patterns are columns."]
    for name, (inputs, targets) in data.items():
        if inputs.size:
            lines.append(f"X{ENDINGS[name]} = {_array(inputs)}")
            lines.append(f"T{ENDINGS[name]} = {_array(targets)}")
    units = {"hidden": network.hidden, "output": network.output, "bias": bias}
    lines += ["", "# The network on the screen. The last column holds the biases."]
    lines += [f"weights = {_weights(network)}", f"units = dict({_keywords(units)})"]
    return "\n".join([*lines, "net = lab.Net(weights=weights, **units)"])


def errors(data: Mapping[str, Patterns], plot: bool = False) -> str:
    lines = [
        f'print("{name} MSE", np.mean((net.predict(X{ENDINGS[name]}) - T{ENDINGS[name]}) ** 2))'
        for name, patterns in data.items()
        if patterns.inputs.size
    ]
    return "\n".join(lines + ['net.plot(X, T).savefig("regions.png")'] * plot)


def from_the_start(start: Network, seed: int, epochs: int, options: Mapping[str, object]) -> str:
    return (
        f"# The same training, from the start.\nstart = {_weights(start)}\n"
        f"again = lab.Net(weights=start, seed={seed}, **units)\n"
        f"curves = again.train(X, T, {_keywords({**options, 'epochs': epochs})})"
    )


def onwards(options: Mapping[str, object]) -> str:
    return f"# To train on:\n# net.train(X, T, {_keywords({**options, 'epochs': 100})})"


def _weights(network: Network) -> str:
    return f"[{', '.join(_array(W[0].numpy()) for W in network.weights)}]"


def _array(matrix: np.ndarray) -> str:
    rows = (", ".join(repr(n).removesuffix(".0") for n in row) for row in matrix.tolist())
    wrapper = textwrap.TextWrapper(96, " " * 4, " " * 5, break_on_hyphens=False)
    return "\n".join(["np.array([", *(wrapper.fill(f"[{row}],") for row in rows), "])"])


def _keywords(options: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in options.items()).replace("'", '"')
