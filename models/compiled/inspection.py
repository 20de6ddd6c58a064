"""Finds all that a call depends on: its tensors, its other values, and the code that it can reach.

A trace can stand for a call only if the call changes nothing but tensors, and would do the same
again. What cannot be shown to be so, such as a global list or a random generator, is refused here,
before any of the code has run.
"""

import builtins
import dis
from collections.abc import Hashable, Sequence
from functools import lru_cache, partial
from itertools import filterfalse
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any

from torch import Tensor

from .program import Untraceable, require
from .symbols import Symbols, Unknown

PLAIN = (type(None), bool, int, float, str)
BUILTINS = {"abs", "enumerate", "float", "int", "len", "list", "max", "min", "range", "reversed"}
BUILTINS |= {"sum", "super", "tuple", "zip", "NotImplementedError", "ValueError"}
ESCAPES = {"STORE_GLOBAL", "DELETE_GLOBAL", "IMPORT_NAME", "PUSH_EXC_INFO", "MATCH_CLASS"}
"""Instructions that reach past what is inspected, could swallow a refusal, or ask for a type."""
NOT_IN_A_STEP = {"__init__", "__annotate_func__"}
MODELS = __name__.rsplit(".", 2)[0]

_inspected: dict[Hashable, tuple[list[FunctionType], list[object], int | None]] = {}


class Inspection:
    """`key` is equal for two lists of arguments if they differ only in their tensors."""

    def __init__(self, arguments: object):
        self.tensors: list[Tensor] = []
        self.places: dict[int, int] = {}
        """By `id`, each tensor's place in that list: one that is held twice is still one."""
        self.code: list[Any] = []
        self.key = self._describe(arguments)

    def _describe(self, value: Any) -> Any:
        kind: Any = type(value)
        if kind in PLAIN:
            return kind, value
        if kind is FunctionType or kind is BuiltinFunctionType:
            self.code.append(value)
            return value
        if kind is Tensor or isinstance(value, Unknown):
            if (place := self.places.setdefault(id(value), len(self.places))) == len(self.tensors):
                self.tensors.append(value)
            return place
        if kind in (list, tuple) or (isinstance(value, tuple) and _is_ours(kind)):
            return kind, *map(self._describe, value)
        require(_descends_from_ours(kind))
        self.code.append(kind)
        return kind, *vars(value), *map(self._describe, vars(value).values())

    def behaviour(self) -> Hashable:
        """The code that the arguments can reach, and every constant that it names.

        For our own code it is an int that stands for all that, and that a fork finds too.
        """
        are_ours = all(map(_is_ours, self.code))
        behaviour = _own_behaviour(*self.code) if are_ours else _behaviour(*self.code)
        require(behaviour is not None)
        return behaviour

    def substitute(self, value: Any, stand_ins: Sequence[object]) -> Any:
        """A copy of the inspected arguments, with these in place of their tensors."""
        copy_of = partial(self.substitute, stand_ins=stand_ins)
        if type(value) is Tensor:
            return stand_ins[self.places[id(value)]]
        if isinstance(value, list | tuple):
            return getattr(value, "_make", type(value))(map(copy_of, value))
        if type(value) in (*PLAIN, FunctionType, BuiltinFunctionType):
            return value
        copy = object.__new__(type(value))
        vars(copy).update({name: copy_of(item) for name, item in vars(value).items()})
        return copy


def _behaviour(*roots: Any) -> tuple[Any, ...] | None:
    """All that the functions name, and the classes' attributes of those names. None if unsafe."""
    classes = _classes(*roots)
    reached: list[Any] = []

    def reach(*values: Any) -> None:
        for value in values:
            if type(value) in PLAIN or _is_harmless(value):
                reached.append((type(value), value))
            elif type(value) is tuple or (isinstance(value, tuple) and _is_ours(type(value))):
                reached.append(len(value))
                reach(*value)
            elif isinstance(value, property):
                reach(value.fget, value.fset)
            elif isinstance(value, staticmethod):
                reach(value.__func__)
            elif not isinstance(value, FunctionType):
                raise Untraceable
            else:
                is_new = value not in reached
                reached.extend([value, value.__code__])
                if is_new:
                    follow(value)

    def follow(function: FunctionType) -> None:
        paths, attributes = _names(function.__code__)
        require(not vars(function) and not any(name.startswith("__") for name in attributes))
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        reach(*(cell.cell_contents for name, cell in cells if name != "__class__"))
        reach(function.__defaults__, *(function.__kwdefaults__ or {}).values())
        for first, *rest in paths:
            value = function.__globals__.get(first, vars(builtins).get(first))
            while rest and isinstance(value, ModuleType):
                value = vars(value).get(rest.pop(0), value)
            reach(value)
        reach(*(vars(kind)[name] for kind in classes for name in attributes if name in vars(kind)))

    try:
        reach(*(root for root in roots if not isinstance(root, type)))
        for kind in filterfalse(_is_ours, classes):  # special methods run without being named
            special = (
                method
                for name, method in vars(kind).items()
                if name.startswith("__") and name not in NOT_IN_A_STEP
            )
            reach(*filter(callable, special))
    except Untraceable:
        return None
    return tuple(reached)


def _own_behaviour(*roots: Any) -> Hashable:
    """A user may change a global between two epochs. Our own code changes only if a class or a
    module is patched, or if it is edited and a notebook gives its functions new code.
    """

    def present(functions: list[FunctionType]) -> list[object]:
        members = [list(vars(kind).values()) for kind in _classes(*roots)]
        named = [space.get(name) for space, name in _globals_named(*functions)]
        return [members, named, [function.__code__ for function in functions]]

    functions, before, stamp = _inspected.get(roots, ([], None, None))
    if before != present(functions):
        reached = _behaviour(*roots)
        functions = [value for value in reached or () if isinstance(value, FunctionType)]
        if not all(map(_is_ours, functions)):
            return reached
        stamp = None if reached is None else hash(reached)
        _inspected[roots] = functions, present(functions), stamp
    return stamp


@lru_cache(1024)
def _globals_named(*functions: FunctionType) -> list[tuple[dict[str, Any], str]]:
    return [(f.__globals__, n) for f in functions for n in {p[0] for p in _names(f.__code__)[0]}]


@lru_cache(1024)
def _classes(*roots: Any) -> list[type]:
    return [base for root in roots if isinstance(root, type) for base in root.__mro__[:-1]]


@lru_cache(1024)
def _descends_from_ours(kind: type) -> bool:
    return any(map(_is_ours, kind.__mro__))


def _module(value: object) -> str:
    return getattr(value, "__module__", None) or ""


def _is_ours(value: object) -> bool:
    return _module(value).startswith(f"{MODELS}.")


def _is_harmless(value: Any) -> bool:
    """It needs no inspection: it has no effects, or it comes to `Symbols` for its result."""
    module, name = _module(value), getattr(value, "__name__", "")
    return (
        module == "math"
        or (module == "builtins" and name in BUILTINS)
        or (module.split(".")[0] == "torch" and name in vars(Symbols))
        or (module == f"{MODELS}.passes" and name == "summed")
        or (_is_ours(value) and isinstance(value, type) and issubclass(value, tuple))
    )


@lru_cache(1024)
def _names(code: CodeType) -> tuple[list[list[str]], list[str]]:
    """A function's globals, as paths such as ["torch", "cat"], and every name that it uses."""
    paths: list[list[str]] = []
    path: list[str] = []
    for instruction in dis.get_instructions(code):
        operation, name = instruction.opname, instruction.argval
        rebinds_outer = operation == "STORE_DEREF" and name in code.co_freevars
        require(operation not in ESCAPES and not rebinds_outer)
        if operation == "LOAD_GLOBAL":
            paths.append(path := [name])
        elif operation in ("LOAD_ATTR", "LOAD_METHOD"):
            path.append(name)
        else:
            path = []
    names = list(code.co_names)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            paths, names = paths + _names(inner)[0], names + _names(inner)[1]
    return paths, names
