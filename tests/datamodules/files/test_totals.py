import numpy as np
import pandas as pd
import pytest

from perceptron_lab.datamodules.files.series_file import read_series
from perceptron_lab.datamodules.files.table_file import read_table

RNG = np.random.default_rng(0)
SHOPS = pd.DataFrame(
    {
        "shop": [f"shop {i}" for i in range(30)],
        "sales": RNG.uniform(50, 900, 30).round(2),
        "staff": RNG.integers(1, 9, 30),
        "rating": RNG.uniform(1, 5, 30).round(1),
    }
)


def total(label, rows=SHOPS):
    sums = [round(rows["sales"].sum()), rows["staff"].sum(), rows["rating"].mean()]
    return pd.DataFrame([[label, *sums]], columns=SHOPS.columns)


AVERAGE = pd.DataFrame([["Average", *SHOPS.iloc[:, 1:].mean()]], columns=SHOPS.columns)
STATISTICS = SHOPS.describe().drop(["25%", "50%", "75%"]).round(2).reset_index(names="shop")
FIRST, SECOND = SHOPS[:12], SHOPS[12:]
SAVED = {
    "no label": [SHOPS, total("")],
    "own words": [SHOPS, total("All 30 shops")],
    "at the top": [total("Total"), SHOPS],
    "above an average": [SHOPS, total("Total"), AVERAGE],
    "statistics": [SHOPS, STATISTICS],
    "statistics under a total": [SHOPS, total("Total"), STATISTICS],
    "an average": [SHOPS, AVERAGE],
    "subtotals with averages": [
        *(FIRST, total("Subtotal north", FIRST), AVERAGE),
        *(SECOND, total("Subtotal south", SECOND), AVERAGE),
    ],
    "subtotals": [
        *(FIRST, total("Subtotal north", FIRST)),
        *(SECOND, total("Subtotal south", SECOND)),
        total("Gesamtergebnis"),
    ],
}


@pytest.mark.parametrize("name", SAVED)
def test_rows_that_add_up_others_are_passed_over(tmp_path, name):
    pd.concat(SAVED[name]).to_csv(tmp_path / "shops.csv", index=False)
    table = read_table(tmp_path / "shops.csv")
    assert table.cells["shop"].tolist() == SHOPS["shop"].tolist()
    assert "sum up others" in " ".join(table.notes)


def test_a_firm_called_total_and_a_large_last_row_are_data():
    firms = SHOPS.copy()
    firms.loc[7, "shop"], firms.loc[29, "sales"] = "Total Energies", 20_000
    assert len(read_table(firms).cells) == 30


def test_the_sum_under_a_series_is_not_its_latest_value(tmp_path):
    values = SHOPS["sales"].tolist()
    (tmp_path / "y.csv").write_text("\n".join(map(str, ["y", *values, "", sum(values)])))
    assert read_series(tmp_path / "y.csv").values.tolist() == values


def test_a_series_that_doubles_keeps_its_last_value():
    assert len(read_table(pd.DataFrame({"y": 2 ** np.arange(20)})).cells) == 20


@pytest.mark.parametrize(
    ("beside", "last"),
    [
        (pd.date_range("2024", periods=8), 6),
        (range(2010, 2018), 6),
        (["Winter", "Spring", "Summer", "Autumn"] * 2, 2),
        (["Total"] * 8, 2),
    ],
    ids=["dates", "years", "a word that holds sum", "one label for all"],
)
def test_small_counts_that_add_up_by_chance_are_data(beside, last):
    frame = pd.DataFrame({"when": beside, "sold": [1, 0, 1, 2, 0, 1, 1, last]})
    assert len(read_table(frame).cells) == 8


@pytest.mark.parametrize(
    "frame",
    [
        SHOPS.replace({"shop 29": "Max", "shop 28": "Min"}),
        SHOPS.replace("shop 29", "Max")[["shop"]].assign(sales=range(30)),
        pd.DataFrame({"rating": ["Poor", "Good", "Average"] * 10, "v": [10, 30, 20] * 10}),
        pd.DataFrame(
            {
                "day": pd.date_range("2024", periods=30),
                "note": [""] * 29 + ["average day"],
                "v": [10, 30] * 14 + [20, 20],
            }
        ),
    ],
)
def test_a_last_row_that_is_only_called_like_a_statistic_stays(frame):
    assert len(read_table(frame).cells) == 30


def test_an_average_under_a_total_goes_however_short_the_table():
    rows = [["A", 10, 5], ["B", 20, 5], ["C", 31, 5], ["Total", 61, 15], ["Average", 20, 5]]
    assert len(read_table(pd.DataFrame(rows)).cells) == 3


def test_a_total_that_is_no_sum_is_still_no_date():
    days = pd.DataFrame({"date": pd.date_range("2024", periods=30), "rating": SHOPS["rating"]})
    first = pd.DataFrame({"date": ["Total"], "rating": [3.2]})
    assert read_series(pd.concat([first, days])).values.tolist() == SHOPS["rating"].tolist()


def test_a_name_with_total_in_it_and_no_date_is_a_row():
    shops = SHOPS.assign(shop=[*SHOPS["shop"][1:], "Total SA"])
    shops.insert(1, "opened", ["2020-01-01"] * 29 + [""])
    assert len(read_table(shops).cells) == 30
