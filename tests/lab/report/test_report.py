import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbclient import NotebookClient
from playwright.sync_api import sync_playwright

import perceptron_lab as lab
from perceptron_lab.experiments import runner
from perceptron_lab.experiments.report.settings import Report
from perceptron_lab.report.chapters import all_chapters

QUESTIONS = [question for chapter in all_chapters().values() for question in chapter.questions]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    runs = tmp_path_factory.mktemp("runs")
    return runner.run(Report(quick=True, zip=True, runs=runs, out=runs / "report")).folder


@pytest.fixture
def report(folder, tmp_path):
    """Another report, from the first one's runs."""

    def make(**flags):
        result = runner.run(Report(quick=True, runs=folder, out=tmp_path / "mine", **flags))
        html = (result.folder / "report.html").read_text(encoding="utf-8")
        return result.tables["experiments"], BeautifulSoup(html, "html.parser")

    return make


def test_every_question_has_its_answer_and_all_of_its_figures_and_tables(report, folder):
    sources, page = report()
    assert set(sources["source"]) == {"reused"}
    assert len(page.select("section .answer")) == len(page.select(".summary p")) == len(QUESTIONS)
    assert len(page.select("figcaption")) == sum(len(q.figures) + len(q.tables) for q in QUESTIONS)
    verdicts = [verdict.text for verdict in page.select(".answer strong")]
    assert all(
        map(str.endswith, (p.text for p in page.select(".summary p")), verdicts, strict=True)
    )
    assert not [verdict for verdict in verdicts if "interval" in verdict]
    assert len(page.select("article > h2 + .method")) == len(all_chapters())
    assert not re.search(
        r"\b(nan|inf|None)\b(?!:| was)|\b1 (epochs|seeds|hidden units)", page.body.text
    )


def test_the_page_opens_offline_and_reads_on_a_phone_and_on_paper(folder):
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("no Chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_context(offline=True, viewport={"width": 390, "height": 800}).new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((folder / "report.html").as_uri())
        page.screenshot()  # the cues appear with the first frame
        assert [url for url in requests if not url.startswith("data:")] == [page.url]
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert page.evaluate("[...document.images].every(i => i.width > 0.74 * i.naturalWidth)")
        cut_off = "boxes => boxes.map(box => box.scrollWidth > box.clientWidth)"
        cues = [cue.is_visible() for cue in page.locator(".cue").all()]
        assert cues == page.locator(".scroll").evaluate_all(cut_off)
        page.set_viewport_size({"width": 680, "height": 1000})  # A4, inside its margins
        page.emulate_media(media="print")
        assert not any(page.locator(".scroll").evaluate_all(cut_off))
        heights = page.locator(".lead").evaluate_all("leads => leads.map(l => l.offsetHeight)")
        assert max(heights) < 940  # a question and its first figure fit one page, also of Letter
        browser.close()


def test_only_takes_a_chapter_or_a_handouts_questions(report):
    sources, page = report(only=["second-handout", "fit-encoder"])
    assert sources["experiment"].tolist() == ["fit_perceptron", "fit_encoder", "fit_moons"]
    assert "delta rule," not in page.select_one("article").text
    with pytest.raises(lab.InputError, match=r"fit-moons, .* not moon"):
        report(only="moon")


def test_notes_stay_text_under_their_question_and_survive_a_rerun(report, tmp_path):
    report(only="fit-encoder")
    notes = tmp_path / "mine" / "notes.md"
    mine = "use?\n\nIt is *binary* <script>x()</script> {{ 1 }} [a](javascript:x) ![b](c.png)\n"
    notes.write_text(written := notes.read_text().replace("use?\n", mine))
    _, page = report(only="fit-encoder", author="<b>Zoë</b>")
    assert page.select_one(".author").text == "<b>Zoë</b>"
    [note] = page.select(".note")
    assert note.parent["id"] == "q1.2"
    assert note.em.text == "binary"
    assert "<script>x()</script> {{ 1 }} [a](javascript:x)" in note.text
    assert not note.img
    assert notes.read_text() == written


def test_a_note_under_a_mistyped_question_is_refused_with_the_nearest(report, tmp_path):
    (notes := tmp_path / "notes.md").write_text("## What is the bais for?\n\nA shift.")
    with pytest.raises(lab.InputError, match=r"nearest is .What is the bias for"):
        report(notes=notes)


def test_the_users_own_run_is_shown_and_made_again_if_other_code_made_it(report, tmp_path):
    own = lab.fit_moons(batch_size=7, lr=0.03, epochs=2, seeds=1, points=50, out=tmp_path / "own")
    for source in "reused", "ran again":
        sources, page = report(only="fit-moons", use=[own.folder])
        assert sources["source"].tolist() == [source]
        assert "η = 0.03" in page.select_one(".method").text
        assert "leave this question open" in page.select("section")[1].text
        summary = json.loads((own.folder / "summary.json").read_text(encoding="utf-8"))
        released = {k: v for k, v in summary.items() if k not in ("code", "files", "method")}
        (own.folder / "summary.json").write_text(json.dumps(released))


def test_every_link_of_the_archives_task_page_leads_to_a_file(folder):
    with ZipFile(folder / "report.zip") as archive:
        page, names = BeautifulSoup(archive.read("tasks.html"), "html.parser"), archive.namelist()
    links = {link["href"].partition("#")[0] for link in page.select("a")}
    assert {"figures/fit_bell/noise.png", "code/moons.ipynb"} <= links <= set(names)


def test_the_archives_code_runs_and_an_edited_rule_is_not_given_the_old_results(report, tmp_path):
    report(only="fit-encoder", zip=True, figures=("svg", "pdf"))
    with ZipFile(tmp_path / "mine" / "report.zip") as archive:
        archive.extractall(tmp_path)
    code = tmp_path / "code" / "perceptron_lab"
    assert b"<svg" in (tmp_path / "figures" / "fit_encoder" / "codes.svg").read_bytes()
    assert (tmp_path / "figures" / "fit_encoder" / "codes.pdf").read_bytes().startswith(b"%PDF")
    assert not (code / "experiments" / "fit_bell" / "run.py").exists()

    def unpacked(*command):
        # Without `site`, an editable install cannot supply what the archive lacks.
        program = sys.executable, "-S", "-m", "perceptron_lab.scripts.main"
        libraries = os.environ | {"PYTHONPATH": str(Path(nbformat.__file__).parents[1])}
        return subprocess.run(
            [*program, *command], cwd=code.parent, env=libraries, text=True, capture_output=True
        )

    def after_editing(name):
        (code / name).write_text((code / name).read_text("utf-8") + "EDITED = True\n", "utf-8")
        flags = "--quick", "--only", "fit-encoder", "--runs", tmp_path / "mine", "--zip"
        (done := unpacked("report", *flags)).check_returncode()
        return done.stdout

    for command in "fit-bell", "play":
        [refusal] = unpacked(command).stderr.splitlines()
        assert "lacks this command" in refusal
    assert re.search(r"fit_encoder +reused", after_editing("experiments/fit_encoder/chapter.py"))
    assert "fit_encoder again, since the code has changed" in after_editing("models/rules.py")


def test_the_notebook_runs_and_shows_its_figures(monkeypatch, tmp_path):
    notebook = nbformat.read(Path(__file__).parents[3] / "docs" / "moons.ipynb", 4)
    [cell] = (cell for cell in notebook.cells if "lab.fit_moons()" in cell.source)
    cell.source = cell.source.replace("fit_moons()", "fit_moons(seeds=2, epochs=10)")
    monkeypatch.chdir(tmp_path)
    NotebookClient(notebook, timeout=120).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert sum("image/png" in output.get("data", ()) for output in outputs) == 3
