import numpy as np
import pandas as pd
import pytest

import perceptron_lab as lab
from perceptron_lab.experiments.class_data import OWN, class_data
from perceptron_lab.experiments.fit_two_layer.settings import FitTwoLayer
from perceptron_lab.models.initialise import initialise
from perceptron_lab.models.network import outputs

XOR = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "label": ["no", "yes", "yes", "no"]})
NOISE = np.random.default_rng(0).normal(size=(60, 2))
# Both classes lie on one ray from the origin, so only a bias can part them.
RAY = pd.DataFrame(
    (0.2 * NOISE + np.repeat([5, 8], 30)[:, None]) * [1000, 0.01], columns=["u", "v"]
)
RAY["label"] = np.repeat(["near", "far"], 30)


def test_the_four_points_of_xor_are_learnt_by_every_width_asked_for_and_nothing_is_called_a_test():
    result = lab.fit_two_layer(data=XOR, target="label", layers=(4, 5, 9), seeds=4)
    assert (result.table["train_error"] == 0).all()
    assert result.tables["overview"]["hidden_units"].tolist() == [4, 5, 9] * 2
    for table in result.table, *result.tables.values():
        assert table.filter(like="test").columns.empty


def test_a_network_without_a_bias_fails_on_off_centre_points(tmp_path):
    RAY.to_csv(tmp_path / "ray.csv")
    table = lab.fit_perceptron(data=tmp_path / "ray.csv", target="label", seeds=2, epochs=30).table
    errors = table.groupby("bias")["train_error"]
    assert errors.median()[True] == 0 and errors.min()[False] > 0.2


@pytest.mark.parametrize("bias", [True, False])
def test_pictures_show_all_points_and_the_network_in_the_users_units(bias):
    data = class_data(FitTwoLayer(data=RAY, target="label", seeds=1), {})
    np.testing.assert_array_equal(data.first(OWN).inputs.T, RAY[["u", "v"]])
    [scaled] = data.of(pd.DataFrame({"data": [OWN], "seed": [0], "bias": [bias]}))["test"]
    network = initialise((2, 3, 1), [0])
    np.testing.assert_allclose(
        outputs(data.in_own_units(network, bias), data.splits[OWN][0][1].inputs, bias),
        outputs(network, scaled.inputs, bias),
    )


@pytest.mark.parametrize(("error", "verdict"), [(0.09, "are no better than"), (0.0, "are better")])
def test_the_largest_class_is_the_baseline(error, verdict):
    frame = RAY.assign(label=["rare"] * 6 + ["usual"] * 54)
    data = class_data(FitTwoLayer(data=frame, target="label"), {})
    sentence = data.findings(pd.DataFrame({"layers": [1], "test_error": [error]}), ["layers"])
    assert verdict in sentence["baseline"]
    assert "always answering usual makes 10.0% errors" in sentence["baseline"]
