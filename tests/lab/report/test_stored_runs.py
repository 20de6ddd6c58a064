"""Folders that release 0.1.0 wrote, less the pictures, curves and pages, which nothing reads.

`finished` and `cut_short` are sweep-mackey with FLAGS, and `report` is report --quick.
"""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import perceptron_lab as lab
from perceptron_lab.experiments import runner
from perceptron_lab.experiments.report.settings import Report

DATA = Path(__file__).parents[2] / "data" / "runs_v1"
FLAGS = {"weight_decay": 0, "seeds": 2, "epochs": 5, "rows": 120, "activation": "phi"}


@pytest.fixture
def stored(tmp_path):
    """A copy, which must end as it began."""

    def contents(folder):
        return {f.relative_to(folder): f.read_bytes() for f in folder.rglob("*") if f.is_file()}

    yield shutil.copytree(DATA, tmp_path / "stored")
    assert contents(tmp_path / "stored") == contents(DATA)


def test_a_stored_run_forecasts_as_it_did_and_gives_its_width_to_the_noise_study(stored):
    then = pd.read_csv(stored / "forecast.csv")
    now = lab.forecast(stored / "finished", steps=len(then)).tables["forecast"]
    pd.testing.assert_frame_equal(now, then, rtol=1e-5)
    noisy = lab.sweep_noise(clean_run=stored / "finished", layers=1, noise=0.1, **FLAGS)
    assert noisy.summary["first_layer"] == 1


def test_the_report_trains_a_stored_run_again_with_its_settings_and_says_why(stored, tmp_path):
    settings = Report(only="sweep-mackey", use=[stored / "finished"], out=tmp_path / "report")
    assert "sweep_mackey again, since the code has changed" in str(runner.run(settings))
    page = (tmp_path / "report" / "report.html").read_text(encoding="utf-8")
    assert "Hidden units are φ(x)" in page
    then, now = (
        pd.read_csv(run / "results.csv")[["width", "weight_decay", "seed"]]
        for run in (stored / "finished", tmp_path / "report" / "sweep_mackey")
    )
    pd.testing.assert_frame_equal(now, then)
    assert runner.run(settings).tables["experiments"]["source"].tolist() == ["reused"]


@pytest.mark.parametrize(
    ("name", "cause"), [("finished", "this run, finished"), ("cut_short", "other code trained")]
)
def test_a_stored_run_is_not_trained_over(stored, name, cause):
    with pytest.raises(lab.InputError, match=cause):
        lab.sweep_mackey(layers=(1, 2), out=stored / name, **FLAGS)


def test_a_stored_report_is_not_written_over(stored):
    with pytest.raises(lab.InputError, match="this run, finished"):
        runner.run(Report(quick=True, out=stored / "report"))
