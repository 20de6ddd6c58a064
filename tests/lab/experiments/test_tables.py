import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn import metrics
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import perceptron_lab as lab
from perceptron_lab.experiments.fit_table.findings import verdicts

DATA = Path(__file__).parents[2] / "data"
QUICK = {"layers": 16, "weight_decay": 0.001, "epochs": 60}


def customers(rows, seed=0):
    """They leave if just one holds: a monthly plan, or being a member. No line parts that."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "customer_id": np.arange(rows) * 3,
            "plan": rng.choice(["monthly", "yearly"], rows),
            "member": rng.choice([True, False], rows),
            "spend": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(900, 200, rows).round(2)),
        }
    )
    leaves = (frame["plan"] == "monthly") != frame["member"]
    return frame.assign(label=np.where(leaves, "=leave()", "keep"))


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    customers(100).to_csv(folder / "in.csv", index=False)
    return lab.fit_table(folder / "in.csv", target="label", out=folder / "run", **QUICK)


def test_a_classifier_is_scored_beside_its_baselines(fitted):
    scores = fitted.tables["scores"].set_index("model")
    assert scores.loc["network", "error"] < 0.03 and scores.loc["linear model", "error"] > 0.2
    largest = customers(100)["label"].value_counts(normalize=True).max()
    assert scores.loc["largest class", "accuracy"] == pytest.approx(largest, abs=0.03)
    assert "is better than a linear model" in fitted.findings["linear"]
    assert "Left out customer_id" in fitted.findings["read"]
    assert fitted.tables["confusion"].iloc[:, 1:].to_numpy().trace() == round(
        100 * scores.loc["network", "accuracy"]
    )


def test_the_run_has_its_figure_and_its_curves(fitted):
    assert (fitted.folder / "confusion.png").stat().st_size > 5000
    for run in "training", "validation":
        events = EventAccumulator(str(fitted.folder / "tensorboard" / run)).Reload()
        assert len(events.Scalars("curves/cross_entropy")) > 5


def test_predict_matches_columns_by_name_and_keeps_the_order(fitted, tmp_path):
    new = customers(30, seed=1)
    given = (
        new.drop(columns="label").iloc[:, ::-1].rename(columns=str.upper).assign(prediction="@x")
    )
    given.to_csv(tmp_path / "new.csv", index=False, sep=";", decimal=",")
    lab.predict(fitted.folder, tmp_path / "new.csv", out=tmp_path / "out")
    written = pd.read_csv(tmp_path / "out" / "predictions.csv")
    assert written["prediction"].tolist() == new["label"].str.replace("=", "'=").tolist()
    assert written["CUSTOMER_ID"].tolist() == new["customer_id"].tolist()
    assert set(written["prediction (given)"]) == {"'@x"}
    np.testing.assert_allclose(written.filter(like="probability_").sum(axis=1), 1)


def test_a_row_is_predicted_alike_alone_and_among_odd_ones(fitted):
    new = customers(6, seed=2)
    new.loc[1, "plan"], new.loc[2, "spend"], new.loc[3, "spend"] = "weekly", -999, 1e6
    together = lab.predict(fitted.folder, new)
    alone = [lab.predict(fitted.folder, new[i : i + 1]).tables["predictions"] for i in range(6)]
    np.testing.assert_allclose(
        pd.concat(alone)["probability_keep"], together.tables["predictions"]["probability_keep"]
    )
    for words in "weekly (1 of 6 rows)", "-999 stands for a gap", "far outside":
        assert words in together.findings["cells"]


def test_predict_refuses_a_missing_column_and_a_word_for_a_number(fitted):
    with pytest.raises(lab.InputError, match="needs the columns spend"):
        lab.predict(fitted.folder, customers(5).drop(columns="spend"))
    with pytest.raises(lab.InputError, match="row 1 of column spend: 'much'"):
        lab.predict(fitted.folder, customers(5).assign(spend="much"))


def test_a_regressor_learns_a_curve_and_its_scores_are_scikit_learns(tmp_path):
    x = np.random.default_rng(0).uniform(-2, 2, 150)
    frame = pd.DataFrame({"x": 1000 + x, "y": 5e4 + 1e3 * x**2})
    result = lab.fit_table(frame, target="y", out=tmp_path / "run", layers=32)
    held_out = pd.read_csv(tmp_path / "run" / "held_out.csv")
    np.testing.assert_allclose(held_out["target"], frame["y"])
    summary = json.loads((tmp_path / "run" / "summary.json").read_text(encoding="utf-8"))
    pair = held_out["target"], held_out["prediction"]
    assert summary["test_r2"] == pytest.approx(metrics.r2_score(*pair))
    assert summary["test_mae"] == pytest.approx(metrics.mean_absolute_error(*pair))
    assert summary["test_r2"] > 0.97 > 0.1 > summary["scores"]["linear model"]["r2"]
    assert "residuals" in result.figures
    assert str(result).split()[:4] == ["model", "RMSE", "MAE", "R²"]
    predicted = lab.predict(result.folder, pd.DataFrame({"x": [1001.0, 1000]})).tables[
        "predictions"
    ]
    assert predicted["prediction"].tolist() == pytest.approx([51_000, 50_000], abs=200)


def test_a_verdict_that_the_rmse_does_not_show_names_its_ground():
    y, errors = np.zeros(200), {"network": 2.0, "linear model": 1.0, "mean": 900.0}
    outputs = {name: np.full((200, 1), error) for name, error in errors.items()}
    outputs["network"][0], outputs["linear model"][0] = 1001, 1000
    findings = verdicts(outputs, y, SimpleNamespace(classes=(), targets=y))
    assert findings["linear"].endswith("(an RMSE of 70.72), judged by the absolute errors.")
    assert findings["baseline"] == "It is better than the mean (an RMSE of 900)."


def test_no_skill_is_claimed_on_noise_sorted_by_class():
    noise = np.random.default_rng(0).normal(size=(100, 3))
    frame = pd.DataFrame(noise, columns=list("abc")).assign(no=range(100), y=[0] * 90 + [1] * 10)
    result = lab.fit_table(frame, target="y", **QUICK)
    assert "better than the largest class, 0" in result.findings["baseline"]
    assert "is better" not in result.findings["baseline"]
    held_out = result.tables["held_out"]
    balanced = metrics.balanced_accuracy_score(held_out["target"], held_out["prediction"])
    assert result.summary["test_balanced_accuracy"] == pytest.approx(balanced)


def test_a_held_out_row_has_no_effect_on_its_own_prediction_but_is_in_the_saved_model():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 2)), columns=["x", "y"])
    changed = frame.assign(y=frame["y"].mask(frame.index == 7, 5))
    a, b = (lab.fit_table(each, target="y", **QUICK) for each in (frame, changed))
    assert a.tables["held_out"]["prediction"][7] == b.tables["held_out"]["prediction"][7]
    assert b.model.outputs(frame[7:8]) > a.model.outputs(frame[7:8])


@pytest.mark.parametrize(
    ("frame", "target", "message"),
    [
        (customers(20), None, "--target; the columns are customer_id, plan"),
        (customers(6).assign(label=list("ababab")), "label", "6 rows, and a test needs 10"),
        (customers(20).assign(label=["a"] * 19 + ["b"]), "label", "two classes with at least 4"),
        (customers(20).assign(label="a"), "label", "same value in every row"),
        (customers(40)[["customer_id", "label"]], "label", "no column is left"),
    ],
)
def test_a_table_that_cannot_be_fitted_is_refused(frame, target, message):
    with pytest.raises(lab.InputError, match=message):
        lab.fit_table(frame, target=target)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda state: state.pop("encoding"), "is damaged"),
        (lambda state: state["classes"].append("third"), "is damaged"),
        (lambda state: state["inputs"].pop(), "is damaged"),
        (lambda state: state["weights"].reverse(), "is damaged"),
        (lambda state: state["weights"][0].fill_(np.nan), "is damaged"),
        (lambda state: state.update(format_version=2), "needs a newer release"),
    ],
)
def test_a_damaged_model_is_refused(fitted, tmp_path, change, message):
    state = torch.load(fitted.folder / "model.ckpt", weights_only=True)
    change(state)
    torch.save(state, tmp_path / "model.ckpt")
    with pytest.raises(lab.InputError, match=message):
        lab.predict(tmp_path, customers(3))


def test_a_forecaster_is_sent_to_its_own_command():
    with pytest.raises(lab.InputError, match="forecast command"):
        lab.predict(DATA / "model_v1.ckpt", customers(3))


def test_a_stored_version_1_model_still_predicts():
    """It computes 10 + relu(2x − 1) − relu([x is empty] + 3·[c is b]), and x's median is 4."""
    new = pd.DataFrame({"c": ["a", "B", "new"], "x": [3, None, 0]})
    predicted = lab.predict(DATA / "table_v1.ckpt", new).tables["predictions"]
    assert predicted["prediction"].tolist() == [15, 13, 9.25]


def test_predict_knows_resaved_categories_and_refuses_another_unit(tmp_path):
    rng = np.random.default_rng(0)
    store, open_, rate = rng.integers(1, 4, 60), rng.random(60) < 0.5, rng.integers(10, 40, 60)
    resaved = pd.DataFrame({"store_id": store, "open": open_, "rate": rate, "mass": rate % 7})
    typed = pd.DataFrame(
        {
            "store_id": [f"{n:03}" for n in store],
            "open": np.where(open_, "Yes", "No"),
            "rate": [f"{n}%" for n in rate],
            "mass": [f"{n % 7} kg" for n in rate],
        }
    )
    lab.fit_table(typed.assign(y=store * 9.5 + open_ * rate), target="y", out=tmp_path, **QUICK)

    def predicted(frame):
        return lab.predict(tmp_path, frame).tables["predictions"]["prediction"].tolist()

    assert predicted(resaved) == predicted(typed)
    for other in {"rate": rate / 100}, {"mass": "3 lbs"}:
        with pytest.raises(lab.InputError, match="another unit than the fit"):
            predicted(typed.assign(**other))


def test_more_categories_than_get_an_input_are_still_learnt():
    rng = np.random.default_rng(0)
    town, x = rng.integers(150, size=3000), rng.normal(size=3000)
    frame = pd.DataFrame({"town": [f"t{n}" for n in town], "x": x, "y": 3 * np.sin(7 * town) + x})
    scores = lab.fit_table(frame, target="y", **QUICK).summary["scores"]
    assert scores["network"]["rmse"] < 1.15 * scores["linear model"]["rmse"]


def test_the_saved_model_treats_a_wild_input_as_its_training_did(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 2)), columns=["a", "b"])
    frame["y"] = frame["a"] + frame["b"]
    frame.loc[:1, "a"] = 400, 700
    run = lab.fit_table(frame, target="y", out=tmp_path, **QUICK).folder
    new = pd.DataFrame({"a": [700, frame["a"][2:].max(), 5], "b": 0})
    wild, edge, beyond = lab.predict(run, new).tables["predictions"]["prediction"]
    assert wild == pytest.approx(edge) != beyond


def test_a_mistyped_target_is_scored_and_named_but_not_trained_on():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 2)), columns=["a", "b"])
    frame["price"] = 20 + frame["a"] * frame["b"]
    frame.loc[7, "price"] = 2150
    result = lab.fit_table(frame, target="price")
    held_out = result.tables["held_out"].set_index("row")
    typo = held_out["target"].idxmax()
    others = held_out.drop(typo)
    rmse = np.sqrt(np.mean((others["target"] - others["prediction"]) ** 2))
    assert len(held_out) == 300 and rmse < 0.3
    assert f"2,150 in row {typo}." in result.findings["strays"]
    assert f"the RMSE is {rmse:.4g}." in result.findings["strays"]
    assert "all 299 other rows" in result.findings["saved"]


def test_copies_of_a_row_do_not_give_its_answer_away():
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(150, 8))).assign(label=rng.choice(["a", "b"], 150))
    assert lab.fit_table(pd.concat([noise] * 3), target="label").summary["test_error"] > 0.35
    xor = pd.DataFrame({"p": [0, 0, 1, 1] * 30, "q": [0, 1, 0, 1] * 30, "label": [*"abba"] * 30})
    assert lab.fit_table(xor, target="label").summary["test_error"] == 0
