"""The perceptron and delta rules on a single layer, batch and sequential."""
