"""The report's chapter on `fit-encoder`."""

from perceptron_lab.report.chapter import Chapter, Question, Table

CHAPTER = Chapter(
    title="The encoder",
    quick={"seeds": 20},
    code={"Generate the one-of-n patterns": ["datamodules/patterns.py"]},
    questions=[
        Question(
            text="Does the encoder always learn its patterns?",
            answer="success",
            reason="It must pass each input through a narrow hidden layer, so every pattern needs "
            "a code that one output unit can cut off from the rest with a plane. Backprop is not "
            "sure to find such codes: two patterns can share one in saturated units, where the "
            "slope that would part them is nearly zero. Small initial weights make that rare.",
            evidence=["epochs"],
            figures={
                "training.png": "Left: the median MSE, with the quartiles as a band. Middle and "
                "right: counts over the networks that succeed."
            },
        ),
        Question(
            text="What code does the hidden layer use?",
            answer="codes",
            reason="Each hidden unit's sign is a bit. Three bits, say, can number eight patterns: "
            "the corners of a cube, in an order that depends on the seed. But the units are "
            "continuous, so two patterns may also share their signs and differ in size.",
            figures={"codes.png": "One network's hidden activities and first-layer weights."},
            tables=[Table("codes", "The same network's code: a 1 is a positive activity.")],
        ),
        Question(
            text="What do the signs of the first layer's weights reveal?",
            answer="signs",
            reason="Switching an input from −1 to +1 adds twice its weight to each hidden unit's "
            "net input. The column of weights from an input therefore points towards that input's "
            "code, as the two panels of the previous figure let one check.",
        ),
    ],
)
