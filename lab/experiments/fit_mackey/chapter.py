"""The report's chapter on `fit-mackey`."""

from perceptron_lab.report.chapter import Chapter, Question, Table

CHAPTER = Chapter(
    title="Forecasting the Mackey–Glass series",
    code={
        "Generate the series, embed it and split it": [
            "datamodules/mackey_glass.py",
            "datamodules/windows.py",
        ],
        "Build the network in a library, with weight decay and early stopping": [
            "models/lightning_module.py",
            "engine/early_stopping.py",
        ],
    },
    questions=[
        Question(
            text="How well can a network predict the series?",
            answer="skill",
            reason="The series is deterministic, but its next values depend on past ones in a bent "
            "way that a linear model cannot follow. Persistence predicts that nothing changes, and "
            "least squares is the best linear model on the same inputs. The forecaster is the mean "
            "prediction of all the networks, in which their own errors partly cancel.",
            evidence=["spread"],
            figures={
                "series.png": "The series, and its three blocks.",
                "predictions.png": "The networks' mean prediction on the test block, and its "
                "error.",
            },
            tables=[
                Table("errors", "MSE of the mean prediction, the median network and baselines.")
            ],
        ),
        Question(
            text="When does early stopping end the training, and what would waiting gain?",
            answer="early_stopping",
            reason="The training error can fall for ever; the validation error falls only while "
            "what is learnt carries over to other stretches of the series. Waiting for many epochs "
            "without progress keeps a brief plateau from ending training, and going back to the "
            "best epoch undoes any overfitting during the wait.",
            evidence=["waiting"],
            figures={
                "learning_curves.png": "MSE by epoch. Lines are medians over the seeds, and bands "
                "the quartiles. A network that has stopped counts with its last values."
            },
        ),
    ],
)
