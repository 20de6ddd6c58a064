"""What TensorBoard is given, read back from its events."""

import json

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.plugins.hparams import metadata

import perceptron_lab as lab
from perceptron_lab.engine import scheduler, sizing
from perceptron_lab.engine.listeners import Listener, listening
from perceptron_lab.output.labels import where


def runs(folder):
    return {path.name for path in (folder / "tensorboard").iterdir()}


def events(folder, run):
    return EventAccumulator(str(folder / "tensorboard" / run), {"histograms": 0}).Reload()


def curve(folder, run, tag):
    return {point.step: point.value for point in events(folder, run).Scalars(tag)}


def hparams(folder, run):
    content = events(folder, run).PluginTagToContent("hparams")
    row = metadata.parse_session_start_info_plugin_data(content[metadata.SESSION_START_INFO_TAG])
    values = {key: getattr(v, v.WhichOneof("kind")) for key, v in row.hparams.items()}
    return (
        row.group_name,
        values,
        metadata.parse_experiment_plugin_data(content[metadata.EXPERIMENT_TAG]),
    )


@pytest.fixture(scope="module")
def fit(tmp_path_factory):
    return lab.fit_mackey(
        layers=4, seeds=3, tau=17, noise=0.1, out=tmp_path_factory.mktemp("a") / "fit"
    )


def test_a_fit_has_one_readable_chart_with_its_best_epoch(fit):
    val, logarithm = (curve(fit.folder, "validation", f"curves/{t}") for t in ("mse", "log10_mse"))
    assert list(val)[:4] == [0, 1, 2, 3]
    assert list(val)[-1] == fit.table["epochs"].max()
    assert list(logarithm.values()) == pytest.approx(np.log10(list(val.values())), abs=1e-5)
    assert min(events(fit.folder, "training").Tags()["scalars"]) == "curves/log10_mse"
    best = int(fit.table["best_epoch"].median())
    dot = curve(fit.folder, f"best epoch {best}", "curves/mse")
    assert dot == {best: pytest.approx(fit.table["val_mse"].median())}
    assert len(events(fit.folder, "figures").Tags()["images"]) == len(fit.figures)


def test_the_kept_weights_histogram_carries_their_epoch(fit):
    [kept] = events(fit.folder, "fit").Histograms("kept_weights/layer_1")
    assert kept.step == int(fit.table["best_epoch"].median())
    assert kept.histogram_value.sum == pytest.approx(
        fit.model.network.weights[0].sum().item(), abs=1e-3
    )
    assert events(fit.folder, "fit").Histograms("weights/layer_1")[0].step == 0


def test_hparams_opens_on_the_kept_weights_validation_error(fit):
    _, values, columns = hparams(fit.folder, "fit")
    assert (values["tau"], values["data"], values["lr"]) == ("17", "Mackey-Glass", "none")
    assert values["activation"] == fit.settings.activation
    tags = [metric.name.tag for metric in columns.metric_infos]
    assert tags[0] == "final/val_mse"
    assert not any("curves" in tag for tag in tags)
    for block in "val", "test":
        expected = pytest.approx(fit.table[f"{block}_mse"].median())
        assert curve(fit.folder, "fit", f"final/{block}_mse") == {0: expected}


def test_folders_of_one_name_get_rows_of_their_own_with_the_same_keys(fit, tmp_path):
    other = lab.fit_mackey(optimizer="adam", epochs=5, seeds=1, out=tmp_path / "fit").folder
    encoder = lab.fit_encoder(seeds=1, epochs=2, out=tmp_path / "encoder").folder
    rows = hparams(fit.folder, "fit"), hparams(other, "fit"), hparams(encoder, "8-3-8 encoder")
    assert rows[0][0] != rows[1][0]
    assert rows[1][1]["lr"] == "0.03"
    assert len({str(sorted((k, type(v)) for k, v in row[1].items())) for row in rows}) == 1


@pytest.mark.parametrize("jobs", [1, 2])
def test_curves_grow_during_training_and_outlast_an_interruption(tmp_path, jobs, monkeypatch):
    monkeypatch.setattr(scheduler, "WORTH_WORKERS", 0)

    class Interrupts(Listener):
        def measured(self, population, measurement):
            if population == vars(self).setdefault("first", population) and measurement.epoch == 5:
                assert {0, 1, 2, 3, 4} <= set(curve(tmp_path, "validation", "curves/mse"))
                raise KeyboardInterrupt

    with listening(Interrupts()), pytest.raises(KeyboardInterrupt):
        lab.fit_mackey(seeds=16, out=tmp_path, jobs=jobs)
    assert runs(tmp_path) == {"training", "validation"}
    assert not (tmp_path / "summary.json").exists()
    lab.fit_mackey(seeds=16, out=tmp_path)
    assert json.loads((tmp_path / "summary.json").read_text())["test_mse"] < 1e-3
    assert len(list((tmp_path / "tensorboard" / "validation").iterdir())) == 1


def test_a_diverged_run_keeps_its_curves_and_gets_no_row(tmp_path):
    with pytest.raises(FloatingPointError):
        lab.fit_moons(lr=1e6, seeds=2, epochs=50, batch_size="full", out=tmp_path)
    assert 0 in curve(tmp_path, "batch descent", "curves/train_cross_entropy")
    assert not any("final" in tag for tag in events(tmp_path, "batch descent").Tags()["scalars"])
    assert not (tmp_path / "summary.json").exists()


def test_a_configuration_trained_in_parts_ends_as_the_median_of_all(tmp_path, monkeypatch):
    monkeypatch.setattr(sizing, "POPULATION_NETWORKS", 2)
    table = lab.fit_encoder(seeds=5, epochs=20, out=tmp_path).table
    points = curve(tmp_path, "8-3-8 encoder", "curves/train_mse")
    assert list(points) == list(range(21))
    assert points[20] == pytest.approx(table["train_mse"].median(), rel=1e-6)


def test_every_study_logs_under_names_that_differ_early(tmp_path):
    table = lab.fit_perceptron(seeds=2, epochs=3, out=tmp_path).table
    names = runs(tmp_path)
    assert {"distance 4, variance 0.3", "removed 50% of A"} <= names
    delta = [name for name in names if "delta" in name]
    assert len({name[:28] for name in delta}) == len(delta) == 24
    rows = where(table, optimizer="delta", batch_size="1", lr=0.001, data="XOR", bias=True)
    last = curve(tmp_path, "0.001 sequential XOR, delta rule", "curves/train_mse")[3]
    assert last == pytest.approx(rows["train_mse"].median())


def test_the_bells_subsets_log_too(tmp_path):
    lab.fit_bell(layers=2, seeds=1, epochs=9, out=tmp_path)
    assert list(curve(tmp_path, "width 2, 44 points", "curves/grid_mse"))[-1] == 9
    assert "width 2, 1 to 25 points" in runs(tmp_path)
