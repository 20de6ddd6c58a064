"""The controls beside the picture: one for each setting of a scene."""

from typing import Literal, NamedTuple

from perceptron_lab.models.activations import HIDDEN_UNITS

from .scene import MOST_SEEDS, Scene

NAMES = {
    **{"clouds": "Two clouds", "overlap": "Overlapping clouds", "lobes": "Two lobes"},
    **{"xor": "XOR", "moons": "Two moons", "spiral": "Spiral", "drawn": "Draw your own"},
}


class Control(NamedTuple):
    name: str
    label: str
    kind: Literal["choice", "slider", "switch", "layers", "number"]
    options: dict[str, str]
    """Each value's text in the address, with its text on the page. A switch has off, then on."""


def _slider(name: str, label: str, steps: str, **words: str) -> Control:
    options = {step: words.get(f"at_{step}", step) for step in steps.split()}
    return Control(name, label, "slider", options)


GROUPS = {
    "Data": [
        Control("data", "Points", "choice", {**NAMES, "file": "Your file"}),
        Control("series", "Series", "choice", {"mackey": "Mackey–Glass", "file": "Your file"}),
        _slider("points", "How many", "4 10 20 30 50 100 200 300 500"),
        _slider("share", "Share seen", "0.02 0.05 0.1 0.2 0.3 0.4 0.6 0.8 1"),
        _slider("lags", "Past values", "1 2 3 4 5 6 7 8 10 12 14 18 24"),
        _slider("noise", "Noise", "0 0.01 0.03 0.05 0.09 0.12 0.18 0.25 0.35 0.5"),
    ],
    "Network": [
        Control("layers", "Hidden units", "layers", {}),
        Control(
            "activation", "Activation", "choice", {u: u.replace("phi", "φ") for u in HIDDEN_UNITS}
        ),
        Control("bias", "Bias", "switch", {"0": "", "1": ""}),
        Control("seed", "Seed", "number", {}),
        Control("seeds", "Eight seeds", "switch", {"1": "", str(MOST_SEEDS): ""}),
    ],
    "Learning": [
        Control(
            "rule",
            "Rule",
            "choice",
            {
                **{"perceptron": "Perceptron", "delta": "Delta rule"},
                **{"backprop": "Backprop", "descent": "Softmax descent"},
            },
        ),
        Control(
            "optimizer",
            "Optimiser",
            "choice",
            {"lm": "Levenberg–Marquardt", "adam": "Adam", "sgd": "Momentum"},
        ),
        _slider(
            "lr", "Rate η", "0.0001 0.0003 0.001 0.002 0.005 0.01 0.02 0.05 0.1 0.2 0.5 1 3 10"
        ),
        _slider("momentum", "Momentum α", "0 0.3 0.5 0.7 0.8 0.9 0.95 0.99"),
        _slider("batch_size", "Batch size", "1 2 5 10 20 50 100 0", at_0="all"),
        _slider("weight_decay", "Weight decay", "0 1e-05 0.0001 0.001 0.003 0.01 0.02 0.05 0.1 1"),
        _slider("speed", "Epochs/s", "1 3 10 30 100 300 1000 10000", at_10000="most"),
    ],
}

_EVERYWHERE = {"layers", "activation", "seed", "seeds", "weight_decay", "speed"}
_HAND_DERIVED = _EVERYWHERE | {"bias", "lr", "momentum", "batch_size"}
OFFERED = {
    "classify": _HAND_DERIVED | {"data", "points", "noise", "rule"},
    "approximate": _HAND_DERIVED | {"share", "noise"},
    "encode": _HAND_DERIVED,
    "forecast": _EVERYWHERE | {"series", "lags", "noise", "optimizer"},
}
"""The controls of each view."""

IDLE_WITH = {
    "perceptron": {"layers", "activation", "momentum", "weight_decay"},
    "delta": {"layers", "activation", "momentum"},
    "descent": {"momentum"},
}


def offered(scene: Scene) -> set[str]:
    """Those that the data have no use for are left out."""
    names = OFFERED[scene.view]
    if scene.view == "classify" and scene.data in ("drawn", "file"):
        return names - {"points", "noise"}
    return names - {"lags"} if scene.series == "mackey" else names


def idle(scene: Scene) -> set[str]:
    """Those that the rule has no use for stay in their place, greyed."""
    return IDLE_WITH.get(scene.rule, set()) if scene.view == "classify" else set()
