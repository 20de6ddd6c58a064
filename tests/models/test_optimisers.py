import numpy as np
import pytest
import torch

from perceptron_lab.models.initialise import initialise
from perceptron_lab.models.levenberg_marquardt import LevenbergMarquardt, curvature, jacobian
from perceptron_lab.models.losses import mean_loss_and_gradient
from perceptron_lab.models.network import flatten, with_bias
from perceptron_lab.models.optimisers import Adam, Momentum
from perceptron_lab.models.passes import CHUNK


def penalised(outputs, weights, T, decay):
    squares = sum(W[:, :, :-1].square().sum((1, 2)) for W in weights)
    return ((outputs - T) ** 2).mean((1, 2)) + decay / 2 * squares


def autograd_jacobian(oracle, network, X):
    def outputs(flat):
        return oracle.outputs(network, network.with_flat(flat).weights, X).sum(0)

    return torch.func.jacrev(outputs, chunk_size=64)(network.flat()).permute(2, 3, 0, 1)


@pytest.mark.parametrize("seed", range(40))
def test_the_jacobian_equals_autograds(oracle, seed):
    network, X, _ = oracle.random_case(seed)
    expected = autograd_jacobian(oracle, network, X)
    with torch.inference_mode():
        ours = jacobian(network, X)
    oracle.same(ours, expected)


@pytest.mark.parametrize("seed", range(4))
def test_the_curvature_summed_over_chunks_equals_the_whole(oracle, seed):
    network, X, _ = oracle.random_case(seed, depth=3, output="linear", patterns=CHUNK + 50)
    J = autograd_jacobian(oracle, network, X).flatten(2)
    oracle.same(curvature(network, X), 2 * J @ J.mT / J.shape[2])
    single = curvature(network.to(torch.float32), X.float())
    oracle.same(single.double(), curvature(network, X), 1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_a_step_is_damped_gauss_newton_with_its_acceleration(oracle, seed):
    network = initialise((2, 3, 1), [seed], "phi", "linear").to(torch.float64)
    X = with_bias(torch.tensor(np.random.default_rng(seed).normal(size=(1, 2, 30))))
    T, decay, damping = X[:, :1] * X[:, 1:2], 0.02, 0.5
    rule = LevenbergMarquardt(network, decay)
    rule.damping[:] = damping
    rule.step(X, T)

    J = autograd_jacobian(oracle, network, X)[0, :, 0]
    moments = X[0] @ X[0].T / 30 + rule.EPSILON * torch.eye(3).double()
    D = torch.block_diag(moments, moments, moments, torch.eye(4).double())
    system = 2 * J @ J.T / 30 + torch.diag(decay * network.decayed()[0]) + damping * D
    slope = flatten(oracle.gradient(network, X, lambda o, w: penalised(o, w, T, decay)))[0]
    v = -torch.linalg.solve(system, slope)
    moved = network.with_flat(network.flat() + v / 2).predict(X) - network.predict(X)
    second_derivative = 2 * (moved[0, 0] - v / 2 @ J) / 0.5**2
    a = -torch.linalg.solve(system, 2 * J @ second_derivative / 30)
    oracle.same(rule.flat, network.flat() + v + a / 2)
    assert rule.damping.item() < damping


@pytest.mark.parametrize("patterns", [50, 900])
def test_levenberg_marquardt_finds_the_ridge_solution(oracle, patterns):
    network, X, T = oracle.random_case(2, depth=1, output="linear", patterns=patterns)
    X[0] = X[0].sort(1).values  # which lets the first network thin its patterns, if it has enough
    rule = LevenbergMarquardt(network, 0.3)
    for _ in range(30):
        rule.step(X, T)
    slopes = oracle.gradient(rule.network, X, lambda o, w: penalised(o, w, T, 0.3))
    assert flatten(slopes).abs().max() < 1e-7
    assert rule.converged().all()


@pytest.mark.parametrize("seed", range(5))
def test_levenberg_marquardt_never_raises_its_loss(oracle, seed):
    network, X, T = oracle.random_case(seed, depth=3, output="linear", patterns=40)
    rule, losses = LevenbergMarquardt(network), [mean_loss_and_gradient(network, X, T)[0]]
    for _ in range(10):
        rule.step(X, T)
        losses.append(mean_loss_and_gradient(rule.network, X, T)[0])
    assert (torch.stack(losses).diff(dim=0) <= 1e-12).all()


@pytest.mark.parametrize("batch_size", [40, 4])
@pytest.mark.parametrize("kind", [Adam, Momentum])
def test_first_order_optimisers_equal_torchs_on_the_penalised_loss(oracle, kind, batch_size):
    network, X, T = oracle.random_case(5, depth=3, output="linear", patterns=40)
    rule = kind(network, 0.01, 0.1)
    weights = [W.clone().requires_grad_() for W in network.weights]
    # Our momentum is an average of gradients, and torch's a sum: ten times as large at 0.9.
    theirs = (
        torch.optim.Adam(weights, 0.01) if kind is Adam else torch.optim.SGD(weights, 1e-3, 0.9)
    )
    for _ in range(3):
        rule.epoch(X, T, batch_size)
        for x, t in zip(X.split(batch_size, 2), T.split(batch_size, 2), strict=True):
            theirs.zero_grad()
            penalised(oracle.outputs(network, weights, x), weights, t, 0.1).sum().backward()
            theirs.step()
    oracle.same(rule.flat, flatten(weights).detach())


@pytest.mark.parametrize("kind", [Adam, Momentum, LevenbergMarquardt])
def test_dropping_or_ruining_a_network_leaves_the_others_alone(oracle, kind):
    network = initialise((2, 4, 1), range(3), output="linear").to(torch.float64)
    network.weights[0][1] = torch.nan
    X = with_bias(torch.tensor(np.random.default_rng(0).normal(size=(3, 2, 20))))
    T = X[:, :1].sin()
    together, alone = kind(network, [0.01, 0.02, 0.03]), kind(network[2:], 0.03)
    together.step(X, T)
    together.keep(torch.tensor([False, True, True]))
    together.step(X[1:], T[1:])
    for _ in range(2):
        alone.step(X[2:], T[2:])
    assert together.rows.tolist() == [1, 2]
    oracle.same(together.network[1:].weights, alone.network.weights)
