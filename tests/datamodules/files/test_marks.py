"""Numbers such as 1,234 and 1.234, which mean two things."""

import pytest

from perceptron_lab import InputError
from perceptron_lab.datamodules.files.inputs import Input, read_inputs
from perceptron_lab.datamodules.files.series_file import read_series
from perceptron_lab.datamodules.files.table_file import read_table


@pytest.fixture
def table(tmp_path):
    def read(rows, **flags):
        header = "a;v" if ";" in rows[0] else "a,v"
        (tmp_path / "t.csv").write_text("\n".join([header, *rows]))
        return read_table(tmp_path / "t.csv", **flags)

    return read


@pytest.mark.parametrize(
    ("rows", "values"),
    [
        (['01/12/2024,"10,030"', '01/13/2024,"10,450"'], [10_030, 10_450]),
        (['5.67,"63,219"', '4.1,"20,500"'], [63_219, 20_500]),
        (["2020.1;1,781", "2020.2;1,784"], [1.781, 1.784]),
        (["1.2;1.580 €", "1.3;760 €"], [1580, 760]),
        (["x,100", "y,100.237"], [100, 100.237]),
        (["01.01.2024,10.030", "02.01.2024,10.450"], [10.03, 10.45]),
        (["2024-01-01;10.030", "2024-01-02;10.450"], [10.03, 10.45]),
        (["01.01.2024;10,030", "02.01.2024;10,450"], [10.03, 10.45]),
        (["x,10.030", "y,0", "z,999"], [10.03, 0, 999]),
        (["0.5,10.030", "0.7,250"], [10.03, 250]),
        (['"1,2",5.671', '"1,2,4",5.102', "3,4.000"], [5.671, 5.102, 4]),
    ],
)
def test_the_rest_of_the_file_settles_a_mark(table, rows, values):
    assert table(rows).numbers("v").tolist() == values


@pytest.mark.parametrize(
    ("rows", "thousands"),
    [
        (["01.01.2024;10.030", "02.01.2024;10.450"], "comma"),
        (["01.01.2024;10.030", "02.01.2024;0"], "comma"),
        (["2024-01-01,10.030", "2024-01-02,910"], "comma"),
        (['2024-01-01,"10,030"', '2024-01-02,"10,450"'], "point"),
    ],
)
def test_a_mark_in_doubt_is_refused_until_the_flag_chooses(table, rows, thousands):
    with pytest.raises(InputError, match="--decimal point or --decimal comma"):
        table(rows).numbers("v")
    for mark in "point", "comma":
        first = table(rows, decimal=mark).numbers("v").iloc[0]
        assert first == (10_030 if mark == thousands else 10.03)


@pytest.mark.parametrize("row", ["42;63,219", '42,"63,219"', "42;63.219"])
@pytest.mark.parametrize(("usual", "value"), [([20_000, 90_000], 63_219), ([20, 90], 63.219)])
def test_the_range_of_a_fit_settles_a_mark(table, row, usual, value):
    values, _ = read_inputs(table([row] * 2), [Input("v", "number", usual=usual)], None)
    assert values["v"].tolist() == [value] * 2


@pytest.mark.parametrize(
    ("rows", "usual", "values"),
    [
        (["x,$12", 'y,"$1,200"'], [0.5, 78], [12, 1200]),
        (["x,12", 'y,"1,200"'], [1, 79], [12, 1200]),
        (["3.55,12.125", "3.1,11.250"], [150, 4070], [12.125, 11.25]),
        (["x,410.250", "y,3.125", "z,2.250"], [200, 800], [410.25, 3.125, 2.25]),
    ],
)
def test_a_clear_spelling_stands_although_it_is_far_from_the_fits_range(table, rows, usual, values):
    assert table(rows).numbers("v", usual).tolist() == values


def test_a_spelling_and_a_range_that_disagree_are_refused(table):
    with pytest.raises(InputError, match="--decimal"):
        table(["x,63.219", "y,21.500"]).numbers("v", [20_000, 90_000])


def test_a_point_between_semicolons_that_nothing_settles_is_mentioned(tmp_path):
    def described(*cells):
        rows = [f"2024-01-0{day};{cell}" for day, cell in enumerate(cells, start=1)]
        (tmp_path / "t.csv").write_text("\n".join(["date;v", *rows]))
        return read_series(tmp_path / "t.csv").describe()

    assert "10.030 is read as a decimal" in described("10.030", "", "10.450")
    assert "decimal" not in described("10.03", "10.451")
