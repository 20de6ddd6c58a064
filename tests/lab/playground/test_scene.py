from urllib.parse import parse_qsl

import numpy as np
import pytest

from perceptron_lab.playground.points import SHAPES, Points
from perceptron_lab.playground.scene import OPENING, scene_from


@pytest.mark.parametrize("opening", OPENING.values(), ids=OPENING)
def test_an_address_restores_its_scene(opening):
    scene = opening.changed("layers", "").changed("weight_decay", "1e-05").changed("seed", "7")
    assert scene_from(dict(parse_qsl(scene.address(), keep_blank_values=True))) == (scene, [])


def test_the_usable_part_of_an_address_is_kept():
    scene, [fault] = scene_from({"lr": "fast", "seed": "3"})
    assert (scene.lr, scene.seed) == (OPENING["classify"].lr, 3)
    assert "lr" in fault


@pytest.mark.parametrize("shape", SHAPES)
def test_generated_points_are_balanced_and_in_the_picture(shape):
    points = Points.generated(shape, 50, noise=0.1, seed=0)
    assert np.bincount(points.labels[~points.held_out]).tolist() == [25, 25]
    assert ((points.box[:, :1] < points.xy) & (points.xy < points.box[:, 1:])).all()
