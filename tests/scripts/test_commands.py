import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient

import perceptron_lab as lab
from perceptron_lab.experiments.fit_mackey.settings import FitMackey
from perceptron_lab.experiments.fit_perceptron.settings import FitPerceptron
from perceptron_lab.experiments.fit_series.settings import FitSeries
from perceptron_lab.scripts import cli
from perceptron_lab.scripts.main import COMMANDS


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("name", COMMANDS)
def test_help_imports_no_torch(name):
    path = Path(__file__).parents[2] / "scripts" / f"{name.replace('-', '_')}.py"
    command = [sys.executable, "-X", "importtime", path, "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--out" in done.stdout
    assert "torch" not in done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--layers 0", "--layers"),
        ("--layers 99999", "at most 1,024"),
        ("--layers eight", "whole number"),
        ("--noise -0.1", "--noise"),
        ("--weight-decay nan", "finite"),
        ("--seeds 1e9", "--seeds"),
        ("--optimizer newton", "lm or adam or sgd"),
        ("--lags 5 5", "twice"),
        ("--lr 0.1", "no --lr"),
        ("--layers 64 64 --optimizer lm", "at most 2,000 weights"),
        ("--layers 1024 1024 --seeds 500", "limit"),
        ("--device cuda:99", "--device"),
        ("--out file", "is a file"),
        ("--out file/run", "cannot write"),
        ("--out .", "already used"),
        (f"--layers {'x' * 500}", f"not {'x' * 60}…"),
        ("--start 0", "constant"),
        ("--colour red", "--colour"),
    ],
)
def test_a_bad_value_gets_one_line_and_leaves_nothing(
    arguments, cause, tmp_path, monkeypatch, capfd
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("gc.freeze", lambda: None)
    (tmp_path / "file").touch()
    with pytest.raises(SystemExit, match="2"):
        cli.command(FitMackey, arguments.split())
    [line] = capfd.readouterr().err.splitlines()
    assert cause in line
    assert {path.name for path in tmp_path.rglob("*")} <= {"file", "runs"}


@pytest.mark.parametrize(
    "settings",
    [
        FitSeries(Path("my $file.csv"), column="a; b", lags=(3, 0)),
        FitPerceptron(no_bias=True, batch_size=("full", 8), separable_means=(-1, 0, 1e-7, 2)),
    ],
)
def test_a_runs_command_reproduces_its_settings(settings):
    _, name, *arguments = shlex.split(settings.command())
    assert cli.parse(COMMANDS[name], arguments, None) == settings


def test_a_normal_run_prints_its_table_and_no_warning(script, tmp_path):
    process = script("fit_mackey", "--layers", 4, "--seeds", 2)
    output, errors = process.communicate()
    assert (process.returncode, errors) == (0, "")
    assert "persistence" in output
    python, *_, logs = shlex.split(output.splitlines()[0].removeprefix("Curves: "))
    assert python == sys.executable
    assert Path(logs, "validation").is_dir()
    assert len(list(tmp_path.glob("runs/*/summary.json"))) == 1


def test_the_hand_derived_experiments_import_no_lightning():
    names = "perceptron", "two_layer", "encoder", "bell", "moons"
    imports = ", ".join(f"perceptron_lab.experiments.fit_{name}.run" for name in names)
    imports += ", perceptron_lab.experiments.runner"
    program = f"import sys, {imports}; print('lightning' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b"False"


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_training_exits_non_zero_and_leaves_only_the_curves(
    script, tmp_path, number
):
    endless = "--optimizer", "sgd", "--epochs", 100_000, "--patience", 100_000
    # A shell starts its background jobs with Ctrl-C switched off.
    armed = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    process = script("fit_mackey", *endless, "--out", "run", **armed)
    wait_for((tmp_path / "run" / "tensorboard" / "validation").exists)
    process.send_signal(number)
    assert len(process.communicate()[1].splitlines()) == 1
    assert process.returncode == 128 + number
    assert {path.name for path in (tmp_path / "run").iterdir()} == {"settings.json", "tensorboard"}


def test_a_killed_sweep_resumes_to_the_same_table(script, tmp_path):
    process = script("sweep_mackey", "--seeds", 2, "--weight-decay", 0, 0.001, "--out", "run")
    wait_for(lambda: list(tmp_path.glob("run/populations/*.pt")))
    process.kill()
    process.communicate(timeout=60)  # the pipes close only once the workers are gone too
    assert not (tmp_path / "run" / "summary.json").exists()
    settings = {"seeds": 2, "weight_decay": (0, 0.001)}
    resumed = lab.sweep_mackey(**settings, jobs=1, out=tmp_path / "run")
    pd.testing.assert_frame_equal(resumed.table, lab.sweep_mackey(**settings).table)


@pytest.mark.parametrize("encoding", ["cp932", "cp1252", "ascii"])
def test_help_is_readable_in_any_encoding(encoding):
    def help_of(*command):
        main = [sys.executable, "-m", "perceptron_lab.scripts.main", *command, "--help"]
        environment = {**os.environ, "PYTHONIOENCODING": encoding}
        return subprocess.check_output(main, env=environment).decode(encoding)

    for text in help_of(), help_of("fit-mackey"), help_of("fit-two-layer"):
        assert "?" not in text
        assert "\\" not in text
    assert ("λ" if encoding == "cp932" else "lambda") in help_of("fit-mackey")


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX file descriptors")
@pytest.mark.parametrize("closed", ["by its reader", "from the start"])
def test_a_closed_output_loses_no_run(script, tmp_path, closed):
    options = {"preexec_fn": lambda: os.close(1)} if closed == "from the start" else {}
    process = script("fit_encoder", "--seeds", 2, "--epochs", 5, "--out", "run", **options)
    process.stdout.close()
    with process.stderr:
        assert (process.stderr.read(), process.wait()) == ("", 0)
    assert (tmp_path / "run" / "summary.json").exists()


def test_a_script_runs_in_a_notebook(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = Path(__file__).parents[2] / "scripts" / "fit_mackey.py"
    cell = nbformat.v4.new_code_cell(f'%run "{path}" --epochs 3 --out "my run"')
    notebook = NotebookClient(nbformat.v4.new_notebook(cells=[cell]), timeout=120).execute()
    printed = "".join(output.text for output in notebook.cells[0].outputs)
    assert "persistence" in printed
    assert "my run/tensorboard'" in printed


def test_a_program_that_runs_a_script_keeps_its_own_exit_status(tmp_path):
    path = Path(__file__).parents[2] / "scripts" / "fit_encoder.py"
    program = f"import runpy; runpy.run_path({str(path)!r}, run_name='__main__'); exit(7)"
    command = [sys.executable, "-c", program, "--seeds", "1", "--epochs", "1"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 7


def test_a_command_run_as_a_module_skips_pythons_clean_up_too(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import atexit\natexit.register(print, 'slowly')")
    line = [sys.executable, "-m", "perceptron_lab.scripts.main", "fit-encoder", "--epochs", "1"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run(line, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert "Files:" in done.stdout and "slowly" not in done.stdout
