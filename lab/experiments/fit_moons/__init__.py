"""A ReLU/softmax network on the two moons, by batch and by stochastic descent."""
