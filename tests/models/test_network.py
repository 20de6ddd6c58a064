import pytest
import torch

from perceptron_lab.models.activations import Activation
from perceptron_lab.models.initialise import initialise, widen
from perceptron_lab.models.losses import gradient, mean_loss_and_gradient
from perceptron_lab.models.measures import class_errors, measure, sign_errors
from perceptron_lab.models.network import Network, flatten, with_bias
from perceptron_lab.models.passes import CHUNK


def total_loss(network, outputs, T):
    terms = -T * outputs.log() if network.output == "softmax" else (outputs - T) ** 2 / 2
    return terms.sum((1, 2))


@pytest.mark.parametrize("seed", range(100))
def test_outputs_and_gradients_equal_autograds(oracle, seed):
    network, X, T = oracle.random_case(seed, bias=seed % 5 > 0)
    expected = oracle.gradient(network, X, lambda outputs, _: total_loss(network, outputs, T))
    with torch.inference_mode():
        oracle.same(network.predict(X), oracle.outputs(network, network.weights, X))
        oracle.same(gradient(network, X, T), list(expected))


@pytest.mark.parametrize("seed", range(20))
def test_softmax_outputs_also_work_with_squared_error(oracle, seed):
    network, X, T = oracle.random_case(seed, output="softmax")
    activity = network.forward(X)
    output = activity.outputs[-1]
    deltas = network.backward(activity, network.output_delta(activity, output - T))
    expected = oracle.gradient(network, X, lambda outputs, _: (outputs - T) ** 2 / 2)
    oracle.same(deltas[0] @ X.mT, expected[0])


@pytest.mark.parametrize("output", ["linear", "softmax"])
def test_the_mean_over_several_chunks_has_no_stray_factor(oracle, output):
    network, X, T = oracle.random_case(3, output=output, patterns=2 * CHUNK + 7)
    assert T.shape[1] > 1

    def mean(outputs, _):
        if output == "softmax":
            return -(T * outputs.log()).sum(1).mean(1)
        return ((outputs - T) ** 2).mean((1, 2))

    loss, slope = mean_loss_and_gradient(network, X, T)
    oracle.same(loss, mean(network.predict(X), None))
    oracle.same(slope, flatten(oracle.gradient(network, X, mean)))


def test_cross_entropy_stays_finite_on_huge_logits():
    network = Network([torch.tensor([[[1e4, 0], [-1e4, 0]]])], output="softmax")
    X, T = torch.tensor([[[1.0], [1.0]]]), torch.tensor([[[0.0], [1.0]]])
    loss, slope = mean_loss_and_gradient(network, X, T)
    assert loss.item() == 2e4
    assert slope.tolist() == [[1, 1, -1, -1]]


def test_a_seeds_weights_do_not_depend_on_its_companions():
    together = initialise((3, 4, 2), [0, 1, 2])
    assert torch.equal(together[2:].flat(), initialise((3, 4, 2), [2]).flat())
    assert not torch.equal(together[:1].flat(), together[1:2].flat())


def test_idle_units_and_zero_columns_change_no_gradient(oracle):
    narrow = initialise((2, 3, 1), [0]).to(torch.float64)
    X, T = with_bias(torch.randn(1, 2, 5).double()), torch.randn(1, 1, 5).double()
    padded = (torch.nn.functional.pad(A, (0, 4)) for A in (X, T))
    expected = widen(Network(gradient(narrow, X, T)), 7).weights
    oracle.same(gradient(widen(narrow, 7), *padded), expected)


def test_a_network_takes_an_activation_whose_derivative_needs_the_net_input(oracle):
    sine = Activation(torch.sin, lambda error, x, h: error * x.cos())
    network, X, T = oracle.random_case(1, depth=2, output="linear")
    W, V = (A.clone().requires_grad_() for A in network.weights)
    loss = ((V @ with_bias((W @ X).sin())).sin() - T) ** 2 / 2
    ours = gradient(Network(network.weights, sine, sine).clone(), X, T)
    oracle.same(ours, list(torch.autograd.grad(loss.sum(), (W, V))))


def test_ties_count_as_errors_and_overflow_as_no_value():
    identity = Network([torch.eye(2, 3)[None]], output="linear")
    T = torch.tensor([[[1.0, 1, 1, 1], [-1, -1, -1, -1]]])
    X = with_bias(torch.tensor([[[1.0, 2, 0, 0], [-1, 1, 0, 3]]]))
    counted = measure(identity, X, T, {"class": class_errors, "sign": sign_errors})
    assert (counted["class"].item(), counted["sign"].item()) == (0.5, 0.75)
    assert measure(identity, X * torch.nan, T, {"class": class_errors})["class"].isnan().all()
