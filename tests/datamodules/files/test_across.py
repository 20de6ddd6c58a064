"""Series that a spreadsheet has laid out in two dimensions."""

import numpy as np
import pandas as pd
import pytest

from perceptron_lab.datamodules.files.series_file import read_series

MONTHS = pd.date_range("2019", periods=44, freq="MS")
SALES = pd.Series(np.random.default_rng(0).integers(50, 150, len(MONTHS)), MONTHS)


def outline(quarters=False, subtotals=True):
    rows = []
    for year, of_year in SALES.groupby(MONTHS.year):
        rows.append((year, of_year.sum() if subtotals else ""))
        for quarter, of_quarter in of_year.groupby(of_year.index.quarter):
            rows += [(f"Qtr{quarter}", of_quarter.sum())] * quarters
            rows += [(f"{month:%b}", value) for month, value in of_quarter.items()]
    return pd.DataFrame([*rows, ("Grand Total", SALES.sum())], columns=["Row Labels", "Sales"])


BY_YEAR = SALES.groupby([MONTHS.month, MONTHS.year]).sum().unstack()
BY_YEAR = BY_YEAR.set_axis(MONTHS[:12].strftime("%B")).reset_index(names="Month")
LAYOUTS = {
    "a pivot table": outline(),
    "with quarters": outline(quarters=True),
    "without subtotals": outline(subtotals=False),
    "a column a year": BY_YEAR,
    "the newest year first": BY_YEAR.iloc[:, [0, 4, 3, 2, 1]],
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_layout_gives_the_plain_series(tmp_path, name):
    LAYOUTS[name].to_csv(tmp_path / "sales.csv", index=False)
    series = read_series(tmp_path / "sales.csv").trimmed()
    assert series.values.tolist() == SALES.tolist()
    assert series.clock.at(np.arange(len(MONTHS))).tolist() == MONTHS.tolist()


@pytest.mark.parametrize("form", ["X{0}", "Y{0}", "{0} [YR{0}]"])
def test_years_across_may_be_spelled_as_programs_do(form):
    row = {form.format(1980 + i): [value] for i, value in enumerate(SALES)}
    series = read_series(pd.DataFrame({"country": ["Chile"], **row}))
    assert series.values.tolist() == SALES.tolist() and series.clock.at(np.arange(1))[0] == 1980


@pytest.mark.parametrize("years", [(2021, 2022), (2023, 2022, 2021)])
def test_a_few_fiscal_years_side_by_side_run_through_the_new_year(tmp_path, years):
    rows = [
        ",".join([f"{month:%b}", *(str(100 + 12 * (year - 2021) + i) for year in years), "7"])
        for i, month in enumerate(MONTHS[3:15])
    ]
    (tmp_path / "t.csv").write_text("\n".join([f"Month,{','.join(map(str, years))},value", *rows]))
    assert read_series(tmp_path / "t.csv").values.tolist() == [*range(100, 100 + 12 * len(years))]
