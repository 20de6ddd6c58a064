import tracemalloc

import pytest

import perceptron_lab as lab


@pytest.mark.parametrize(
    ("run", "settings", "cause"),
    [
        (lab.fit_mackey, {"rows": 1_000_000, "lags": 400}, "one network's patterns"),
        (lab.fit_moons, {"layers": 1024, "points": 1_000_000, "batch_size": "full"}, "activities"),
        (lab.fit_bell, {"layers": range(157, 257), "seeds": 5000}, "the weights"),
        (lab.fit_moons, {"seeds": 5000, "epochs": 100_000}, "the curves"),
    ],
)
def test_what_would_exhaust_the_memory_is_refused_before_it_is_made(run, settings, cause):
    tracemalloc.start()
    try:
        with pytest.raises(lab.InputError, match=cause):
            run(**settings)
        assert tracemalloc.get_traced_memory()[1] < 400e6
    finally:
        tracemalloc.stop()
