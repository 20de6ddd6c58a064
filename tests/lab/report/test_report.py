import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import nbformat
import pytest
from nbclient import NotebookClient
from playwright.sync_api import sync_playwright

from perceptron_lab.experiments import runner
from perceptron_lab.experiments.report.settings import Report
from perceptron_lab.report.questions import CHAPTERS

QUESTIONS = [question for chapter in CHAPTERS for question in chapter.questions]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    runs = tmp_path_factory.mktemp("runs")
    return runner.run(Report(quick=True, zip=True, runs=runs, out=runs / "report")).folder


def test_the_page_opens_offline_with_every_answer_and_prints(folder):
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("no Chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_context(offline=True, viewport={"width": 1280, "height": 800}).new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((folder / "report.html").as_uri())
        assert [url for url in requests if not url.startswith("data:")] == [page.url]
        assert page.locator("h3").all_inner_texts() == [question.text for question in QUESTIONS]
        answered = page.locator("section:has(.findings li):has(code):has(img, table)")
        assert answered.count() == len(QUESTIONS)
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 500)")
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert page.pdf().startswith(b"%PDF")
        browser.close()


def test_a_second_report_reuses_every_run(folder):
    again = runner.run(Report(quick=True, runs=folder.parent, out=folder.parent / "again"))
    assert set(again.tables["experiments"]["source"]) == {"reused"}
    assert (again.folder / "report.html").read_bytes() == (folder / "report.html").read_bytes()


def test_the_archive_holds_the_report_the_tables_and_code_that_runs(folder, tmp_path):
    with ZipFile(folder / "report.zip") as archive:
        archive.extractall(tmp_path)
    for name in "report.html", "README.md", "code/moons.ipynb", "tables/fit_bell/results.csv":
        assert (tmp_path / name).is_file()
    program = "import perceptron_lab as l; print(l.__file__, len(l.fit_encoder(seeds=3).table))"
    output = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path / "code")
    assert output.decode().split() == [str(tmp_path / "code/perceptron_lab/__init__.py"), "3"]


def test_the_notebook_runs_and_shows_its_figures(monkeypatch, tmp_path):
    notebook = nbformat.read(Path(__file__).parents[3] / "docs" / "moons.ipynb", 4)
    [cell] = (cell for cell in notebook.cells if "lab.fit_moons()" in cell.source)
    cell.source = cell.source.replace("fit_moons()", "fit_moons(seeds=2, epochs=10)")
    monkeypatch.chdir(tmp_path)
    NotebookClient(notebook, timeout=120).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert sum("image/png" in output.get("data", ()) for output in outputs) == 2
