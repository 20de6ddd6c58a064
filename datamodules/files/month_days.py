"""Rules for a day of the month.

A rule is a day's number, which a shorter month cuts to its last day, or the name of a pandas
offset: "BME" is the last weekday, and "WOM-3FRI" the third Friday.
"""

import numpy as np
import pandas as pd
from pandas.tseries.frequencies import to_offset

ONE_DAY, ONE_MONTH = np.timedelta64(1, "D"), np.timedelta64(1, "M")
WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
OFFSETS = {"BMS": "the first weekday", "BME": "the last weekday"} | {
    f"{prefix}{day[:3].upper()}": f"the {which} {day}"
    for day in WEEKDAYS
    for prefix, which in {
        "WOM-1": "first",
        "WOM-2": "second",
        "WOM-3": "third",
        "WOM-4": "fourth",
        "LWOM-": "last",
    }.items()
}
# On a tie the earlier rule wins: 30 June and 30 September are more likely month ends than 30ths.
NUMBERS = [str(day) for day in (31, *range(1, 31))]


def day_in_words(rule: str) -> str:
    return OFFSETS.get(rule) or ("the last day" if rule == "31" else f"day {rule}")


def dates_in(ticks: np.ndarray, rules: tuple[str, ...]) -> np.ndarray:
    """The dates of ticks that count the days of `rules`, month after month, from January 1970."""
    months, which = np.divmod(ticks, len(rules))
    dates = np.empty(len(ticks), "M8[D]")
    for index, rule in enumerate(rules):
        dates[which == index] = _day_of(months[which == index].astype("M8[M]"), rule)
    return dates


def _day_of(months: np.ndarray, rule: str) -> np.ndarray:
    if rule.isdecimal():
        return np.minimum(months + (int(rule) - 1) * ONE_DAY, months + ONE_MONTH - ONE_DAY)
    # Python's dates end with the year 9999, and the calendar repeats itself every 400 years.
    like = (months.astype(int) % 4800).astype("M8[M]")
    offset = to_offset(rule)
    days = [offset.rollforward(first).day for first in pd.DatetimeIndex(like)]
    return months + (np.array(days, int) - 1) * ONE_DAY


def commonest_rules(dates: np.ndarray, count: int) -> tuple[str, ...]:
    """The `count` rules that account for most of these dates, in their order within a month."""
    typical_day: dict[str, float] = {}
    while len(typical_day) < count and len(dates):
        months = dates.astype("M8[M]")
        matches = {rule: _day_of(months, rule) == dates for rule in NUMBERS}
        if not any(match.all() for match in matches.values()):
            weekday = pd.DatetimeIndex(dates).day_name().value_counts().idxmax()
            named = [rule for rule, words in OFFSETS.items() if words.endswith(("kday", weekday))]
            matches |= {rule: _day_of(months, rule) == dates for rule in named}
        rule = max(matches, key=lambda rule: matches[rule].sum())
        typical_day[rule] = (dates - months)[matches[rule]].astype(int).mean()
        dates = dates[~matches[rule]]
    return tuple(sorted(typical_day, key=typical_day.__getitem__))
