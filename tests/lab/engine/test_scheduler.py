import os
from dataclasses import replace

import pandas as pd
import pytest

from perceptron_lab import InputError
from perceptron_lab.engine import scheduler, sizing
from perceptron_lab.engine.lightning_loop import LightningJob
from perceptron_lab.engine.listeners import Listener, listening
from perceptron_lab.experiments.sweep_mackey.settings import SweepMackey
from perceptron_lab.forecasting.candidates import Candidate, train_candidates
from perceptron_lab.forecasting.mackey import mackey_problem
from perceptron_lab.forecasting.sweeps import ranked

SETTINGS = SweepMackey(seeds=3, epochs=12, jobs=1)
NOISY = replace(mackey_problem(SETTINGS), noise=0.05)
CANDIDATES = [Candidate(NOISY, layers, [0, 1e-3]) for layers in [(2,), (8, 6), (7, 3)]]
KEYS = ["layers", "weight_decay", "seed"]


def same(a, b):
    a, b = (table.sort_values(KEYS, ignore_index=True) for table in (a, b))
    pd.testing.assert_frame_equal(a, b, rtol=1e-4, atol=0)


@pytest.fixture(scope="module")
def expected():
    return train_candidates(CANDIDATES, SETTINGS).table


def test_results_do_not_depend_on_order_workers_or_grouping(expected, monkeypatch):
    monkeypatch.setattr(sizing, "POPULATION_NETWORKS", 4)
    monkeypatch.setattr(scheduler, "WORTH_WORKERS", 0)
    same(train_candidates(CANDIDATES[::-1], replace(SETTINGS, jobs=2)).table, expected)


def test_one_network_alone_equals_itself_in_the_grid(expected):
    alone = train_candidates(
        [Candidate(NOISY, (8, 6), [1e-3])], replace(SETTINGS, seed=2, seeds=1)
    ).table
    same(alone, expected.merge(alone[KEYS]))


class Trained(Listener):
    def __init__(self):
        self.epochs = set()

    def started(self, populations):
        self.count = len(populations)

    def measured(self, population, measurement):
        self.epochs.add(measurement.epoch)


def test_only_missing_and_damaged_populations_are_trained_again(expected, tmp_path, monkeypatch):
    monkeypatch.setattr(sizing, "POPULATION_NETWORKS", 3)
    settings = replace(SETTINGS, out=tmp_path)
    train_candidates(CANDIDATES, settings)
    missing, cut, flipped, *whole = tmp_path.glob("populations/*.pt")
    missing.unlink()
    cut.write_bytes(cut.read_bytes()[:99])
    flipped.write_bytes(flipped.read_bytes().replace(b"val_mse", b"val_msd"))
    with listening(trained := Trained()):
        same(train_candidates(CANDIDATES, settings).table, expected)
    assert (trained.count, len(whole)) == (3, 3)


def test_one_optimiser_trains_the_whole_grid():
    wide = [Candidate(NOISY, (width,), [0]) for width in (70, 72)]
    assert set(train_candidates(wide, SETTINGS).table["optimizer"]) == {"adam"}


def test_divergence_is_counted_and_cannot_win():
    table = pd.DataFrame(
        {"width": [1] * 3 + [2] * 3, "val_mse": [0.1, None, None, 0.5, 0.6, 0.7], "epochs": 1}
    )
    table = table.assign(train_mse=0.0, status=table["val_mse"].isna().map({True: "diverged"}))
    assert ranked(table, ["width"])[["width", "diverged"]].to_numpy().tolist() == [[2, 0], [1, 2]]


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_dask_cluster_gives_the_same_table_despite_losing_a_worker(expected, tmp_path):
    distributed = pytest.importorskip("distributed")
    marker = tmp_path / "a worker died"

    class Fragile(LightningJob):
        def train(self, *arguments):
            if self.layers == (2,) and not marker.exists():
                marker.touch()
                os._exit(1)
            return super().train(*arguments)

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, **local) as cluster,
        pytest.MonkeyPatch.context() as m,
    ):
        m.setattr("perceptron_lab.forecasting.candidates.LightningJob", Fragile)
        settings = replace(SETTINGS, scheduler=cluster.scheduler_address)
        with listening(trained := Trained()):
            same(train_candidates(CANDIDATES, settings).table, expected)
    assert trained.epochs == set(range(13))
    assert marker.exists()


def test_a_bad_scheduler_address_is_named():
    pytest.importorskip("distributed")
    with pytest.raises(InputError, match="no Dask scheduler"):
        train_candidates(CANDIDATES, replace(SETTINGS, scheduler="nonsense://127.0.0.1"))
