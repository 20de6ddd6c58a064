"""The report's chapter on `fit-perceptron`."""

from perceptron_lab.report.chapter import Chapter, Handout, Question, Table

CHAPTER = Chapter(
    title="Single-layer networks",
    quick={"epochs": 30},
    code={
        "Generate two classes of points": ["datamodules/patterns.py"],
        "Implement the perceptron and delta rules": ["models/rules.py", "models/rule.py"],
    },
    questions=[
        Question(
            text="How quickly do the perceptron and delta rules separate two classes?",
            answer="speed",
            reason="The perceptron rule moves only on a mistake, and stops at the first line that "
            "makes none. Once its weights have outgrown their small initial values, η only scales "
            "them and leaves the line where it is. The delta rule walks down the squared error in "
            "steps proportional to η, towards a line midway between the classes.",
            evidence=["rate", "baseline"],
            figures={
                "learning_curves.png": "The share of training errors by epoch, for each data set "
                "and learning rate. Lines are medians over the seeds, and bands the quartiles.",
                "boundary.gif": "The first seed's boundaries as they learn.",
            },
            tables=[
                Table(
                    "rules",
                    "Each rule at the middle learning rate. Converged and diverged count the "
                    "seeds; the rest are medians. A dash means that most seeds never converged.",
                )
            ],
        ),
        Question(
            text="Does it matter whether the rules learn in batch or sequentially?",
            answer="mode",
            reason="A batch update adds up the pulls of all patterns before it moves. For small η "
            "that is nearly the same as following them one by one. But the sum grows with the "
            "number of patterns, and the batch delta rule overshoots further in every epoch once η "
            "exceeds 2 divided by the largest eigenvalue of XXᵀ. A sequential step need only "
            "suit one pattern, so it tolerates a far larger η.",
            evidence=["mode_delta", "mode_perceptron"],
            figures={
                "convergence.png": "Left: epochs until no training error is left; a cross marks a "
                "setting at which at least half of the seeds did not get there. Right: how far the "
                "weights still turn in each of the last epochs. Medians, with quartiles as bands."
            },
        ),
        Question(
            text="What do the rules do when no line separates the classes?",
            answer="settling",
            reason="As long as one point lies on the wrong side, the perceptron rule has a "
            "full-sized correction to make, and its last line is whichever the last mistakes left. "
            "The squared error of a linear unit has a single minimum, whether or not that minimum "
            "classifies every point.",
            evidence=["overlap", "xor"],
            figures={
                "boundaries.png": "The first seed's points and last boundaries on each data set. "
                "Panels marked “no bias” show the same rules without one."
            },
        ),
        Question(
            text="What is the bias for?",
            answer="bias",
            reason="Without a bias the boundary passes through the origin, and can only turn. It "
            "then fails on classes that lie in the same direction from the origin, however far "
            "apart they are, as the panels marked “no bias” in the previous figure show.",
        ),
        Question(
            text="How accurately does the perceptron classify two Gaussian clouds?",
            answer="separation",
            reason="The overlap of two equal Gaussians depends only on the distance between their "
            "means, measured in standard deviations. It bounds the accuracy of any classifier. "
            "Where the training points do not overlap, the perceptron rule is sure to converge.",
            evidence=["training_apart"],
            figures={
                "separation.png": "The mean test accuracy over the seeds, and the share of the "
                "seeds that reach no training errors, by distance and variance."
            },
            handouts=list(Handout),
            study="Two Gaussians",
        ),
        Question(
            text="What happens during training if the means are close or the variance is high?",
            answer="training",
            reason="Both make the clouds overlap. No line is then free of mistakes, so every epoch "
            "brings corrections, and they never shrink: mending one point breaks others. Accuracy "
            "jumps from epoch to epoch, and the result depends on where training is cut off.",
            evidence=["close", "wide"],
            figures={
                "separation_training.png": "Above: the first seed's training points. Below: "
                "accuracy after each epoch, as means over the seeds; the thin line is one seed, "
                "whose jumps the means smooth out."
            },
            handouts=list(Handout),
            study="Two Gaussians",
        ),
        Question(
            text="What does an unbalanced or unrepresentative sample do to each class?",
            answer="balance",
            reason="Every training point weighs the same in the squared error, so a group's say in "
            "the boundary is proportional to its size. The line moves into the class that has lost "
            "points, and gives up a lobe that has few left.",
            evidence=["even", "lobes"],
            figures={
                "balance.png": "Above: the points that the first seed kept, and its boundary. "
                "Below: accuracy on all points of each class; bars are means, and dots the seeds."
            },
            tables=[Table("balance", "Mean accuracy on each class, by what was removed.")],
            study="Unbalanced samples",
        ),
    ],
)
