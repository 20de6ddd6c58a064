"""The rules as a student writes them, in NumPy and from the handout. A word switches a slip on."""

import numpy as np
import pytest


def phi(x):
    return 2 / (1 + np.exp(-x)) - 1


def ones_under(A):
    return np.vstack([A, np.ones((1, A.shape[1]), A.dtype)])


def batches(X, T, size):
    size = size or X.shape[1]
    return [(X[:, i : i + size], T[:, i : i + size]) for i in range(0, X.shape[1], size)]


def perceptron(weights, X, T, lr, epochs, size=None, slips=()):
    W = weights[0].copy()
    for _ in range(epochs):
        for x, t in batches(ones_under(X), T, size):
            y = W @ x
            wrong = t * y < 0 if "less" in slips else t * y <= 0
            if "zero is positive" in slips:
                wrong = np.where(y >= 0, 1, -1) != t
            change = lr * ((t - np.sign(y)) if "t - y" in slips else wrong * t) @ x.T
            W += spoiled(change, x, slips)
    return [W]


def delta(weights, X, T, lr, epochs, size=None, slips=(), decay=0):
    W = weights[0].copy()
    for _ in range(epochs):
        for x, t in batches(ones_under(X), T, size):
            y = np.sign(W @ x) if "threshold" in slips else W @ x
            W += spoiled(-lr * ((y - t) @ x.T + penalty(W, t, decay)), x, slips)
    return [W]


def backprop(weights, X, T, lr, epochs, size=None, slips=(), alpha=0.9, decay=0):
    def slope(h, net):
        h = net if "net input" in slips else phi(h) if "twice" in slips else h
        return 1 if "no slope" in slips else (1 + h) * (1 - h) * (1 if "half" in slips else 0.5)

    w, v = (W.copy() for W in weights)
    dw, dv, share = 0, 0, 1 if "undamped" in slips else 1 - alpha
    for _ in range(epochs):
        if "reset" in slips:
            dw, dv = 0, 0
        for x, t in batches(ones_under(X), T, size):
            hin = w @ x
            hout = ones_under(phi(hin))
            oin = v @ hout
            delta_o = (phi(oin) - t) * slope(phi(oin), oin)
            dv = dv * alpha - spoiled(delta_o @ hout.T + penalty(v, t, decay), x, slips) * share
            back = v + lr * dv if "early" in slips else v
            delta_h = (back.T @ delta_o) * slope(hout, ones_under(hin))
            delta_h = delta_h[1:] if "row" in slips else delta_h[:-1]
            if "column" in slips:
                delta_h = (back[:, 1:].T @ delta_o) * slope(hout[:-1], hin)
            dw = dw * alpha - spoiled(delta_h @ x.T + penalty(w, t, decay), x, slips) * share
            w, v = w + lr * dw, v + lr * dv
    return w, v


def descent(weights, X, T, lr, epochs, size=None, slips=()):
    (W, b), (V, c) = ((A[:, :-1].T.copy(), A[:, -1].copy()) for A in weights)
    for _ in range(epochs):
        for x, t in batches(X, T, size):
            h = np.maximum(x.T @ W + b, 0)
            z = h @ V + c
            e = np.exp(z if "overflow" in slips else z - z.max(1, keepdims=True))
            dz = (e / e.sum(1, keepdims=True) - t.T) / (1 if "sum" in slips else len(z))
            dh = dz @ (V - lr * h.T @ dz if "early" in slips else V).T
            if "no slope" not in slips:
                dh[h <= 0] = 0
            W, b, V, c = W - lr * x @ dh, b - lr * dh.sum(0), V - lr * h.T @ dz, c - lr * dz.sum(0)
    return [np.column_stack([W.T, b]), np.column_stack([V.T, c])]


def penalty(W, t, decay):
    """The slope of (λ/2)‖W‖², on the scale of the summed error ½ Σ (o − t)²."""
    return decay * t.size / 2 * np.column_stack([W[:, :-1], 0 * W[:, -1]])


def spoiled(change, x, slips):
    if "bias" in slips:
        change[:, -1] = 0
    return change * (-1 if "sign" in slips else 1) / (x.shape[1] if "mean" in slips else 1)


@pytest.fixture
def by_hand():
    return {rule.__name__: rule for rule in (perceptron, delta, backprop, descent)}
