"""`MLPModule` with what Lightning's users bring: schedulers, callbacks, subclasses and loaders."""

import warnings

import numpy as np
import pytest
import torch
from lightning.pytorch import Callback
from lightning.pytorch.callbacks import EMAWeightAveraging, WeightAveraging
from lightning.pytorch.tuner import Tuner
from torch.optim.lr_scheduler import StepLR
from torch.utils.data import DataLoader, IterableDataset, TensorDataset

import perceptron_lab as lab

pytestmark = pytest.mark.filterwarnings("ignore:::lightning")

DATA = lab.MackeyGlassDataModule(noise=0.09, rows=300)
X = torch.tensor(np.random.default_rng(0).normal(size=(48, 5)), dtype=torch.float32)
Y = X[:, :1].sin() + X[:, 1:2] * X[:, 2:3]


def rows(size=48, x=X, y=Y):
    return DataLoader(TensorDataset(x, y), size)


def mse(module, loader):
    [(x, y)] = loader
    return ((module(x) - y) ** 2).mean().item()


class Scheduled(lab.MLPModule):
    def configure_optimizers(self):
        return [optimizer := super().configure_optimizers()], [StepLR(optimizer, 1, 0.5)]


def test_a_scheduler_and_a_frozen_layer_act_as_with_torchs_adam(trainer, oracle):
    module = Scheduled(3, optimizer="adam", lr=0.1, weight_decay=0, activation="tanh").double()
    module.weights[0].requires_grad_(False)
    weights = [W.detach().clone().requires_grad_() for W in module.weights]
    schedule = StepLR(theirs := torch.optim.Adam(weights[1:], 0.1), 1, 0.5)
    columns = torch.cat((X, torch.ones(48, 1)), 1).T[None].double()
    for _ in range(4):
        theirs.zero_grad()
        ((oracle.outputs(module.network, weights, columns)[0].T - Y) ** 2).mean().backward()
        theirs.step()
        schedule.step()
    trainer(4, precision="64-true").fit(module, rows())
    oracle.same(module.network.weights, [W.detach() for W in weights])


def test_levenberg_marquardt_with_the_hidden_layer_frozen_is_least_squares(trainer):
    module = lab.MLPModule(3, weight_decay=0, seeds=2)
    first = module.weights[0].requires_grad_(False).clone()
    trainer(12).fit(module, rows())
    assert torch.equal(module.weights[0], first)
    for W, V in zip(*module.network.weights, strict=True):
        hidden = np.c_[np.arcsinh(np.c_[X.numpy(), np.ones(48)] @ W.numpy().T), np.ones(48)]
        np.testing.assert_allclose(V.numpy().T, np.linalg.lstsq(hidden, Y.numpy())[0], atol=2e-3)


def test_accumulated_batches_equal_one_large_batch(trainer):
    small, large = (lab.MLPModule(optimizer="adam") for _ in range(2))
    trainer(3, accumulate_grad_batches=3).fit(small, rows(8))
    trainer(3).fit(large, rows(24))
    torch.testing.assert_close(small.network.flat(), large.network.flat())


def test_the_rate_finder_suggests_a_rate_that_learns(trainer):
    module = lab.MLPModule(optimizer="sgd")
    start = module.network.flat()
    finder = Tuner(run := trainer(100)).lr_find(module, DATA, num_training=40, min_lr=1e-4)
    assert module.lr == finder.suggestion() and torch.equal(module.network.flat(), start)
    run.fit(module, DATA)
    assert mse(module, DATA.train_dataloader()) < DATA.train_dataloader().batch[1].var() / 2


class Clamps(Callback):
    def on_train_batch_end(self, trainer, module, *_):
        for W in module.weights:
            W.data.clamp_(-0.3, 0.3)


class Lowest(Callback):
    error = np.inf

    def on_validation_end(self, trainer, _):
        if not trainer.sanity_checking:
            self.error = min(self.error, trainer.callback_metrics["val/mse"].item())


@pytest.mark.parametrize("changes", [Clamps, lambda: EMAWeightAveraging(decay=0.7)])
def test_the_weights_that_a_callback_made_are_the_ones_judged_and_kept(trainer, changes):
    changed, plain, lowest = lab.MLPModule(), lab.MLPModule(), Lowest()
    trainer(12, [changes(), lowest, lab.PopulationEarlyStopping(5)]).fit(changed, DATA)
    trainer(12, [lab.PopulationEarlyStopping(5)]).fit(plain, DATA)
    assert mse(changed, DATA.val_dataloader()) == pytest.approx(lowest.error, rel=1e-4)
    assert not torch.allclose(changed.network.flat(), plain.network.flat(), atol=0.01)


def test_the_checkpoint_of_averaged_weights_predicts_as_the_module_does(trainer, tmp_path):
    (run := trainer(4, [WeightAveraging()])).fit(module := lab.MLPModule(), DATA)
    run.save_checkpoint(tmp_path / "mean.ckpt")
    loaded = lab.MLPModule.load_from_checkpoint(tmp_path / "mean.ckpt", weights_only=True)
    assert loaded.trained and torch.equal(loaded(X), module(X))


@pytest.mark.parametrize("options", [{}, {"check_val_every_n_epoch": 2}])
def test_our_validation_loader_brings_its_scaling_without_a_sanity_check(trainer, options):
    data, module = lab.SeriesDataModule(300 + np.sin(np.arange(200) / 3)), lab.MLPModule()
    batches = rows(64, *data.train_dataloader().batch)
    trainer(4, num_sanity_val_steps=0, **options).fit(module, batches, data.val_dataloader())
    assert mse(module, data.val_dataloader()) < 0.01


def test_an_untrained_module_keeps_no_scaling_from_a_validation(trainer):
    used, fresh = lab.MLPModule(), lab.MLPModule()
    trainer().validate(used, DATA, verbose=False)
    for module in used, fresh:
        trainer(2).fit(module, rows())
    assert torch.equal(used(X), fresh(X))


class Stream(IterableDataset):
    def __iter__(self):
        return zip(X, Y, strict=True)


@pytest.mark.parametrize("val", [[rows()], [rows(), rows(16, X, -Y)], DataLoader(Stream(), 20)])
def test_early_stopping_watches_the_first_of_any_validation_loaders(trainer, val):
    module, plain = lab.MLPModule(2), lab.MLPModule(2)
    for _ in range(2):
        trainer(3, [lab.PopulationEarlyStopping()]).fit(module, rows(), val)
        trainer(3, [lab.PopulationEarlyStopping()]).fit(plain, rows(), rows())
    torch.testing.assert_close(module(X), plain(X))


class Positive(lab.MLPModule):
    def forward(self, x):
        return super().forward(x).relu()

    def training_step(self, batch, batch_idx):
        return super().training_step(batch, batch_idx)


def test_each_loaders_logged_error_is_that_of_a_subclasss_own_predictions(trainer):
    (run := trainer(3)).fit(module := Positive(), rows())
    scores = run.test(module, loaders := [rows(), rows(48, X, -Y)], verbose=False)
    logged = [error for score in scores for error in score.values()]
    assert logged == pytest.approx([mse(module, loader) for loader in loaders])
    assert len(run.predict(module, loaders)) == 2


def test_a_resumed_fit_follows_the_new_decay_and_callbacks(trainer, tmp_path):
    def resumed(**options):
        trainer(40).fit(module := lab.MLPModule(**options), DATA, ckpt_path=tmp_path / "a.ckpt")
        return module.network.without_biases().norm()

    run = trainer(30, [lab.PopulationEarlyStopping(1, 0.5)])
    run.fit(stopped := lab.MLPModule(optimizer="adam"), DATA)
    run.save_checkpoint(tmp_path / "a.ckpt")
    assert run.current_epoch < 10
    norm = stopped.network.without_biases().norm()
    assert norm != resumed(optimizer="adam") > 2 * resumed(optimizer="adam", weight_decay=1)
    with pytest.raises(ValueError, match="cannot be resumed with another"):
        resumed()


def test_our_data_module_draws_no_warning_about_its_hooks(trainer):
    with warnings.catch_warnings(record=True, action="always") as heard:
        trainer().fit(lab.MLPModule(), DATA)
    assert not [one for one in heard if "overridden" in str(one.message)]


class Foreign(lab.MLPModule):
    def configure_optimizers(self):
        return torch.optim.AdamW(self.parameters())


class Penalised(lab.MLPModule):
    def training_step(self, batch, batch_idx):
        return super().training_step(batch, batch_idx) + self.weights[0].abs().sum()


class OwnStep(lab.MLPModule):
    def training_step(self, batch, batch_idx):
        return (self(batch[0]) - batch[1]).abs().mean()


@pytest.mark.parametrize(
    ("kind", "options", "val", "cause"),
    [
        (Foreign, {}, rows(), "torch's optimisers"),
        (Penalised, {}, rows(), "no other loss"),
        (OwnStep, {}, rows(), "must call super"),
        (Scheduled, {}, rows(), "no lr to schedule"),
        (lab.MLPModule, {"gradient_clip_val": 1}, rows(), "no gradients to clip"),
        (lab.MLPModule, {}, rows(48, X, Y.where(Y.max() > Y, torch.nan)), "NaN or infinity"),
        (lab.MLPModule, {}, rows(48, X, X[:, :2]), "one target a row"),
    ],
)
def test_what_could_not_take_effect_is_refused_by_name(trainer, kind, options, val, cause):
    with pytest.raises(ValueError, match=cause):
        trainer(2, [lab.PopulationEarlyStopping()], **options).fit(kind(), rows(), val)
