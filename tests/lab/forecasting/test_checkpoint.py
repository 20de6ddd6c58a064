from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

from perceptron_lab import Forecaster, InputError

DATA = Path(__file__).parents[2] / "data"


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_checkpoint_gives_its_forecast_also_when_saved_again(version, tmp_path):
    expected = pd.read_csv(DATA / f"forecast_v{version}.csv", index_col="time", parse_dates=True)
    Forecaster.load(DATA / f"model_v{version}.ckpt").save(tmp_path / "model.ckpt")
    for path in DATA / f"model_v{version}.ckpt", tmp_path:
        band = Forecaster.load(path).forecast_band(len(expected))
        pd.testing.assert_frame_equal(band, expected, rtol=1e-6)


def test_the_documented_keys_give_the_networks_prediction():
    state = torch.load(DATA / "model_v2.ckpt", weights_only=True)
    scaling = {name: tensor[0].numpy() for name, tensor in state["scaling"].items()}
    x = state["series"].numpy()[-1 - np.array(state["lags"]), None]
    H = np.tile(scaling["mixing"] @ x + scaling["shift"], (len(state["weights"][0]), 1, 1))
    assert state["activation"] == "asinh"
    for W in state["weights"]:
        output = W[:, :, :-1].numpy() @ H + W[:, :, -1:].numpy()
        H = np.arcsinh(output)
    expected = scaling["base"] @ x + scaling["offset"] + scaling["scale"] * output.mean()
    networks = Forecaster.load(DATA / "model_v2.ckpt").model.combination.networks
    assert networks.predict(x) == pytest.approx(expected[0])


@pytest.mark.parametrize(
    ("state", "message"),
    [(print, "not a perceptron-lab"), ({"format_version": 99}, "newer"), ({}, "damaged")],
)
def test_a_foreign_or_newer_checkpoint_is_refused(tmp_path, state, message):
    torch.save(state, tmp_path / "model.ckpt")
    with pytest.raises(InputError, match=message):
        Forecaster.load(tmp_path)


def test_a_model_of_a_table_is_called_that():
    with pytest.raises(InputError, match="a model of a table: use it with the predict command"):
        Forecaster.load(DATA / "table_v1.ckpt")


def test_a_missing_key_or_a_wrong_shape_is_damage(tmp_path):
    def damages(state):
        for part in state, state["combination"]:
            for key, value in list(part.items()):
                del part[key]
                yield
                part[key] = value
        state["combination"]["classics"]["weights"] = torch.ones(2, 2)
        yield

    state = torch.load(DATA / "model_v2.ckpt", weights_only=True)
    for _ in damages(state):
        torch.save(state, tmp_path / "model.ckpt")
        with pytest.raises(InputError, match="is damaged"):
            Forecaster.load(tmp_path)
