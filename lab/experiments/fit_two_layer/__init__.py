"""Backprop with one hidden layer, on classes that no line separates."""
