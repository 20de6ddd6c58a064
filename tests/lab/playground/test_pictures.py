import numpy as np
import pytest

from perceptron_lab.playground import pictures


def test_the_contour_of_a_cone_is_a_circle_and_a_broken_field_has_none():
    box = np.array([[-2.0, 3.0], [-1.5, 2.0]])
    cone = np.hypot(*pictures.mesh(box)) - 1
    line = pictures.contours(box, [cone, cone * np.nan])
    assert np.hypot(line["x"], line["y"])[:-1] == pytest.approx(1, abs=0.01)
