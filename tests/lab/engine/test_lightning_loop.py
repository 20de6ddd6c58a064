import logging
import os
import signal
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from perceptron_lab.engine import lightning_loop
from perceptron_lab.engine.monitor import Monitor, Stopping
from perceptron_lab.experiments.fit_mackey.settings import FitMackey
from perceptron_lab.forecasting.candidates import Candidate, train_candidates
from perceptron_lab.forecasting.ensemble import predictions
from perceptron_lab.forecasting.mackey import mackey_problem
from perceptron_lab.models.initialise import initialise
from perceptron_lab.models.rules import DeltaRule

PROBLEM = mackey_problem(FitMackey())


def fit(problem=PROBLEM, decay=1e-5, **settings):
    return train_candidates(
        [Candidate(problem, (4,), [decay])], FitMackey(**{"seeds": 3, **settings})
    ).pick()


def test_each_network_has_its_own_patience_and_best_weights():
    rule = DeltaRule(initialise((1, 1), range(3)), 0.1)
    monitor = Monitor(rule, Stopping("val", patience=5))
    for epoch in range(41):
        rule.network.weights[0][:] = epoch
        errors = torch.tensor(
            [abs(epoch - 37), abs(epoch - 10), 1 if epoch < 3 else np.nan]
        ).float()
        monitor.review(epoch, {"train": errors[rule.rows], "val": errors[rule.rows]}, 40)
    history = monitor.history(pd.DataFrame(index=range(3)))
    assert history.network.flat()[:, 0].tolist() == [37, 10, 0]
    assert history.table["status"].tolist() == ["epoch limit", "stopped early", "diverged"]
    assert history.table["epochs"].tolist() == [40, 15, 3]
    assert history.curves["val"][-1, 1] == 5


@pytest.mark.parametrize("optimizer", ["lm", "adam", "sgd"])
def test_the_kept_weights_score_the_lowest_point_of_the_validation_curve(optimizer):
    history = fit(optimizer=optimizer, epochs=43)
    _, inputs, targets = PROBLEM.windows("val")
    errors = ((predictions(history.network, PROBLEM.scaling(), inputs) - targets[0]) ** 2).mean(1)
    assert errors == pytest.approx(history.curves["val_mse"].min(0), rel=1e-3)
    assert errors == pytest.approx(history.table["val_mse"].to_numpy(), rel=1e-3)
    assert (errors < history.curves["val_mse"][0] / 3).all()


def test_fewer_epochs_than_the_validation_interval_still_train():
    assert fit(optimizer="adam", epochs=3).table["best_epoch"].tolist() == [3, 3, 3]


def test_other_values_in_the_test_block_change_no_weight():
    series = PROBLEM.series.copy()
    series[PROBLEM.span("test")] = 99
    changed = fit(replace(PROBLEM, series=series), epochs=8)
    assert torch.equal(changed.network.flat(), fit(epochs=8).network.flat())


def test_weight_decay_shrinks_the_weights():
    free, decayed = (fit(decay=d, epochs=15).network.weights[0][:, :, :-1] for d in (0, 0.01))
    assert decayed.norm() < free.norm() * 0.7


@pytest.mark.parametrize(
    "huge", [{"optimizer": "sgd", "lr": 1e6}, {"optimizer": "adam", "lr": 1e6}, {"decay": 1e300}]
)
def test_a_huge_rate_or_decay_is_divergence(huge):
    with pytest.raises(FloatingPointError, match="every network"):
        fit(epochs=30, **huge)


def test_long_curves_are_thinned_but_keep_their_end(monkeypatch):
    whole = fit(optimizer="adam", epochs=403)
    monkeypatch.setattr(lightning_loop, "DENSE_EPOCHS", 3)
    thinned = fit(optimizer="adam", epochs=403)
    assert len(thinned.epochs) < len(whole.epochs) / 2
    assert thinned.epochs[-1] == 403
    pd.testing.assert_frame_equal(thinned.table, whole.table)


def test_fits_in_several_threads_agree_and_leave_the_log_level_alone():
    logger = logging.getLogger("lightning.pytorch")
    level, filters = logger.level, list(warnings.filters)
    with ThreadPoolExecutor(3) as pool:
        tables = list(pool.map(lambda epochs: fit(epochs=epochs).table, [4, 9, 4, 14]))
    assert (logger.level, warnings.filters) == (level, filters)
    pd.testing.assert_frame_equal(tables[0], tables[2])


def test_a_clusters_variables_change_nothing(monkeypatch):
    expected = fit(epochs=3).table
    for name, value in {"SLURM_NTASKS": "4", "SLURM_PROCID": "2", "RANK": "2"}.items():
        monkeypatch.setenv(name, value)
    pd.testing.assert_frame_equal(fit(epochs=3).table, expected)


def test_ctrl_c_reaches_a_python_caller_and_stays_armed(monkeypatch):
    handler = signal.getsignal(signal.SIGINT)
    monkeypatch.setattr(Monitor, "review", lambda *_: signal.default_int_handler(os.getpid(), None))
    with pytest.raises(KeyboardInterrupt):
        fit()
    assert signal.getsignal(signal.SIGINT) is handler
