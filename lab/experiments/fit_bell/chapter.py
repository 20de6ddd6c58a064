"""The report's chapter on `fit-bell`."""

from perceptron_lab.report.chapter import Chapter, Question, Table

CHAPTER = Chapter(
    title="Function approximation",
    quick={"epochs": 400, "layers": (1, 3, 10, 25)},
    code={
        "Generate the function's data": [
            "datamodules/patterns.py",
            "experiments/fit_bell/samples.py",
        ]
    },
    questions=[
        Question(
            text="How does the approximation depend on the number of hidden units?",
            answer="narrow",
            reason="One hidden unit makes a smooth step across the plane, and two can make a "
            "ridge. Enclosing a peak takes at least three, and further units round its corners. "
            "The baseline is a constant: the function's mean height everywhere.",
            evidence=["too_few"],
            figures={
                "surfaces.png": "The function, and the first seed's networks after learning from "
                "all points.",
                "surface.gif": "The first seed's network as it learns.",
                "hidden_size.png": "Learning from all points. Left: the median MSE by epoch. "
                "Right: the final median, with the quartiles as a band.",
            },
            tables=[Table("widths", "Median MSE on the whole grid, by width and training set.")],
        ),
        Question(
            text="How well does a network recover the whole surface from 1 to 25 points?",
            answer="points",
            reason="A few points are easy to fit, but say little about the space between them, "
            "and may miss a peak altogether. The network fills that space with whatever slopes "
            "its points suggest, which can be further from the truth than a flat guess.",
            figures={
                "generalisation.png": "Median MSE on the whole grid. Above: relative to a "
                "constant's, so that orange is worse than a constant and purple is better. Below: "
                "the same medians as curves."
            },
        ),
        Question(
            text="What happens with very few hidden units, and with very many?",
            answer="wide",
            reason="Too few units cannot even fit the training points: they underfit. Very many "
            "have more weights than there are points, so many surfaces fit exactly. But descent "
            "from small weights tends to find a smooth one, so spare units need do no harm as "
            "long as the targets are clean. The previous figure shows every width.",
        ),
        Question(
            text="How does the error change from 20% to 80% of the points?",
            answer="shares",
            reason="Once the points cover every part of a smooth surface, further ones add little. "
            "The error on unseen points then comes down to the training error, which the width "
            "and the length of training set.",
            figures={
                "shares.png": "Left: the median MSE on the unseen points, by width. Right: one "
                "width's medians on its training points and on the unseen ones, with quartiles."
            },
        ),
        Question(
            text="What does noise on the targets do?",
            answer="overfitting",
            reason="Noise on training targets enters the gradient, and a network with units to "
            "spare bends to follow it. A training error below the noise's variance is the sign: "
            "the true function itself would not score so well. Noise on test targets changes only "
            "the measurement, by its variance.",
            evidence=["train_noise", "test_noise"],
            figures={
                "noise.png": "MSE by width, after learning from a quarter of the grid. Lines are "
                "medians over the seeds, and bands the quartiles."
            },
        ),
    ],
)
