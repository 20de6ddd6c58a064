"""Packs the report with its figures and tables, the code that its chapters need, and a guide."""

from collections.abc import Iterator, Sequence
from importlib.metadata import requires
from importlib.resources import files
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from perceptron_lab import __version__
from perceptron_lab.experiments.registry import EXPERIMENTS
from perceptron_lab.output.files import atomically
from perceptron_lab.output.sources import PACKAGE, sources

from . import page
from .chapters import module_of
from .content import Filled

CODE = f"code/{PACKAGE}"
PROGRAM = f"python -m {PACKAGE}.scripts.main"

INSTRUCTIONS = """\
# How to run this

- `report.html` is the report. It opens offline.
- `tasks.html` leads from each task to its code, figures and tables.
- `figures/` and `tables/` hold each experiment's files; `results.csv` has a row for each network.
- `code/` holds what the commands below need, and no others. For a notebook, install JupyterLab.

With Python 3.15 or later:

    cd code
    python -m pip install -r requirements.txt

Then each of these makes one chapter's results:

{commands}

The report is made from them by `{program} report --use FOLDER ...`.
"""


def pack(path: Path, html: str, chapters: Sequence[Filled]) -> None:
    needs = [need for need in requires("perceptron-lab") or () if "extra ==" not in need]
    commands = (filled.run.summary["command"] for filled in chapters)
    lines = "\n".join(f"    {line.replace('perceptron-lab', PROGRAM, 1)}" for line in commands)
    tasks = {filled.experiment: _tasks(filled) for filled in chapters}
    with (
        atomically(path) as file,
        ZipFile(file, "w", ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        archive.writestr("report.html", html)
        archive.writestr("tasks.html", page.render("tasks", chapters=chapters, tasks=tasks))
        archive.writestr("README.md", INSTRUCTIONS.format(commands=lines, program=PROGRAM))
        archive.writestr("code/requirements.txt", "\n".join(needs) + "\n")
        archive.writestr(f"{CODE}.dist-info/METADATA", _metadata(needs))
        for name, source in _code(chapters):
            archive.write(source, name)
        for filled in chapters:
            for name in filled.run.summary["files"]:
                archive.write(filled.run.folder / name, _place(filled, name))


def _metadata(needs: Sequence[str]) -> str:
    """With it, the unpacked code knows its requirements uninstalled, and can pack its own ZIP."""
    fields = ["Metadata-Version: 2.1", "Name: perceptron-lab", f"Version: {__version__}"]
    return "\n".join([*fields, *(f"Requires-Dist: {need}" for need in needs), ""])


def _place(filled: Filled, name: str) -> str:
    return f"{'tables' if name.endswith('.csv') else 'figures'}/{filled.experiment}/{name}"


def _code(chapters: Sequence[Filled]) -> Iterator[tuple[str, Path]]:
    """The registry reads every command's flags, so those come along."""
    names = [filled.experiment for filled in chapters]
    modules = sources(
        f"{PACKAGE}.scripts.main",
        *(f"{PACKAGE}.experiments.{name}.settings" for name in EXPERIMENTS),
        *(f"{PACKAGE}.experiments.{name}.run" for name in [*names, "report"]),
        *map(module_of, names),
        without=["playground"],
    )
    yield f"{CODE}/__init__.py", Path(str(files(PACKAGE) / "__init__.py"))
    for module, source in modules.items():
        ending = "/__init__.py" if source.name == "__init__.py" else ".py"
        yield f"code/{module.replace('.', '/')}{ending}", source
    for source in sorted(Path(__file__).parent.iterdir()):
        if source.suffix in (".css", ".jinja"):
            yield f"{CODE}/report/{source.name}", source
    for notebook in (name for filled in chapters for name in filled.chapter.notebooks):
        source = Path(str(files(f"{PACKAGE}.docs") / notebook))
        yield f"code/{notebook}", source  # beside the package, which it can then import
        yield f"{CODE}/docs/{notebook}", source  # where the unpacked code looks for it


def _tasks(filled: Filled) -> dict[str, list[str]]:
    """Each task's files, by their paths in the archive."""
    tasks = {task: [f"{CODE}/{p}" for p in paths] for task, paths in filled.chapter.code.items()}
    tasks["Run the experiment"] = [
        f"{CODE}/experiments/{filled.experiment}/run.py",
        *(f"code/{notebook}" for notebook in filled.chapter.notebooks),
    ]
    for section in filled.sections:
        stems = {
            (_place(filled, exhibit.path.name).rpartition(".")[0]) for exhibit in section.exhibits
        }
        packed = (_place(filled, name) for name in filled.run.summary["files"])
        tasks[f"{section.number} {section.question.text}"] = [
            f"report.html#q{section.number}",
            *(path for path in packed if path.rpartition(".")[0] in stems),
        ]
    return tasks
