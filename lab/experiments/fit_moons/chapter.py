"""The report's chapter on `fit-moons`."""

from perceptron_lab.report.chapter import Chapter, Handout, Question, Table

CHAPTER = Chapter(
    title="ReLU and softmax on the two moons",
    quick={"epochs": 100},
    notebooks=["moons.ipynb"],
    code={
        "Generate and split the two moons": ["datamodules/patterns.py"],
        "Implement the layers, ReLU, softmax and cross-entropy": [
            "models/network.py",
            "models/activations.py",
            "models/losses.py",
        ],
        "Train by batch or by stochastic descent": ["models/rules.py", "engine/rule_loop.py"],
    },
    questions=[
        Question(
            text="What accuracy do batch and stochastic gradient descent reach?",
            answer="accuracies",
            reason="Both start from the same weights and follow the mean cross-entropy at the same "
            "learning rate. But in an epoch, batch descent takes one step, and stochastic descent "
            "one for each training point. Each of those is noisy, yet on average as long and in "
            "the same direction.",
            evidence=["comparison", "updates"],
            figures={
                "accuracy.png": "Accuracy and cross-entropy on the training and test points, on a "
                "logarithmic epoch axis. Lines are means over the seeds, and bands their range.",
                "regions.png": "What the first seed's networks have learnt.",
            },
            tables=[Table("accuracy", "Means over the seeds, after the last epoch.")],
            handouts=[Handout.SECOND],
        ),
        Question(
            text="Is batch descent unable to learn the moons, or only slow?",
            answer="rate",
            reason="How far descent gets depends on the number of steps times their length. Batch "
            "descent has few steps, but its gradient is exact, so it can take far longer ones, up "
            "to the point at which they overshoot.",
            figures={
                "rates.png": "Batch descent by learning rate. Left: the mean test accuracy by "
                "epoch. Right: the final means, with the seeds' range as a band."
            },
            tables=[Table("rates", "Batch descent after the last epoch: means over the seeds.")],
            handouts=[Handout.SECOND],
        ),
    ],
)
