import pytest

import perceptron_lab as lab

SWEEP = {"optimizer": "sgd", "rows": 120, "layers": (1, 2)}


@pytest.mark.parametrize(
    ("run", "settings", "others"),
    [
        (lab.fit_two_layer, {"layers": (1, 2), "points": 20, "batch_size": "full"}, set()),
        (lab.fit_encoder, {}, set()),
        (lab.fit_bell, {"layers": 2}, set()),
        (lab.fit_moons, {"points": 50, "batch_size": "full"}, set()),
        (lab.fit_mackey, SWEEP, set()),
        (lab.sweep_optimizers, SWEEP, set()),
        (lab.sweep_mackey, SWEEP, set()),
        (lab.sweep_layers, SWEEP | {"first_layer": 2}, set()),
        (lab.sweep_noise, SWEEP | {"first_layer": 2, "noise": 0.1}, {"cost"}),
    ],
)
def test_nothing_is_concluded_from_networks_that_have_not_learnt(run, settings, others):
    findings = run(epochs=1, lr=1e-9, seeds=2, **settings).findings
    assert "have not learnt" in findings.pop("unlearnt")
    assert set(findings) == others


@pytest.mark.parametrize(("lr", "cause"), [(1e-9, "have not learnt"), (1e300, "networks diverged")])
def test_the_rules_are_not_compared_if_neither_has_learnt(lr, cause):
    findings = lab.fit_perceptron(epochs=1, lr=lr, seeds=2, batch_size="full").findings
    assert cause in findings["unlearnt"]
    assert not {"speed", "settling", "overlap", "bias"} & set(findings)


def test_a_sweep_says_if_the_epoch_limit_ended_most_of_its_runs():
    result = lab.sweep_mackey(epochs=3, layers=2, weight_decay=0, seeds=2, rows=120)
    assert "The epoch limit ended both runs" in result.findings["cut_short"]
