"""The report's questions. The fixed prose gives mechanisms; outcomes come from the runs alone."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Question:
    text: str
    background: str
    findings: Sequence[str]
    """Keys of the run's findings. `width` also takes `width_1`, `width_2` and so on."""
    pictures: Sequence[str] = ()
    tables: Sequence[str] = ()


@dataclass(frozen=True)
class Chapter:
    experiment: str
    title: str
    questions: Sequence[Question]


CHAPTERS = [
    Chapter(
        "fit_perceptron",
        "One layer: the perceptron and delta rules",
        [
            Question(
                "How quickly does each rule learn separable classes, in batch and sequentially?",
                "The perceptron rule moves the weights only on a mistake. The delta rule follows "
                "the slope of the squared error, so every pattern pulls on it. A batch update adds "
                "up all those pulls before it moves, which limits the learning rate that is "
                "stable. Where a network never reaches zero errors, the epoch limit stands in.",
                ["speed", "mode_perceptron", "mode_delta"],
                ["learning_curves.png", "boundary.gif"],
                ["rules"],
            ),
            Question(
                "What do the rules do when no line separates the classes?",
                "As long as one point lies on the wrong side, the perceptron rule has a correction "
                "to make. The squared error of a linear unit has a single minimum, whether or not "
                "that minimum classifies every point.",
                ["settling", "overlap", "xor"],
                ["convergence.png"],
            ),
            Question(
                "What is the bias for?",
                "Without a bias the boundary passes through the origin, and can only turn.",
                ["bias"],
                ["boundaries.png"],
            ),
            Question(
                "How does test accuracy depend on the classes' distance and variance?",
                "The overlap of two equal Gaussians is set by the distance between their means, "
                "measured in standard deviations. It bounds the accuracy of any classifier.",
                ["separation"],
                ["separation.png"],
            ),
            Question(
                "What does an unbalanced or unrepresentative sample do to each class?",
                "Every training point weighs the same in the squared error, so a group's say in "
                "the boundary is proportional to its size.",
                ["balance", "lobes"],
                ["balance.png"],
                ["balance"],
            ),
        ],
    ),
    Chapter(
        "fit_two_layer",
        "Two layers: backprop",
        [
            Question(
                "How many hidden units does it take to separate the classes?",
                "Each hidden unit contributes one soft straight boundary, and the output unit "
                "combines them. Where classes overlap, separating the training points means "
                "tracing their noise.",
                ["smallest", "size"],
                ["hidden_size.png", "regions.png"],
            ),
            Question(
                "How do the training and test curves compare, and how many epochs are needed?",
                "The test points are new draws from the same classes. No update ever sees them.",
                ["generalisation", "epochs"],
                ["learning_curves.png"],
            ),
            Question(
                "Does it matter whether learning is batch or sequential?",
                "Both use the same learning rate for each pattern. Momentum averages over about "
                "ten updates: ten epochs of batch learning, but ten patterns of sequential.",
                ["mode_converged_epoch", "mode_test_mse"],
                tables=["overview"],
            ),
        ],
    ),
    Chapter(
        "fit_encoder",
        "The 8-3-8 encoder",
        [
            Question(
                "Does the encoder always learn its eight patterns?",
                "It must reproduce each input through three hidden units. Training ends when "
                "every output has the sign of its target.",
                ["success", "epochs"],
                ["training.png"],
            ),
            Question(
                "What code does the hidden layer use, and what do the weights' signs reveal?",
                "Three signs can spell eight words. But the units are continuous, so any eight "
                "points of which each can be cut off by a plane will do. Activating an input adds "
                "twice its weight to each hidden unit's net input.",
                ["codes", "signs"],
                ["codes.png"],
                ["codes"],
            ),
        ],
    ),
    Chapter(
        "fit_bell",
        "Function approximation",
        [
            Question(
                "How does the approximation depend on the number of hidden units?",
                "One hidden unit makes a smooth step across the plane, and two can make a ridge. "
                "Enclosing a peak takes at least three.",
                ["narrow"],
                ["surface.gif", "surfaces.png", "hidden_size.png"],
                ["widths"],
            ),
            Question(
                "How well does a network recover the whole surface from a few points?",
                "With more weights than points, many surfaces fit the points exactly, and the "
                "initial weights decide between them. With too few weights, none fits.",
                ["points", "wide"],
                ["generalisation.png"],
            ),
            Question(
                "What does noise on the test targets do, and on the training targets?",
                "Noise on test targets changes only the measurement. Noise on training targets "
                "enters the gradient, and so the network.",
                ["test_noise", "train_noise"],
                ["noise.png"],
            ),
        ],
    ),
    Chapter(
        "fit_moons",
        "ReLU and softmax on the two moons",
        [
            Question(
                "How do batch and stochastic gradient descent compare?",
                "Both start from the same weights and follow the mean cross-entropy at the same "
                "learning rate. In an epoch, batch descent takes one step, and stochastic descent "
                "one for each training point.",
                ["batch", "stochastic", "comparison"],
                ["accuracy.png", "regions.png"],
                ["accuracy"],
            )
        ],
    ),
    Chapter(
        "fit_mackey",
        "Forecasting the Mackey–Glass series",
        [
            Question(
                "How well can a network predict the series five steps ahead?",
                "The inputs are five values, five steps apart. The blocks for training, validation "
                "and test follow each other in time. Each network keeps the weights of its best "
                "epoch on validation. Persistence predicts that nothing changes.",
                ["spread", "stopping"],
                ["series.png", "learning_curves.png"],
                ["errors"],
            )
        ],
    ),
    Chapter(
        "sweep_mackey",
        "Choosing a two-layer forecaster",
        [
            Question(
                "How do the hidden layer's width and the weight decay affect validation error?",
                "We regularise with weight decay because small weights keep the units near their "
                "linear range, which favours smooth functions. It has one setting, it fits into a "
                "Gauss–Newton step, and unlike dropout it suits layers of only a few units.",
                ["narrow", "half", "weak_decay", "strong_decay", "weights"],
                ["validation.png", "weight_decay.png"],
                ["best"],
            ),
            Question(
                "How good is the chosen model on unseen data?",
                "The choice is the lowest median validation error. Its own validation error is "
                "flattered by that choice, so the test block is read afterwards, for it alone.",
                ["chosen"],
                ["predictions.png"],
                ["errors"],
            ),
        ],
    ),
    Chapter(
        "sweep_noise",
        "Noise and a second hidden layer",
        [
            Question(
                "How does validation error depend on the second layer's width at each noise level?",
                "Noise is added once to the series, so it is in the inputs and the targets alike. "
                "Each seed has its own draw, shared by all configurations: comparisons are paired.",
                ["width"],
                ["second_layer.png"],
            ),
            Question(
                "How does the best weight decay move with the noise?",
                "Decay trades fit for smoothness, and so does early stopping. What fit is worth "
                "depends on how much of the target is noise.",
                ["trend", "decay"],
                ["weight_decay.png"],
            ),
            Question(
                "Is the best three-layer network better than the two-layer one?",
                "Both are trained from scratch on the same noisy data, each with the decay that "
                "suits it on validation. The error against noisy targets cannot fall below the "
                "noise's variance; the error against the clean series leaves that part out.",
                ["depth"],
                ["depth.png"],
                ["chosen"],
            ),
            Question(
                "What do depth and width cost?",
                "A backprop epoch takes a few operations for each weight and pattern. "
                "Levenberg–Marquardt also multiplies the Jacobian by itself, which takes some for "
                "each pair of weights. Each shape is timed on one core, in an equal population.",
                ["cost"],
                ["cost.png"],
                ["cost"],
            ),
        ],
    ),
]
