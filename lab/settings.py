"""What a flag is, the flags that several commands share, and the checks on their values."""

import math
import numbers
import os
import shlex
import types
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Union, get_args, get_origin

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.models.activations import HIDDEN_UNITS

RESUME_FOLDER = "populations"
"""Where a resumable run keeps what it has trained, until it is complete."""


@dataclass(frozen=True)
class Flag:
    """The help text and limits of a setting; they travel with its type."""

    help: str
    low: float = -math.inf
    high: float = math.inf
    count: tuple[int, int] = (1, 100)
    """How many values a tuple may hold."""
    above: bool = False
    """`low` itself is not allowed."""
    grid: bool = False
    """The values are alternatives to compare, so none may repeat."""
    choices: tuple[str, ...] = ()
    """The only words allowed, where they are listed elsewhere and so cannot be a `Literal`."""
    python_only: bool = False
    """No command line could spell the value, as with a function."""


Seed = Annotated[int, Flag("the first seed", 0, 2**31)]
Seeds = Annotated[int, Flag("how many seeds, and so networks, for each configuration", 1, 5000)]
Epochs = Annotated[int, Flag("passes over the training data, at most", 1, 100_000)]
Layers = Annotated[tuple[int, ...], Flag("the hidden layers' widths", 1, 1024, count=(1, 10))]
Widths = Annotated[
    tuple[int, ...], Flag("widths of the hidden layer to compare", 1, 256, grid=True)
]
Rate = Annotated[float, Flag("the learning rate η", 0, above=True)]
Momentum = Annotated[float, Flag("the momentum α", 0, 0.9999)]
Activation = Annotated[str, Flag("the hidden units", choices=HIDDEN_UNITS)]
WeightDecay = Annotated[float, Flag("λ in MSE + (λ/2)‖W‖², biases left out", 0)]
Noise = Annotated[float, Flag("the standard deviation of added Gaussian noise", 0, 1e6)]
Out = Annotated[Path | None, Flag("a new folder for the run (default: one under runs/)")]
Formats = Annotated[
    tuple[Literal["pdf", "svg"], ...] | None,
    Flag("also write the figures in these formats, beside PNG", count=(1, 2), grid=True),
]
Device = Annotated[str, Flag("the torch device, such as cpu or cuda")]
Jobs = Annotated[int | None, Flag("worker processes (default: one a core)", 1, 1024)]


@dataclass(frozen=True, kw_only=True)
class Command:
    """The settings of any command. Fields with `compare=False` have no effect on its results."""

    name: ClassVar[str]
    """The folder in `experiments/`, the script, and the function in the Python API."""
    resumable: ClassVar[bool] = False
    rebuildable: ClassVar[bool] = False
    """A finished run may be made again in its own folder."""

    out: Out = field(default=None, compare=False)
    figures: Formats = field(default=None, compare=False)

    def __post_init__(self) -> None:
        for item in fields(self):
            value = checked(option(item.name), getattr(self, item.name), item.type)
            object.__setattr__(self, item.name, value)

    def identity(self) -> dict[str, Any]:
        """All that decides the results, as JSON types."""

        return {
            item.name: _plain(getattr(self, item.name)) for item in fields(self) if item.compare
        }

    def subject(self) -> dict[str, str]:
        """What TensorBoard calls the data: the file's name, or else the command's last word."""
        files = [value for value in vars(self).values() if isinstance(value, Path)]
        given = [file for file in files if file is not self.out and file.is_file()]
        return {"data": given[0].name if given else self.name.partition("_")[2]}

    def changes(self) -> dict[str, Any]:
        """The part of `identity` that differs from the defaults, the positional values first."""
        values, items = self.identity(), sorted(fields(self), key=lambda item: bool(item.kw_only))
        changed = [i.name for i in items if i.compare and values[i.name] != _plain(i.default)]
        return {name: values[name] for name in changed}

    def command(self) -> str:
        """The command line that reproduces the results, or the call if it took Python objects."""
        if any(is_object(getattr(self, name)) for name in self.changes()):
            keywords = (f"{name}={value!r}" for name, value in self.changes().items())
            return f"perceptron_lab.{self.name}({', '.join(keywords)})"
        words = ["perceptron-lab", self.name.replace("_", "-")]
        flags = {item.name for item in fields(self) if item.kw_only}
        for name, value in self.changes().items():
            if name in flags:
                words.append(option(name))
            if value is not True:
                words += map(str, value if isinstance(value, list) else [value])
        return shlex.join(words)


@dataclass(frozen=True, kw_only=True)
class Settings(Command):
    """The settings of any command that trains networks."""

    seed: Seed = 0
    seeds: Seeds = 20
    device: Device = "cpu"
    jobs: Jobs = field(default=None, compare=False)
    scheduler: Annotated[str | None, Flag("the address of a Dask scheduler to train on")] = field(
        default=None, compare=False
    )

    @property
    def seed_range(self) -> range:
        return range(self.seed, self.seed + self.seeds)


def _plain(value: object) -> object:
    """A Python object that JSON lacks, such as a DataFrame, is told by its name or its type."""
    if isinstance(value, tuple):
        return list(value)
    if isinstance(value, Path):
        return str(value)
    if is_object(value):
        return f"<{getattr(value, '__name__', type(value).__name__).strip('<>')}>"
    return value


def is_object(value: object) -> bool:
    return not isinstance(value, tuple | Path | str | int | float | None)


def option(name: str) -> str:
    return "--" + name.replace("_", "-")


def alternatives(hint: Any) -> tuple[Any, ...]:
    """The types that a hint allows, None left out."""
    if get_origin(hint) in (Union, types.UnionType):
        return tuple(kind for kind in get_args(hint) if kind is not types.NoneType)
    return (hint,)


def allowed_words(kind: Any, flag: Flag) -> tuple[str, ...]:
    return get_args(kind) if get_origin(kind) is Literal else flag.choices


def checked(name: str, value: Any, annotation: Any) -> Any:
    """The value in its declared type, or an error that names the flag. Text is parsed."""
    hint, flag = get_args(annotation)
    if value is None and types.NoneType in get_args(hint):
        return None
    kind = alternatives(hint)[0]
    if get_origin(kind) is not tuple:
        return _one(name, value, hint, flag)
    given = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    values = tuple(_one(name, item, get_args(kind)[0], flag) for item in given)
    fewest, most = flag.count
    if not fewest <= len(values) <= most:
        wanted = most if fewest == most else f"{fewest} to {most}"
        raise InputError(f"{name} takes {wanted} values, not {len(values)}")
    if flag.grid and len(set(values)) < len(values):
        raise InputError(f"{name} lists a value twice")
    return values


def _one(name: str, value: Any, hint: Any, flag: Flag) -> Any:
    wanted: list[str] = []
    for kind in alternatives(hint):
        if words := allowed_words(kind, flag):
            if value in words:
                return value
            wanted += words
        elif kind in (int, float):
            number = _number(value, kind)
            too_low = number <= flag.low if flag.above else number < flag.low
            if abs(number) < math.inf and not too_low and number <= flag.high:
                return number
            wanted.append(_range(kind, flag))
        elif get_origin(kind) is Callable:
            if callable(value):
                return value
            wanted.append("a function")
        elif kind is Path and not isinstance(value, str | os.PathLike):
            if hasattr(value, "columns"):
                return value  # from Python, a DataFrame stands in for a file
            wanted.append("a path")
        elif kind is Path:
            return expanded(value)
        else:
            return kind(value)
    shown = f"{text[:60]}…" if len(text := str(value)) > 60 else text
    raise InputError(f"{name} must be {' or '.join(wanted)}, not {shown}")


def expanded(path: str | os.PathLike[str]) -> Path:
    """A shell leaves the ~ of --out=~/runs alone, and a folder of that name is a trap."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (which would raise on ~draft.csv)


def _number(value: Any, kind: type) -> float:
    if kind is int and not isinstance(value, str | numbers.Integral):
        return math.nan
    try:
        return kind(value)
    except TypeError, ValueError:
        return math.nan


def _range(kind: type, flag: Flag) -> str:
    noun = "a whole number" if kind is int else "a finite number"
    low = f"above {flag.low:,.10g}" if flag.above else f"at least {flag.low:,.10g}"
    return f"{noun}, {low}" + (f" and at most {flag.high:,.10g}" if flag.high < math.inf else "")


Quick = Annotated[bool, Flag("few seeds and short runs, for a first look")]


BatchSizes = Annotated[
    tuple[int | Literal["full"], ...],
    Flag(
        "patterns an update, to compare: 1 is sequential, full is batch", 1, count=(1, 5), grid=True
    ),
]
