import numpy as np
import pytest
from sklearn import datasets, linear_model, neural_network
from sklearn.compose import TransformedTargetRegressor
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from perceptron_lab import MLPClassifier, MLPRegressor, PerceptronClassifier

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@parametrize_with_checks(
    [PerceptronClassifier(), PerceptronClassifier("delta"), MLPClassifier(), MLPRegressor()]
)
def test_scikit_learns_common_checks_pass(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("name", "ours", "theirs"),
    [
        *(
            (name, *pair)
            for name in ("iris", "wine", "breast_cancer", "digits")
            for pair in [
                (MLPClassifier, neural_network.MLPClassifier),
                (PerceptronClassifier, linear_model.Perceptron),
            ]
        ),
        ("diabetes", MLPRegressor, neural_network.MLPRegressor),
    ],
)
def test_default_scores_reach_those_of_scikit_learn_on_scaled_data(name, ours, theirs):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    y = (y - y.mean()) / y.std() if name == "diabetes" else y
    models = (make_pipeline(StandardScaler(), kind(random_state=0)) for kind in (ours, theirs))
    folds = KFold(3, shuffle=True, random_state=0)
    mine, rival = (cross_val_score(model, X, y, cv=folds) for model in models)
    assert mine.mean() >= rival.mean() - 0.02


def test_they_nest_in_a_pipeline_a_target_transform_and_a_grid_search():
    X, y = datasets.make_friedman1(300, random_state=0)
    pipeline = make_pipeline(StandardScaler(), MLPRegressor(random_state=0))
    model = TransformedTargetRegressor(pipeline, func=np.log1p, inverse_func=np.expm1)
    search = GridSearchCV(model, {"regressor__mlpregressor__alpha": [0.1, 1000]}, cv=2).fit(X, y)
    assert list(search.best_params_.values()) == [0.1]
    assert search.best_score_ > 0.6


@pytest.mark.parametrize("weights", [None, "whole", "fractional"])
@pytest.mark.parametrize("solver", ["adam", "sgd", "lm"])
def test_alpha_and_the_weights_mean_what_scikit_learns_do(solver, weights):
    X, y = datasets.make_regression(60, 3, noise=30, random_state=0)
    rng = np.random.default_rng(0)
    weights = {None: None, "whole": rng.integers(0, 4, 60), "fractional": rng.lognormal(size=60)}[
        weights
    ]
    X = 10 + 3 * StandardScaler().fit(X, sample_weight=weights).transform(X)
    long = {"max_iter": 400, "tol": 0, "n_iter_no_change": 400}
    ours = MLPRegressor((), solver=solver, alpha=20, random_state=0, **long).fit(X, y, weights)
    ridge = linear_model.Ridge(20 * 3**2).fit(X, y, weights)
    assert ours.predict(X) == pytest.approx(X @ ours.coefs_[0][:, 0] + ours.intercepts_[0])
    assert ours.coefs_[0][:, 0] == pytest.approx(ridge.coef_, rel=0.01)


def test_converged_means_no_errors_on_off_centre_unscaled_points():
    X, y = datasets.make_blobs(200, centers=[(5000, 1), (5008, 1)], cluster_std=0.8, random_state=0)
    model = PerceptronClassifier().fit(X, y)
    assert model.score(X, y) == 1
    assert model.loss_curve_[-1] == 0
    assert len(model.learning_curves_) == model.n_iter_ + 1
    assert model.decision_function(X) == pytest.approx(X @ model.coef_[0] + model.intercept_)
    assert model.predict(X[:1]).shape == (1,)
    assert PerceptronClassifier(fit_intercept=False).fit(X, y).intercept_ == 0


def test_a_huge_rate_is_reported_as_divergence():
    X, y = datasets.load_diabetes(return_X_y=True)
    with pytest.raises(FloatingPointError, match="diverged"):
        MLPRegressor(solver="sgd", learning_rate_init=1e4).fit(X, y)
