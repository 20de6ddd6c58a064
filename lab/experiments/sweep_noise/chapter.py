"""The report's chapter on `sweep-noise`."""

from collections.abc import Mapping
from typing import Any

from perceptron_lab.report.chapter import Chapter, Question, Run, Table


def _first_layer(earlier: Mapping[str, Run]) -> list[dict[str, Any]]:
    """The width that the clean sweep chose. Left to itself, a run makes the default sweep."""
    if "sweep_mackey" not in earlier:
        return [{}]
    folder, summary = earlier["sweep_mackey"]
    ways = [{"first_layer": summary["best_width"]}, {"clean_run": folder}]
    return [*ways, {}] if "--" not in summary["command"] else ways


CHAPTER = Chapter(
    title="Noise and a second hidden layer",
    quick={"layers": (2, 6), "weight_decay": (0, 3e-3, 0.1)},
    builds_on=_first_layer,
    code={
        "Add noise to the series": ["datamodules/windows.py"],
        "Time the training": ["experiments/sweep_noise/training_cost.py"],
    },
    questions=[
        Question(
            text="How much does noise add to the generalisation error?",
            answer="growth",
            reason="Noise strikes twice. In a noisy target it adds its variance, which no model "
            "can predict. In the inputs it blurs the state from which the network forecasts, and "
            "that part remains when predictions are scored against the clean series.",
            figures={
                "growth.png": "The best three-layer network's test MSE by noise level. Lines are "
                "means over the seeds, and bands their range."
            },
        ),
        Question(
            text="How does the validation error depend on the second layer's width?",
            answer="width",
            reason="The first layer is held fixed, by default at the width chosen on the clean "
            "series. Noisy inputs hide the series' fine detail, and what can still be "
            "predicted is a smoother function. Once the first layer can draw that, a second has "
            "little to add, and the draw of the noise decides which width comes out first.",
            evidence=["width_spread", "width_chosen"],
            figures={
                "second_layer.png": "Each width at its best weight decay. Lines are means over "
                "the seeds, and bands the quartiles."
            },
            tables=[
                Table(
                    "second_layer",
                    "The same means. A second layer of 0 is the two-layer network.",
                )
            ],
        ),
        Question(
            text="What does regularisation do, and should it change with the noise?",
            answer="trend",
            reason="Decay trades fit for smoothness. The more of the data is noise, the less a "
            "close fit is worth and the more decay a network can bear. Early stopping already "
            "makes much of that trade, which leaves decay less to gain than it can lose.",
            evidence=["decay"],
            figures={
                "weight_decay.png": "MSE by weight decay: means over all widths and seeds. The two "
                "blocks are different stretches of the series, so either may be the harder."
            },
            tables=[Table("weight_decay", "The same means, on validation.")],
        ),
        Question(
            text="Is the best three-layer network better than the two-layer one, at any noise?",
            answer="depth",
            reason="Both are trained from scratch on the same noisy data, each with the decay that "
            "suits it on validation, and are compared seed by seed. Depth pays where the error "
            "comes from too little capacity, and not where it comes from noise.",
            evidence=["lead"],
            figures={
                "depth.png": "The mean gap in test MSE, with its 95% interval. Below zero, three "
                "layers are better. An interval that covers zero names no winner."
            },
            tables=[
                Table(
                    "chosen",
                    "The networks chosen on validation: means over the seeds.",
                    {
                        "noise": "σ",
                        "layers": "hidden layers",
                        "weight_decay": "weight decay",
                        "val_mse": "validation MSE",
                        "test_mse": "test MSE",
                        "clean_test_mse": "test MSE, clean targets",
                    },
                )
            ],
        ),
        Question(
            text="What do depth and width cost in training time?",
            answer="cost",
            reason="A backprop epoch takes a few operations for each weight and pattern, and some "
            "more for each unit's activation. Levenberg–Marquardt also multiplies the Jacobian by "
            "itself, which takes some for each pair of weights. A whole fit further depends on the "
            "epoch at which it stops.",
            figures={
                "cost.png": "CPU time for one network among 16 on one core, as the quickest of "
                "several rounds. A fit is an epoch times the mean number of epochs: the "
                "updates alone, without validation and Lightning's own work."
            },
            tables=[Table("cost", "The same times, with the mean number of epochs.")],
        ),
    ],
)
