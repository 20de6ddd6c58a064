import os
import time
from dataclasses import replace
from functools import partial

import pandas as pd
import pytest

from perceptron_lab import InputError
from perceptron_lab.engine.workers import run_tasks
from perceptron_lab.experiments.sweep_mackey.settings import SweepMackey
from perceptron_lab.forecasting import candidates as engine
from perceptron_lab.forecasting.candidates import Candidate, train_candidates
from perceptron_lab.forecasting.mackey import mackey_problem
from perceptron_lab.forecasting.sweeps import ranked

SETTINGS = SweepMackey(seeds=3, epochs=12, jobs=1)
NOISY = replace(mackey_problem(SETTINGS), noise=0.05)
CELLS = [Candidate(NOISY, layers, [0, 1e-3]) for layers in [(2,), (8, 6), (7, 3)]]
KEYS = ["layers", "weight_decay", "seed"]


def same(a, b):
    a, b = (table.sort_values(KEYS, ignore_index=True) for table in (a, b))
    pd.testing.assert_frame_equal(a, b, rtol=1e-4, atol=0)


@pytest.fixture(scope="module")
def expected():
    return train_candidates(CELLS, SETTINGS).table


def test_results_do_not_depend_on_order_workers_or_grouping(expected, monkeypatch):
    monkeypatch.setattr(engine, "MOST_NETWORKS", 4)
    same(train_candidates(CELLS[::-1], replace(SETTINGS, jobs=2)).table, expected)


def test_one_network_alone_equals_itself_in_the_grid(expected):
    alone = train_candidates(
        [Candidate(NOISY, (8, 6), [1e-3])], replace(SETTINGS, seed=2, seeds=1)
    ).table
    same(alone, expected.merge(alone[KEYS]))


def test_saved_populations_are_not_trained_again(expected, tmp_path, monkeypatch):
    train_candidates(CELLS, SETTINGS, store=tmp_path)
    (tmp_path / "1.pt").unlink()
    trained, fit = [], engine.fit
    monkeypatch.setattr(engine, "fit", lambda p: trained.append(p.sizes) or fit(p))
    same(train_candidates(CELLS, SETTINGS, store=tmp_path).table, expected)
    assert trained == [(5, 8, 6, 1)]


def test_divergence_is_counted_and_cannot_win():
    table = pd.DataFrame(
        {"width": [1] * 3 + [2] * 3, "val_mse": [0.1, None, None, 0.5, 0.6, 0.7], "epochs": 1}
    )
    table = table.assign(train_mse=0.0, status=table["val_mse"].isna().map({True: "diverged"}))
    assert ranked(table, ["width"])[["width", "diverged"]].to_numpy().tolist() == [[2, 0], [1, 2]]


def test_a_worker_that_dies_is_an_error_and_not_a_hang():
    with pytest.raises(OSError, match="worker process died"):
        run_tasks([partial(os._exit, 1), partial(time.sleep, 0.1)], "", jobs=2)


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_dask_cluster_gives_the_same_table_despite_losing_a_worker(expected, tmp_path):
    distributed = pytest.importorskip("distributed")
    marker, fit = tmp_path / "a worker died", engine.fit

    def fit_or_die(population):
        if population.sizes == (5, 2, 1) and not marker.exists():
            marker.touch()
            os._exit(1)
        return fit(population)

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, **local) as cluster,
        pytest.MonkeyPatch.context() as m,
    ):
        m.setattr(engine, "fit", fit_or_die)
        same(train_candidates(CELLS, SETTINGS, scheduler=cluster.scheduler_address).table, expected)
    assert marker.exists()


def test_a_bad_scheduler_address_is_named():
    pytest.importorskip("distributed")
    with pytest.raises(InputError, match="no Dask scheduler"):
        train_candidates(CELLS, SETTINGS, scheduler="nonsense://127.0.0.1")
