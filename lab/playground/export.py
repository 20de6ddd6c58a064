"""The paragraphs of a Python program that gives what the page shows."""

import textwrap
from collections.abc import Mapping

import numpy as np

from perceptron_lab.datamodules.patterns import Patterns
from perceptron_lab.models.network import Network

from .points import Points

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


def errors(data: Mapping[str, Patterns]) -> str:
    return _for_each(data, 'print("{name} MSE", np.mean((net.predict({X}) - {T}) ** 2))')


def cross_entropies(data: Mapping[str, Patterns]) -> str:
    mean = "-np.mean(np.log((net.predict({X}) * {T}).sum(0)))"
    return _for_each(data, f'print("{{name}} cross-entropy", {mean})')


def mistakes(data: Mapping[str, Patterns], are_signs: bool) -> str:
    """Judged by the sign of every output, or else by which output is the largest."""
    wrong = "(net.predict({X}) * {T} <= 0).any(0)"
    if not are_signs:
        wrong = "net.predict({X}).argmax(0) != {T}.argmax(0)"
    counts = _for_each(data, f'print("{{name}} points wrong", np.sum({wrong}))')
    return f'{counts}\nnet.plot(X, T).savefig("regions.png")'


def origin(points: Points) -> str:
    """What it takes to use the net on other rows of a file. `ascii` keeps a name a plain string."""
    if points.scaling is None:
        return ""
    mean, spread = (values.tolist() for values in points.scaling)
    return (
        "# X is (your two columns, as rows, - mean) / spread. T follows the order of the classes.\n"
        f"mean, spread = np.array({mean}), np.array({spread})\n"
        f"classes = {list(points.classes)!a}"
    )


def from_the_start(start: Network | list[int], seed: int, options: Mapping[str, object]) -> str:
    """`start` is the sizes, where the seed alone gives the first weights."""
    first = f"weights={_weights(start)}" if isinstance(start, Network) else start
    return (
        f"# The same training, from the start.\nagain = lab.Net({first}, seed={seed}, **units)\n"
        f"curves = again.train(X, T, {_keywords(options)})"
    )


def onwards(options: Mapping[str, object]) -> str:
    return f"# To train on:\n# net.train(X, T, {_keywords({**options, 'epochs': 100})})"


def _for_each(data: Mapping[str, Patterns], line: str) -> str:
    names = [name for name, patterns in data.items() if patterns.inputs.size]
    return "\n".join(line.format(name=n, X=f"X{ENDINGS[n]}", T=f"T{ENDINGS[n]}") for n in names)


def _weights(network: Network) -> str:
    return f"[{', '.join(_array(W[0].numpy()) for W in network.weights)}]"


def _array(matrix: np.ndarray) -> str:
    rows = (", ".join(repr(n).removesuffix(".0") for n in row) for row in matrix.tolist())
    wrapper = textwrap.TextWrapper(96, " " * 4, " " * 5, break_on_hyphens=False)
    return "\n".join(["np.array([", *(wrapper.fill(f"[{row}],") for row in rows), "])"])


def _keywords(options: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in options.items()).replace("'", '"')
