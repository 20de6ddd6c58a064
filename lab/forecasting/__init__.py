"""Choosing, fitting, saving and continuing a forecaster."""
