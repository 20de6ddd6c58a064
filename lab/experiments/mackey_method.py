"""How the Mackey–Glass experiments describe what they did."""

from perceptron_lab.forecasting.mackey import mackey_problem
from perceptron_lab.forecasting.settings import EPOCHS_AND_PATIENCE, Mackey
from perceptron_lab.output.wording import count, listed, seeds_used, units_used

OPTIMIZERS = {"sgd": "plain backprop", "adam": "Adam", "lm": "Levenberg–Marquardt"}
RULES = {
    "sgd": "Plain batch backprop: gradient descent on the MSE, with momentum 0.9.",
    "adam": "Adam, on backprop's gradient over the whole batch.",
    "lm": "Levenberg–Marquardt in place of plain backprop: it takes backprop's derivatives over "
    "the whole batch, and makes a damped Gauss–Newton step from them.",
}


def series_method(settings: Mackey, network: str, noise: str = "") -> dict[str, str]:
    """`network` names the hidden layers, and `noise` the deviations added, if any."""
    problem, tau = mackey_problem(settings), settings.tau
    inputs = listed(f"x(t−{lag})" if lag else "x(t)" for lag in problem.lags)
    sizes = (f"{len(problem.times(block)):,}" for block in ("train", "val", "test"))
    times = problem.times("train")[0], problem.times("test")[-1]  # of the targets
    first, last = (time - settings.horizon for time in times)
    noisy = "the training block" if getattr(settings, "noise_on", "") == "train" else "the series"
    added = f" Gaussian noise of deviation {noise} is added once to {noisy}." * bool(noise)
    return {
        "Data": f"The Mackey–Glass series x(t+1) = x(t) + β·x(t−{tau})/(1 + x(t−{tau})ⁿ) − γ·x(t), "
        f"with β = {settings.beta:g}, γ = {settings.gamma:g}, n = {settings.power:g} and x(0) = "
        f"{settings.start:g}. Networks predict x(t+{settings.horizon}) from {inputs}, for t "
        f"from {first:,} to {last:,}.{added}",
        "Splits": f"Consecutive blocks of {listed(sizes)} patterns for training, validation and "
        "test. Inputs and target are standardised on the first; errors are in the series' units.",
        "Network": f"{network} units. {units_used(settings.activation, 'linear')} PyTorch "
        "Lightning runs the training.",
    }


def training_method(
    settings: Mackey, optimizer: str, lr: float, decays: str, drawn: str = "the initial weights"
) -> dict[str, str]:
    """`lr` is the rate that was used. `drawn` is what a seed decides."""
    return {
        "Rule": f"{RULES[optimizer]} Weight decay λ = {decays}, in MSE + (λ/2)‖W‖².",
        "Rate": "None: the damping sets each step." if optimizer == "lm" else f"η = {lr:g}.",
        "Stopping": f"Early stopping on validation: {limits(settings, optimizer)}. Each network "
        "keeps the weights of its best epoch.",
        "Seeds": seeds_used(settings.seed_range, drawn),
    }


def limits(settings: Mackey, optimizer: str) -> str:
    epochs, patience = EPOCHS_AND_PATIENCE[optimizer]
    return (
        f"after {count(settings.patience or patience, 'epoch')} without progress, or "
        f"{settings.epochs or epochs:,} in all"
        + ", or when its steps no longer gain"
        * (optimizer == "lm")
    )


def hidden_layers(layers: tuple[int, ...]) -> str:
    return f"{'Hidden layers' if layers[1:] else 'One hidden layer'} of {listed(layers)}"


def shape_name(layers: str) -> str:
    """A table's label, 8 6, as it is said: 8-6."""
    return layers.replace(" ", "-")
