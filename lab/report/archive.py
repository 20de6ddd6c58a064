"""Packs the report with its tables, the notebook, the code and instructions for running it."""

from collections.abc import Mapping
from importlib import import_module
from importlib.metadata import requires
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from perceptron_lab.output.files import atomically

SOURCES = ("", ".datamodules", ".models", ".scripts")

INSTRUCTIONS = """\
# How to run this

- `report.html` is the report. It opens offline.
- `tables/` holds each experiment's tables; `results.csv` has a row for each network.
- `code/` holds the library and the notebook, `moons.ipynb`.

With Python 3.11 or later:

    cd code
    python -m pip install -r requirements.txt
    python -m perceptron_lab.scripts.main {command}

Each command in the report runs the same way, with `python -m perceptron_lab.scripts.main` in place
of `perceptron-lab`. For the notebook, install JupyterLab and run `jupyter lab moons.ipynb` there.
"""


def _folder(package: str) -> Path:
    return Path(next(iter(import_module(f"perceptron_lab{package}").__path__)))


def pack(path: Path, page: str, folders: Mapping[str, Path], command: str) -> None:
    needs = [need for need in requires("perceptron-lab") or () if "extra ==" not in need]
    code = {
        Path("code/perceptron_lab", package.lstrip("."), file.relative_to(root)).as_posix(): file
        for package in SOURCES
        for root in [_folder(package)]
        for file in sorted(root.rglob("*"))
        if file.suffix in (".py", ".jinja")
    }
    with (
        atomically(path) as file,
        ZipFile(file, "w", ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        archive.writestr("report.html", page)
        archive.writestr("README.md", INSTRUCTIONS.format(command=command.split(" ", 1)[1]))
        archive.writestr("code/requirements.txt", "\n".join(needs) + "\n")
        archive.write(_folder(".docs") / "moons.ipynb", "code/moons.ipynb")
        for name, source in code.items():
            archive.write(source, name)
        for name, folder in folders.items():
            for table in sorted(folder.glob("*.csv")):
                archive.write(table, f"tables/{name}/{table.name}")
