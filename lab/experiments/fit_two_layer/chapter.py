"""The report's chapter on `fit-two-layer`."""

from perceptron_lab.report.chapter import Chapter, Question, Table

COLUMNS = "Separated and diverged count the seeds; the rest are medians. A dash under epochs means "
COLUMNS += "that most seeds had not converged."

CHAPTER = Chapter(
    title="Two layers: backprop",
    quick={"epochs": 100, "layers": (1, 2, 8)},
    code={
        "Implement the forward and backward passes": ["models/network.py", "models/activations.py"],
        "Implement the weight update with momentum": ["models/rules.py", "models/losses.py"],
    },
    questions=[
        Question(
            text="How many hidden units does it take to separate the classes?",
            answer="smallest",
            reason="Each hidden unit contributes one soft straight boundary, and the output unit "
            "combines them: two can cut out a strip or a wedge. Spare units shorten the way "
            "there. Where the clouds overlap, no sound boundary separates a whole sample, and the "
            "last training errors can only be removed by tracing single points.",
            evidence=["longer", "baseline"],
            figures={"regions.png": "What the first seed's networks have learnt, by width."},
        ),
        Question(
            text="How do the training and test results depend on the hidden layer's size?",
            answer="size",
            reason="More units help only while the best boundary is more bent than the network "
            "can draw. Between two equal Gaussians the best boundary is straight, so a single "
            "unit already has all that it needs there.",
            evidence=["size_training", "size_gap"],
            figures={
                "hidden_size.png": "The final MSE and share of errors by width. Lines are medians "
                "over the seeds, and bands the quartiles."
            },
        ),
        Question(
            text="How do the training and test learning curves compare?",
            answer="generalisation",
            reason="No update ever sees the test points. The two curves fall together while the "
            "network learns what all samples share. They part if it goes on to learn the accidents "
            "of its own sample, which takes spare hidden units, overlapping classes and time.",
            evidence=["narrow"],
            figures={
                "overfitting.png": "Training and test curves over the longest run. Lines are "
                "medians over the seeds, and bands the quartiles. The lower row's scale leaves out "
                "the first errors."
            },
        ),
        Question(
            text="How many epochs does it take to converge?",
            answer="epochs",
            reason="A level stretch of the curve is not yet convergence. Where classes overlap, a "
            "wide network finds the straight boundary early, and rests there for a long time "
            "before it starts to fit single points. A short run would mistake that rest for the "
            "end.",
            tables=[Table("long", f"The long runs of batch learning. {COLUMNS}")],
        ),
        Question(
            text="Does it matter whether backprop learns in batch or sequentially?",
            answer="mode_converged_epoch",
            reason="Both use the same η for each pattern, so an epoch takes them about as far. "
            "But momentum averages over recent updates, which delays batch learning by some epochs "
            "and sequential learning by only some patterns. In exchange, sequential updates keep "
            "jostling the weights near the minimum.",
            evidence=["mode_test_mse"],
            figures={
                "learning_curves.png": "The widest network's curves in each mode. Lines are "
                "medians over the seeds, and bands the quartiles."
            },
            tables=[
                Table(
                    "overview",
                    f"The modes side by side. {COLUMNS} Convergence is judged against a run's own "
                    "end, so longer runs give slightly later epochs.",
                )
            ],
        ),
        Question(
            text="How does the network fare on the points removed from an unbalanced sample?",
            answer="unbalanced",
            reason="Points removed evenly resemble those that stay. But a lobe with few points "
            "left can be lost at any width: the network first finds a straight boundary that gives "
            "it up, and the output then saturates there, where φ′ is nearly zero and the errors no "
            "longer pull. The training error hides the loss, since the lobe is rare in the sample.",
            evidence=["unbalanced_narrow"],
            figures={
                "unbalanced.png": "Errors on the kept points (training) and on the removed ones "
                "(validation). Above: by epoch, for the widest network. Below: at the end, by "
                "width. Lines are medians over the seeds, and bands the quartiles."
            },
            tables=[Table("unbalanced", "Median errors on the kept and on the removed points.")],
            study="Unbalanced samples",
        ),
    ],
)
