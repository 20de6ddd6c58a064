"""One update in numbers: each matrix under its equation, as text and as HTML."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from torch import Tensor

from perceptron_lab.models.losses import gradient, loss_of
from perceptron_lab.models.rule import GradientRule, Rule
from perceptron_lab.models.rules import Backprop, DeltaRule, GradientDescent, PerceptronRule

MOST_ROWS, MOST_COLUMNS = 9, 7
"""A larger matrix is shown by its first four entries and its last."""

SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")

STYLE = """<style>
.update section { display: flex; flex-wrap: wrap; gap: 0 2em; }
.update h4 { width: 100%; margin: 0.8em 0 0; }
.update p { margin: 0.6em 0 0.2em; }
.update small { opacity: 0.65; }
.update table { margin: 0; border: solid #888; border-width: 0 1px; border-radius: 4px;
  border-collapse: separate; font-variant-numeric: tabular-nums; width: auto; }
.update td { padding: 0 0.4em; text-align: right; }
</style>"""


class Line(NamedTuple):
    equation: str
    meaning: str
    values: np.ndarray


@dataclass(frozen=True, repr=False)
class Explanation:
    """Each list has a matrix a layer, the first layer first."""

    sections: dict[str, list[Line]]
    """The matrices with their equations, in the order in which they are computed."""
    net_inputs: list[np.ndarray]
    outputs: list[np.ndarray]
    deltas: list[np.ndarray]
    gradients: list[np.ndarray]
    """δXᵀ, summed over the patterns and without weight decay."""
    changes: list[np.ndarray]

    def __repr__(self) -> str:
        text = []
        for title, lines in self.sections.items():
            text += [title, "-" * len(title)]
            for equation, meaning, values in lines:
                cells = _cells(values)
                width = max(len(cell) for row in cells for cell in row) + 2
                text.append(f"{equation}    ({meaning}, {_shape(values)})")
                text += ["  " + "".join(cell.rjust(width) for cell in row) for row in cells]
            text.append("")
        return "\n".join(text).rstrip()

    def _repr_html_(self) -> str:
        sections = (
            f"<section><h4>{title}</h4>{''.join(map(_html, lines))}</section>"
            for title, lines in self.sections.items()
        )
        return f'{STYLE}<div class="update">{"".join(sections)}</div>'


def explain(rule: Rule, X: Tensor, T: Tensor) -> Explanation:
    """Make the rule's step, and tell what went into it in the first of its networks."""
    before = rule.network.clone()
    activity = before.forward(X)
    if isinstance(rule, PerceptronRule):
        deltas = [-T * (T * activity.net_inputs[0] <= 0)]
        gradients = [deltas[0] @ X.mT]
    else:
        deltas = before.backward(activity, loss_of(before).delta(before, activity, T))
        gradients = gradient(before, X, T)
    velocities = rule.velocities if isinstance(rule, Backprop) and rule.momentum else []
    carried = [velocity[0].numpy().copy() for velocity in velocities]
    rule.step(X, T)
    changes = [new - old for new, old in zip(rule.network.weights, before.weights, strict=True)]
    tensors = activity.net_inputs, activity.outputs, deltas, gradients, changes
    numbers = [[matrix[0].numpy().copy() for matrix in layers] for layers in tensors]
    forward = [
        Line("X", "the patterns, over the bias input", X[0].numpy().copy()),
        Line("T", "the targets", T[0].numpy().copy()),
    ]
    backward: list[Line] = []
    update: list[Line] = []
    symbols = list(_symbols(len(changes)))
    for layer, own in enumerate(symbols):
        after = symbols[layer + 1] if own is not symbols[-1] else None
        net_input, output, delta, slope, change = (
            Line(*words, matrices[layer])
            for words, matrices in zip(_equations(rule, own, after), numbers, strict=True)
        )
        weights = Line(own.weights, "the weights, biases last", before.weights[layer][0].numpy())
        forward += weights, net_input, output
        backward.insert(0, delta)
        update.append(slope)
        if carried:
            update.append(Line("Θ", f"the momentum of {own.weights} so far", carried[layer]))
        update.append(change)
    return Explanation(
        {"Forward pass": forward, "Backward pass": backward, "Update": update}, *numbers
    )


class Symbols(NamedTuple):
    """What the handout calls one layer's matrices."""

    input: str
    weights: str
    output: str
    delta: str


def _symbols(depth: int) -> Iterator[Symbols]:
    if depth == 1:
        yield Symbols("X", "W", "O", "δ")
    elif depth == 2:
        yield from (Symbols("X", "W", "H", "δₕ"), Symbols("H", "V", "O", "δₒ"))
    else:
        for layer in range(1, depth + 1):
            below, own = (str(number).translate(SUBSCRIPTS) for number in (layer - 1, layer))
            output = "O" if layer == depth else f"H{own}"
            yield Symbols("X" if layer == 1 else f"H{below}", f"W{own}", output, f"δ{own}")


def _equations(rule: Rule, layer: Symbols, after: Symbols | None) -> list[tuple[str, str]]:
    """With their meanings: of a layer's net input, output, δ, gradient and change."""
    x, W, out, delta = layer
    unit = rule.network.hidden if after else rule.network.output
    f = "f" if not isinstance(unit, str) else "φ" if unit == "phi" else unit
    if after:
        error = f"({after.weights}ᵀ{after.delta}) ⊙ {f}′({out}*)"
    elif isinstance(rule, PerceptronRule):
        error = "−T where T ⊙ O ≤ 0, else 0"
    elif unit in ("linear", "softmax"):
        error = "O − T"
    else:
        error = f"(O − T) ⊙ {f}′(O*)"
    return [
        (f"{out}* = {W}{x}", "net input"),
        (f"{out} = {out}*" if unit == "linear" else f"{out} = {f}({out}*)", "output"),
        (f"{delta} = {error}", "without the bias row" if after else "error signal"),
        (f"∂E/∂{W} = {delta}{x}ᵀ", "gradient, biases last"),
        _change(rule, W, f"{delta}{x}ᵀ"),
    ]


def _change(rule: Rule, W: str, slope: str) -> tuple[str, str]:
    rate = f"η = {rule.lr[0].item():g}"
    if isinstance(rule, GradientRule) and rule.decay is not None:
        slope, rate = f"({slope} + decay)", f"{rate}, λ = {rule.decay[0].item():g}"
    if isinstance(rule, Backprop) and rule.momentum:
        return f"Δ{W} = η(αΘ − (1 − α){slope})", f"{rate}, α = {rule.momentum:g}"
    if isinstance(rule, GradientDescent):
        scale = "/ N" if rule.network.output == "softmax" else "· 2 / (N · outputs)"
        return f"Δ{W} = −η {slope} {scale}", rate
    if isinstance(rule, Backprop):
        return f"Δ{W} = −η {slope}", f"{rate}, no momentum"
    if isinstance(rule, PerceptronRule | DeltaRule):
        return f"Δ{W} = −η {slope}", rate
    return f"Δ{W}", f"by your rule, {rate}"


def _cells(values: np.ndarray) -> list[list[str]]:
    def shown(length: int, most: int) -> list[int | None]:
        return [*range(length)] if length <= most else [*range(4), None, length - 1]

    rows, columns = map(shown, values.shape, (MOST_ROWS, MOST_COLUMNS), strict=True)
    spec = _format(values)
    return [
        ["⋮" if i is None else "…" if j is None else format(values[i, j], spec) for j in columns]
        for i in rows
    ]


def _format(values: np.ndarray) -> str:
    """One for a whole matrix: four decimals, or as many as give its largest entry three digits."""
    largest = np.abs(values).max() or 1
    return f"z.{max(4, 2 - math.floor(math.log10(largest)))}f" if 1e-5 <= largest < 1e4 else "z.2e"


def _shape(values: np.ndarray) -> str:
    return " × ".join(map(str, values.shape))


def _html(line: Line) -> str:
    rows = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in _cells(line.values))
    note = f"<small>{line.meaning}, {_shape(line.values)}</small>"
    heading = f"<p><b>{line.equation}</b> {note}</p>"
    return f'<div title="{line.meaning}">{heading}<table>{rows}</table></div>'
