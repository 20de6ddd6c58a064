"""What people rely on when they swap these in for scikit-learn's."""

import pickle

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn import datasets, linear_model, neural_network
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import StandardScaler

from perceptron_lab import MLPClassifier, MLPRegressor, PerceptronClassifier

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

X, y = datasets.load_iris(return_X_y=True)
WEIGHTS = np.random.default_rng(0).lognormal(size=150)
KINDS = [MLPClassifier, MLPRegressor, PerceptronClassifier]


def weights_of(model):
    return model.network_.flat().numpy()


def classes(kind):
    return {} if kind is MLPRegressor else {"classes": [0, 1, 2]}


@pytest.mark.parametrize("kind", [MLPClassifier, MLPRegressor])
def test_partial_fits_and_warm_starts_add_up_to_one_fit(kind):
    def make(**changes):
        return kind(8, alpha=0.1, shuffle=False, batch_size=50, random_state=0, **changes)

    whole = make(max_iter=6, warm_start=True).fit(X, y)
    partial, warm = make(), make(max_iter=2, warm_start=True)
    for _ in range(6):
        partial = pickle.loads(pickle.dumps(partial.partial_fit(X, y, **classes(kind))))
    for _ in range(3):
        warm.fit(X, y)
    for model in partial, warm:
        assert weights_of(model) == pytest.approx(weights_of(whole), abs=1e-4)
        assert model.loss_curve_ == pytest.approx(whole.loss_curve_, rel=1e-3)
        assert model.t_ == 900


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("size", [1, 10])
def test_a_stream_of_small_unscaled_batches_is_learned(kind, size):
    inputs, labels = datasets.make_blobs(400, 4, centers=3, random_state=1)
    inputs, model = 1000 + 50 * inputs, kind(random_state=0)
    for start in range(0, 400, size):
        rows = slice(start, start + size)
        model.partial_fit(inputs[rows], labels[rows], **classes(kind))
    assert model.score(inputs, labels) > 0.8


@pytest.mark.parametrize("kind", [MLPClassifier, PerceptronClassifier])
def test_partial_fit_needs_its_classes_and_keeps_to_them(kind):
    with pytest.raises(ValueError, match="classes must be passed"):
        kind().partial_fit(X, y)
    with pytest.raises(ValueError, match="first call lacked"):
        kind().partial_fit(X[:99], y[:99], classes=[0, 1]).partial_fit(X, y)


def test_a_weighted_softmax_equals_weighted_logistic_regression():
    inputs = StandardScaler().fit(X, sample_weight=WEIGHTS).transform(X)
    long = {"max_iter": 1500, "tol": 0, "n_iter_no_change": 100}
    ours = MLPClassifier((), alpha=10, random_state=0, **long).fit(inputs, y, WEIGHTS)
    theirs = linear_model.LogisticRegression(alpha=10).fit(inputs, y, WEIGHTS)
    assert ours.predict_proba(inputs) == pytest.approx(theirs.predict_proba(inputs), abs=0.01)
    assert ours.predict_log_proba(inputs) == pytest.approx(np.log(ours.predict_proba(inputs)))


def test_the_weighted_perceptron_equals_scikit_learns():
    order = np.random.default_rng(0).permutation(150)
    weights, labels = WEIGHTS / WEIGHTS.mean(), y[order] == 2
    inputs = StandardScaler().fit(X[order], sample_weight=weights).transform(X[order])
    ours, theirs = (
        kind(eta0=0.1, shuffle=False).partial_fit(inputs, labels, [False, True], weights)
        for kind in (PerceptronClassifier, linear_model.Perceptron)
    )
    assert ours.coef_ == pytest.approx(theirs.coef_, abs=1e-4)
    assert ours.loss_curve_[0] == pytest.approx(1 - theirs.score(inputs, labels, weights))


def test_the_weighted_delta_rule_reaches_weighted_least_squares():
    ours = PerceptronClassifier("delta", class_weight={0: 1, 1: 2.5, 2: 1}).fit(X[:, :2], y)
    exact = linear_model.RidgeClassifier(0, class_weight={0: 1, 1: 2.5, 2: 1}).fit(X[:, :2], y)
    assert ours.decision_function(X[:, :2]) == pytest.approx(
        exact.decision_function(X[:, :2]), abs=0.1
    )


@pytest.mark.parametrize("name", ["MLPClassifier", "MLPRegressor"])
@pytest.mark.parametrize("early_stopping", [False, True])
def test_scikit_learns_parameters_are_taken_and_its_attributes_given(name, early_stopping):
    theirs = getattr(neural_network, name)(
        hidden_layer_sizes=(5,), activation="logistic", early_stopping=early_stopping, max_iter=9
    )
    ours = {"MLPClassifier": MLPClassifier, "MLPRegressor": MLPRegressor}[name](
        **theirs.get_params()
    )
    for model in theirs, ours:
        model.fit(X, y)
    for attribute in (name for name in vars(theirs) if name.endswith("_")):
        expected, given = getattr(theirs, attribute), getattr(ours, attribute)
        assert (given is None) == (expected is None), attribute
    for attribute in "n_iter_", "t_", "n_layers_", "n_outputs_", "out_activation_":
        assert getattr(ours, attribute) == getattr(theirs, attribute)


@pytest.mark.parametrize("kind", KINDS)
def test_the_limit_warns_tol_stops_and_verbose_narrates(kind, capsys):
    with pytest.warns(ConvergenceWarning, match="max_iter=3"):
        kind(max_iter=3, verbose=True, random_state=0).fit(X, y)
    assert capsys.readouterr().out.count("Iteration") == 3
    rule = {"rule": "delta"} if kind is PerceptronClassifier else {}
    loose, tight = (kind(tol=tol, random_state=0, **rule).fit(X, y) for tol in (0.9, 1e-6))
    assert loose.n_iter_ < tight.n_iter_


@pytest.mark.parametrize("kind", KINDS)
def test_sparse_rows_and_another_order_give_the_same_fit(kind):
    plain = kind(random_state=0).fit(X, y)
    other = kind(random_state=0).fit(X[:9], y[::17]).fit(csr_array(X[::-1]), y[::-1])
    assert np.array_equal(weights_of(plain), weights_of(other))


@pytest.mark.parametrize(
    ("model", "nearest"),
    [
        (MLPRegressor(solver="lbfgs"), "'lm'"),
        (MLPClassifier(solver="lbfgs"), "'adam'"),
        (MLPClassifier(activation="sigmoid"), "'logistic'"),
        (MLPClassifier(activation="ReLU"), "'relu'"),
        (MLPClassifier(learning_rate="invscaling"), "'adaptive'"),
        (MLPClassifier(solver="sgd", nesterovs_momentum=True), "False"),
        (MLPRegressor(loss="poisson"), "'squared_error'"),
    ],
)
def test_a_value_that_is_not_offered_is_refused_with_the_nearest(model, nearest):
    with pytest.raises(ValueError, match=f"the nearest is {nearest}"):
        model.fit(X, y)
