"""Imports run downward, as the code map says."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

from perceptron_lab.experiments.registry import EXPERIMENTS

ROOT = Path(__file__).parents[1]


def imports(path):
    """The project's modules and names that a file imports, apart from those for annotations."""
    folders = path.parent.relative_to(ROOT).parts
    package = ".".join(["perceptron_lab", *folders[folders[0] == "lab" :]])
    tree = ast.parse(path.read_text(encoding="utf-8"))
    tree.body = [node for node in tree.body if not ast.unparse(node).startswith("if TYPE_CHECKING")]
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            if module.startswith("perceptron_lab"):
                yield from (f"{module}.{alias.name}".split(".")[1:] for alias in node.names)


def offenders(files, forbidden):
    return {
        f"{path.relative_to(ROOT)} imports {'.'.join(name)}"
        for path in files
        for name in imports(path)
        if forbidden(path, name)
    }


@pytest.mark.parametrize("folder", ["models", "datamodules"])
def test_the_lowest_layers_import_only_themselves(folder):
    assert not offenders((ROOT / folder).rglob("*.py"), lambda _, name: name[0] != folder)


def test_only_the_report_and_the_benchmarks_import_another_experiment():
    def forbidden(path, name):
        experiment = name[1] if name[0] == "experiments" and name[1] in EXPERIMENTS else None
        allowed = {experiment, "report", "benchmarks"} & set(path.relative_to(ROOT).parts)
        return name[0] == "scripts" or (experiment and not allowed)

    assert not offenders((ROOT / "lab").rglob("*.py"), forbidden)


def test_figures_and_checkpoints_do_not_import_the_engine():
    patterns = "*figures*.py", "*checkpoint*.py", "style.py", "plane.py", "ensemble.py"
    files = [path for pattern in patterns for path in (ROOT / "lab").rglob(pattern)]
    assert len(files) > 10
    assert not offenders(files, lambda _, name: name[0] == "engine")
