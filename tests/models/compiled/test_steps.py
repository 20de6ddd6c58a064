"""Native steps against the plain loop, which defines what is right."""

import _thread
import copy
import itertools
import pickle
import random
import threading
from functools import partial
from typing import NamedTuple

import numpy as np
import pytest
import torch
from torch.autograd import forward_ad

from perceptron_lab.models.activations import SLOW_IN_TORCH, Activation
from perceptron_lab.models.compiled import kernel
from perceptron_lab.models.initialise import initialise
from perceptron_lab.models.losses import gradient, mean_loss_and_gradient
from perceptron_lab.models.measures import CLASSIFICATION, PROBABILITIES, measure
from perceptron_lab.models.network import Network, with_bias
from perceptron_lab.models.optimisers import Adam, Momentum
from perceptron_lab.models.passes import CHUNK, native_steps
from perceptron_lab.models.rule import Rule
from perceptron_lab.models.rules import RULES, Backprop, DeltaRule

OURS = {**RULES, "adam": Adam, "momentum": Momentum}
close = partial(torch.testing.assert_close, rtol=2e-4, atol=2e-5, equal_nan=True)


def stepped_natively(rule, X, T, size, order=None, epochs=1):
    if native := native_steps(rule, X, T, size, ordered=order is not None):
        native.run(epochs, order)
    return bool(native)


def linear_case(networks=3, patterns=20, inputs=2):
    generator = torch.manual_seed(0)
    X = with_bias(torch.randn(networks, inputs, patterns, generator=generator))
    return initialise((inputs, 2), range(networks), output="linear"), X, X[:, :2].sign()


def orders(X, seed=0):
    return torch.tensor(np.random.default_rng(seed).permutation(X.shape[2]))


@pytest.mark.parametrize("size", [1, 5, 37])
@pytest.mark.parametrize("name", OURS)
def test_our_rules_compile_and_equal_the_plain_loop(oracle, plainly, name, size, lanes):
    seed = [list(OURS).index(name), size, kernel.vector_lanes()]
    shape = {"depth": 1, "output": "linear"} if name in ("perceptron", "delta") else {}
    network, X, T = oracle.random_case(seed, patterns=37, **shape)
    rows = torch.arange(size % 2 * 18 + 1 if size < 37 else 2) % len(network)
    network, X, T = network[rows].to(torch.float32), X[rows].float(), T[rows].float()
    decay = {} if name == "perceptron" or size == 5 else {"weight_decay": 0.1}
    ours, plain = (OURS[name](network, np.linspace(1e-3, 3e-3, len(X)), **decay) for _ in "ab")
    assert stepped_natively(ours, X, T, size, orders(X))
    assert stepped_natively(ours, X, T, size, epochs=2)
    with plainly():
        plain.epoch(X, T, size, orders(X))
        plain.course(X, T, size)(2)
    close(ours.network.weights, plain.network.weights)
    assert not torch.equal(ours.network.flat(), network.flat())


@pytest.mark.parametrize("seed", range(8))
def test_measures_and_gradients_equal_the_plain_ones(oracle, plainly, seed):
    network, X, T = oracle.random_case(seed, patterns=[3, CHUNK + 21][seed % 2])
    network, X, T = network.to(torch.float32), X.float()[:1].expand_as(X), T.float()
    measures = PROBABILITIES if network.output == "softmax" else CLASSIFICATION

    def results():
        means = mean_loss_and_gradient(network, X, T)
        return network.predict(X), means, measure(network, X, T, measures)

    kernel.forget_kernels()
    ours = results()
    assert len(kernel._kernels) == 3 and all(kernel._kernels.values())
    with plainly():
        close(ours, results())


@pytest.mark.parametrize("unit", SLOW_IN_TORCH)
def test_a_large_network_compiles_only_its_units(oracle, unit):
    _, X, _ = linear_case(patterns=50)
    network = initialise((2, 200, 200, 2), range(3), unit, "linear")
    kernel.forget_kernels()
    ours = pickle.loads(pickle.dumps(network)).predict(X)
    assert [layout.views for *_, layout in kernel._kernels] == [()]
    close(ours, oracle.outputs(network, network.weights, X))


def random_expression(rng, depth):
    """Of the shape of W."""
    if not depth:
        return rng.choice(["W", "self.trace", "slope", "(T @ X.mT / X.shape[2])"])
    forms = ["({} + {})", "({} - 0.3 * {})", "({} * {})", "({} / (1 + {} ** 2))", "(({} > 0) * {})"]
    forms += ["torch.tanh({})", "{}.clamp(-1, 1)", "({} - {}.sum(2, keepdim=True))", "(-{}).relu()"]
    forms += ["torch.cat(({}[:, 1:], {}[:, :1]), 1)", "{}.log_softmax(1)", "torch.sigmoid({})"]
    return rng.choice(forms).format(*(random_expression(rng, depth - 1) for _ in "ab"))


class Traced(Rule):
    def __init__(self, network, lr):
        super().__init__(network, lr)
        self.trace = torch.zeros_like(network.weights[0])


@pytest.mark.parametrize("seed", range(30))
def test_random_rules_compile_and_equal_the_plain_loop(plainly, seed):
    rng, size = random.Random(seed), [1, 6][seed % 2]
    lines = [
        f"W[:] = W - self.lr * {random_expression(rng, 2)}",
        f"self.trace[:] = 0.5 * torch.tanh({random_expression(rng, 2)})",
        f"W[:, :1] += self.lr * {random_expression(rng, 1)}[:, 1:]",
    ]
    rng.shuffle(lines)
    namespace = {"torch": torch}
    start = "def step(self, X, T): (W,) = self.network.weights; slope = (W @ X - T) @ X.mT"
    exec("; ".join([start, *lines]), namespace)
    kind = type("Random", (Traced,), {"step": namespace["step"]})
    network, X, T = linear_case(rng.randint(1, 20), inputs=rng.choice([2, 5, 14, 31, 70]))
    ours, plain = kind(network, 0.002), kind(network, 0.002)
    assert stepped_natively(ours, X, T, size)
    with plainly():
        plain.epoch(X, T, size)
    close((ours.network.weights, ours.trace), (plain.network.weights, plain.trace))


SLOPE = "self.lr * ((W @ X - T) @ X.mT)"
IN_THEIR_ORDER = {
    "old value used later": f"old = 2 * W; W -= {SLOPE}; self.trace[:] = old - W",
    "copy keeps its value": f"old = W * 1; W -= {SLOPE}; self.trace[:] = old",
    "view follows its tensor": f"first = W[:, :1]; W -= {SLOPE}; self.trace[:] = first",
    "write through a view": f"new = W - {SLOPE}; row = new[:, 1]; row *= 0.5; W[:] = new",
    "rows swapped": f"W[:] = torch.cat((W[:, 1:], W[:, :1]), 1) - {SLOPE}",
    "own row broadcast": f"W[:] = W - 0.1 * W[:, :1] - {SLOPE}",
    "own transpose": f"W[:, :, :2] = 0.5 * (W[:, :, :2].mT - W[:, :, :2]); W -= {SLOPE}",
    "decay first": f"W *= 0.9; W -= {SLOPE}",
    "decay in between": f"slope = {SLOPE}; W *= 0.9; W -= slope",
    "patterns changed in place": "E = W @ X - T; E[:, :1] *= 0.5; W -= self.lr * (E @ X.mT)",
    "constant summed": "W[:, :, -1:] += self.lr * (1 / (1 + T * T)).sum(2, keepdim=True)",
    "flat weights": f"flat = W.flatten(1); W -= {SLOPE}; self.trace[:] = flat[:, :1, None]",
    "decay by batch": f"W *= 1 - 0.001 / X.shape[2]; W -= {SLOPE}",
    "halved mask": "E = (W @ X > 0) * 1 / 2; E -= T; W -= self.lr * E @ X.mT",
    "whole signs": "W += self.lr * (T - ((W @ X > 0) * 2 - 1)) @ X.mT",
    "power in place": f"V = self.trace; V += 0.5; V **= 2; V *= 0.5; W -= {SLOPE}",
    "no variance": f"m = W * 0.37; W -= {SLOPE} / (1 + (m * m - m * m).sqrt())",
    "largest of a row": f"W -= {SLOPE} / (1 + W.abs().amax(2, keepdim=True))",
}


@pytest.mark.parametrize("size", [1, 7])
@pytest.mark.parametrize("name", IN_THEIR_ORDER)
def test_reads_and_writes_keep_their_order(plainly, name, size):
    namespace = {"torch": torch}
    exec(f"def step(self, X, T): (W,) = self.network.weights; {IN_THEIR_ORDER[name]}", namespace)
    kind = type("Mine", (Traced,), {"step": namespace["step"]})
    network, X, T = linear_case(inputs=40)
    ours, plain = kind(network, 0.002), kind(network, 0.002)
    assert stepped_natively(ours, X, T, size, orders(X))
    with plainly():
        plain.epoch(X, T, size, orders(X))
    close((ours.network.weights, ours.trace), (plain.network.weights, plain.trace))


@pytest.mark.parametrize("size", [1, 45])
def test_a_wide_network_compiles_whole(plainly, size, lanes):
    _, X, T = linear_case(2, patterns=100, inputs=20)
    network = initialise((20, 100, 2), range(2), "tanh", "linear")
    ours, plain = Momentum(network, 0.01, 0.1), Momentum(network, 0.01, 0.1)
    assert stepped_natively(ours, X, T, size, orders(X))
    with plainly():
        plain.epoch(X, T, size, orders(X))
    close(ours.flat, plain.flat)


@pytest.mark.parametrize("size", [1, 7])
@pytest.mark.parametrize("odd", [np.nan, np.inf, -np.inf, 1e-42])
def test_an_odd_number_has_its_plain_effect_and_spares_the_other_networks(plainly, odd, size):
    _, X, T = linear_case(5)
    network = initialise((2, 3, 2), range(5))
    clean, ours, plain = (Backprop(network, 0.1) for _ in "abc")
    clean.epoch(X, T, size)
    X[1, 0, 3] = T[2, 1, 19] = odd
    for rule in ours, plain:
        rule.network.weights[1][3, 0, 0] = odd
    assert stepped_natively(ours, X, T, size)
    with plainly():
        plain.epoch(X, T, size)
    close(ours.network.weights, plain.network.weights)
    assert torch.equal(ours.network.flat()[[0, 4]], clean.network.flat()[[0, 4]])


@pytest.mark.parametrize("size", [1, 20])
def test_divergence_is_still_seen(size):
    network, X, T = linear_case()
    rule = DeltaRule(network, [0.01, 1e6, 0.01])
    assert stepped_natively(rule, X, T, size, epochs=20)
    for errors in measure(rule.network, X, T, CLASSIFICATION).values():
        assert errors.isfinite().tolist() == [True, False, True]


@pytest.mark.parametrize("size", [1, 7])
def test_a_network_alone_learns_exactly_as_in_company(size):
    _, X, T = linear_case(20)
    network = initialise((2, 5, 2), range(20))
    together, alone = Backprop(network, 0.1), Backprop(network[17:18], 0.1)
    together.course(X, T, size)(5)
    alone.course(X[17:18], T[17:18], size)(5)
    assert torch.equal(together.network.flat()[17:18], alone.network.flat())


def change(rule, X, T):
    return rule.lr * (rule.network.weights[0] @ X - T) @ X.mT


CALLS, SCALE = [], 1.0


class Schedule(NamedTuple):
    first: float

    def factor(self):
        CALLS.append(1)
        return self.first / len(CALLS)


def unusual_rules():
    """Rules that a trace would get wrong, with all their state fresh."""
    CALLS.clear()
    random.seed(0)
    torch.manual_seed(0)
    ticks, calls, rng = itertools.count(1), 0, np.random.default_rng(0)

    def scaled(factor):
        def step(self, X, T):
            self.network.weights[0][:] -= factor(self, X) * change(self, X, T)

        return step

    def attribute_counter(self, X):
        self.count += 1
        return 1 / self.count

    def class_counter(self, X):
        type(self).count += 1
        return 1 / self.count

    def closure_counter(self, X):
        nonlocal calls
        calls += 1
        return 1 / calls

    def global_list(self, X):
        CALLS.append(1)
        return 1 / len(CALLS)

    def own_list(self, X):
        self.seen.append(1)
        return 1 / len(self.seen)

    def swallowed_branch(self, X):
        try:
            return 1 if X[0, 0, 0] > 0 else 0.5
        except Exception:
            return 0

    def whole_count(self, X):
        count = (X > 0).sum((1, 2), keepdim=True)
        count[:] = count / 2
        return count / 10

    def whole_mask(self, X):
        signs = torch.cat([(self.lr > 0) * 2 - 1], 1).amax(1, keepdim=True)
        signs[:] = signs * 1.5
        return signs

    def flattened_copy(self, X):
        turned = 2 * self.network.weights[0].mT
        flat = turned.flatten(1)
        turned *= 0
        return flat[:, :1, None].abs()

    def matched_shape(self, X):
        match X.shape[2]:
            case int():
                return 1
        return 0

    def rebinding(self, X, T):
        self.network.weights[0] = self.network.weights[0] - change(self, X, T)

    factors = {
        "branch": lambda self, X: 1 if X.sum((1, 2)).max() > 1 else 0.5,
        "unknown operation": lambda self, X: self.lr.cos(),
        "python random": lambda self, X: 1 if random.random() < 0.5 else 0,
        "numpy random": lambda self, X: rng.random(),
        "torch random": lambda self, X: torch.rand(1).item(),
        "iterator": lambda self, X: 1 / next(ticks),
        "mixed networks": lambda self, X: self.lr.sum(0, keepdim=True),
        "sum over everything": lambda self, X: 1 / (1 + (X * X).sum((0, 1, 2))),
        "sum over no axis": lambda self, X: 1 / (1 + (self.lr * self.lr).sum(())),
        "largest of all": lambda self, X: (X * X).sum((1, 2)).amax(0) / 100,
        "own tuple": lambda self, X: self.schedule.factor(),
        "first network": lambda self, X: X[:1, :1].sum(2, keepdim=True),
        "population's size": lambda self, X: 1 / len(self.network),
        "boolean sum": lambda self, X: (self.lr > 0) + (self.lr > 0),
        "NaN as a limit": lambda self, X: 1 * (self.lr.clamp(min=float("nan")) > 0),
        "kind of argument": lambda self, X: 1 if isinstance(X, torch.Tensor) else 0,
    }
    named = attribute_counter, class_counter, closure_counter, global_list, own_list, whole_count
    named += swallowed_branch, whole_mask, flattened_copy, matched_shape
    factors |= {factor.__name__: factor for factor in named}
    return {name: scaled(factor) for name, factor in factors.items()} | {"rebinding": rebinding}


@pytest.mark.parametrize("size", [1, 4])
@pytest.mark.parametrize("name", unusual_rules())
def test_what_a_trace_cannot_stand_for_takes_the_plain_loop(name, size):
    network, X, T = linear_case()

    def fresh():
        rule = type("Mine", (Rule,), {"step": unusual_rules()[name], "count": 0})(network, 0.05)
        rule.seen, rule.schedule = [], Schedule(1.0) if name == "own tuple" else None
        return rule

    ours = fresh()
    ours.course(X, T, size)(2)
    by_hand = fresh()
    for start in 2 * list(range(0, 20, size)):
        by_hand.step(X[:, :, start : start + size], T[:, :, start : start + size])
    assert torch.equal(ours.network.flat(), by_hand.network.flat())


@pytest.mark.parametrize("centre", ["X[:, :, :1]", "X.sum(2, keepdim=True)", "X.amax(2, True)"])
def test_a_rule_that_compares_the_patterns_of_a_batch_is_not_compiled(centre):
    step = eval(f"lambda self, X, T: delta(self, X - {centre}, T)", {"delta": DeltaRule.step})
    network, X, T = linear_case()
    assert not stepped_natively(type("Mine", (DeltaRule,), {"step": step})(network, 0.1), X, T, 4)


def test_a_value_changed_between_epochs_is_seen(monkeypatch):
    class Scaled(Rule):
        def step(self, X, T):
            self.network.weights[0][:] -= SCALE * self.own * change(self, X, T)

    network, X, T = linear_case()
    ours, expected = Scaled(network, 0.01), DeltaRule(network, 0.01)
    for scale, ours.own in (1, 1), (2, 1), (2, 3):
        monkeypatch.setitem(globals(), "SCALE", scale)
        assert stepped_natively(ours, X, T, 1)
        expected.lr[:] = 0.01 * scale * ours.own
        expected.epoch(X, T, 1)
    close(ours.network.weights, expected.network.weights)


def test_an_activation_of_ones_own_is_compiled_if_it_can_be(plainly):
    softsign = Activation(lambda x: x / (1 + x.abs()), lambda e, x, h: e / (1 + x.abs()) ** 2)
    sine = Activation(torch.sin, lambda e, x, h: e * x.cos())
    _, X, T = linear_case()
    ours = Backprop(initialise((2, 3, 2), range(3), softsign), 0.1)
    plain = copy.deepcopy(ours)
    assert stepped_natively(ours, X, T, 1)
    with plainly():
        plain.epoch(X, T, 1)
    close(ours.network.weights, plain.network.weights)
    assert not stepped_natively(Backprop(initialise((2, 3, 2), range(3), sine), 0.1), X, T, 1)


def test_other_types_and_devices_and_large_networks_are_not_compiled():
    network, X, T = linear_case()
    for target in torch.float64, "meta":
        assert not stepped_natively(
            DeltaRule(network.to(target), 0.1), X.to(target), T.to(target), 1
        )
    assert not stepped_natively(Backprop(initialise((2, 5000, 2), range(3)), 0.1), X, T, 1)


def test_a_mistake_in_a_rule_or_an_order_raises_torchs_own_error():
    class Transposed(Rule):
        def step(self, X, T):
            self.network.weights[0][:] -= gradient(self.network, X, T)[0].mT

    network, X, T = linear_case()
    with pytest.raises(RuntimeError, match="size of tensor"):
        Transposed(network, 0.1).epoch(X, T, 1)
    for shift in 1, -1:
        with pytest.raises((RuntimeError, IndexError), match="out of"):
            DeltaRule(network, 0.1).epoch(X, T, 1, orders(X) + shift)


def test_other_data_and_populations_reuse_the_kernel():
    kernel.forget_kernels()
    for networks, patterns in (3, 20), (40, 9), (2, 100):
        network, X, T = linear_case(networks, patterns)
        DeltaRule(network, 0.01 * networks).epoch(X, T, 1)
    assert len(kernel._kernels) == 1


def test_views_of_one_row_of_weights_reuse_the_kernel_of_separate_ones():
    kernel.forget_kernels()
    network, X = initialise((2, 3, 2), range(3)), linear_case()[1]
    assert torch.equal(network.with_flat(network.flat()).predict(X), network.predict(X))
    assert len(kernel._kernels) == 1


def test_ctrl_c_ends_a_run_that_would_take_days():
    network, X, T = linear_case()
    rule = DeltaRule(Network(network.weights, output="linear"), 0.01)
    rule.epoch(X, T, 1)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.05, _thread.interrupt_main).start()
        rule.course(X, T, 1)(10**12)


@pytest.mark.parametrize("networks", [1, 3, 16, 37])
@pytest.mark.parametrize("shared", [False, True])
def test_each_network_of_a_block_meets_its_own_patterns(plainly, networks, shared, lanes):
    network, X, T = linear_case(networks)
    if shared:
        X, T = X[:1].expand_as(X), T[:1].expand_as(T)
    ours, plain = (DeltaRule(network, 0.01) for _ in "ab")
    assert stepped_natively(ours, X, T, 1, orders(X))
    with plainly():
        plain.epoch(X, T, 1, orders(X))
    close(ours.network.weights, plain.network.weights)


@pytest.mark.parametrize(
    ("name", "sizes", "output"),
    [
        ("perceptron", (20, 1), "linear"),
        ("delta", (70, 2), "linear"),
        ("descent", (15, 18, 14), "softmax"),
    ],
)
def test_a_wide_network_alone_rounds_as_it_does_in_company(plainly, name, sizes, output):
    _, X, _ = linear_case(2, inputs=sizes[0])
    network, T = initialise(sizes, range(2), output=output), X[:, : sizes[-1]].sign()
    alone, pair, plain = (RULES[name](one, 0.005) for one in (network[:1], network, network[:1]))
    assert stepped_natively(alone, X[:1], T[:1], 1) and stepped_natively(pair, X, T, 1)
    with plainly():
        plain.epoch(X[:1], T[:1], 1)
    close(alone.network.flat(), plain.network.flat())
    assert torch.equal(alone.network.flat(), pair.network.flat()[:1])


def test_shared_patterns_are_not_copied_for_each_network():
    network, X, T = linear_case(16)
    X, T = X[:1].expand_as(X), T[:1].expand_as(T)
    assert native_steps(DeltaRule(network, 0.01), X, T, 1, False).X.data_ptr() == X.data_ptr()


class Annotated(Rule):
    factor: float = 2.0

    def step(self, X, T):
        self.network.weights[0][:] += self.factor


@pytest.mark.parametrize("kind", [Annotated, DeltaRule])
def test_a_step_that_a_notebook_has_reloaded_is_compiled_anew(monkeypatch, kind):
    def edited(self, X, T):
        self.network.weights[0][:] = 7

    network, X, T = linear_case()
    assert stepped_natively(kind(network, 0.01), X, T, 1)
    monkeypatch.setattr(kind.step, "__code__", edited.__code__)
    assert stepped_natively(rule := kind(network, 0.01), X, T, 1)
    assert (rule.network.flat() == 7).all()


class Jitter(NamedTuple):
    size: float

    def draw(self):
        return random.gauss(0, self.size)


class Options(dict):
    __getattr__ = dict.__getitem__


def halved(W):
    return W / 2


def doubled(W):
    return W * 2


JITTER, OPTIONS, CHOSEN = Jitter(0.1), Options(gain=0.5), halved


class Fussy(Rule):
    def __init__(self, network, lr):
        super().__init__(network, lr)
        self.frozen = self.network.weights[0]

    def step(self, X, T):
        (W,) = self.network.weights
        if W is not self.frozen:
            W += self.lr


class Jittery(Rule):
    def step(self, X, T):
        (W,) = self.network.weights
        W += self.lr * JITTER.draw()


class Configured(Rule):
    def step(self, X, T):
        (W,) = self.network.weights
        W += self.lr * OPTIONS.gain


class Owner(DeltaRule):
    def __init__(self, network, lr):
        super().__init__(network, lr)
        self.network.owner = self


class Choosy(Rule):
    def step(self, X, T):
        (W,) = self.network.weights
        W -= self.lr * (halved(W) + doubled(W) + CHOSEN(W))


@pytest.mark.parametrize("kind", [Fussy, Jittery, Configured, Owner, Choosy, DeltaRule])
def test_identities_odd_objects_and_patches_have_their_plain_effect(monkeypatch, plainly, kind):
    network, X, T = linear_case()

    def trained():
        rule, _ = kind(network, 0.01), random.seed(0)
        rule.epoch(X, T, 3)
        with monkeypatch.context() as patch:
            patch.setitem(globals(), "CHOSEN", doubled)
            patch.setattr(DeltaRule, "step", Choosy.step)
            rule.epoch(X, T, 3)
        rule.epoch(X, T, 3)
        return rule.network.weights

    ours = trained()
    with plainly():
        close(ours, trained())


@pytest.mark.filterwarnings("ignore:`torch.jit.script`")  # which torch itself calls
def test_torchs_transforms_see_through_a_prediction():
    network, X, _ = linear_case()
    with forward_ad.dual_level():
        slope = forward_ad.unpack_dual(network.predict(forward_ad.make_dual(X, X))).tangent
    close(slope, network.weights[0] @ X)
    close(torch.vmap(network.predict)(X[None])[0], network.predict(X))


def test_a_function_that_is_replaced_in_our_module_is_seen(monkeypatch):
    network, X, T = linear_case()
    rule = Backprop(network, 0.01, momentum=0)
    assert stepped_natively(rule, X, T, 1)
    before = rule.network.flat()
    monkeypatch.setattr(
        "perceptron_lab.models.rule.gradient", lambda net, X, T: [0 * W for W in net.weights]
    )
    rule.epoch(X, T, 1)
    assert torch.equal(rule.network.flat(), before)


def test_a_last_batch_of_one_divides_by_zero_as_in_python():
    class Unbiased(Rule):
        def step(self, X, T):
            self.network.weights[0][:] -= 1 / (X.shape[2] - 1) * change(self, X, T)

    network, X, T = linear_case(patterns=9)
    with pytest.raises(ZeroDivisionError):
        Unbiased(network, 0.01).epoch(X, T, 4)
