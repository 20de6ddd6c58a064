import json
from datetime import timedelta, timezone

import numpy as np
import pandas as pd
import pytest
from dateutil import tz

from perceptron_lab import InputError
from perceptron_lab.datamodules.files.clock import DAY, HOUR, Clock
from perceptron_lab.datamodules.series import from_values


def read(times):
    return from_values(pd.Series(np.sin(np.arange(len(times))), times))


def dates(freq, periods=90, start="2021-01-04", **options):
    return pd.date_range(start, periods=periods, freq=freq, **options)


def only(times, keep):
    return times[keep(times)]


OFFSETS = ["250ms", "15min", "h", "bh", "D", "B", "W", "2W", "4W", "10D", "30D", "MS", "ME", "BMS"]
OFFSETS += ["BME", "SMS", "SME", "SMS-20", "QS", "QE", "BQE", "QS-FEB", "YS", "YE", "BYE", "6MS"]
OFFSETS += ["WOM-3FRI", "LWOM-THU"]
SHOP = only(dates("h", 1200), lambda t: (t.hour >= 9) & (t.hour <= 17) & (t.day_of_week < 6))
RULES = {
    **{freq: dates(freq) for freq in OFFSETS},
    "day 30": pd.DatetimeIndex(
        [pd.Timestamp("2016-01-30") + pd.DateOffset(months=n) for n in range(90)]
    ),
    "thirds of a month": only(dates("D", 900), lambda t: t.day.isin([1, 11, 21])),
    "no Sundays": only(dates("D"), lambda t: t.day_of_week < 6),
    "Sunday to Thursday": only(dates("D"), lambda t: ~t.day_of_week.isin([4, 5])),
    "three days a week": only(dates("D", 200), lambda t: t.day_of_week.isin([0, 2, 4])),
    "weekends": only(dates("D", 300), lambda t: t.day_of_week >= 5),
    "three times a day": only(dates("h", 700), lambda t: t.hour.isin([8, 12, 19])),
    "shop": SHOP,
    "short Saturdays": only(SHOP, lambda t: (t.day_of_week < 5) | (t.hour < 13)),
    "shop through summer time": (SHOP + pd.Timedelta(weeks=9)).tz_localize("Europe/Paris"),
    "summers": only(dates("MS", 200), lambda t: t.month.isin(range(5, 10))),
    "durations": pd.timedelta_range(0, periods=90, freq="90s"),
    **{
        f"{freq} in {zone}": dates(freq, start="2024-03-29", tz=zone)
        for freq in ("h", "D", "B", "MS")
        for zone in ("Europe/Paris", "UTC", tz.gettz("Europe/Paris"), timezone(timedelta(hours=-3)))
    },
    **{
        f"wall clock of {zone} from {start}": dates(freq, 200, start, tz=zone).tz_localize(None)
        for freq, zone, start in [
            ("h", "Europe/Paris", "2023-10-27"),
            ("15min", "Europe/London", "2023-10-28"),
            ("h", "America/Chicago", "2024-03-08"),
            ("30min", "Australia/Sydney", "2024-04-06"),
        ]
    },
}


@pytest.mark.parametrize("rule", RULES)
def test_times_continue_by_their_own_rule(rule):
    times = RULES[rule]
    series = read(times[:-20])
    assert series.values.tolist() == np.sin(np.arange(len(times) - 20)).tolist()
    clock = Clock.from_state(json.loads(json.dumps(series.clock.state())))
    assert clock == series.clock
    assert list(map(str, clock.at(np.arange(len(times))))) == list(map(str, times))


@pytest.mark.parametrize("rule", RULES)
def test_a_missing_time_is_one_gap_under_any_rule(rule):
    series = read(RULES[rule].delete([7, 31])[::-1])
    assert np.flatnonzero(np.isnan(series.values)).tolist() == [7, 31]


@pytest.mark.parametrize(
    ("rule", "seasons", "pace"),
    [
        ("h", (24, 168, 8766), "1 hour"),
        ("D", (7, 365.25), "1 day"),
        ("W", (52.18,), "1 week"),
        ("B", (5, 260.89), "1 day (not on Sat, Sun)"),
        ("no Sundays", (6, 313.07), "1 day (not on Sun)"),
        ("shop", (9, 54, 2817.64), "1 hour (9 times a day, from 09:00 to 17:00; not on Sun)"),
        ("QE", (4,), "3 months (on the last day)"),
        ("SMS", (24,), "1/2 month (on day 1 and day 15)"),
        ("YS", (), "1 year"),
    ],
)
def test_a_clock_tells_its_seasons_and_its_step(rule, seasons, pace):
    clock = read(RULES[rule]).clock
    assert clock.seasons() == pytest.approx(seasons, abs=0.01)
    assert clock.pace() == pace


def test_steps_are_the_same_whatever_the_start_the_zone_or_the_day_of_the_month():
    def same(a, b):
        return read(RULES[a]).clock.same_step(read(RULES[b][5:]).clock)

    assert same("MS", "ME") and same("h", "h in UTC") and same("shop", "shop")
    assert not (same("D", "B") or same("MS", "QS") or same("h", "shop") or same("W", "2W"))


@pytest.mark.parametrize("freq", ["h", "D", "MS"])
def test_chance_gaps_close_no_slot(freq):
    rng = np.random.default_rng(0)
    for share in np.linspace(0.05, 0.4, 30):
        times = dates(freq, 500 if freq == "h" else 60)
        assert read(times[rng.random(len(times)) > share]).clock.slots == ()


def test_days_that_are_always_empty_are_closed_too():
    given = pd.Series(1.0, dates("B")).asfreq("D")
    assert from_values(given).values.tolist() == [1.0] * 90


def test_a_jittery_logger_continues_at_the_step_it_aims_at():
    jitter = pd.to_timedelta(np.random.default_rng(0).uniform(-2, 2, 90), unit="s")
    clock = read(dates("min") + jitter).clock
    assert clock.at(np.array([1000]))[0] == dates("min", 1001)[-1]


def test_a_mistyped_year_is_refused():
    with pytest.raises(InputError, match=r"2201-04-04 in row 90 lies far"):
        read(dates("D").append(pd.DatetimeIndex(["2201-04-04"])))


@pytest.mark.parametrize(
    ("old", "expected"),
    [
        (("number", 1950, 2, 0, None), ["1950", "1952"]),
        (("weekday", 1, 1, 9 * HOUR, None), ["1970-01-02 09:00:00", "1970-01-05 09:00:00"]),
        (("month", 0, 1, 29 * DAY, None), ["1970-01-30 00:00:00", "1970-03-02 00:00:00"]),
        (("month_end", 1, 12, 0, None), ["1970-02-28 00:00:00", "1971-02-28 00:00:00"]),
        (
            ("microsecond", 0, HOUR, 0, "Asia/Tokyo"),
            ["1970-01-01 09:00:00+09:00", "1970-01-01 10:00:00+09:00"],
        ),
        (
            ("microsecond", 0, DAY, 0, "Asia/Tokyo"),
            ["1970-01-01 00:00:00+09:00", "1970-01-02 00:00:00+09:00"],
        ),
    ],
)
def test_a_version_1_clock_gives_the_times_that_it_gave(old, expected):
    clock = Clock.from_state(
        dict(zip(["unit", "start", "step", "shift", "zone"], old, strict=True))
    )
    assert list(map(str, clock.at(np.arange(2)))) == expected
