"""The report's chapter on `sweep-optimizers`."""

from perceptron_lab.report.chapter import Chapter, Question, Table

CHAPTER = Chapter(
    title="Backprop's learning rate, and other optimisers",
    quick={"lr": (0.03, 0.3, 3.0), "epochs": 500},
    code={"The three optimisers": ["models/optimisers.py", "models/levenberg_marquardt.py"]},
    questions=[
        Question(
            text="Which learning rate suits plain batch backprop?",
            answer="rate",
            reason="The error surface is steep in a few directions and nearly flat in most. The "
            "steep ones set the largest η that does not overshoot, and the flat ones the number of "
            "epochs needed. With too small a rate, the curve looks level long before its end.",
            evidence=["adam_rate"],
            figures={
                "rates.png": "Left: the median validation MSE by epoch. Right: the median at each "
                "network's best epoch, with the quartiles as bands."
            },
        ),
        Question(
            text="How do plain backprop, Adam and Levenberg–Marquardt compare, by error and time?",
            answer="optimizers",
            reason="All three use backprop's derivatives. Adam gives each weight its own step "
            "length. Levenberg–Marquardt also estimates the curvature, which makes an epoch far "
            "dearer but lets it cross a flat valley in a few steps, with no rate to choose. That "
            "is why it is the default for the small networks of the other forecasting chapters.",
            evidence=["test"],
            figures={
                "optimizers.png": "Each optimiser at its best rate. Left: medians over the seeds, "
                "with the quartiles as bands. Right: the mean CPU time until a network stops."
            },
            tables=[
                Table(
                    "optimizers",
                    "Errors and epochs are medians, and times are means. Only each optimiser's "
                    "best rate is tested. The last two columns count the seeds that reached the "
                    "epoch limit, and those that diverged.",
                )
            ],
        ),
    ],
)
