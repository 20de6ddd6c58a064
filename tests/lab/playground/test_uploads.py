import numpy as np
import pytest

from perceptron_lab.playground.uploads import TableUpload


def test_a_truth_table_is_learned_whole():
    points = TableUpload("xor.csv", b"a,b,out\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n").points
    assert not points.held_out.any()
    assert np.array_equal(points.xy.prod(0) < 0, points.labels)


def test_the_axes_are_standardised_on_the_training_points():
    rows = (f"{i**1.5:.2f},{1000 - i * 7 % 13 / 3:.2f},{'ab'[i % 2]}" for i in range(40))
    points = TableUpload("mine.csv", "\n".join(["x,y,kind", *rows]).encode()).points
    seen = points.xy[:, ~points.held_out]
    assert seen.shape == (2, 30)
    assert [*seen.mean(1), *seen.std(1)] == pytest.approx([0, 0, 1, 1], abs=0.02)


def test_a_last_column_of_two_values_is_the_class_and_measures_are_the_axes():
    rows = (
        f"{'mf'[i % 2]},{i % 3 % 2},{20 + i * 7 % 45},{i * 37 % 90},{i % 5 % 2}" for i in range(60)
    )
    upload = TableUpload("mine.csv", "\n".join(["gender,senior,age,income,churn", *rows]).encode())
    assert upload.chosen == {"x": "age", "y": "income", "class": "churn"}
