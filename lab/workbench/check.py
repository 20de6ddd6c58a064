"""Is my code right? Compares a student's training function with our rule, and names their slip."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Annotated, Any

import numpy as np

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.engine.resources import one_thread
from perceptron_lab.settings import Flag, checked

from .recipe import Recipe
from .slips import LAYERED, SLIPS, Slip
from .student import CALL, Failure, Student
from .trials import RATES, Task, Trial, rate_for, trials_for
from .units import GivenUnit, unit_from

TOLERANCE = 5e-6
"""As a share of the largest weight: twenty times what float32 loses in the trials."""

UNITS = {"backprop": [("phi", "phi")], "descent": [("relu", "softmax"), ("phi", "phi")]}
"""The hidden and output units that a rule's code may be written for, unless the student says."""

RuleName = Annotated[str, Flag("the rule", choices=tuple(RATES))]
BatchSize = Annotated[int | None, Flag("patterns in an update, or None for all", 1, 1000)]

Weights = list[np.ndarray]


@dataclass(frozen=True, repr=False)
class Verdict:
    """True if the code is right. As text it is the report that `check` printed."""

    right: bool
    report: str
    slips: tuple[str, ...] = ()
    """What reproduces the student's numbers in every trial, if anything known does."""
    nearness: float = 1
    """The cosine between their first change and ours; negative if the code gave none."""

    def __bool__(self) -> bool:
        return self.right

    def __str__(self) -> str:
        return self.report

    def __repr__(self) -> str:
        return str(self.right)


def check(
    train: Callable[..., Any],
    rule: str = "backprop",
    batch_size: int | None = None,
    *,
    momentum: float = 0.9,
    hidden: GivenUnit | None = None,
    output: GivenUnit | None = None,
) -> Verdict:
    """Run `train(weights, X, T, lr, epochs)` on small problems, and print whether it is right.

    It gets a list of NumPy matrices, and patterns as columns without a row of ones. It returns the
    new weights, or changes them in place. With a `batch_size` it takes the patterns in order.
    """
    if not callable(train):
        raise InputError(f"check takes the function itself, to call it as {CALL}")
    rule, batch_size = checked("rule", rule, RuleName), checked("batch_size", batch_size, BatchSize)
    recipe = Recipe.of(rule, rate_for(rule, batch_size), momentum, 0)
    units = UNITS.get(rule, [("linear", "linear")])
    if rule in LAYERED and (hidden or output):
        usual = units[0]
        chosen = unit_from(hidden or usual[0], "hidden"), unit_from(output or usual[1], "output")
        tasks = [Task(rule, recipe, batch_size, *chosen)]
    else:
        tasks = [Task(rule, recipe, batch_size, *pair) for pair in units]
    students = [Student(train)] + [Student(train, takes_list=False)] * (rule not in LAYERED)
    with one_thread():
        verdict = _kindest(_judge(student, task) for task in tasks for student in students)
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    print(verdict.report.encode(encoding, "replace").decode(encoding))
    return verdict


def _kindest(verdicts: Iterator[Verdict]) -> Verdict:
    """Of the ways to read the student's intent, that in which the code comes nearest to working."""
    wrong = []
    for verdict in verdicts:
        if verdict:
            return verdict
        wrong.append(verdict)
    return max(wrong, key=lambda verdict: (bool(verdict.slips), verdict.nearness))


def _judge(student: Student, task: Task) -> Verdict:
    trials, results = trials_for(task), []
    for trial in trials:
        try:
            results.append(student.weights_after(trial))
        except Failure as failure:
            report = f"Your {_title(task)} fails in {trial}.\n{failure}"
            is_about_a_list = "list" in str(failure).partition("\n")[0]  # it may want the matrix
            nearness = _cosine(results[0], trials[0]) if results else -1 - is_about_a_list
            return Verdict(False, report, nearness=nearness)
    for trial, theirs in zip(trials, results, strict=True):
        if place := _first_difference(theirs, trial.ours()):
            lines = [f"Your {_title(task)} differs from ours after {trial}.", place]
            slips = tuple(slip.text for slip in _slips_behind(trials, results))
            lines += [f"Slip: {text}" for text in slips]
            lines.append(_conclusion(student, trial, theirs, slips))
            return Verdict(False, "\n".join(lines), slips, _cosine(results[0], trials[0]))
    return Verdict(True, f"Your {_title(task)} is right: it agrees in all {len(trials)} trials.")


def _cosine(theirs: Weights, trial: Trial) -> float:
    """The mean over the layers. A flipped sign is still the same network."""
    cosines = []
    for start, *ends in zip(trial.weights, theirs, trial.ours(), strict=True):
        with np.errstate(all="ignore"):
            cosines.append(np.vdot(*((end - start) / np.linalg.norm(end - start) for end in ends)))
    return float(np.abs(np.nan_to_num(cosines)).mean())


def _slips_behind(trials: Sequence[Trial], results: Sequence[Weights]) -> Sequence[Slip]:
    """One slip, or else two, with which our rule gives the student's weights in every trial."""
    known = [slip for slip in SLIPS if trials[0].task.rule in slip.rules]
    for slips in [*combinations(known, 1), *combinations(known, 2)]:
        if all(map(_same, results, (trial.ours(slips) for trial in trials), strict=True)):
            return slips
    return ()


def _conclusion(student: Student, trial: Trial, theirs: Weights, slips: Sequence[str]) -> str:
    if slips:
        which = "that slip" if len(slips) == 1 else "those slips"
        return f"With {which}, our rule gives your numbers in every trial."
    if _same(theirs, trial.weights):
        return "Your weights are those that you were given: the update is lost."
    try:
        repeats = _same(student.weights_after(trial), theirs)
    except Failure:
        repeats = False
    if not repeats:
        return (
            "A second call gives other weights. Start from the weights given, keep nothing between "
            "calls, and take the patterns in their order, without a shuffle."
        )
    return f"No slip that we know gives your numbers. {_clue(trial, theirs)}"


def _clue(trial: Trial, theirs: Weights) -> str:
    if trial.epochs > 1:
        return "One epoch agrees, so look at the loop, and at what an epoch leaves for the next."
    expected, scaled = trial.ours(), []
    is_right = [not wrong.any() for wrong in _differences(theirs, expected)]
    for layer, (start, yours, ours) in enumerate(
        zip(trial.weights, theirs, expected, strict=True), 1
    ):
        with np.errstate(all="ignore"):
            factor = np.vdot(yours - start, ours - start) / np.vdot(ours - start, ours - start)
            is_scaled = np.allclose(yours - start, factor * (ours - start), rtol=1e-3, atol=1e-7)
            if is_scaled and not is_right[layer - 1]:
                scaled.append(f"{factor:.3g} times ours in layer {layer}")
    if scaled:
        return f"Your change is {', and '.join(scaled)}."
    if is_right == [False, True]:
        return "The output layer's change is right, so look at δₕ = (Vᵀδₒ) ⊙ φ′."
    return "Net.explain shows each step of an update."


def _differences(theirs: Weights, ours: Weights) -> list[np.ndarray]:
    largest = max(np.abs(W[np.isfinite(W)]).max(initial=1) for W in ours)
    with np.errstate(all="ignore"):
        return [~(abs(a - b) <= TOLERANCE * largest) for a, b in zip(theirs, ours, strict=True)]


def _same(theirs: Weights, ours: Weights) -> bool:
    """Where both overflow, how far the NaNs spread depends on the order of operations."""
    both_overflow = not (np.isfinite(theirs[-1]).any() or np.isfinite(ours[-1]).any())
    return both_overflow or not any(map(np.any, _differences(theirs, ours)))


def _first_difference(theirs: Weights, ours: Weights) -> str | None:
    for layer, differs in enumerate(_differences(theirs, ours)):
        if differs.any():
            row, column = np.argwhere(differs)[0]
            bias = ", a bias" * bool(column == differs.shape[1] - 1)
            yours, right = theirs[layer][row, column], ours[layer][row, column]
            return (
                f"First in layer {layer + 1}, at weights[{layer}][{row}, {column}]{bias}: "
                f"yours is {yours:.6f}, ours is {right:.6f}."
            )
    return None


def _title(task: Task) -> str:
    mode = {None: "batch", 1: "sequential"}.get(task.batch_size, "mini-batch")
    if task.rule not in LAYERED:
        return f"{mode} {task.rule} rule"
    hidden, output = (u if isinstance(u, str) else "own" for u in (task.hidden, task.output))
    is_usual = task.rule == "backprop" and hidden == output == "phi"
    return f"{mode} {task.rule}" + ("" if is_usual else f" ({hidden} and {output} units)")
