"""Hand-written JAX: `scan` over the updates, `vmap` over the seeds, and `pmap` over the cores."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec
from itertools import pairwise
from typing import Any

import loky
import numpy as np
lazy import jax
lazy import jax.numpy as jnp

from . import BRIEF, BRIEF_RUNS
lazy from .race import Entrant  # which imports torch: the new process can do without

Timing = tuple[Any, float, float]
"""What was fitted or scored, the seconds of the first call, which compiles, and of a later one."""


def entrants(
    score: Callable[[Any, float], Any], function: Any, *arguments: object
) -> list[Entrant]:
    """With compilation and without, or none if JAX is not installed.

    Each round has a new process, which compiles anew and keeps JAX's threads from one that forks.
    """
    flags = f"--xla_force_host_platform_device_count={loky.cpu_count()}"
    latest: list[Any] = []

    def first_call() -> Any:
        with loky.ProcessPoolExecutor(1, env={"XLA_FLAGS": flags, "JAX_PLATFORMS": "cpu"}) as pool:
            latest[:] = pool.submit(function, *arguments).result()
        return score(latest[0], latest[1])

    both = [
        Entrant("JAX, with compilation", first_call, compiling=True),
        Entrant("JAX, compiled", lambda: score(latest[0], latest[2])),
    ]
    return both if find_spec("jax") else []


def _timed(fit: Callable[..., Any], *by_seed: Any) -> Timing:
    seeds = len(jax.tree.leaves(by_seed)[0])
    cores = max(n for n in range(1, jax.device_count() + 1) if seeds % n == 0)
    shared_out = jax.tree.map(lambda a: a.reshape(cores, -1, *a.shape[1:]), by_seed)
    compiled = jax.pmap(jax.vmap(fit))
    seconds: list[float] = []
    while len(seconds) < 2 or (seconds[1] < BRIEF and len(seconds) <= BRIEF_RUNS):
        started = time.perf_counter()
        results = jax.block_until_ready(compiled(*shared_out))
        seconds.append(time.perf_counter() - started)
    results = jax.tree.map(lambda a: np.asarray(a).reshape(seeds, *a.shape[2:]), results)
    return results, seconds[0], float(np.median(seconds[1:]))


def _layers(sizes: Sequence[int], seeds: int) -> list[tuple[np.ndarray, np.ndarray]]:
    rng = np.random.default_rng(0)
    return [
        (
            rng.normal(0, fan_in**-0.5, (seeds, units, fan_in)).astype("f"),
            np.zeros((seeds, units, 1), "f"),
        )
        for fan_in, units in pairwise(sizes)
    ]


def _forward(unit: Callable[[Any], Any], layers: Any, x: Any) -> Any:
    for W, b in layers[:-1]:
        x = unit(W @ x + b)
    return layers[-1][0] @ x + layers[-1][1]


def mackey(blocks: Any, seeds: int, epochs: int, rate: float) -> Timing:
    """Full-batch Adam, keeping the best weights on validation. Gives each seed's later errors."""
    train, val, *unseen = ((x.T.astype("f"), y.astype("f")) for x, y in blocks)
    each = jax.tree.map

    def mse(layers: Any, x: Any, y: Any) -> Any:
        return jnp.mean((_forward(jnp.tanh, layers, x)[0] - y) ** 2)

    def epoch(state: Any, t: Any) -> tuple[Any, None]:
        layers, m, v, best, lowest = state
        slope = jax.grad(mse)(layers, *train)
        m = each(lambda m, g: 0.9 * m + 0.1 * g, m, slope)
        v = each(lambda v, g: 0.999 * v + 0.001 * g * g, v, slope)
        step = rate * jnp.sqrt(1 - 0.999**t) / (1 - 0.9**t)
        layers = each(lambda w, m, v: w - step * m / (jnp.sqrt(v) + 1e-8), layers, m, v)
        error = mse(layers, *val)
        best = each(partial(jnp.where, error < lowest), layers, best)
        return (layers, m, v, best, jnp.minimum(error, lowest)), None

    def fit(layers: Any) -> Any:
        zeros = each(jnp.zeros_like, layers)
        state, _ = jax.lax.scan(
            epoch, (layers, zeros, zeros, layers, jnp.inf), jnp.arange(1.0, epochs + 1)
        )
        return state[3]

    best, first, again = _timed(fit, _layers((5, 8, 6, 1), seeds))
    errors = [jax.vmap(mse, (0, None, None))(best, *block) for block in (val, *unseen)]
    return np.array(errors).T, first, again


def moons(weights: Any, train: Any, test: Any, epochs: int, rate: float) -> Timing:
    """Stochastic descent from our own first weights. Its shuffles are made before the clock starts.

    Each set is inputs and one-hot targets, both (seeds, 2, N). Gives each seed's test errors.
    """
    seeds, _, count = train[0].shape
    rng = np.random.default_rng(0)
    orders = rng.permuted(np.tile(np.arange(count), (seeds, epochs, 1)), axis=2).reshape(seeds, -1)
    logits = partial(_forward, jax.nn.relu)

    def loss(layers: Any, x: Any, t: Any) -> Any:
        return -(t * jax.nn.log_softmax(logits(layers, x[:, None])[:, 0])).sum()

    def update(layers: Any, pattern: Any) -> tuple[Any, None]:
        return jax.tree.map(
            lambda w, g: w - rate * g, layers, jax.grad(loss)(layers, *pattern)
        ), None

    def fit(layers: Any, order: Any, train: Any, test: Any) -> Any:
        layers, _ = jax.lax.scan(update, layers, (train[0].T[order], train[1].T[order]))
        return jnp.mean(logits(layers, test[0]).argmax(0) != test[1].argmax(0))

    return _timed(fit, [(W[:, :, :-1], W[:, :, -1:]) for W in weights], orders, train, test)
