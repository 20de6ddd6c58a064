import numpy as np
import pandas as pd
import pytest

from perceptron_lab import InputError
from perceptron_lab.datamodules.files.encoding import Encoding
from perceptron_lab.datamodules.files.examples import read_examples
from perceptron_lab.datamodules.files.inputs import Input, read_inputs
from perceptron_lab.datamodules.files.table_file import read_table

RNG = np.random.default_rng(0)
N = 60
FRAME = pd.DataFrame({"size": RNG.normal(size=N).round(3), "label": np.repeat(["a", "b"], N // 2)})


def examples(frame, target="label", **options):
    return read_examples(read_table(frame), target, **options)


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("customer_id", 1000 + 3 * np.arange(N), None),
        ("PassengerId", RNG.permutation(N) * 7, None),
        ("PASSENGERID", RNG.permutation(N) * 7, None),
        ("orderno", RNG.permutation(N) * 7, None),
        ("Chlorid", RNG.normal(size=N), "number"),
        ("Stickstoffdioxid", RNG.permutation(N) * 7, "number"),
        ("contract", ["1 month", "6 months", "1 year"] * (N // 3), "category"),
        ("unpaid", RNG.permutation(N) * 7, "number"),
        ("STOREID", np.arange(N) % 3, "category"),
        ("patient_id", np.arange(N) // 2, None),
        ("account", RNG.permutation(N) * 11, None),
        ("nb", np.arange(N), None),
        ("shuffled", RNG.permutation(N), None),
        ("rising", 50_000 + np.cumsum(RNG.integers(1, 9, N)), None),
        ("who", [f"Person {i}" for i in range(N)], None),
        ("fare", [f"K/{i} 55" if i % 4 == 0 else 7000 + 13 * i for i in range(N)], None),
        ("seen", pd.date_range("2024", periods=N), None),
        ("same", [1] * N, None),
        ("void", [None] * N, None),
        ("area", np.sort(RNG.choice(3000, N, replace=False)) + 400, "number"),
        ("amount_paid", RNG.permutation(N) * 17, "number"),
        ("cost_per_user", RNG.permutation(N) * 17, "number"),
        ("timestamp", 1.7e9 + 77 * np.arange(N), None),
        ("year", 1950 + np.arange(N), "number"),
        ("heat_index", RNG.normal(size=N), "number"),
        ("sparse", [3.5 if i % 20 == 0 else None for i in range(N)], "number"),
        ("level", ["<0.5" if i % 5 == 0 else i / 7 for i in range(N)], "number"),
        ("store_id", np.arange(N) % 3, "category"),
        ("member", np.arange(N) % 2 == 0, "category"),
        ("children", ["0", "1", "2", "3+"] * (N // 4), "category"),
        ("ages", ["10-19", "20-29", "30-39"] * (N // 3), "category"),
    ],
)
def test_each_column_is_used_or_left_out_and_that_is_said(name, cells, kind):
    frame = FRAME.copy()
    frame.insert(0, name, cells)
    read = examples(frame)
    assert {each.name: each.kind for each in read.inputs}.get(name) == kind
    assert (f"Left out {name}" in read.describe()) == (kind is None)


def test_ignore_leaves_out_more_and_keep_less():
    frame = FRAME.assign(id=np.arange(N), b=RNG.random(N), c=RNG.random(N))
    assert list(examples(frame, ignore=["B,size"], keep=["id"]).values) == ["id", "c"]
    with pytest.raises(InputError, match="--ignore d: no such column"):
        examples(frame, ignore=["d"])


def test_a_running_number_is_the_input_if_nothing_else_is():
    assert list(examples(FRAME.assign(size=np.arange(N))).values) == ["size"]


@pytest.mark.parametrize(
    ("cells", "classes"),
    [
        (["cat", "Dog", "dog ", "none", "NA", "Cat."], ("cat", "Dog", "none")),
        (["+", "-"], ("+", "-")),
        ([True, False], ("False", "True")),
        ([10, 2, 1.0], ("1", "2", "10")),
        ([0.5, 1.5], ("0.5", "1.5")),
        ([120, 450, 300], ()),
        ([0.5, 1, 1.5], ()),
        (list(range(30)), ()),
    ],
)
def test_the_target_says_whether_to_classify(cells, classes):
    assert examples(FRAME.assign(y=cells * (N // len(cells))), "y").classes == classes


def test_the_task_overrides_the_guess():
    frame = FRAME.assign(y=np.arange(N) % 3)
    assert examples(frame, "y", task="regression").targets.tolist() == frame["y"].tolist()
    with pytest.raises(InputError, match="'a' is not a number"):
        examples(frame, task="regression")
    with pytest.raises(InputError, match="60 different values"):
        examples(frame, "size", task="classification")


def test_rows_without_a_target_are_left_out_and_codes_are_gaps():
    frame = FRAME.copy()
    frame.loc[3, "label"], frame.loc[5, "size"] = None, -999
    read = examples(frame)
    assert read.values["size"].isna().tolist() == [row == 5 for row in range(N) if row != 3]
    assert "no label: 1 of 60" in read.describe()


def test_the_encoding_by_hand():
    seen = pd.DataFrame({"x": [1, np.nan, 3, 8], "c": list("abca"), "d": list("nyyy")})
    encoding = Encoding.fit(pd.concat([seen] * 20))
    assert encoding.names() == ["x", "x is empty", "c is a", "c is b", "c is c", "d is y"]
    new = pd.DataFrame({"d": ["n", "?"], "c": ["b", "z"], "x": [np.nan, 5]})
    assert encoding.matrix(new).tolist() == [[3, 1, 0, 1, 0, 0], [5, 0, 0.5, 0.25, 0.25, 0.75]]


def column_read(tmp_path, cells, beside="1"):
    (tmp_path / "t.csv").write_text("\n".join(["a;b", *(f"{c};{beside}" for c in cells)]), "utf-8")
    return read_table(tmp_path / "t.csv").numbers("a").tolist()


@pytest.mark.parametrize(
    ("cells", "beside", "values"),
    [
        (["476.647", "1.250"], "3,5", [476_647, 1250]),
        (["476.647", "1.250"], "3.5", [476.647, 1.25]),
        (["476.647 €", "950 €"], "1", [476_647, 950]),
        (["109.621,-", "12,- €"], "1", [109_621, 12]),
        (["R$ 40", "R$ 5"], "1", [40, 5]),
        (["2611 sq ft", "800 sq ft"], "1", [2611, 800]),
    ],
)
def test_amounts_are_read_by_the_habits_of_their_file(tmp_path, cells, beside, values):
    assert column_read(tmp_path, cells, beside) == values


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["476.647 €", "1.250 €"], "thousands mark"),
        (["$5", "¥500"], "another unit"),
        (["27%", "0.31"], "fraction or a percentage"),
    ],
)
def test_amounts_that_could_mean_two_things_are_refused(tmp_path, cells, cause):
    with pytest.raises(InputError, match=cause):
        column_read(tmp_path, cells)


def test_a_few_gaps_in_the_target_do_not_change_the_task():
    flags = examples(FRAME.assign(label=[-999] * 3 + [0, 1, 1] * 19))
    assert flags.classes == ("0", "1") and len(flags.targets) == N - 3
    counts = FRAME.drop(columns="label").assign(n=["unknown"] * 3 + [*range(19)] * 3)
    with pytest.raises(InputError, match=r"'unknown' is not a number.*--missing"):
        examples(counts, "n")


def test_y_and_n_are_yes_and_no_but_not_among_letters():
    typed = FRAME.assign(member=["Y", "yes", "N", "no"] * (N // 4), side=list("NSEWXY") * (N // 6))
    read = examples(typed)
    assert set(read.values["member"]) == {"yes", "no"} and "n" in set(read.values["side"])
    assert examples(typed, "member").classes == ("N", "Y")
    new, _ = read_inputs(read_table(typed[:1]), read.inputs, None)
    assert new["member"].tolist() == ["yes"]


@pytest.mark.parametrize(
    ("usual", "unit", "cell", "problem"),
    [
        ([0, 60], "%", "0.41", "another unit"),
        ([0, 0.6], "", "0.5%", "another unit"),
        ([0, 60], "%", "41", None),
        ([0, 60], "%", "0", None),
        ([0, 5], "%", "0.8", None),
        ([0, 90_000], "", "28.395", "thousands mark"),
        ([0, 90_000], "", "28.39", None),
        ([0, 90], "", "28.395", None),
    ],
)
def test_a_number_on_another_scale_than_the_fit_is_refused(tmp_path, usual, unit, cell, problem):
    (tmp_path / "new.csv").write_text(f"age;v\n40;{cell}\n50;{cell}")
    arguments = read_table(tmp_path / "new.csv"), [Input("v", "number", False, usual, unit)], None
    if problem:
        with pytest.raises(InputError, match=problem):
            read_inputs(*arguments)
    else:
        assert read_inputs(*arguments)[0]["v"].tolist() == [float(cell)] * 2


def test_ones_and_zeros_are_the_answers_that_a_fit_saw_and_the_reverse():
    as_words, as_digits = (FRAME.assign(member=[*v] * (N // 2)) for v in ([True, False], [1, 0]))
    for fitted, new in (as_words, as_digits), (as_digits, as_words):
        read = examples(fitted)
        values, _ = read_inputs(read_table(new), read.inputs, None)
        assert values["member"].tolist() == read.values["member"].tolist()


def test_counts_are_no_answers():
    read = examples(FRAME.assign(children=["0", "1", "2", "3+"] * (N // 4)), "children")
    assert read.classes == ("0", "1", "2", "3+")
