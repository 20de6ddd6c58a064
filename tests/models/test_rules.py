import numpy as np
import pytest
import torch
from sklearn.linear_model import Perceptron
from sklearn.neural_network import MLPClassifier

from perceptron_lab.models.initialise import initialise
from perceptron_lab.models.network import Network, flatten, with_bias
from perceptron_lab.models.rules import RULES, Backprop, DeltaRule, GradientDescent, PerceptronRule


def criterion(kind, network, outputs, T):
    if kind is PerceptronRule:
        return torch.relu(-T * outputs)
    if network.output == "softmax":
        return -T * outputs.log() / (T.shape[2] if kind is GradientDescent else 1)
    return (outputs - T) ** 2 / (T[0].numel() if kind is GradientDescent else 2)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("batch_size", [None, 1, 4, 30])
@pytest.mark.parametrize("kind", [PerceptronRule, DeltaRule, Backprop, GradientDescent])
def test_trajectories_equal_a_naive_loop_over_autograd(oracle, kind, batch_size, seed):
    shape = {"depth": 1, "output": "linear"} if kind in (PerceptronRule, DeltaRule) else {}
    network, X, T = oracle.random_case(seed, patterns=41, bias=seed > 0, **shape)
    T = T.sign() if kind is PerceptronRule else T
    rates = np.linspace(0.001, 0.004, len(network))
    rule, momentum = kind(network, rates), 0.9 if kind is Backprop else 0
    velocities = [torch.zeros_like(W) for W in network.weights]
    for _ in range(2):
        with torch.inference_mode():
            rule.epoch(X, T, batch_size)
        for x, t in zip(X.split(batch_size or 41, 2), T.split(batch_size or 41, 2), strict=True):
            slopes = oracle.gradient(network, x, lambda o, _, t=t: criterion(kind, network, o, t))
            for W, velocity, slope in zip(network.weights, velocities, slopes, strict=True):
                velocity[:] = momentum * velocity - (1 - momentum) * slope
                W += torch.tensor(rates)[:, None, None] * velocity
    oracle.same(rule.network.weights, network.weights)


@pytest.mark.parametrize("name", ["delta", "backprop", "descent"])
def test_weight_decay_descends_the_mean_loss_plus_its_penalty(oracle, name):
    network, X, T = oracle.random_case(4, depth=1 if name == "delta" else 3, output="linear")
    decays = torch.linspace(0.1, 0.3, len(network), dtype=torch.float64)

    def penalised(outputs, weights):
        squares = sum(W[:, :, :-1].square().sum((1, 2)) for W in weights)
        return ((outputs - T) ** 2).mean((1, 2)) + decays / 2 * squares

    rule = RULES[name](network, 0.01, weight_decay=decays.numpy())
    rule.step(X, T)
    summed = T[0].numel() / 2
    rate = 0.01 * {"delta": summed, "backprop": summed * (1 - 0.9), "descent": 1}[name]
    slopes = flatten(oracle.gradient(network, X, penalised))
    oracle.same(rule.network.flat(), network.flat() - rate * slopes)


def test_a_delta_step_worked_by_hand():
    rule = DeltaRule(Network([torch.tensor([[[1.0, 0.5]]])], output="linear"), 0.1)
    # The outputs are 2.5 and −0.5, so the errors are 1.5 and 0.5.
    rule.step(with_bias(torch.tensor([[[2.0, -1.0]]])), torch.tensor([[[1.0, -1.0]]]))
    assert rule.network.flat()[0].tolist() == pytest.approx([1 - 0.25, 0.5 - 0.2])


def test_the_perceptron_equals_scikit_learns(oracle):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200, 3))
    y = np.sign(x @ [1, -2, 0.5] + rng.normal(0.3, 0.3, 200))
    theirs = Perceptron(eta0=0.01, shuffle=False, max_iter=5, tol=None).fit(x, y)
    rule = PerceptronRule(initialise((3, 1), [0], output="linear", std=0).to(torch.float64), 0.01)
    for _ in range(5):
        rule.epoch(with_bias(torch.tensor(x.T[None])), torch.tensor(y[None, None]), 1)
    oracle.same(rule.network.flat()[0], torch.tensor([*theirs.coef_[0], *theirs.intercept_]))


@pytest.mark.parametrize("batch_size", [1, 5, 60])
def test_the_relu_softmax_network_equals_scikit_learns(oracle, batch_size):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(60, 2)), rng.integers(0, 3, 60)
    plain = {"solver": "sgd", "alpha": 0, "momentum": 0, "shuffle": False, "random_state": 0}
    theirs = MLPClassifier((7, 4), batch_size=batch_size, learning_rate_init=0.05, **plain)

    def their_weights():
        pairs = zip(theirs.coefs_, theirs.intercepts_, strict=True)
        return [torch.tensor(np.vstack(pair).T[None]) for pair in pairs]

    theirs.partial_fit(x, y, classes=[0, 1, 2])
    rule = GradientDescent(Network(their_weights(), "relu", "softmax"), 0.05)
    X, T = with_bias(torch.tensor(x.T[None])), torch.tensor(np.eye(3)[None, :, y])
    for _ in range(3):
        theirs.partial_fit(x, y)
        rule.epoch(X, T, batch_size)
    oracle.same(rule.network.weights, their_weights())
