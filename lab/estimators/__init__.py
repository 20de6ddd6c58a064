"""Scikit-learn estimators on the hand-derived rules.

Unlike scikit-learn's own they standardise their inputs, and a regressor its targets, so the
defaults work on raw data. Fitted weights are given in the data's own units.
"""

from .mlp import MLPClassifier, MLPRegressor
from .perceptron import PerceptronClassifier

__all__ = ["MLPClassifier", "MLPRegressor", "PerceptronClassifier"]
