import numpy as np
import pandas as pd
import pytest

from perceptron_lab import InputError
from perceptron_lab.datamodules.files.clock import Clock
from perceptron_lab.datamodules.series import from_values

DAYS = pd.date_range("2024-03-01", periods=100)
FRAME = pd.DataFrame({"day": DAYS, "y": np.sqrt(np.arange(100))})
EXPECTED = FRAME["y"].tolist()


@pytest.mark.parametrize("rows", [np.arange(100)[::-1], np.random.default_rng(0).permutation(100)])
def test_leftover_row_labels_do_not_undo_a_sort(rows):
    series = from_values(FRAME.iloc[rows].reset_index(drop=True).sort_values("day")["y"])
    assert (series.values.tolist(), series.clock) == (EXPECTED, Clock())


def test_the_labels_of_filtered_rows_are_no_times():
    assert from_values(pd.Series([1.0, 2, 4, 3], [0, 2, 3, 17])).values.tolist() == [1, 2, 4, 3]


def test_an_index_of_years_gives_the_times():
    series = from_values(pd.Series([3.0, 2, 1], [2003, 2001, 2000]))
    np.testing.assert_array_equal(series.values, [1, 2, np.nan, 3])
    assert series.clock.at(np.array([4])).tolist() == [2004]


@pytest.mark.parametrize(
    "given",
    [
        FRAME,
        FRAME[["y", "day"]][::-1],
        FRAME.set_index("day"),
        FRAME.assign(day=DAYS.strftime("%d/%m/%Y")),
        FRAME.assign(day=DAYS.date),
        FRAME.assign(day=DAYS.to_period()),
        FRAME.assign(shop="north"),
        FRAME.assign(year=DAYS.year, month=DAYS.month, day=DAYS.day),
        FRAME.set_index([DAYS.year, DAYS.month, DAYS.day])["y"],
        FRAME.set_index(DAYS.date)["y"],
    ],
)
def test_a_frame_of_times_and_values_is_read_as_such(given):
    series = from_values(given)
    assert (series.values.tolist(), series.name) == (EXPECTED, "y")
    assert series.clock.at(np.arange(100)).tolist() == DAYS.tolist()


def test_a_column_of_times_keeps_its_zone():
    times = DAYS.tz_localize("Europe/Paris")
    assert from_values(FRAME.assign(day=times)).clock.at(np.arange(100)).equals(times)


def test_a_frame_of_two_series_is_refused():
    with pytest.raises(InputError, match="several columns hold numbers: y, z"):
        from_values(FRAME.assign(z=np.cos(np.arange(100))))


def test_a_code_is_a_gap_unless_missing_says_otherwise():
    assert np.isnan(from_values([1, 2, -999, 3]).values[2])
    assert from_values([1, 2, -999, 3], ["none"]).values[2] == -999
