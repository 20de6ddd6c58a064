import numpy as np

from perceptron_lab.benchmarks.race import Contest, Entrant, race
from perceptron_lab.experiments import runner
from perceptron_lab.experiments.benchmark.settings import Benchmark


def test_a_peer_is_compared_with_our_fastest_entry_of_no_worse_error():
    ours = [Entrant("quick", lambda: (0.5, 1), True), Entrant("good", lambda: (0.2, 4), True)]
    peers = [Entrant("peer", lambda e=error: (e, 4), scale=2) for error in (0.6, 0.3, 0.1)]
    speed_ups = race(Contest("test", "error", ours + peers), 2)["speed_up"]
    np.testing.assert_array_equal(speed_ups, [np.nan, np.nan, 8, 2, np.nan])


def test_every_entrant_learns_and_the_same_rule_gives_the_same_error():
    table = runner.run(Benchmark(quick=True, only=("mackey", "rules", "estimators"))).table
    assert table["contest"].nunique() == 5
    assert table["error"].between(0, 0.7, "neither").all()
    assert table[table["contest"].str.contains("Mackey")]["error"].max() < 0.02
    assert np.ptp(table[table["contest"].str.contains("delta")]["error"]) < 0.03
