"""The report's chapter on `sweep-layers`."""

from perceptron_lab.report.chapter import Chapter, Question, Table

CHAPTER = Chapter(
    title="Two hidden layers on the clean series",
    quick={"first_layer": (2, 8), "layers": (2, 6)},
    code={},
    questions=[
        Question(
            text="Does a network with two hidden layers beat the model with one, and why?",
            answer="depth",
            reason="A network that is too small shows it in its training error, which no "
            "regularisation or stopping rule can mend. A second layer adds weights, and also lets "
            "units combine the bends of the first. A single layer with as many weights, though "
            "wider than the handout allows, tells the two apart. These three shapes are fixed "
            "beforehand, so testing them selects nothing.",
            evidence=["lead", "size"],
            figures={"depth.png": "MSE by shape. Bars are medians, and dots the seeds."},
            tables=[Table("depth", "The same medians.")],
        ),
        Question(
            text="Which pair of hidden layers is best, and which worst?",
            answer="grid",
            reason="All that the second layer knows of the inputs has passed through the first, so "
            "a narrow first layer loses what no second can restore. Among the larger pairs "
            "the gaps are small, and one short validation block decides the order, so its best "
            "need not be best on the test block. The handout allows at most 8 units a layer.",
            evidence=["tested", "runner_up"],
            figures={"validation.png": "The median validation MSE of each pair of widths."},
            tables=[Table("best_and_worst", "The best and the worst on validation: medians.")],
        ),
    ],
)
