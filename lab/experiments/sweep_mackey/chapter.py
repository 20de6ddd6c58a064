"""The report's chapter on `sweep-mackey`."""

from perceptron_lab.report.chapter import Chapter, Question, Table

CHAPTER = Chapter(
    title="Choosing a forecaster with one hidden layer",
    quick={"layers": (1, 4, 8), "weight_decay": (0, 1e-5, 1e-3)},
    code={"Train and rank the configurations": ["forecasting/sweeps.py"]},
    questions=[
        Question(
            text="How does the number of hidden units affect the validation error?",
            answer="width",
            reason="Each unit adds one bend to the function that the network can draw. With clean "
            "targets and many more patterns than weights there is little to overfit, so width "
            "helps until the function has enough bends. The handout allows at most 8 units a "
            "layer, so a best width of 8 is a limit and not an optimum.",
            evidence=["runner_up"],
            figures={
                "validation.png": "The median validation MSE of every configuration, as a map and "
                "as curves with their quartiles."
            },
        ),
        Question(
            text="How does the strength of regularisation affect it, and why weight decay?",
            answer="decay",
            reason="Weight decay keeps the units near their linear range, which favours smooth "
            "functions: a little removes needless wiggles, and much flattens the bends that the "
            "series has. It was chosen because it has a single setting, fits into any optimiser's "
            "step, and unlike dropout suits layers of only a few units.",
            evidence=["other_decay", "weights"],
            figures={"weight_decay.png": "Histograms of the weights of all seeds, by decay."},
        ),
        Question(
            text="Which model is chosen, and how good is it on unseen data?",
            answer="chosen",
            reason="The choice is the lowest median validation error. That error is flattered by "
            "the choice itself, so the test block is read afterwards, for this model alone. The "
            "choice is only among single hidden layers: a network with two has more weights, and "
            "can still beat it.",
            figures={
                "predictions.png": "The chosen networks' mean prediction on the test block, and "
                "its error."
            },
            tables=[
                Table(
                    "best",
                    "The best configurations: medians over the seeds, and the quartiles.",
                    {
                        "width": "hidden units",
                        "weight_decay": "weight decay",
                        "train_mse": "training MSE",
                        "val_mse": "validation MSE",
                        "val_q1": "lower quartile",
                        "val_q3": "upper quartile",
                    },
                ),
                Table("errors", "MSE of the mean prediction, the median network and baselines."),
            ],
        ),
    ],
)
