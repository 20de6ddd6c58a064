"""One click sets a scene, and a sentence says what to watch."""

from typing import NamedTuple
from urllib.parse import parse_qsl


class Lesson(NamedTuple):
    title: str
    query: str
    sentence: str

    @property
    def settings(self) -> dict[str, str]:
        return dict(parse_qsl(self.query))


OVERFITTED = "data=overlap&points=50&noise=0.25&layers=10+10&lr=0.05&speed=100"

LESSONS = {
    "restless": Lesson(
        "Never settles",
        "data=overlap&rule=perceptron&lr=0.01&batch_size=1&speed=1",
        "No line parts these clouds. The perceptron moves at every mistake, so it never comes to "
        "rest. Choose the delta rule, and the line settles.",
    ),
    "no-bias": Lesson(
        "No bias",
        "data=clouds&rule=delta&bias=0&lr=0.001&speed=10",
        "Without a bias the line must pass through the origin, and no such line parts these "
        "clouds. Switch the bias on.",
    ),
    "xor-1": Lesson(
        "XOR, one unit",
        "data=xor&layers=1&activation=phi&lr=0.05&speed=30",
        "One hidden unit draws one line, and a line can cut off only one of XOR's four corners. "
        "About a quarter of the points stay wrong, whatever the seed.",
    ),
    "xor-2": Lesson(
        "XOR, two units",
        "data=xor&layers=2&activation=phi&lr=0.05&speed=30",
        "Two hidden units draw two lines, which is enough for XOR. But it takes luck: the thin "
        "lines are other seeds, and some get stuck.",
    ),
    "too-fast": Lesson(
        "Rate too high",
        "data=lobes&rule=delta&lr=0.0105&speed=3",
        "Each step overshoots the lowest error by more than it started from, so the line swings "
        "ever wider. Lower the rate, and it settles.",
    ),
    "overfitting": Lesson(
        "Overfitting",
        OVERFITTED,
        "A large network bends around each of 50 noisy points. Its training error falls towards "
        "zero while its test error rises.",
    ),
    "decay": Lesson(
        "…and its cure",
        f"{OVERFITTED}&weight_decay=0.05",
        "The same network and points, with weight decay. Large weights now cost something, so the "
        "boundary stays smooth and the test error stays low.",
    ),
}
