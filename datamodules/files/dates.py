"""A column of text as dates or times of day, in the spellings that people and programs use."""

import calendar
import re
from contextlib import suppress

import numpy as np
import pandas as pd

from perceptron_lab.datamodules.errors import InputError

from .cells import MONTH, MONTHS, TIME_OF_DAY, WEEK, ZONE, folded, refuse, sample
from .grid import Times

# Formats of dates that `_plain` has reduced to words and numbers with single spaces.
IN_ANY_ORDER = ["%Y %m %d", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%Y %m", "%m %Y", "%b %Y", "%Y %b"]
IN_ANY_ORDER += ["%G w %V %u", "%b %y", "%y %b", "%b %d %y"]
FORMATS = {
    "dmy": ["%d %m %Y", "%d %m %y", "%d %b %y", "%m %y"],
    "mdy": ["%m %d %Y", "%m %d %y", "%m %y"],
    "ymd": ["%y %m %d", "%y %b %d", "%y %m"],
}
TIME_AT_THE_END = re.compile(rf"(?i)(?:(?<=\d)t|[ ,_@]+(?:at )?)((?:{TIME_OF_DAY}|\d{{6}}){ZONE})$")
TIME_PARTS = (
    r"^(?:(?P<days>\d+) days?,? ?)?(?:(?P<hours>\d+?)(?:[:.h]?(?P<minutes>[0-5]\d)"
    r"(?:[:.]?(?P<seconds>[0-5]\d(?:[.,]\d+)?))?)? ?(?:(?P<half>[ap])\.?m\.?)?)?"
    r" ?(?:(?P<utc>z|utc|gmt)|[a-z]{2,4}t)? ?"
    r"(?:(?P<sign>[-+])(?P<ahead>\d\d?)(?::?(?P<ahead_minutes>\d\d))?)?$"
)
CLOCK = r"\d\d?:\d\d(?::\d\d)?"
RESPELLINGS = {
    # A span, such as 2024-01-01/2024-01-07 or 13:00 - 14:00, is known by its beginning.
    r"(?<=.{8})(?: [-–] | to |/(?=\d{4}-))\d.{7,}": "",
    rf"(?<=:\d\d)(?: [-–] | to ){CLOCK}$": "",
    r" (?:Uhr|\([\w ]{,40} Time\))$": "",
    r"([ap])\.\sm\.$": r"\1m",
    rf"^(.* )({CLOCK}(?: [-+\w]+)?) (\d{{4}})$": r"\1\3 \2",  # Mon Jan 1 13:00:00 UTC 2024
    rf"^({CLOCK}),? (\d+[-/.].*)": r"\2 \1",
    rf"(?<=\d{{4}}):({CLOCK})": r" \1",  # 01JAN2024:13:00:00
}
"""Each puts a rarer spelling in the usual form: a day, and then perhaps a time."""
NOT_A_DATE = "is not a date like the others"


def date_readings(cells: pd.Series, order: str | None = None) -> list[Times]:
    """Every different way to read the whole column: 01/02/2024 has two.

    `order` is a key of `FORMATS`, or a format such as %d.%m.%Y.
    """
    if order and order not in FORMATS:
        return [_in_format(cells, order)]
    for rare, usual in RESPELLINGS.items():
        if all(re.search(rare, cell) for cell in sample(cells)):
            cells = cells.str.replace(rare, usual, regex=True)
    if re.fullmatch(r"(\d{4}-\d\d-\d\d([ T][\d:.]{2,})?\n)+", "\n".join(sample(cells)) + "\n"):
        with suppress(ValueError):  # the quick way, for the form in which long files come
            return [Times.of(pd.DatetimeIndex(pd.to_datetime(cells, format="ISO8601")))]

    days, times = _days_and_times(cells)
    time_of_day, offset = times_of_day(times, cells)
    codes, spellings = pd.factorize(days)
    plain = _without_fiscal_years(pd.Series([_plain(day) for day in spellings], dtype=object))
    if not order and _lacks_the_year(plain):
        raise InputError(
            f"the year is missing from dates such as {spellings[0]!r} in column {cells.name}: "
            "add it, or give --time none to take the rows as equal steps"
        )
    # 1-01 to 3-12 counts years from one.
    padded = plain.str.replace(r"^(\d \d\d)$", r"0\1", regex=True) if len(plain) > 12 else plain
    by_order = {
        name: _parsed(padded if name == "ymd" else plain, FORMATS[name] + IN_ANY_ORDER)[codes]
        + time_of_day
        for name in ([order] if order else FORMATS)
    }
    # An order that keeps the rows in sequence is the one meant, even if a mistyped date fails it.
    likely = [n for n, t in by_order.items() if t.isna().mean() < 0.1 and _is_sorted(t.dropna())]
    by_order = {name: by_order[name] for name in likely or by_order}
    readings: list[Times] = []
    for name, local in by_order.items():
        if not local.hasnans and not any(local.equals(other.local) for other in readings):
            readings.append(Times(local, None if offset is None else local - offset, order=name))
    if not readings:
        unread = min((local.isna() for local in by_order.values()), key=np.count_nonzero)
        unknown = f"is in no known form: give it, as in --time '{cells.name}=%d.%m.%Y %H:%M'"
        refuse(cells, unread, unknown if unread.all() else NOT_A_DATE)
    has_an_order = len(readings) > 1 or plain.str.fullmatch(r"\d\d? \d\d? \d+").all()
    return readings if has_an_order else [readings[0]._replace(order="")]


def _is_sorted(times: pd.DatetimeIndex) -> bool:
    """Oldest or newest first, but for a few rows, such as those of a change of the clocks."""
    rising = np.mean(times[1:] >= times[:-1]) if len(times) > 1 else 1
    return bool(max(rising, 1 - rising) > 0.99)


def _in_format(cells: pd.Series, form: str) -> Times:
    try:
        dates = pd.to_datetime(cells, format=form, errors="coerce", utc=True).dt.tz_localize(None)
    except ValueError, re.error:
        dates = None
    if dates is None or "%" not in form:
        raise InputError(f"--time: {form} is not dmy, mdy, ymd or a format such as %d.%m.%Y")
    if dates.isna().any():
        refuse(cells, dates.isna(), f"does not have the form {form}")
    moments = pd.DatetimeIndex(dates)
    return Times(moments, moments if "%z" in form else None)


def _days_and_times(cells: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Each cell cut in two. Days and times of day repeat, so each is kept and read once."""
    days, times = np.empty(len(cells), object), np.empty(len(cells), object)
    known: dict[str, str] = {}
    for index, cell in enumerate(cells.to_numpy()):
        # From the sixth character on, so that the spaced date 1. 2. 2024 stays whole.
        match = TIME_AT_THE_END.search(cell.replace("\u202f", " "), 5)
        day, time = (cell[: match.start()], match[1]) if match else (cell, "")
        days[index], times[index] = known.setdefault(day, day), known.setdefault(time, time)
    return days, times


def times_of_day(
    times: np.ndarray, cells: pd.Series
) -> tuple[pd.TimedeltaIndex, pd.TimedeltaIndex | None]:
    """The time since midnight, and the offset from UTC if all have one. Errors quote `cells`."""
    codes, spellings = pd.factorize(times)
    text = pd.Series([_with_hours(folded(time)) for time in spellings], dtype=object)
    if not (valid := text.str.match(TIME_PARTS).to_numpy()).all():
        refuse(cells, ~valid[codes], "is not a time like the others")
    parts = text.str.extract(TIME_PARTS)

    def number(name: str) -> pd.Series:
        return parts[name].fillna("0").astype(str).str.replace(",", ".").astype(float)

    def spans(seconds: pd.Series) -> pd.TimedeltaIndex:
        return pd.TimedeltaIndex((seconds.to_numpy() * 1e6).round().astype("m8[us]")[codes])

    hours = number("hours")
    hours = hours.where(parts["half"].isna(), hours % 12 + 12 * (parts["half"] == "p"))
    seconds = ((24 * number("days") + hours) * 60 + number("minutes")) * 60 + number("seconds")
    if (too_long := (seconds > 1e11).to_numpy()).any():
        refuse(cells, too_long[codes], "is too long a time")
    if not (parts["sign"].notna() | parts["utc"].notna()).all():
        return spans(seconds), None
    ahead = 3600 * number("ahead") + 60 * number("ahead_minutes")
    return spans(seconds), spans(ahead.where(parts["sign"] != "-", -ahead))


def _with_hours(text: str) -> str:
    """From a stopwatch's 04:30.5, or from the ISO duration PT5M."""
    if re.fullmatch(r"\d\d:\d\d\.\d+", text):
        return f"0:{text}"
    with suppress(ValueError, OverflowError):
        return str(pd.Timedelta(text.upper())) if text.startswith("p") else text
    return text


def month_number(text: str) -> int | None:
    """From a month's name, in any of the languages that `cells` knows."""
    text = folded(text).rstrip(".")
    if not re.fullmatch(MONTH, text):
        return None
    return next(number for number, start in enumerate(MONTHS, start=1) if re.match(start, text))


def _plain(day: str) -> str:
    """Such as "5 Mar 2024" for "Tuesday, 5th March 2024", and "2024 4" for "Q2 2024"."""
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", folded(day))
    text = re.sub(rf"^({WEEK}\d\d?)[-/,. ]+(\d{{4}})$", r"\2 \1", text)
    if week := re.fullmatch(rf"(\d{{4}})[- ]?{WEEK}(\d\d?)(?:-(\d))?", text):
        return f"{week[1]} w {week[2]} {week[3] or 1}"
    text = re.sub(r"^([1-4])q", r"q\1 ", text)
    if part := re.search(r"(?<![a-z])([qhs])([1-4])(?!\d)", text):
        first_month = 1 + (int(part[2]) - 1) * (3 if part[1] == "q" else 6)
        year = re.sub(r"\D", "", text.replace(part[0], ""))
        return f"{calendar.month_abbr[min(first_month, 12)]} {year}"
    words = re.findall(r"\d+|[^\W\d_]+", text)
    numbers = [word for word in words if word.isdecimal()]
    months = [word for word in words if month_number(word)]
    # A weekday may look like a month, as Spanish "mar" does. It comes first, and is dropped.
    month = months[-1] if months and len(numbers) < 3 else None
    if len(months) > 1:
        words.remove(months[0])
    name = calendar.month_abbr[month_number(month or "") or 0]
    return " ".join(name if word == month else word for word in words if word in (*numbers, month))


def _without_fiscal_years(plain: pd.Series) -> pd.Series:
    """2010/11, 2011/12 and 2012/13 are years, each known by its beginning."""
    years = plain.str.extract(r"^(\d{4}) (\d\d)$").astype(float)
    are_fiscal = len(plain) > 2 and ((years[0] + 1) % 100 == years[1]).all()
    return plain.str[:4] + " 1" if are_fiscal else plain


def _lacks_the_year(plain: pd.Series) -> bool:
    """In "Nov 20, Nov 21" the part that changes fastest is not the month, so it is the day."""
    parts = plain.str.extract(r"^([A-Za-z]{3}|\d\d?) ([A-Za-z]{3}|\d\d?)$")
    if parts.isna().to_numpy().any() or len(parts) < 3:
        return False
    fastest = pd.to_numeric(parts[(parts != parts.shift()).sum().idxmax()], errors="coerce")
    return bool(12 < fastest.max() <= 31 and fastest.min() > 0)


def full_years(years: np.ndarray) -> np.ndarray:
    """Data is from the past, so a year of two digits is the latest such year up to the next."""
    next_year = pd.Timestamp.now().year + 1
    return np.where(years < 100, next_year - (next_year - years) % 100, years)


def _parsed(plain: pd.Series, formats: list[str]) -> pd.DatetimeIndex:
    """Each by the first format that fits it, or NaT."""
    dates = pd.Series(pd.NaT, plain.index, "M8[us]")
    for form in formats:
        found = pd.to_datetime(plain[dates.isna()], format=form, errors="coerce").dropna()
        if "%y" in form:  # Python reads the year 49 as 2049
            is_too_late = found.dt.year > full_years(found.dt.year.to_numpy() % 100)
            found = found.mask(is_too_late, found - pd.DateOffset(years=100))
        dates[found.index] = found
    return pd.DatetimeIndex(dates)
