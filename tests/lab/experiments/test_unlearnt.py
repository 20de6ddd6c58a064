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


def test_networks_that_decay_to_nothing_have_not_converged():
    result = lab.fit_two_layer(seeds=2, layers=(2, 4), batch_size="full", weight_decay=0.5)
    collapsed = result.table[result.table["train_mse"] > 0.99]
    assert set(collapsed["data"]) >= {"XOR"} and collapsed["converged_epoch"].isna().all()
    assert "On XOR, most networks have not learnt" in result.findings["smallest"]
    assert "epochs on XOR" not in result.findings["epochs"]


def test_the_bell_tells_of_widths_that_fail_at_a_high_rate():
    some = lab.fit_bell(seeds=4, layers=(3, 10, 25), lr=0.1, epochs=500)
    errors = some.summary["grid_mse_median"]
    assert errors[25] > 100 * errors[10] and "25 do worse" in some.findings["narrow"]
    every = lab.fit_bell(seeds=3, layers=(3, 25), lr=0.3, epochs=300)
    assert min(every.summary["grid_mse_median"].values()) > every.summary["constant_mse"]
    assert list(every.findings) == ["unlearnt"]


def test_a_diverged_boundary_is_not_drawn_and_decides_nothing():
    result = lab.fit_perceptron(seeds=2, lr=0.01, batch_size="full", epochs=30)
    assert "divergence leaves the question open" in result.findings["bias"].lower()
    figure = result.figures["boundaries"]
    first = result.table.query("study == 'rules' and seed == 0 and status == 'diverged'")
    blank = [line for ax in figure.axes for line in ax.lines if not len(line.get_xdata())]
    assert len(blank) == len(first) > 0 and "that diverged" in figure.get_suptitle()


def test_an_encoder_that_never_succeeds_shows_its_best_code():
    result = lab.fit_encoder(seeds=10, epochs=100)
    assert result.tables["codes"]["hidden_signs"].nunique() == result.table["distinct_codes"].max()


def test_an_encoder_that_succeeds_at_once_has_learnt():
    assert "in all 5 runs" in lab.fit_encoder(inputs=2, layers=1, seeds=5).findings["success"]


def test_stopping_is_told_of_the_networks_that_did_not_diverge():
    result = lab.fit_mackey(optimizer="sgd", lr=2.2, epochs=60)
    sound = result.table[result.table["status"] != "diverged"]
    assert 0 < len(sound) < len(result.table)
    told = f"did not diverge stops after {sound['epochs'].median():g} epochs"
    assert told in result.findings["early_stopping"]


def test_no_decay_is_the_best_where_networks_diverge_with_each():
    grid = {"first_layer": 4, "layers": (2, 4), "noise": (0.03, 0.3), "weight_decay": (0, 0.01)}
    found = lab.sweep_noise(seeds=4, optimizer="sgd", lr=2.5, epochs=100, **grid).findings
    assert found["trend"].startswith("No weight decay can be called the best")
    assert "clear winner" not in found["depth"]
