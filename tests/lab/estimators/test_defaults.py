"""Data on which a default could fail without a word."""

import numpy as np
import pytest
from sklearn import datasets
from sklearn.linear_model import LogisticRegression, RidgeClassifier

from perceptron_lab import MLPClassifier, MLPRegressor, PerceptronClassifier
from perceptron_lab.estimators.fences import stray_rows

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def test_many_correlated_columns_are_learned():
    rng = np.random.default_rng(0)
    causes = rng.normal(size=(400, 5))
    X = causes @ rng.normal(size=(5, 2000)) + rng.normal(size=(400, 2000))
    y = causes @ rng.normal(size=5)
    assert MLPRegressor(random_state=0).fit(X[:100], y[:100]).score(X[100:], y[100:]) > 0.85


@pytest.mark.parametrize("kind", [MLPClassifier, MLPRegressor])
def test_a_larger_alpha_gives_smaller_weights(kind):
    X, y = datasets.load_wine(return_X_y=True)
    X = (X - X.mean(0)) / X.std(0)
    fits = (kind(alpha=alpha, random_state=0).fit(X, y) for alpha in (1, 10, 100, 1000))
    squares = [sum((W**2).sum() for W in model.coefs_) for model in fits]
    assert squares[0] > squares[1] > squares[2] > squares[3] - 1e-3
    assert squares[3] < 0.1


@pytest.mark.parametrize("seed", range(3))
def test_a_rare_class_is_found(seed):
    rng = np.random.default_rng(seed)
    y = np.arange(24_000) % 200 == 0
    X = rng.normal(size=(24_000, 10))
    X[y, :2] += 3
    model = MLPClassifier(random_state=seed).fit(X[:12_000], y[:12_000])
    assert model.predict(X[12_000:][y[12_000:]]).sum() >= 35


@pytest.mark.parametrize("rows", [200, 201, 402])
def test_rows_that_overflow_the_last_batch_do_no_harm(rows):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 10))
    y = X.sum(1) + rng.normal(size=1000)
    model = MLPRegressor(random_state=0).fit(X[:rows], y[:rows])
    assert model.score(X[rows:], y[rows:]) > 0.86  # the noise leaves 0.91


def test_an_update_that_would_exhaust_the_memory_is_refused():
    X = np.arange(10_000.0)[:, None]
    with pytest.raises(ValueError, match="one update's activities"):
        MLPRegressor(10_000, batch_size=10_000, max_iter=1).fit(X, X[:, 0])


def test_noisy_labels_are_not_learned_by_heart():
    X, y = datasets.make_classification(
        3000, 12, n_informative=6, n_classes=5, n_clusters_per_class=1, flip_y=0.35, random_state=0
    )
    models = MLPClassifier(random_state=0), LogisticRegression()
    ours, linear = (m.fit(X[:1000], y[:1000]).score(X[1000:], y[1000:]) for m in models)
    assert ours > linear


@pytest.mark.parametrize("kind", [MLPClassifier, MLPRegressor])
def test_among_alphas_the_folds_choose_the_fit_that_the_best_gives_alone(kind):
    X = np.random.default_rng(0).normal(size=(120, 2))
    y = X.prod(1) if kind is MLPRegressor else X.prod(1) > 0
    chosen, alone = (
        kind(16, alpha=alphas, max_iter=60, random_state=0).fit(X, y)
        for alphas in ([1000, 0.01, 100], [0.01])
    )
    assert (chosen.alpha_, chosen.n_iter_) == (0.01, alone.n_iter_)
    np.testing.assert_allclose(chosen.coefs_[0], alone.coefs_[0], atol=1e-3)
    assert chosen.score(X, y) > 0.85


def test_validation_holds_each_class_in_proportion():
    X, y = np.zeros((200, 1)), np.arange(200) < 20
    for seed in range(5):
        model = MLPClassifier(early_stopping=True, random_state=seed).fit(X, y)
        assert model.best_validation_score_ == pytest.approx(0.9)


def test_the_delta_rule_reaches_least_squares_on_many_classes():
    X, y = datasets.make_blobs(3000, 10, centers=100, random_state=0)
    exact = RidgeClassifier(1e-6).fit(X, y).score(X, y)
    assert PerceptronClassifier("delta").fit(X, y).score(X, y) >= exact - 0.02


@pytest.mark.parametrize("seed", range(10))
def test_descent_crosses_the_plateau_of_xor(seed):
    X, y = [[-1, -1], [-1, 1], [1, -1], [1, 1]], [0, 1, 1, 0]
    model = MLPClassifier((4,), "phi", solver="sgd", max_iter=5000, random_state=seed)
    assert model.fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", [MLPClassifier, MLPRegressor, PerceptronClassifier])
def test_two_wild_rows_do_no_harm(kind, seed):
    X = np.random.default_rng(seed).normal(size=(1000, 5))
    y = X[:, 0] - X[:, 1] if kind is MLPRegressor else X[:, 0] > X[:, 1]
    X[:2] = 999
    assert kind(random_state=seed).fit(X[:500], y[:500]).score(X[500:], y[500:]) > 0.94


def test_a_huge_input_with_a_huge_target_is_no_mistake():
    X = np.random.default_rng(0).normal(size=(400, 1))
    X[:3, 0] = 300, 600, 900
    model = MLPRegressor(random_state=0, early_stopping=False).fit(X, 2 * X[:, 0])
    assert model.predict([[450]]) == pytest.approx(900, rel=0.1)


def zero_inflated(rng, rows):
    X = rng.lognormal(3, 1, (rows, 10)) * (rng.random((rows, 10)) < 0.06)
    return X, X.sum(1) + rng.normal(0, 10, rows)


def long_tailed(rng, rows):
    X = rng.lognormal(0, 1.5, (rows, 20))
    return X, X.sum(1) + rng.normal(size=rows)


@pytest.mark.parametrize("make", [zero_inflated, long_tailed])
def test_far_values_that_tell_of_the_target_are_kept(make):
    X, y = make(np.random.default_rng(0), 3000)
    assert MLPRegressor(random_state=0).fit(X[:1000], y[:1000]).score(X[1000:], y[1000:]) > 0.9


def test_partial_fit_scales_by_all_the_rows_so_far():
    rng = np.random.default_rng(0)
    X = 1.0 * (rng.random((1000, 5)) < 0.005)
    y, model = X.sum(1), MLPRegressor(random_state=0)
    for rows in np.split(np.arange(1000), 20):
        model.partial_fit(X[rows], y[rows])
    whole = MLPRegressor(random_state=0).partial_fit(X, y)
    assert model.input_scale_ == pytest.approx(whole.input_scale_)


def test_repeated_rows_do_not_mislead_early_stopping():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2300, 10))
    y = X[:, 0] + rng.normal(size=2300)
    model = MLPRegressor(random_state=0).fit(X[:300], y[:300], sample_weight=np.full(300, 3))
    assert model.score(X[300:], y[300:]) > 0.35  # of at most 0.5


@pytest.mark.parametrize(("scale", "stray"), [(1, 999), (0.001, 1)])
def test_a_stray_value_in_the_row_of_the_largest_target_is_tamed(scale, stray):
    normal = np.random.default_rng(0).normal(size=(1400, 4))
    X, y = scale * (10 + normal), normal[:, 0] ** 2 + normal[:, 1]
    X[y[:400].argmax(), 0] = stray
    assert MLPRegressor(random_state=0).fit(X[:400], y[:400]).score(X[400:], y[400:]) > 0.9


@pytest.mark.parametrize("typos", [[5], [5, 50, 150]])
def test_a_few_mistyped_targets_do_no_harm(typos):
    X = np.random.default_rng(0).uniform(size=(900, 4))
    y = 10 + np.sin(3 * X[:, 0]) + X[:, 1] * X[:, 2]
    y[typos] *= 100
    model = MLPRegressor(random_state=0).fit(X[:400], y[:400])
    assert model.score(X[400:], y[400:]) > 0.95 and model.stray_rows_.tolist() == typos


def test_rare_flags_and_their_meeting_explain_a_far_target():
    noise, rows = np.random.default_rng(0).normal(size=(300, 3)), np.arange(300)

    def strays(*flags):
        X, y = np.column_stack([noise[:, 1:], *flags]), noise[:, 0] + 2000 * (rows < 4)
        return MLPRegressor(random_state=0).fit(X, y).stray_rows_.tolist()

    assert strays() == [0, 1, 2, 3]
    assert strays(rows < 2, (rows >= 2) & (rows < 4)) == []
    assert strays(rows < 5) == []
    assert strays(rows < 35, (rows < 4) | (rows > 270)) == []


def test_rare_large_targets_that_recur_or_have_a_cause_are_learnt():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(2000, 3)), rng.normal(size=2000)
    jackpots = y + 1000 * (np.arange(2000) < 20)
    model = MLPRegressor(random_state=0).fit(X, jackpots)
    assert model.predict(X).mean() > jackpots.mean() / 2
    X[:, 0] = np.arange(2000) < 4
    assert MLPRegressor(random_state=0).fit(X, y + 500 * X[:, 0]).predict(X[:1]) > 300


def test_a_whole_row_of_codes_is_left_out():
    table = np.random.default_rng(0).normal(size=(600, 4))
    table[:, 3] = table[:, 0] - table[:, 1]
    table[0] = 999
    X, y = table[:, :3], table[:, 3]
    assert MLPRegressor(random_state=0).fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.95


def test_a_stray_value_in_one_batch_does_no_lasting_harm():
    X = np.random.default_rng(0).normal(size=(3, 400, 4))
    y = 2 * X[..., 0] + X[..., 1]
    X[1, 0, 0] = 999
    model = MLPRegressor(random_state=0).fit(X[0], y[0])
    for batch in 1, 0, 0, 0, 0, 0:
        model.partial_fit(X[batch], y[batch])
    assert model.score(X[2], y[2]) > 0.95


def test_a_long_tail_is_seldom_taken_for_a_mistake():
    rng = np.random.default_rng(0)
    samples = (rng.lognormal(0, 2, (400, 1)) for _ in range(200))
    found = [len(stray_rows(rng.normal(size=(400, 3)), y, np.ones(400))) for y in samples]
    assert np.mean(found) < 0.04


def test_strays_are_judged_among_the_rows_that_count_and_not_batch_by_batch():
    rng = np.random.default_rng(0)
    X, y, weights = rng.normal(size=(300, 2)), rng.normal(size=300), np.ones(300)
    y[:10], weights[:10], y[20] = -9999, 0, 5000
    assert MLPRegressor().fit(X, y, weights).stray_rows_.tolist() == [20] and weights[20] == 1
    weights[20] = 500
    assert not len(stray_rows(X, y[:, None], weights))
    assert MLPRegressor().partial_fit(X[10:], y[10:]).target_mean_ == pytest.approx(y[10:].mean())
