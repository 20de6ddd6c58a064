"""How both multi-layer estimators train, and what their "auto" settings come to."""

import math
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from perceptron_lab.datamodules.patterns import Patterns
from perceptron_lab.engine.monitor import Stopping
from perceptron_lab.engine.resources import one_core
from perceptron_lab.models.activations import HIDDEN_UNITS
from perceptron_lab.models.initialise import initialise, parameter_count
from perceptron_lab.models.levenberg_marquardt import MOST_WEIGHTS
from perceptron_lab.models.measures import Measure
from perceptron_lab.models.network import Network, join
from perceptron_lab.models.rule import Rule
from perceptron_lab.models.solvers import make_optimiser

from .base import Estimator, Seed
from .checks import choice, positive, within
from .rows import Rows
from .training import PENALISED
from .validation import Blocks, originals, ranked, sparing, with_folds
from .weighting import Weighted, measures_for, with_factors

RATE, FULL_RATE_UP_TO = 0.02, 40
"""Adam moves every weight by about its rate, so with more inputs than these the rate falls."""

FEWEST_FOR_PRIOR = 500
"""On fewer rows than these the automatic decay grows no more: it would flatten even XOR."""

PATIENT_UPDATES = {"adam": 30, "lm": 10, "sgd": 300}
"""`n_iter_no_change="auto"` waits for about this many updates. Plain descent crawls on plateaus."""

FEW_ROWS, FEW_INPUTS = 300, 1000
"""A tenth of so few rows would be a noisy judge, and be missed in training, so folds take turns.
With more inputs than these, their copies of the network would cost too much."""

MOST_ALPHAS = 20

MANY_ROWS = 10_000
"""From here on the weights' jitter limits the score more than the data does, so the automatic rate
falls when progress stalls."""

WIDEST_RANGE = 8
"""A rarely used input, such as a pixel at the edge, is scaled to span no more than this."""


def automatic_batch(rows: int) -> int:
    """Of equal size, since a last batch of a few rows would throw the weights off in each epoch."""
    batches = math.ceil(rows / np.clip(rows // 50, 200, 1000))
    return math.ceil(rows / batches)


@dataclass(eq=False, repr=False)
class Multilayer(Estimator):
    hidden_layer_sizes: int | Sequence[int] = (100,)
    activation: str = "relu"
    _: KW_ONLY
    solver: str = "adam"
    alpha: float | str | Sequence[float] = "auto"
    batch_size: int | str = "auto"
    learning_rate: str = "constant"
    learning_rate_init: float | str = "auto"
    power_t: float = 0.5
    max_iter: int = 200
    shuffle: bool = True
    random_state: Seed = None
    tol: float = 1e-3
    verbose: bool = False
    warm_start: bool = False
    momentum: float = 0.9
    nesterovs_momentum: bool = False
    early_stopping: bool | str = "auto"
    validation_fraction: float = 0.1
    beta_1: float = 0.9
    beta_2: float = 0.999
    epsilon: float = 1e-8
    n_iter_no_change: int | str = "auto"
    max_fun: int = 15_000

    OUTPUT: ClassVar[str]
    MEASURES: ClassVar[dict[str, Measure]]
    LOSS_FACTOR: ClassVar[int]
    """Our loss is this many times scikit-learn's."""
    PRIOR: ClassVar[float]
    """`alpha="auto"` is a weight decay of this over the number of rows, on scikit-learn's loss."""
    SOLVERS: ClassVar[tuple[str, ...]] = ("adam", "sgd")

    def _targets(self, rows: Rows) -> np.ndarray:
        """(outputs, N), as the network is to give them."""
        raise NotImplementedError

    def _guessing_loss(self, rows: Rows) -> float:
        """The loss of the best constant."""
        raise NotImplementedError

    def _strata(self, rows: Rows) -> np.ndarray:
        """The groups that validation must hold in proportion."""
        raise NotImplementedError

    def _can_spare_rows(self, rows: Rows) -> bool:
        raise NotImplementedError

    def _fewest_for_prior(self, rows: Rows) -> float:
        return FEWEST_FOR_PRIOR

    def _automatic_rate(self, rows: Rows) -> float:
        return RATE * min(1, FULL_RATE_UP_TO / rows.X.shape[1])

    def _fit(self, rows: Rows) -> None:
        self._check()
        if not self._fitted:
            self._learn_scale(rows)
        blocks = self._held_out(rows)
        train = blocks["train"][0]
        batch = self._batch(len(train.X))
        alphas, copies = self._alphas, len(blocks["train"])
        decays = [self._decay(alpha, train, batch, train.total) for alpha in alphas]
        data = {k: list(map(self._patterns, parts)) * len(alphas) for k, parts in blocks.items()}
        # Under a strong penalty the loss itself rises as training goes on.
        penalised = alphas != ["auto"] and "val" not in blocks
        watched = PENALISED if penalised else f"{list(blocks)[-1]}_{next(iter(self.MEASURES))}"
        tol, guessing = within("tol", self.tol), self._guessing_loss(rows)
        settles = self.learning_rate_init == "auto" and len(rows.X) >= MANY_ROWS
        # On the first plateau nothing has been gained yet, so any gain counts as progress.
        stopping = Stopping(
            watched,
            self._patience(batch / len(train.X), fewest=4 if settles else 5),
            lambda loss: tol * np.maximum(guessing - loss, 0),
        )
        with one_core() if self.solver == "lm" else nullcontext():  # only it uses NumPy's threads
            best = self._train(
                self._rule(rows, np.repeat(decays, copies)),
                stopping,
                cool=settles or self.learning_rate == "adaptive",
                resumes=self.warm_start,
                data=lambda _: data,
                measures=measures_for(self.MEASURES, rows.weights is not None),
                batch_size=batch,
                train_sample=5000 if "val" in blocks else None,
                decay=decays[0] if penalised else None,
                copies=copies,
            )
        self.alpha_ = alphas[best]
        self._publish()

    def _partial_fit(self, rows: Rows) -> None:
        """The standardisation and the automatic decay follow all the rows seen so far."""
        self._check()
        if self.early_stopping is True or self._cross_validates:
            raise ValueError("partial_fit supports neither early_stopping=True nor several alphas")
        self._learn_scale(rows)
        batch = self._batch(len(rows.X))
        decay = self._decay(self.alpha, rows, batch, float(np.max(self._scaler.n_samples_seen_)))
        measures = measures_for(self.MEASURES, rows.weights is not None)
        self._one_epoch(self._rule(rows, [decay]), self._patterns(rows), measures, batch)
        self._publish()

    @property
    def _cross_validates(self) -> bool:
        return np.ndim(self.alpha) > 0

    @property
    def _alphas(self) -> list[Any]:
        return np.ravel(np.array(self.alpha, object)).tolist()

    def _check(self) -> None:
        if self._cross_validates and (self.warm_start or not 1 <= len(self._alphas) <= MOST_ALPHAS):
            raise ValueError(f"a list as alpha takes 1 to {MOST_ALPHAS} values, and no warm_start")
        nearest = {"sigmoid": "logistic", "linear": "identity"}
        choice("activation", self.activation, (*HIDDEN_UNITS, "identity"), nearest)
        nearest = {"lbfgs": "lm" if "lm" in self.SOLVERS else "adam", "lm": "adam"}
        choice("solver", self.solver, self.SOLVERS, nearest)
        choice("early_stopping", self.early_stopping, ("auto", True, False))
        schedules = "constant", "adaptive"
        choice("learning_rate", self.learning_rate, schedules, {"invscaling": "adaptive"})
        if self.solver == "sgd":
            choice("nesterovs_momentum", self.nesterovs_momentum, (False,))

    def _learn_scale(self, rows: Rows) -> None:
        self._scaler.partial_fit(rows.X, sample_weight=rows.weights)
        self.input_mean_ = self._scaler.mean_
        ends = np.array([rows.X.min(0), rows.X.max(0), *(self._ends if self._fitted else ())])
        self._ends: np.ndarray = np.array([ends.min(0), ends.max(0)])
        self.input_scale_ = np.maximum(self._scaler.scale_, np.ptp(ends, 0) / WIDEST_RANGE)

    def _patterns(self, rows: Rows) -> Patterns:
        plain = Patterns(self._standardised(rows.X), self._targets(rows))
        return with_factors(plain, rows.weights, self.OUTPUT)

    def _held_out(self, rows: Rows) -> Blocks:
        """`auto` stops early where it pays, unless the user regularises with their own alpha."""
        stop, count = self.early_stopping, len(rows.X)
        if stop == "auto":
            stop = self._alphas == ["auto"] and not self.warm_start and self._can_spare_rows(rows)
        if not (stop or self._cross_validates):
            return {"train": [rows]}
        if count < 2:
            raise ValueError("early stopping needs more than 1 sample")
        ranks = ranked(self._strata(rows), originals(rows.X, rows.Y), self._seed)
        small = count < FEW_ROWS and rows.X.shape[1] <= FEW_INPUTS
        if self._cross_validates or (self.early_stopping == "auto" and small):
            return with_folds(rows, ranks)
        return sparing(rows, ranks, within("validation_fraction", self.validation_fraction, 0.9))

    def _batch(self, rows: int) -> int:
        if self.solver == "lm":
            return rows
        if self.batch_size == "auto":
            return automatic_batch(rows)
        return min(rows, positive("batch_size", self.batch_size))

    def _decay(self, alpha: object, rows: Rows, batch: int, seen: float) -> float:
        if alpha == "auto":  # a fixed prior on the weights, which more data outweighs
            seen *= len(rows.X) / rows.total
            prior = self.PRIOR * (0.005 if self.solver == "lm" else 1)
            return self.LOSS_FACTOR * prior / max(seen, self._fewest_for_prior(rows))
        batch_weight = batch * rows.total / len(rows.X)
        return self.LOSS_FACTOR * within("alpha", alpha) / batch_weight

    def _patience(self, batch_share: float, fewest: int) -> int:
        if self.n_iter_no_change == "auto":
            epochs = int(PATIENT_UPDATES[self.solver] * batch_share)
            return max(fewest, min(epochs, self.max_iter // 5))
        return positive("n_iter_no_change", self.n_iter_no_change)

    def _rule(self, rows: Rows, decays: Sequence[float] | np.ndarray) -> Rule:
        network = join([self._start(rows)] * len(decays))
        if rows.weights is not None:
            network = Weighted(network.weights, network.hidden, network.output)
        if self.learning_rate_init == "auto":
            lr = self._automatic_rate(rows)
        else:
            lr = positive("learning_rate_init", self.learning_rate_init, Real)
        momentum = within("momentum", self.momentum, 0.9999)
        if self.solver == "sgd":  # scikit-learn's momentum sums the gradients, and ours averages
            lr /= self.LOSS_FACTOR * (1 - momentum)
        rule = make_optimiser(self.solver, network, lr, decays, momentum)
        if self.solver == "adam":
            betas = within("beta_1", self.beta_1, 0.99999), within("beta_2", self.beta_2, 0.99999)
            vars(rule).update(
                BETA1=betas[0], BETA2=betas[1], EPSILON=within("epsilon", self.epsilon)
            )
        return rule

    def _start(self, rows: Rows) -> Network:
        widths = [positive("hidden_layer_sizes", w) for w in np.ravel(self.hidden_layer_sizes)]
        sizes = (rows.X.shape[1], *widths, rows.Y.shape[1])
        if self.solver == "lm" and parameter_count(sizes) > MOST_WEIGHTS:
            raise ValueError(f"solver='lm' takes at most {MOST_WEIGHTS:,} weights: use 'adam'")
        hidden = "linear" if self.activation == "identity" else self.activation
        if self._fitted:
            if [W.shape[1] for W in self.network_.weights] != list(sizes[1:]):
                raise ValueError("a fit can only be continued with the same layers and outputs")
            return Network(self.network_.weights, hidden, self.OUTPUT)
        bias_std = 1.5 if hidden == "relu" else 0.5
        network = initialise(sizes, [self._seed], hidden, self.OUTPUT, bias_std=bias_std)
        if (outer := sizes[-2]) > 10:  # a wide layer would start far from the targets
            network.weights[-1].mul_(max(0.1, 10 / outer))
        return network

    def _publish(self) -> None:
        """Scikit-learn's fitted attributes."""
        self.coefs_, self.intercepts_ = self._layers()
        self.n_layers_, self.n_outputs_ = len(self.coefs_) + 1, len(self.intercepts_[-1])
        self.out_activation_ = "identity" if self.OUTPUT == "linear" else self.OUTPUT
        self.loss_ = self.loss_curve_[-1]
        held_out = [curve[1:] for name, curve in self._curves.items() if name.startswith("val_")]
        # The last is the share of errors, or the MSE of standardised targets.
        scores = [1 - error for error in held_out[-1]] if held_out else None
        self.validation_scores_ = scores
        self.best_validation_score_ = None if scores is None else np.nanmax(scores)
        self.best_loss_ = None if held_out else min(self.loss_curve_)
