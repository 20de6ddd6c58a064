"""What a cell of text holds: a number, a date, a time of day, other text, or nothing."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Literal, NoReturn

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.errors import InputError

Kind = Literal["number", "date", "clock", "text", "empty"]

SAMPLE = 400
"""Cells or rows that are enough to guess from. What is guessed is then checked on all."""

SPREADSHEET_ERRORS = "N/A|NAME|DIV/0|VALUE|NUM|NULL|REF|SPILL|CALC"
MISSING = re.compile(
    rf"(?i)|na|n/a|n\.a\.|nan|nat|<na>|null|missing|\?|\\n|#n/a|#({SPREADSHEET_ERRORS})[!?]"
    r"|(?P<only_among_numbers>none|[-–—.…*_/:]+)"  # "none" and "-" may name a class
)
UNCOMPUTED = "#UNCOMPUTED"
"""Stands for a workbook's formula whose result was never stored."""

DECIMAL_POINT = r"[-+]?([1-9]\d{0,2}(,\d\d)*(,\d{3})+|\d+|(?=\.\d))(\.\d*)?([eE][-+]?\d+)?"
DECIMAL_COMMA = r"[-+]?([1-9]\d{0,2}(\.\d{3})+|\d+|(?=,\d))(,\d*)?([eE][-+]?\d+)?"
SIGNS = r"(?:R|US|[AC])?\$|[€£¥₹%]"
DECORATION = re.compile(rf"{SIGNS}|(?<=\d)[\s'’](?=\d{{3}}(?!\d))")
CURRENCIES = "(?i:EUR|USD|GBP|CHF)"
UNITS = (
    f"{CURRENCIES}|zł|Kč|m?g|m?m|km/h|mi|ft|m?[lL]|[kM]?Wh?|°[CF]?|hPa|m?s|m2|[kMGT]B"
    "|(?i:kr|kg|[kc]m|kwh|mph|sq ?ft|(?:min|mile|lb|year|yr|month|week)s?)"
)
UNIT = re.compile(rf"^{CURRENCIES} ?|(?<=\d) ?(?:{UNITS})$")
NO_MONEY = re.compile(r"[$€£] *[-–]|[-–] *[$€£]")
"""Zero, in a spreadsheet's format for accounts."""

# How the months' names begin in English, German, French, Spanish, Portuguese, Italian, Dutch
# and Swedish.
MONTHS = ["jan|ene|gen", "feb|f[eé]v", "mar|mär|mrz|mrt", "apr|avr|abr", "ma[yigj]|mei"]
MONTHS += ["jun|juin|giu", "jul|juil|lug", "aug|ao[uû]|ago", "sep|set", r"o[ckt]t|out(?!\d)", "nov"]
MONTHS += ["dec|dez|déc|dic"]
MONTH_ENDINGS = (
    "[a-z]?|r?uary?|r?uari|[rv]?ier|r?ero|naio|braio|ch|il|ile|[lg]?io|let|usti?|ustus|sto"
)
MONTH = (
    rf"(?:{'|'.join(MONTHS)})(?:{MONTH_ENDINGS}|[zçh]o|(?:er)?eiro|[a-z]*b(?:er|r[eo]))(?![a-zé])"
)
TIME_OF_DAY = r"\d{1,2}(?:[:.h]\d\d(?:[:.]\d\d(?:[.,]\d+)?)?(?: ?[ap]\.?m\.?)?| ?[ap]\.?m\.?)"
ZONE = r" ?(?:z|[a-z]{2,4}t|utc)? ?(?:[-+]\d\d?(?::?\d\d)?)?"
WEEK = "[ck]?w ?"
"""ISO 8601's. Where people write "Week 10", they may count in another way."""
YEAR_IN_TEXT = r"(?<!\d)(?:19|20)\d\d(?!\d)"
WEEKDAY, REST = r"(?:[a-z]+\.?,? )?", "[^;|]*"
# These only sort the columns into kinds. `dates` does the reading, and is the stricter.
DATES = [
    # 2024-03-05 or 5.3.24, with a time or without
    rf"{WEEKDAY}\d{{1,4}}(?P<mark>[-/.]) ?\d\d?(?P=mark) ?\d{{1,4}}\.?(([t _]|, |/\d{{4}}){REST})?",
    # 20240305T1200, 2024年3月5日
    rf"\d{{8}}[t ]\d{REST}|\d{{4}} ?[年년]{REST}",
    # 2024-03, 03/2024
    r"\d{4}([-/]| ?m)\d{1,2}|\d\d?[-/](\d\d|\d{4})",
    # 2024-W10, KW 10/2024
    rf"\d{{4}}[- ]?{WEEK}\d\d?(-\d)?|{WEEK}\d\d?[-/,. ]+\d{{4}}",
    # 2024-Q1, FY24 Q1, Q1 2024
    r"(\d{4}|fy ?(\d\d){1,2})[-/ ]?[qhs][1-4]|([qhs][1-4][-/ ']+|[1-4]q ?)(fy ?)?(\d\d){1,2}",
    # 5 March 2024, Mar-24
    rf"{WEEKDAY}(\d+[a-z]*[-/. ]*)?{MONTH}[-/., ']*\d{REST}|\d+[-/. ]*{MONTH}\.?",
    # 5 de marzo de 2024; 13:30 05/03/2024
    rf"{WEEKDAY}(\d\d? de )?{MONTH} del? \d{{4}}{REST}|[\d:]{{4,8}},? \d+[-/.]\d\d?[-/.]\d+",
]
DURATION = r"\d+ days?,?( [\d:.]+)?|p(\d+d|(\d+d)?t[\d.hms]+)|\d+:\d\d(:\d\d([.,]\d+)?|\.\d+)?"
PATTERNS: dict[Kind, re.Pattern[str]] = {
    "number": re.compile(f"{DECIMAL_POINT}|{DECIMAL_COMMA}|(?i:[-+]?inf(inity)?)|{UNCOMPUTED}"),
    "clock": re.compile(rf"(?i)(?=.*[:hm]){TIME_OF_DAY}{ZONE}|{DURATION}"),
    "date": re.compile("(?i)" + "|".join(DATES)),
}
LONGEST_VALUE = 80
"""No number or date has more characters, so prose is not tried against the patterns."""


def is_gap(cell: str, among_text: bool = False) -> bool:
    match = MISSING.fullmatch(cell)
    return match is not None and not (among_text and match["only_among_numbers"])


def is_missing(cells: pd.Series, among_text: bool = False) -> pd.Series:
    return cells.isin([cell for cell in cells.unique() if is_gap(cell, among_text)])


def bare_number(cell: str) -> str:
    """Without a currency, a unit or spaces between thousands, and with any minus in front."""
    if NO_MONEY.fullmatch(cell):
        return "0"
    cell = unicodedata.normalize("NFKC", cell).replace("−", "-").replace("–", "-")
    cell = DECORATION.sub("", cell).strip()
    cell = re.sub(r"(?<=\d)[.,][-—]+$", "", UNIT.sub("", cell))  # 12,- has no cents
    if cell.startswith("(") and cell.endswith(")"):
        return f"-{cell[1:-1]}"
    return f"-{cell[:-1]}" if cell.endswith("-") else cell


def looks_like(cell: str, kind: Kind = "number") -> bool:
    if len(cell) > LONGEST_VALUE:
        return False
    text = bare_number(cell) if kind == "number" else " ".join(cell.split())
    return bool(PATTERNS[kind].fullmatch(text))


def sample(cells: pd.Series, size: int = SAMPLE) -> pd.Series:
    """From the whole column, always the same. Even steps would fall in with a season."""
    if len(cells) <= size:
        return cells
    return cells.iloc[np.sort(np.random.default_rng(0).choice(len(cells), size, replace=False))]


def kind_of(column: pd.Series) -> Kind:
    """What most of the cells that hold something are."""
    cells = [cell for cell in sample(column, 100) if not is_gap(cell)]
    if len(cells) < 10:
        cells = sample(column[~is_missing(column)], 100).tolist()
    if not cells:
        return "empty"
    for kind in PATTERNS:
        if 2 * sum(looks_like(cell, kind) for cell in cells) >= len(cells):
            return kind
    return "text"


def folded(text: str) -> str:
    """The same for spellings that differ only in letter case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def as_saved_again(text: str) -> str:
    """Folded, and the same however it is saved: programs write 007 as 7 or 7.0, and yes as true."""
    text = re.sub(r"^0+(?=\d+$)", "", re.sub(r"(?<=\w)\.0*$", "", folded(text)))
    return {"true": "yes", "false": "no"}.get(text, text)


def listing(names: Iterable[object], most: int = 20) -> str:
    shown = [" ".join(str(name).split())[:40] for name in names]
    return ", ".join(shown[:most]) + (", …" if len(shown) > most else "")


def refuse(cells: pd.Series, bad: pd.Series | np.ndarray, problem: str) -> NoReturn:
    """Name the first bad cell. The index of `cells` holds the rows' numbers in the file."""
    row, cell = cells.index[bad.argmax()], cells.iloc[bad.argmax()]
    if cell == UNCOMPUTED:
        raise InputError(
            f"row {row} of column {cells.name} holds a formula that was never computed: "
            "open the workbook in a spreadsheet program, and save it"
        )
    raise InputError(f"row {row} of column {cells.name}: {cell[:40]!r} {problem}")
