import errno
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
import torch

import perceptron_lab as lab
from perceptron_lab import InputError
from perceptron_lab.experiments.fit_mackey.settings import FitMackey
from perceptron_lab.experiments.sweep_mackey.settings import SweepMackey
from perceptron_lab.output import run_folder
from perceptron_lab.output.files import Damaged, atomically, load_tensors, save_tensors, write_csv
from perceptron_lab.output.result import format_table
from perceptron_lab.output.run_folder import claim, new_folder


def test_runs_started_at_once_get_folders_of_their_own(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: new_folder(tmp_path, FitMackey()), range(12)))) == 12


def test_a_used_folder_is_refused_and_left_untouched(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for settings in FitMackey(), SweepMackey():
        with pytest.raises(InputError, match="already used"), claim(tmp_path, settings):
            pass
    assert [file.name for file in tmp_path.iterdir()] == ["notes.txt"]


def test_a_folder_in_use_is_refused(tmp_path):
    with (
        claim(tmp_path, SweepMackey()),
        pytest.raises(InputError, match="still going"),
        claim(tmp_path, SweepMackey()),
    ):
        pass


def test_a_sweep_resumes_with_other_workers_but_not_with_other_settings(tmp_path):
    with claim(tmp_path, SweepMackey(jobs=1)):
        (tmp_path / "populations").mkdir()
    with claim(tmp_path, SweepMackey(jobs=2)):
        pass
    with pytest.raises(InputError, match=r"\(--tau\)"), claim(tmp_path, SweepMackey(tau=17)):
        pass


def test_a_failed_write_keeps_the_old_file(tmp_path):
    (path := tmp_path / "model.ckpt").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomically(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_text_stays_text_in_a_spreadsheet_and_on_a_page(tmp_path):
    table = pd.DataFrame({"name": ["=1+1", "<b>"], "value": [-1.5, 2.0]})
    write_csv(table, tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_text().split() == ["name,value", "'=1+1,-1.5", "<b>,2.0"]
    assert "&lt;b&gt;" in format_table(table, "html")


def test_a_folder_is_named_first_by_what_differs(tmp_path):
    name = new_folder(tmp_path, FitMackey(layers=(4, 3), noise=0.09)).name
    assert name.startswith("layers-4-3_noise-0.09_fit-mackey-20")


def test_a_file_is_synced_before_it_gets_its_name_and_a_failure_names_it(tmp_path, monkeypatch):
    def full_disk(_):
        assert not (tmp_path / "model.ckpt").exists()
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match=r"cannot write .*model\.ckpt: No space"):
        save_tensors({}, tmp_path / "model.ckpt")
    assert not list(tmp_path.iterdir())


def test_no_flipped_bit_changes_what_is_loaded(tmp_path):
    path, weights = tmp_path / "model.ckpt", torch.arange(50.0)
    save_tensors({"weights": weights}, path)
    content, refused = path.read_bytes(), 0
    for place in range(0, len(content), 3):
        flipped = content[place] ^ 1 << place % 8
        path.write_bytes(content[:place] + bytes([flipped]) + content[place + 1 :])
        try:
            assert torch.equal(load_tensors(path)["weights"], weights)
        except Damaged:
            refused += 1
    assert refused > 100


def test_populations_that_other_code_trained_are_not_resumed(tmp_path, monkeypatch):
    with claim(tmp_path, SweepMackey()):
        (tmp_path / "populations").mkdir()
    monkeypatch.setattr(run_folder, "fingerprint", lambda _: "edited")
    with pytest.raises(InputError, match="other code trained"), claim(tmp_path, SweepMackey()):
        pass
    assert (tmp_path / "populations").exists()


def test_a_tilde_is_the_home_folder_and_never_a_folder_of_that_name(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    for out in "~/run", "~draft":
        lab.fit_encoder(seeds=1, epochs=2, out=out)
    assert (tmp_path / "home/run/summary.json").exists()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["home", "~draft"]
