import numpy as np
import openpyxl
import pandas as pd
import pytest

from perceptron_lab import InputError
from perceptron_lab.datamodules.files.numbers import far_codes
from perceptron_lab.datamodules.files.series_file import read_series
from perceptron_lab.datamodules.files.table_file import read_table

VALUES = np.random.default_rng(0).normal(20, 3, 30).round(2)
DAYS = pd.date_range("2024-01-01", periods=30)
DATED = [f"{day:%F},{value}" for day, value in zip(DAYS, VALUES, strict=True)]
PAIRS = [f"{value},{i % 7}.5" for i, value in enumerate(VALUES)]
PETS = [f"{['cat', 'dog'][i % 2]},{['a', 'b c', 'none'][i % 3]}" for i in range(30)]
NAMED = [f"Mr Li {i}th,{value},{i % 2}" for i, value in enumerate(VALUES)]
NAMELESS = [f"column {i}" for i in range(1, 6)]

# The lines above the data, the data, the lines below, and the names.
LAYOUTS = {
    "a name of two lines": (
        ['date,"sales', '(EUR)"'],
        DATED,
        ["# new till"],
        ["date", "sales (EUR)"],
    ),
    "three header rows": (["Price,Close", "Ticker,ZZZ", "Date,"], DATED, [], ["Date", "Close"]),
    "a dash for a unit": (["date,sales", ",-"], DATED, [], ["date", "sales"]),
    "groups": (["Shop,Shop", "date,sales"], DATED, [], ["date", "sales"]),
    "bare units": (["date,sales", ",EUR"], DATED, [], ["date", "sales"]),
    "units under both": (["date,speed", "yyyy-mm-dd,m/s"], DATED, [], ["date", "speed"]),
    "export details": (
        ["By,Ann", "On,2024-05-01", "Rows,30", "", "date,v"],
        DATED,
        [],
        ["date", "v"],
    ),
    "details wider than the table": (
        ["latitude,longitude,elevation,zone", "52.52,13.41,38.0,GMT", "", "date,v"],
        DATED,
        [],
        ["date", "v"],
    ),
    "a survey's keys": (["day,score", '"{""Id"":1}","{""Id"":2}"'], DATED, [], ["day", "score"]),
    "details without a break": (["By,Ann", "Rows,30", "date,v"], DATED, [], ["date", "v"]),
    "details over names": (["By,Ann", "Rows,30", "", "who,x,y"], NAMED, [], ["who", "x", "y"]),
    "a year as a name": (["date,2023"], DATED, [], ["date", "2023"]),
    "a code fence": (["```csv", "date,v"], DATED, ["```"], ["date", "v"]),
    "a rule": (["date,v", "----,--"], DATED, ["----,--", "Total,600"], ["date", "v"]),
    "pandas' numbers": (["0,1,2"], [f"{row},1" for row in PAIRS], [], ["0", "1", "2"]),
    "pandas' two numbers": (["0,1"], PAIRS, [], ["0", "1"]),
    "NumPy's comment": (["# a,b"], PAIRS, [], ["a", "b"]),
    "only text": (["Pets of 2024", "", "pet,food"], PETS, ["", "Source: a vet"], ["pet", "food"]),
    "only text, unnamed": ([], PETS, [], ["column 1", "column 2"]),
    "years as names": (
        ["who,2021,2022,2023,2024"],
        [f"Al {i},{i},{pair},7" for i, pair in enumerate(PAIRS)],
        [],
        ["who", "2021", "2022", "2023", "2024"],
    ),
    "a first row that counts": ([], ["1,2,3,4,5.5", *(f"7,{p},1,1" for p in PAIRS)], [], NAMELESS),
    "a total": (["who,x,y"], NAMED, ["Total,600,15"], ["who", "x", "y"]),
    "empty numbers at the ends": (["who,x,y"], ["Al,,", *NAMED, "Bo,,"], [], ["who", "x", "y"]),
    "text among numbers at the ends": (["a,b"], ["K/1 5,2", *PAIRS, "K/2 5,3"], [], ["a", "b"]),
    "order numbers": (
        ["order,a,b"],
        [f"#{i},{row}" for i, row in enumerate(PAIRS)],
        [],
        ["order", "a", "b"],
    ),
    "semicolons in text": (["a,b,tags"], [f"{row},x;y" for row in PAIRS], [], ["a", "b", "tags"]),
    "semicolons in all text": (["a,tags"], [f"{row[:3]},x;y" for row in PETS], [], ["a", "tags"]),
    "a word for the only number": (
        ["pet,food,age"],
        ["cat,a,unknown", *(f"{row},{i}" for i, row in enumerate(PETS))],
        [],
        ["pet", "food", "age"],
    ),
    "one colour code": (["colour,x"], ["red,1", "#f00,2", "tan,3", "blue,4"], [], ["colour", "x"]),
    "a full name alone": (["who,x,y"], [*NAMED, "Ann Lee,,"], [], ["who", "x", "y"]),
    "average as a rating": (["rating,x"], ["Good,1", "Poor,2", "Average,3"], [], ["rating", "x"]),
    "one row": (["a,b,c"], ["1,x,"], [], ["a", "b", "c"]),
    "one row of text": (["a,b"], ["x,y"], [], ["a", "b"]),
    "one column of text": (["town"], ["New York", "Rio de Janeiro", "Oslo"], [], ["town"]),
    "truth table": (["a,b,c,y"], ["0,1,2,3", "1,1,0,0", "1,0,1,1"], [], ["a", "b", "c", "y"]),
}


@pytest.fixture
def file(tmp_path):
    def write(lines):
        (tmp_path / "data.csv").write_text("\n".join(lines), encoding="utf-8")
        return tmp_path / "data.csv"

    return write


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_table_is_found_with_all_its_rows_and_no_others(file, layout):
    above, rows, below, names = LAYOUTS[layout]
    table = read_table(file([*above, *rows, *below]))
    assert list(table.cells) == names
    assert list(map(",".join, table.cells.to_numpy())) == rows


def test_a_comment_or_a_repeated_header_takes_no_row_with_it(file):
    lines = ['date,"sales\n(EUR)"', *DATED[:9], '# a "new", till', *DATED[9:20]]
    assert read_series(file([*lines, lines[0], *DATED[20:]])).values.tolist() == VALUES.tolist()


def test_names_are_set_right_where_r_leaves_the_first_out(file):
    table = read_table(
        file(['"a" "b"', *(f'"{i}" {p.replace(",", " ")}' for i, p in enumerate(PAIRS))])
    )
    assert table.numbers("a").tolist() == VALUES.tolist()


@pytest.mark.parametrize(
    ("usual", "code", "is_gap"),
    [
        ((300, 320), -99.99, True),
        ((-20, 95), -99, True),
        ((0, 5000), -999, True),
        ((0, 5), 99, True),
        ((0, 40), 9999.9, True),
        ((0, 80), 99, False),
        ((0, 700), 999, False),
        ((-2000, 2000), -999, False),
        ((-5, 5), -9, False),
        ((0, 0), 999, False),
        ((0, 5), 731, False),
    ],
)
def test_a_code_is_a_gap_only_if_it_is_far_from_the_values(usual, code, is_gap):
    assert far_codes(np.array([*usual, code])) == [code] * is_gap


def test_missing_overrides_the_codes(file):
    path = file(["v", *map(str, VALUES), "-999", "0.0", "closed", "5"])
    with pytest.raises(InputError, match=r"'closed' is not a number.* --missing"):
        read_series(path)
    values = read_series(path, missing=["0", "closed"]).values
    np.testing.assert_array_equal(values[-4:], [-999, np.nan, np.nan, 5])
    assert read_series(file(["v", *map(str, VALUES), "-999"]), missing=["none"]).values[-1] == -999


@pytest.fixture
def book(tmp_path):
    def save(**sheets):
        workbook = openpyxl.Workbook()
        workbook.active.append(["Notes on the data"])
        for name, columns in sheets.items():
            sheet = workbook.create_sheet(name)
            sheet.sheet_state = "hidden" if name == "lookup" else "visible"
            for row in [list(columns), *zip(*columns.values(), strict=True)]:
                sheet.append(row)
        workbook.save(tmp_path / "data.xlsx")
        return tmp_path / "data.xlsx"

    return save


def test_the_visible_sheet_with_data_is_read_and_named(book):
    path = book(lookup={"rate": range(100)}, sales={"date": DAYS, "v": VALUES})
    assert read_series(path).values.tolist() == VALUES.tolist()
    assert "The sheet is sales." in read_series(path).describe()
    assert len(read_series(path, sheet="LOOKUP").values) == 100


def test_of_two_sheets_with_data_the_user_chooses(book):
    path = book(north={"v": VALUES}, south={"w": VALUES + 1})
    with pytest.raises(InputError, match=r"north, south. Choose one with --sheet"):
        read_series(path)
    assert read_series(path, sheet="3").name == read_series(path, "w").name == "w"


def test_an_error_cell_is_a_gap_and_an_uncomputed_formula_is_refused(book):
    path = book(data={"date": DAYS, "w": ["=C2*2"] * 30, "v": ["#DIV/0!", *VALUES[1:]]})
    np.testing.assert_array_equal(read_series(path, "v").values, [np.nan, *VALUES[1:]])
    with pytest.raises(InputError, match=r"row 2 of column w .* open the workbook .* save it"):
        read_series(path, "w")


def test_a_damaged_workbook_is_refused(book):
    path = book(data={"v": VALUES})
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(InputError, match="is damaged"):
        read_series(path)


def test_an_empty_cell_between_tabs_keeps_the_others_in_their_columns(file):
    table = read_table(file(["a\tb", *(f"{i if i % 4 else ''}\t{i}.5" for i in range(30))]))
    assert table.numbers("b").tolist() == [i + 0.5 for i in range(30)]


@pytest.mark.parametrize("asked", ["store=7", "store=007", "store=7.0", "open=yes", "open=TRUE"])
def test_where_finds_a_value_however_it_was_saved(asked):
    frame = pd.DataFrame({"store": ["007", "070"] * 3, "open": [True, False] * 3, "y": range(6)})
    assert read_table(frame, where=[asked]).numbers("y").tolist() == [0, 2, 4]


def test_where_keeps_apart_two_codes_that_differ_by_a_zero():
    frame = pd.DataFrame({"item": ["01", "1"] * 3, "y": range(6)})
    assert read_table(frame, where=["item=01"]).numbers("y").tolist() == [0, 2, 4]


def table_of(tmp_path, *lines):
    (tmp_path / "typed.csv").write_text("\n".join(lines), encoding="utf-8")
    return read_table(tmp_path / "typed.csv")


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["–80.2", "3", "–1"], [-80.2, 3, -1]),
        (["$5", "$-", "$ -"], [5, 0, 0]),
        (["5 €", "- €", "7 €"], [5, 0, 7]),
        (["2 years", "1 year", "3 Years"], [2, 1, 3]),
        (["70 KG", "71 kg", "72Kg"], [70, 71, 72]),
        (["450 eur", "12 EUR", "1 Eur"], [450, 12, 1]),
    ],
)
def test_numbers_are_read_as_people_type_them(cells, values):
    table = read_table(pd.DataFrame({"v": cells}))
    assert table.kinds["v"] == "number" and table.numbers("v").tolist() == values


def test_a_row_that_passes_for_a_comment_is_named(tmp_path):
    table = table_of(tmp_path, "# by Ann, 2024", "a,b", *PAIRS[:5], "#7,2", "# checked", *PAIRS[5:])
    assert table.notes == ("Passed over the rows that begin like a comment: 8.",)
    assert len(table_of(tmp_path, "a,b", "#SPILL!,2", *PAIRS).cells) == 31


def test_stray_quotation_marks_do_not_swallow_the_rows_between_them(tmp_path):
    with pytest.raises(InputError, match="row 2 joins 7 rows"):
        table_of(tmp_path, "who,x,y", '"Big Al,1,2', *NAMED[:5], 'TV 55",3,4', *NAMED[5:])
    address = '"1, High Street\nSpringfield, IL, 62704",1,2,4'
    assert len(table_of(tmp_path, "who,x,y,z", address, *(f"{n},4" for n in NAMED)).cells) == 31


def test_a_last_row_with_a_gap_is_no_footer_after_an_empty_row(tmp_path):
    rows = ["who,x,y,z", *(f"{row},4" for row in NAMED), ""]
    assert len(table_of(tmp_path, *rows, "Bo,,1,4").cells) == 31
    assert len(table_of(tmp_path, "who,x,y", *NAMED, "", "Rows exported,30").cells) == 30


def test_an_empty_file_is_refused_without_a_word_from_a_library(tmp_path, caplog):
    with pytest.raises(InputError, match="it is empty"):
        table_of(tmp_path)
    assert not caplog.records


def test_a_sum_beside_the_table_is_no_part_of_it(tmp_path):
    lines = ["date,v,,,", DATED[0], f"{DATED[1]},,Average,20.1", *DATED[2:]]
    table = table_of(tmp_path, *lines)
    assert list(table.kinds) == ["date", "v"] and table.numbers("v").tolist() == VALUES.tolist()
    assert "to the right of the table" in table.notes[0]
    named = table_of(tmp_path, "date,v,,promo", f"{DATED[0]},,yes", *DATED[1:])
    assert list(named.kinds) == ["date", "v", "promo"]


def test_a_comma_in_text_that_shifts_a_row_is_refused_and_a_remark_is_not(tmp_path):
    lines = ["age,city,y", *(f"{20 + i},Rome,{['yes', 'no'][i % 2]}" for i in range(20))]
    with pytest.raises(InputError, match="row 22 has more cells"):
        table_of(tmp_path, *lines, "42,Rome, Italy,yes")
    assert table_of(tmp_path, *lines, "42,Rome,yes,check").cells["y"].iloc[-1] == "yes"


@pytest.mark.parametrize("separator", ",; ")
def test_the_names_of_a_table_from_r_stand_over_their_columns(tmp_path, separator):
    lines = ['"v","pet"', *(f'"{i + 1}",{value},"cat"' for i, value in enumerate(VALUES))]
    table = table_of(tmp_path, *[line.replace(",", separator) for line in lines])
    assert table.numbers("v").tolist() == VALUES.tolist() and set(table.cells["pet"]) == {"cat"}


def test_a_separator_at_the_end_of_each_quoted_row_shifts_no_name(tmp_path):
    table = table_of(tmp_path, '"id","v"', *(f'"{i}","{v}",' for i, v in enumerate(VALUES)))
    assert table.numbers("v").tolist() == VALUES.tolist()


def test_an_empty_last_column_between_tabs_keeps_its_name(tmp_path):
    assert list(table_of(tmp_path, "size\tprice", "-1.25\t", "0.5\t").kinds) == ["size", "price"]
