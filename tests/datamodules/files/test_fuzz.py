"""A seeded generator of files: the reader returns what was written, or refuses."""

import csv
import io
import os
import random

import numpy as np
import pandas as pd

from perceptron_lab import InputError
from perceptron_lab.datamodules.files.series_file import read_series
from perceptron_lab.datamodules.files.table_file import read_table

SEEDS = range(int(os.environ.get("FUZZ_FILES", "80")))
DAYS = ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d/%m/%y", "%m/%d/%y"]
DAYS += ["%y-%m-%d", "%d %b %Y", "%d-%b-%y", "%B %d, %Y", "%a, %d %b %Y", "%Y%m%d", "%Y年%m月%d日"]
MONTHS = ["%Y-%m", "%b %Y", "%b-%y", "%B %Y", "%m/%Y", "%Y%m", "%YM%m", "%Y %b"]
TIMES = ["%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p", "%H.%M.%S", "%H:%M:%S.%f"]
NUMBERS = {
    "plain": "{:.2f}".format,
    "short": "{:.10g}".format,
    "exponent": "{:.9e}".format,
    "thousands": "{:,.2f}".format,
    "dollars": "${:,.2f}".format,
    "brackets": lambda v: f"({-v:.2f})" if v < 0 else f"{v:.2f}",
    "decimal comma": lambda v: f"{v:.2f}".replace(".", ","),
    "German": lambda v: f"{v:,.2f}".translate(str.maketrans(",.", ".,")),
    "French": lambda v: f"{v:,.2f} €".translate(str.maketrans(",.", "\u00a0,")),
}


def time_columns(rng, freq):
    """The name and the format of each column that tells the time."""
    day, time = rng.choice(DAYS), rng.choice(TIMES)
    parts = {"year": "%Y", "month": rng.choice(["%m", "%b", "%B"]), "day": "%d"}
    if freq in ("h", "15min", "bh"):
        return rng.choice(
            [
                {"when": f"{day} {time}"},
                {"timestamp": "%Y-%m-%dT%H:%M:%S" + rng.choice(["", "Z", "+00:00"])},
                {"Date": day, "Time": time},
                parts | {"hour": "%H", "minute": "%M"},
            ]
        )
    choices = [{"date": day}, {"Datum": day}, parts]
    if freq in ("MS", "QS"):
        choices += [{"month": rng.choice(MONTHS)}, {"Year": "%Y", "Month": parts["month"]}]
    return rng.choice(choices)


def write(seed):
    """The bytes of a file, and its times and values, with NaN for each gap."""
    rng = random.Random(seed)
    freq = rng.choice(["15min", "h", "bh", "D", "B", "W", "SMS", "MS", "ME", "BME", "QS", "YE"])
    start = pd.Timestamp("1950-01-02") + pd.Timedelta(days=rng.randrange(5000))
    length = rng.randrange(40, 60 if freq == "YE" else 130)
    times = pd.date_range(start, periods=length, freq=freq)
    level, spread = rng.choice([(0, 5), (20, 3), (5000, 3000), (-400, 20)])
    values = np.round([rng.gauss(level, spread) for _ in times], 2)
    spell = NUMBERS[rng.choice(list(NUMBERS))]
    gap = rng.choice(["", "NA", "#N/A", "-", "***", "null", spell(-99999), None])
    values[rng.sample(range(1, length - 1), rng.randrange(4))] = np.nan

    columns = {name: times.strftime(form) for name, form in time_columns(rng, freq).items()}
    columns[rng.choice(["sales", "Close", "température (°C)", "y"])] = [
        gap if np.isnan(value) else spell(value) for value in values
    ]
    frame = pd.DataFrame(columns).dropna()
    if rng.random() < 0.3:
        frame.insert(rng.choice([0, frame.shape[1]]), "remark", rng.choice(["ok", "a; b", "c, d"]))
    if rng.random() < 0.2:
        frame = frame[::-1]
    if rng.random() < 0.15:
        frame = frame.iloc[:, ::-1]
    rows = frame.to_numpy().tolist()
    if rng.random() < 0.2:
        rows.insert(rng.randrange(length - 4), rng.choice([[], ["# checked, twice"]]))
    units = [["(unit)"] * frame.shape[1]] * (rng.random() < 0.15)
    above = rng.choice([[], [], [["Report 2024"], []], [["# by 3"]], [["Rows", "60"], []]])
    below = rng.choice([[], [], [[], ["Source: the books of 1993"]], [[""] * frame.shape[1]]])

    text = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL] * 3 + [csv.QUOTE_ALL])
    ending = rng.choice(["\n", "\r\n"])
    writer = csv.writer(
        text, delimiter=rng.choice(",,;\t|"), quoting=quoting, lineterminator=ending
    )
    writer.writerows([*above, list(frame), *units, *rows, *below])
    return text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"])), times, values


def test_a_generated_file_gives_what_was_written(tmp_path):
    path, refused = tmp_path / "data.csv", {}
    for seed in SEEDS:
        content, times, values = write(seed)
        path.write_bytes(content)
        try:
            series = read_series(path)
        except InputError as error:
            refused[seed] = str(error)
            continue
        np.testing.assert_array_equal(series.values, values, f"seed {seed}")
        assert series.clock.at(np.arange(len(times))).tolist() == times.tolist(), seed
    # Only dates such as 01/02/03 leave a real doubt.
    assert all("the dates can be read" in message for message in refused.values()), refused
    assert len(refused) < 0.05 * len(SEEDS)


def damaged(seed):
    rng = random.Random(seed)
    content = bytearray(write(seed)[0])
    scraps = [b"", b'"', b"\n", b",", b";", b"#", b"-", b"99999999999", b"e", b":", b"\xff", b" "]
    for _ in range(rng.randrange(1, 6)):
        at = rng.choice([rng.randrange(len(content) + 1), rng.randrange(60)])
        content[at : at + rng.choice([0, 1, 5, 40, 10_000])] = rng.choice(scraps)
    return bytes(content)


def test_a_damaged_file_is_read_or_refused_in_one_short_line(tmp_path):
    path = tmp_path / "data.csv"
    for seed in SEEDS:
        path.write_bytes(damaged(seed))
        try:
            assert read_series(path).describe().startswith("Read "), seed
        except InputError as error:
            assert len(str(error)) < 600, seed


CELLS = {
    "size": ["-1.25", "0.5", "312.75"],
    "count": ["0", "3", "7013"],
    "colour": ["red", "light blue", "green, dark"],
    "name": ["Ann Lee", "Bo Yu", "May Oz"],
    "day": ["2024-01-15", "2024-06-11"],
    "odd": ["=1+1", "-b", "#1", "a;b", "x|y", 'say "hi"'],
}


def test_a_generated_table_of_any_length_keeps_every_cell(tmp_path):
    path = tmp_path / "data.csv"
    for seed in SEEDS:
        rng = random.Random(seed)
        names, share = rng.sample(list(CELLS), rng.randrange(2, 6)), rng.choice([1, 0.9, 0.7])
        rows = [
            [rng.choice(CELLS[name]) if rng.random() < share else "" for name in names]
            for _ in range(rng.choice([1, 2, 5, 40]))
        ]
        rows = [row for row in rows if any(row)] or [[CELLS[name][0] for name in names]]
        pd.DataFrame(rows, columns=names).to_csv(path, sep=rng.choice(",;\t"), index=False)
        cells = read_table(path).cells
        assert (list(cells), cells.to_numpy().tolist()) == (names, rows), seed
