"""The public Lightning classes, each time with a Trainer of the user's own."""

import numpy as np
import pytest
import torch
from lightning.pytorch import Callback
from lightning.pytorch.callbacks import EarlyStopping, ModelCheckpoint
from lightning.pytorch.loggers import TensorBoardLogger
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch.export import Dim
from torch.utils.data import DataLoader, TensorDataset

import perceptron_lab as lab

pytestmark = pytest.mark.filterwarnings("ignore:::lightning")

DATA = lab.MackeyGlassDataModule(noise=0.09)
WAVE = 1000 + 300 * np.sin(np.arange(400) / 3)


def mse(module, loader):
    [(x, y)] = loader
    return ((module(x) - y) ** 2).mean().item()


class Curve(Callback):
    def __init__(self):
        self.errors = []

    def on_train_epoch_end(self, trainer, _):
        self.errors.append(trainer.callback_metrics["val/mse"].item())


@pytest.mark.parametrize("logs", [True, False])
def test_the_stock_callbacks_stop_and_save_the_best_model(trainer, tmp_path, logs):
    curve, saver = Curve(), ModelCheckpoint(monitor="val/mse")
    callbacks = [curve, EarlyStopping("val/mse", patience=3), saver]
    logger = TensorBoardLogger(tmp_path) if logs else False
    fit = trainer(200, callbacks, logger=logger, log_every_n_steps=1)
    fit.fit(lab.MLPModule(seeds=2), DATA)
    assert fit.global_step == len(curve.errors) == np.argmin(curve.errors) + 4
    best = lab.MLPModule.load_from_checkpoint(saver.best_model_path, weights_only=True)
    assert mse(best, DATA.val_dataloader()) == pytest.approx(min(curve.errors), rel=1e-4)
    if logs:
        events = EventAccumulator(logger.log_dir).Reload()
        assert [point.value for point in events.Scalars("val/mse")] == pytest.approx(curve.errors)
        assert len(events.Scalars("train/mse")) == len(curve.errors)


@pytest.mark.parametrize("batched", [False, True])
@pytest.mark.parametrize("optimizer", ["lm", "adam", "sgd"])
def test_a_resumed_fit_equals_an_unbroken_one(trainer, tmp_path, optimizer, batched):
    def fit(epochs, checkpoint=None):
        module = lab.MLPModule((4,), optimizer=optimizer, seeds=3, activation="phi")
        run = trainer(epochs, [lab.PopulationEarlyStopping(patience=2, min_delta=0.05)])
        [rows] = DATA.train_dataloader()
        train = DataLoader(TensorDataset(*rows), 400) if batched else DATA.train_dataloader()
        run.fit(module, train, DATA.val_dataloader(), ckpt_path=checkpoint, weights_only=True)
        run.save_checkpoint(tmp_path / f"{epochs}.ckpt")
        return module.network.flat()

    halfway = fit(2)
    resumed = fit(12, tmp_path / "2.ckpt")
    assert not torch.equal(resumed, halfway)
    torch.testing.assert_close(resumed, fit(12))


def test_a_fit_resumes_from_any_epoch_however_many_networks_have_stopped(trainer, tmp_path):
    def fit(callbacks=(), checkpoint=None):
        module = lab.MLPModule((4,), seeds=4)
        stopping = lab.PopulationEarlyStopping(patience=2, min_delta=0.02)
        trainer(30, [stopping, *callbacks]).fit(module, DATA, ckpt_path=checkpoint)
        return module.network.flat(), stopping.watch.ended_at

    unbroken, ends = fit([ModelCheckpoint(tmp_path, "{epoch}", save_top_k=-1)])
    assert ends.min() < ends.max() < 30
    for epoch in set(ends):
        resumed, _ = fit(checkpoint=tmp_path / f"epoch={epoch - 1}.ckpt")
        torch.testing.assert_close(resumed, unbroken)


SHORT = lab.MackeyGlassDataModule(noise=0.09, rows=300)


@pytest.mark.parametrize("batched", [False, True])
def test_a_second_fit_keeps_the_first_ones_weights_if_they_stay_the_best(trainer, batched):
    module, [rows] = lab.MLPModule(), SHORT.train_dataloader()
    trainer(30, [lab.PopulationEarlyStopping()]).fit(module, SHORT)
    before = mse(module, SHORT.val_dataloader())
    train = DataLoader(TensorDataset(*rows), 100) if batched else SHORT.train_dataloader()
    trainer(5, [lab.PopulationEarlyStopping()]).fit(module, train, SHORT.val_dataloader())
    assert mse(module, SHORT.val_dataloader()) <= before


def test_the_checkpoint_of_the_last_epoch_has_the_best_weights(trainer, tmp_path):
    module, saver = lab.MLPModule(seeds=3), ModelCheckpoint(tmp_path)
    trainer(20, [lab.PopulationEarlyStopping(), saver]).fit(module, SHORT)
    saved = lab.MLPModule.load_from_checkpoint(saver.best_model_path, map_location="cpu")
    assert torch.equal(saved.network.flat(), module.network.flat())


def test_a_lower_rate_rescues_a_module_that_diverged(trainer):
    module = lab.MLPModule(optimizer="sgd", lr=0.05, seeds=2)
    trainer(5, [lab.PopulationEarlyStopping()]).fit(module, SHORT)
    before, module.lr = mse(module, SHORT.val_dataloader()), 30
    with pytest.raises(FloatingPointError):
        trainer(30, [lab.PopulationEarlyStopping()]).fit(module, SHORT)
    module.lr = 0.05
    trainer(30, [lab.PopulationEarlyStopping()]).fit(module, SHORT)
    assert mse(module, SHORT.val_dataloader()) < before


class Doubled(lab.MLPModule):
    def __init__(self, seeds=1, note="", **options):
        super().__init__(seeds=2 * seeds, **options)


def test_a_subclass_may_add_and_change_arguments(trainer, tmp_path):
    module, run = Doubled(np.int64(3), layers=np.array([4])), trainer(2)
    run.fit(module, SHORT)
    run.save_checkpoint(tmp_path / "own.ckpt")
    loaded = Doubled.load_from_checkpoint(tmp_path / "own.ckpt", "cpu", weights_only=True)
    assert len(loaded.network) == 6 and torch.equal(loaded.network.flat(), module.network.flat())


def test_another_optimiser_at_loading_gets_its_own_default_rate(trainer, tmp_path):
    (run := trainer()).fit(lab.MLPModule(optimizer="adam"), SHORT)
    run.save_checkpoint(tmp_path / "adam.ckpt")
    for name in "lm", "sgd":
        loaded = lab.MLPModule.load_from_checkpoint(tmp_path / "adam.ckpt", optimizer=name)
        assert loaded.lr == lab.MLPModule(optimizer=name).lr


def test_an_exported_module_predicts_as_the_module_does(trainer, tmp_path):
    trainer().fit(module := lab.MLPModule(seeds=2), SHORT)
    program = torch.export.export(module, (torch.rand(7, 5),), dynamic_shapes=[{0: Dim.DYNAMIC}])
    torch.export.save(program, tmp_path / "module.pt2")
    x = torch.rand(3000, 5)
    torch.testing.assert_close(torch.export.load(tmp_path / "module.pt2").module()(x), module(x))


def test_data_for_other_networks_and_half_precision_are_refused_by_name(trainer):
    with pytest.raises(ValueError, match="for 3 networks"):
        trainer().fit(lab.MLPModule(), lab.MackeyGlassDataModule(noise=0.1, seed=[0, 1, 2]))
    with pytest.raises(ValueError, match="precision"):
        trainer(precision="bf16-true").fit(lab.MLPModule(), SHORT)


@pytest.mark.parametrize("values", [WAVE, 1e9 + WAVE / 300, 1e-8 * WAVE])
def test_errors_and_predictions_are_in_the_series_own_units(trainer, values):
    data, module = lab.SeriesDataModule(values, lags=3, horizon=2), lab.MLPModule(4, 3, seeds=2)
    run = trainer(15)
    [before] = run.validate(module, data, verbose=False)
    assert before["val/mse"] == pytest.approx(mse(module, data.val_dataloader()), rel=1e-3)
    run.fit(module, data)
    [after], [tested] = (f(module, data, verbose=False) for f in (run.validate, run.test))
    [predicted] = run.predict(module, data)
    assert predicted.shape == (60, 1)
    errors = predicted[:, 0].numpy() - values[-60:]
    assert tested["test/mse"] == pytest.approx(np.mean(errors**2), rel=0.01, abs=0)
    assert after["val/mse"] < before["val/mse"] / 100
    assert abs(errors).max() < values.std() / 10
    assert module(torch.tensor(values[-5:-2][None])).item() == pytest.approx(predicted[-1].item())


@pytest.mark.parametrize("optimizer", ["lm", "adam", "sgd"])
def test_one_epoch_trains(trainer, optimizer):
    module, run = lab.MLPModule(optimizer=optimizer), trainer(1, [lab.PopulationEarlyStopping()])
    run.validate(module, DATA, verbose=False)
    before = mse(module, DATA.train_dataloader())
    run.fit(module, DATA)
    assert mse(module, DATA.train_dataloader()) < before


def test_adam_on_a_plain_loader_equals_torchs_on_every_batch(trainer, oracle):
    x = torch.tensor(np.random.default_rng(0).normal(size=(50, 2)))
    y, module = x[:, 0] * x[:, 1], lab.MLPModule(3, 2, "adam", 0.01, 0, activation="tanh").double()
    weights = [W.detach().clone().requires_grad_() for W in module.weights]
    theirs, loader = torch.optim.Adam(weights, 0.01), DataLoader(TensorDataset(x, y), 16)
    for inputs, targets in [*loader, *loader]:
        X = torch.cat((inputs, torch.ones(len(inputs), 1)), 1).T[None]
        theirs.zero_grad()
        ((oracle.outputs(module.network, weights, X)[0, 0] - targets) ** 2).mean().backward()
        theirs.step()
    run = trainer(2, precision="64-true")
    run.fit(module, loader)
    assert run.global_step == 8
    oracle.same(module.network.weights, [W.detach() for W in weights])


def test_levenberg_marquardt_on_sorted_batches_fits_them_all(trainer):
    x = torch.linspace(-3, 3, 200)[:, None]
    module = lab.MLPModule(8, inputs=1)
    trainer(5).fit(module, DataLoader(TensorDataset(x, x.sin()), 25))
    assert (module(x) - x.sin()).abs().max() < 0.05


def test_a_trained_module_keeps_its_scaling_on_another_series_and_in_its_state(trainer):
    module, copy = lab.MLPModule(), lab.MLPModule()
    trainer(3).fit(module, DATA)
    before = mse(module, DATA.test_dataloader())
    trainer().test(module, lab.SeriesDataModule(WAVE), verbose=False)
    copy.load_state_dict({name: value.clone() for name, value in module.state_dict().items()})
    assert mse(copy, DATA.test_dataloader()) == before


def test_the_callback_gives_the_networks_of_our_own_command(trainer):
    module = lab.MLPModule(seeds=3)
    trainer(40, [lab.PopulationEarlyStopping(patience=4)]).fit(module, DATA)
    ours = lab.fit_mackey(noise=0.09, seeds=3, epochs=40, patience=4)
    assert mse(module, DATA.test_dataloader()) == pytest.approx(ours.summary["test_mse"], rel=1e-4)


class Raises(Callback):
    def on_train_batch_end(self, trainer, *_):
        if trainer.current_epoch == 3:
            raise OSError


def test_the_best_weights_are_restored_after_an_exception_and_the_callback_can_be_reused(trainer):
    stopping = lab.PopulationEarlyStopping()
    assert isinstance(stopping, EarlyStopping)
    for seeds in [0, 1], [2]:
        broken, whole = lab.MLPModule(3, seeds=seeds), lab.MLPModule(3, seeds=seeds)
        with pytest.raises(OSError):
            trainer(9, [stopping, Raises()]).fit(broken, DATA)
        trainer(3, [lab.PopulationEarlyStopping()]).fit(whole, DATA)
        torch.testing.assert_close(broken.network.flat(), whole.network.flat())


def test_a_fit_that_ends_before_its_first_validation_keeps_its_trained_weights(trainer):
    stopped, free = lab.MLPModule(), lab.MLPModule()
    trainer(3, [lab.PopulationEarlyStopping()], check_val_every_n_epoch=10).fit(stopped, DATA)
    trainer(3).fit(free, DATA)
    assert torch.equal(stopped.network.flat(), free.network.flat())


def test_a_diverged_network_leaves_the_mean_and_all_of_them_is_an_error(trainer):
    mixed = lab.MLPModule(optimizer="sgd", weight_decay=[0, 1e4], seeds=2)
    alone = lab.MLPModule(optimizer="sgd", weight_decay=0)
    for module in mixed, alone:
        trainer(10, [lab.PopulationEarlyStopping()]).fit(module, DATA)
    assert mse(mixed, DATA.test_dataloader()) == pytest.approx(mse(alone, DATA.test_dataloader()))
    with pytest.raises(FloatingPointError, match="diverged"):
        wild = lab.MLPModule(optimizer="adam", lr=1e6)
        trainer(5, [lab.PopulationEarlyStopping()]).fit(wild, DATA)


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: lab.MLPModule(lr=0.1), "has no lr"),
        (lambda: lab.MLPModule(optimizer="newton"), "lm or adam or sgd"),
        (lambda: lab.MLPModule(seeds=0), "at least 1"),
        (lambda: lab.MLPModule()(torch.zeros(4, 3)), "rows of 5 inputs"),
        (lambda: lab.SeriesDataModule(WAVE[:8]), "has 8 values, and at least 28"),
        (lambda: lab.SeriesDataModule(WAVE, horizon=0), "horizon"),
        (lambda: lab.MackeyGlassDataModule(noise=-1), "noise"),
    ],
)
def test_a_mistake_is_named(mistake, cause):
    with pytest.raises(ValueError, match=cause):
        mistake()
