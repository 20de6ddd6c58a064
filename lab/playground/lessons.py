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


OVERFITTED = "data=moons&points=100&noise=0.35&rule=backprop&layers=12+12&lr=0.05&speed=100"

LESSONS = {
    "restless": Lesson(
        "Never settles",
        "data=overlap&rule=perceptron",
        "No line parts these clouds. The perceptron moves at every mistake, so it never comes to "
        "rest. Choose the delta rule, and the line settles.",
    ),
    "no-bias": Lesson(
        "No bias",
        "data=clouds&rule=delta&bias=0",
        "Without a bias the line must pass through the origin, and no such line parts these "
        "clouds. Switch the bias on.",
    ),
    "xor-1": Lesson(
        "XOR, 1 unit",
        "data=xor&rule=backprop&layers=1&activation=phi&lr=0.05",
        "One hidden unit draws one line, and a line can cut off only one of XOR's four corners. "
        "About a quarter of the points stay wrong, whatever the seed.",
    ),
    "xor-2": Lesson(
        "XOR, 2 units",
        "data=xor&rule=backprop&layers=2&activation=phi&lr=0.05",
        "Two hidden units draw two lines, which is enough for XOR. But it takes luck: the thin "
        "lines are other seeds, and some get stuck.",
    ),
    "too-fast": Lesson(
        "Rate too high",
        "data=overlap&rule=delta&lr=0.012&seed=2&speed=1",
        "Each step overshoots the lowest error by more than it started from, so the line swings "
        "ever wider. Lower the rate to 0.005, and it settles.",
    ),
    "overfitting": Lesson(
        "Overfitting",
        OVERFITTED,
        "A large network bends its boundary around single noisy points. Its training error goes on "
        "falling, while its test error turns and rises.",
    ),
    "decay": Lesson(
        "…and its cure",
        f"{OVERFITTED}&weight_decay=0.02",
        "The same network and points, with weight decay. Large weights now cost something, so the "
        "boundary stays smooth and the test error stays low.",
    ),
}
