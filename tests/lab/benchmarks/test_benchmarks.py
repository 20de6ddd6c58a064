import numpy as np
import pytest
import torch

from perceptron_lab.benchmarks import commands, jax_peer
from perceptron_lab.benchmarks.race import Contest, Entrant, Outcome, race
from perceptron_lab.experiments import runner
from perceptron_lab.experiments.benchmark.settings import Benchmark
from perceptron_lab.models.rule import Rule


def entrant(name, seconds, validation=np.nan, fresh=np.nan, test=0.5, **options):
    return Entrant(name, lambda: Outcome(test, seconds, validation, fresh), **options)


def test_validation_picks_our_entry_and_the_fresh_stretch_can_only_strike_it_out():
    ours = [
        entrant("defaults", 8, 0.1, 0.2, ours=True),
        entrant("lucky", 1, 0.9, 0.0, test=0.0, ours=True),
        entrant("short", 2, 0.3, 0.4, ours=True),
    ]
    errors = [(0.3, 0.5), (0.3, 0.3), (0.2, 0.3), (0.05, 0.1)]
    peers = [entrant("peer", 8, *pair, scale=2) for pair in errors]
    table = race(Contest("test", "error", ours + peers), 2)[3:]
    assert table["matched_by"].tolist() == ["short", "short", "defaults", "defaults"]
    np.testing.assert_array_equal(table["speed_up"], [8, np.nan, 2, np.nan])
    np.testing.assert_array_equal(table["defaults_speed_up"], [2, 2, 2, np.nan])


def test_times_with_compilation_meet_only_each_other():
    entrants = [
        entrant("first", 3, ours=True, compiling=True),
        entrant("later", 1, ours=True),
        entrant("peer, first", 6, compiling=True),
        entrant("peer, later", 4),
        entrant("peer, more accurate", 4, test=0.4),
    ]
    speed_ups = race(Contest("test", "error", entrants, slack=0.05), 1)["speed_up"]
    np.testing.assert_array_equal(speed_ups, [np.nan, np.nan, 2, 4, np.nan])


def test_a_brief_entrant_on_either_side_is_not_judged_by_its_first_run():
    def running(seconds):
        times = iter(seconds)
        return lambda: Outcome(0.5, next(times))

    entrants = [
        Entrant("ours", running([0.09, 0.01, 0.01, 0.01, 0.01]), ours=True),
        Entrant("peer", running([0.09, 0.03, 0.03, 0.03, 0.03])),
        Entrant("slow peer", running([2.0])),
    ]
    assert race(Contest("test", "error", entrants), 1)["seconds"].tolist() == [0.01, 0.03, 2.0]


def test_commands_are_reported_as_multiples_of_the_import(monkeypatch):
    seconds = iter([2.0, 5.0, 9.0, 4.0, 3.0])
    started = []
    monkeypatch.setattr(commands, "python", lambda *line: started.append(line[:3]))
    monkeypatch.setattr("perceptron_lab.benchmarks.race.timed", lambda f: (f(), next(seconds)))
    result = runner.run(Benchmark(quick=True, only=("commands",)))
    assert [line[-1] for line in started] == ["import lightning", *commands.COMMANDS]
    assert "fit-moons 2.5, sweep-noise 4.5" in result.findings["whole commands"]


def learned(table):
    """Well below the error of a model that has learned nothing."""
    return table["error"] < 0.75 * table["chance_error"]


def test_every_entrant_learns_and_the_same_rule_gives_the_same_error():
    torch.ones(1, requires_grad=True).sum().backward()  # as a notebook may have done
    table = runner.run(Benchmark(quick=True, only=("mackey", "rules", "moons", "estimators"))).table
    assert table["contest"].nunique() == 8
    assert table[~learned(table)].empty
    assert table[table["contest"].str.contains("Mackey")]["fresh_error"].max() < 0.01
    for contest in "delta", "moons":
        assert np.ptp(table[table["contest"].str.contains(contest)]["error"]) < 0.03


@pytest.mark.parametrize("contest", ["rules", "moons"])
def test_an_entrant_that_does_not_train_is_found_out(monkeypatch, contest):
    monkeypatch.setattr(Rule, "course", lambda *_: lambda epochs: None)
    monkeypatch.setattr(jax_peer, "find_spec", lambda _: None)
    table = runner.run(Benchmark(quick=True, only=(contest,))).table
    assert learned(table).tolist() == (~table["ours"]).tolist()
    assert table["speed_up"].isna().all()
