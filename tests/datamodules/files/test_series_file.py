import numpy as np
import pandas as pd
import pytest

from perceptron_lab import InputError
from perceptron_lab.datamodules.files import table_file
from perceptron_lab.datamodules.files.series_file import read_series
from perceptron_lab.datamodules.series import from_values

VALUES = np.random.default_rng(0).normal(1000, 300, 40).round(2)
DATES = pd.date_range("1990-01-01", periods=40, freq="MS")


def rows(template="{d:%Y-%m-%d},{v}", dates=DATES):
    pairs = enumerate(zip(dates, VALUES, strict=True))
    return [
        template.format(d=d, v=v, i=i, comma=str(v).replace(".", ","), year=1950 + i)
        for i, (d, v) in pairs
    ]


def lines(*parts):
    return "\n".join(line for part in parts for line in ([part] if isinstance(part, str) else part))


@pytest.fixture
def read(tmp_path):
    def read(content, column=None):
        path = tmp_path / "data.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_series(path, column)

    return read


CLEAN = lines("date,sales", rows())
DATED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "aligned with spaces": lines("  date      sales", rows(" {d:%Y-%m-%d} {v:10}")),
    "semicolons and decimal commas": lines("date;sales", rows("{d:%d.%m.%Y};{comma}")),
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "comments": lines("# by 3, 4", "date,sales", rows()[:9], "# moved, 1990", rows()[9:]),
    "title": lines("Sales of the shop, 1990 to 1993, in euros", "", CLEAN),
    "year as title": lines("1993", CLEAN),
    "units row": lines("date,sales", "(month),(euros)", rows()),
    "footer": lines(CLEAN, "", "Source: the shop's books, 1993, page 4"),
    "total": lines(CLEAN, "Total,40000"),
    "empty rows": lines("date,sales", "", rows()[:5], ",", "", rows()[5:], ",", ""),
    "no header": lines(rows()),
    "newest first": lines("date,sales", rows()[::-1]),
    "index column": lines(",date,sales", rows("{i},{d:%Y-%m-%d},{v}")),
    "text column": lines("shop,date,sales", rows("North,{d:%Y-%m-%d},{v}")),
    "thousands": lines("date,sales", rows('{d:%Y-%m-%d},"${v:,.2f}"')),
    "year and month": lines("Year,Month,sales", rows("{d.year},{d.month},{v}")),
    **{
        form: lines("date,sales", rows(f"{{d:{form}}},{{v}}"))
        for form in [
            "%Y%m%d",
            "%Y%m",
            "%Y-%m",
            "%d/%m/%Y",
            "%m/%d/%Y",
            "%m/%d/%y",
            "%b-%y",
            "%B %Y",
        ]
    },
}


@pytest.mark.parametrize("form", DATED)
def test_a_dated_file_in_any_form_reads_like_the_clean_one(read, form):
    series = read(DATED[form])
    assert series.values.tolist() == VALUES.tolist()
    assert series.clock.at(np.array([0, 40])).tolist() == [DATES[0], pd.Timestamp("1993-05-01")]
    assert series.name == (None if form == "no header" else "sales")


UNDATED = {
    "bare": (lines(rows("{v}")), 0),
    "bare with a title": (lines("My daily sales, net", "sales", rows("{v}")), 0),
    "bare decimal commas": (lines("sales", rows("{comma}")), 0),
    "double spaced": (lines(rows("{v}\n")), 0),
    "years": (lines("YEAR,sales", rows("{year},{v}")), 1950),
    "years without a header": (lines(rows("{year} {v}")), 1950),
    "years last, newest first": (lines("sales,year", rows("{v},{year}")[::-1]), 1950),
    "as pandas saves it": (pd.Series(VALUES).to_csv(), 0),
}


@pytest.mark.parametrize("form", UNDATED)
def test_a_year_or_index_is_not_taken_for_the_values(read, form):
    content, start = UNDATED[form]
    series = read(content)
    assert series.values.tolist() == VALUES.tolist()
    assert series.clock.at(np.array([40])).tolist() == [start + 40]


def test_a_workbook_reads_like_the_clean_file(read, tmp_path):
    frame = pd.DataFrame({"date": DATES, "sales": VALUES})
    frame.to_excel(tmp_path / "data.xlsx", index=False, startrow=2, startcol=1)
    series, clean = read_series(tmp_path / "data.xlsx"), read(CLEAN)
    assert (series.values.tolist(), *series[1:3]) == (clean.values.tolist(), *clean[1:3])


@pytest.mark.parametrize(
    "content",
    [
        lines("date,sales", rows()[:7], rows()[8:]),
        lines("date,sales", rows()[:7], "1990-08-01,", rows()[8:]),
        lines("date,sales", rows()[:7], "1990-08-01,NA", rows()[8:]),
        lines(
            "t,x", np.delete(rows("{d:%H:%M},{v}", pd.date_range("2020", periods=40, freq="h")), 7)
        ),
        lines(
            "w,x",
            np.delete(rows("{d:%G-W%V},{v}", pd.date_range("2020-11", periods=40, freq="W")), 7),
        ),
        lines("y,x", np.delete([f"{1949 + i / 12:.3f},{v}" for i, v in enumerate(VALUES)], 7)),
        lines(rows("{v}")[:7], "", rows("{v}")[8:]),
        lines(rows("{v}")[:7], "#N/A", rows("{v}")[8:]),
    ],
)
def test_a_gap_keeps_its_place(read, content):
    np.testing.assert_array_equal(
        read(content).values, np.where(np.arange(40) == 7, np.nan, VALUES)
    )


@pytest.mark.parametrize("step", ["15min", "h", "D", "B", "W", "4W", "ME", "QS", "QE", "YS", "YE"])
def test_dates_continue_at_their_own_step(read, step):
    dates = pd.date_range("1980-01-01", periods=45, freq=step)
    series = read(lines("time,x", rows("{d},{v}", dates[:40])))
    assert series.values.tolist() == VALUES.tolist()
    assert series.clock.at(np.arange(45)).tolist() == dates.tolist()


@pytest.mark.parametrize("step", ["h", "D"])
def test_a_change_of_the_clocks_is_no_gap(read, step):
    dates = pd.date_range("2024-03-30", periods=45, freq=step, tz="Europe/Paris")
    given = pd.Series(VALUES, dates[:40])
    assert from_values(given).clock.at(np.arange(45)).tolist() == dates.tolist()
    assert read(given.to_csv()).values.tolist() == VALUES.tolist()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "0 values"),
        (lines("date,T,rain", rows("{d},{v},{v}")), "T, rain. Choose"),
        (lines("date,people,rain", rows("{d},{i}00,{v}")), "people, rain. Choose"),
        (lines("people,rain", rows("{i}0{v:07.2f},{v}")), "people, rain. Choose"),
        ("date,sales\n", "0 values"),
        (lines("date,a,b", rows("{d},{v},{v}")), "a, b. Choose one with --column"),
        (lines("date,sales", rows()[:8], rows()[7:]), "1990-08-01 is repeated, in rows 9 and 10"),
        (lines("date,sales", rows()[:7], "1990-08-01,many", rows()[8:]), "row 9 .* 'many'"),
        (lines("date,sales", "1990-01-01,many", rows()[1:]), "row 2 .* 'many'"),
        (lines(CLEAN, "1993-05-01,many"), "row 42 .* 'many'"),
        (lines(CLEAN, "1993-15-01,5"), "row 42 .* not a date"),
        (lines(rows("{v}")[:7], "12o.5", rows("{v}")[8:]), "row 8 .* not a number"),
        (lines(CLEAN, "1993-05-01,inf"), "row 42 .* infinite"),
        (lines(CLEAN, "1993-05-01,1,234.5"), "row 42 has more cells"),
        (lines("date,sales", rows()[:7], ",5", rows()[8:]), "row 9 .* no time"),
        (
            lines("year;x", [f"{1950 + i};{'1.234' if i % 2 else 987}" for i in range(40)]),
            "thousands",
        ),
        (lines("t,x", [f"{i + 0.5 * (i == 9)},{i % 7}" for i in range(40)]), "unevenly spaced"),
        (
            lines("d,x", [f"01/02/{1950 + i},{i % 7}" for i in range(40)]),
            "day first .* or month first",
        ),
        (bytes(range(256)) * 9, "not text"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_column_is_chosen_by_name_in_any_case_or_by_number(read):
    content = lines("date,Other,Sales", rows("{d},7{v},{v}"))
    assert read(content, "sales").values.tolist() == read(content, "3").values.tolist()
    assert read(content, "sales").values.tolist() == VALUES.tolist()
    with pytest.raises(InputError, match="the columns are date, Other, Sales"):
        read(content, "price")


def test_a_file_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(table_file, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="larger than the limit"):
        read(CLEAN)
