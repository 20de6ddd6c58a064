"""Which of this package's source files a module needs, and a fingerprint of an experiment's."""

import ast
import hashlib
import re
import time
import uuid
from collections.abc import Container, Iterable, Iterator
from functools import cache
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, resolve_name
from pathlib import Path

PACKAGE = "perceptron_lab"
LOADED_AT = time.time()
DEFINITION = re.compile(rb"\n\r?\n(def |class |@)")
"""A file is parsed only up to the first of these after its last import, in a fifth of the time."""


def sources(*modules: str, without: Container[str] = ()) -> dict[str, Path]:
    """These modules, their packages and all that they import from ours, even inside a function.

    The top package is left out, since it lists every experiment. What is imported by a computed
    name, as an experiment is, must be among `modules`. `without` names folders to leave out.
    """
    found: dict[str, Path] = {}
    waiting = list(modules)
    while waiting:
        name = waiting.pop()
        is_wanted = name.startswith(f"{PACKAGE}.") and name.split(".")[1] not in without
        if is_wanted and name not in found and (spec := _spec(name)):
            found[name] = Path(str(spec.origin))
            waiting += [name.rpartition(".")[0], *_imports(found[name].read_bytes(), spec.parent)]
    return dict(sorted(found.items()))


def experiment_sources(name: str) -> dict[str, Path]:
    return sources(f"{PACKAGE}.experiments.{name}.run", f"{PACKAGE}.experiments.runner")


def fingerprint(experiment: str) -> str:
    """Equal for equal code, wherever it is installed and whatever its line endings.

    A file that was saved since this process loaded it, as happens beside a notebook, is not the
    code that runs. The fingerprint then equals no other.
    """
    digest = hashlib.sha256()
    for name, path in experiment_sources(experiment).items():
        if LOADED_AT < path.stat().st_mtime <= time.time():
            return uuid.uuid4().hex
        digest.update(repr((name, path.read_bytes().splitlines())).encode())
    return digest.hexdigest()


@cache
def _spec(name: str) -> ModuleSpec | None:
    """None for a name inside a module, such as a function's."""
    parent = name.rpartition(".")[0]
    if parent == PACKAGE or ((above := _spec(parent)) and above.submodule_search_locations):
        return find_spec(name)
    return None


@cache
def _imports(source: bytes, package: str) -> list[str]:
    names = []
    later = DEFINITION.search(source, max(0, source.rfind(b"import")))
    for statement in _statements(ast.parse(source[: later and later.start()]).body):
        if isinstance(statement, ast.Import):
            names += [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom):
            module = resolve_name("." * statement.level + (statement.module or ""), package)
            names += [module, *(f"{module}.{alias.name}" for alias in statement.names)]
    return names


def _statements(block: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """All that can run, at any depth."""
    for node in block:
        if isinstance(node, ast.expr):
            continue
        yield node
        if not (isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING"):
            yield from _statements(ast.iter_child_nodes(node))
