import numpy as np
import pandas as pd
import pytest

from perceptron_lab import InputError
from perceptron_lab.datamodules.files.series_file import read_series

VALUES = np.random.default_rng(0).normal(20, 3, 96).round(2)


def dates(freq, start="2021-11-20", **options):
    return pd.date_range(start, periods=len(VALUES), freq=freq, **options)


def text(header, template, times):
    rows = [
        template(t, v) if callable(template) else template.format(t=t, v=v)
        for t, v in zip(times, VALUES, strict=True)
    ]
    return "\n".join([header, *rows])


@pytest.fixture
def read(tmp_path):
    def read(content, column=None, **options):
        (tmp_path / "data.csv").write_text(content, encoding="utf-8")
        return read_series(tmp_path / "data.csv", column, **options)

    return read


def swapped(time):
    """As an American spreadsheet stores a date that was typed day first."""
    return f"{time:%Y-%d-%m %T}" if time.day <= 12 else f"{time:%d/%m/%Y %T}"


GERMAN = ["Jan", "Feb", "März", "Apr", "Mai", "Juni", "Juli", "Aug", "Sept", "Okt", "Nov", "Dez"]
PORTUGUESE = ["janeiro", "fevereiro", "março", "abril", "maio", "junho", "julho", "agosto"]
PORTUGUESE += ["setembro", "outubro", "novembro", "dezembro"]
HOURS, DAYS, MONTHS, QUARTERS = dates("h"), dates("D"), dates("MS"), dates("QS")
SPANS = pd.timedelta_range(0, periods=len(VALUES), freq="30min")
FORMS = {
    "short year first": ("date,v", "{t:%y-%m-%d},{v}", DAYS),
    "C's clock": ("when,v", lambda t, v: f"{t.ctime()},{v}", HOURS),
    "a zone before the year": ("when,v", "{t:%a %b %d %T} +0000 {t:%Y},{v}", HOURS),
    "JavaScript": ("when,v", "{t:%a %b %d %Y %T} GMT+0000 (Greenwich Mean Time),{v}", HOURS),
    "a colon before the time": ("when,v", "{t:%d%b%Y:%T},{v}", HOURS),
    "a. m.": ("when,v", lambda t, v: f"{t:%d/%m/%Y %I:%M} {'ap'[t.hour > 11]}. m.,{v}", HOURS),
    "a span of an hour": ("when;v", "{t:%d.%m.%Y %R} - {t:%H}:59;{v}", HOURS),
    "a dash before the time": ("when,v", "{t:%d/%m/%Y - %R},{v}", HOURS),
    "a code like a month": ("year,month,outlet,v", "{t.year},{t.month},OUT049,{v}", MONTHS),
    "Uhr": ("when;v", "{t:%d.%m.%Y %R} Uhr;{v}", HOURS),
    "the time first": ("when,v", "{t:%R %d/%m/%Y},{v}", HOURS),
    "numbered weeks": ("Week,v", "{t:%G-%V},{v}", dates("W-MON")),
    "Portuguese": ("mês;v", lambda t, v: f"{PORTUGUESE[t.month - 1]} de {t.year};{v}", MONTHS),
    "years from 1": ("Month,v", lambda t, v: f"{t.year - 2000}-{t:%m},{v}", dates("MS", "2001")),
    "date as a key": ("store,key,v", "7,{t:%Y%m%d},{v}", DAYS),
    "a measured time": ("date,bedtime,v", "{t:%F},22:{t:%d},{v}", DAYS),
    "a day and a half": ("date,UTC,v", "{t:%F},{t:%R},{v}", dates("36h")),
    "a date of loading": ("year,month,loaded,v", "{t.year},{t.month},20240105,{v}", MONTHS),
    "half swapped": ("date,v", lambda t, v: f"{swapped(t)},{v}", DAYS),
    "half swapped hours": ("date,v", lambda t, v: f"{swapped(t)},{v}", dates("h", "2021-03-11")),
    "months, swapped": ("date,v", lambda t, v: f"{swapped(t)},{v}", MONTHS),
    "week, then year": ("week,v", "W{t:%V %G},{v}", dates("W-MON")),
    "German weeks": ("Woche;v", "KW {t:%V/%G};{v}", dates("W-MON")),
    "fiscal quarters": ("period,v", "FY{t:%y} Q{t.quarter},{v}", dates("QS", "2001")),
    "numbered quarters": ("period,v", "{t.year}-{t.quarter},{v}", QUARTERS),
    "quarter, then year": ("quarter,v", "0{t.quarter}/{t.year},{v}", QUARTERS),
    "ordinal": ("date;v", "{t:%A, %B} {t.day}th, {t.year};{v}", DAYS),
    "spaced dots": ("date;v", "{t.day}. {t.month}. {t.year};{v}", DAYS),
    "German months": ("Monat;v", lambda t, v: f"{GERMAN[t.month - 1]} {t.year};{v}", MONTHS),
    "month, dot, year": ("date,v", "{t:%m.%Y},{v}", MONTHS),
    "spreadsheet serials": ("date,v", lambda t, v: f"{t.toordinal() - 693594},{v}", DAYS),
    "Unix seconds": ("timestamp,v", lambda t, v: f"{t.timestamp():.0f},{v}", HOURS),
    "Unix milliseconds": ("time_ms,v", lambda t, v: f"{1000 * t.timestamp():.0f},{v}", HOURS),
    "compact hours": ("MESS_DATUM,v", "{t:%Y%m%d%H},{v}", HOURS),
    "compact ISO": ("t,v", "{t:%Y%m%dT%H%M%S},{v}", HOURS),
    "from midnight AM": ("date,v", "{t:%m/%d/%Y %I:%M:%S %p},{v}", HOURS),
    "hours alone with AM": ("date,v", "{t:%b %d %Y %I %p},{v}", HOURS),
    "midnight left out": (
        "date,v",
        lambda t, v: f"{t:%d/%m/%Y %H:%M},{v}".replace(" 00:00", ""),
        HOURS,
    ),
    "dotted times": ("Date;Time;v", "{t:%d/%m/%Y;%H.%M.%S};{v}", HOURS),
    "dotted hours": ("Date;Time;v", "{t:%d/%m/%Y;%H.%M};{v}", HOURS),
    "hhmm": ("date,time,v", "{t:%Y%m%d,%H%M},{v}", dates("15min")),
    "split by a space": ("date v", "{t} {v}", HOURS),
    "date and hour": ("date,hour,v", "{t:%Y-%m-%d},{t.hour},{v}", HOURS),
    "midnight and hour": ("date,hour,v", "{t:%Y-%m-%d} 00:00:00,{t.hour},{v}", HOURS),
    "date and period": (
        "date,period,v",
        lambda t, v: f"{t:%F},{2 * t.hour + t.minute // 30 + 1},{v}",
        dates("30min"),
    ),
    "four parts": (
        "No,year,month,day,hour,v",
        lambda t, v: f"{t.value // 36e11:.0f},{t:%Y,%m,%d,%H},{v}",
        HOURS,
    ),
    "four parts unnamed": ("", "{t:%Y %m %d %H} {v}", HOURS),
    "buoy": ("#YY MM DD hh mm v", "{t:%Y %m %d %H %M} {v}", dates("30min")),
    "parts backwards": ("day,month,year,v", "{t:%d,%m,%Y},{v}", DAYS),
    "day of the year": ("YEAR,DOY,v", "{t:%Y,%j},{v}", DAYS),
    "year and week": ("year,week,v", "{t:%G,%V},{v}", dates("W-MON", "2020-06-01")),
    "compact weeks": ("week,v", "{t:%G%V},{v}", dates("W-MON", "2020-06-01")),
    "year and quarter": ("year,quarter,v", "{t.year},{t.quarter},{v}", QUARTERS),
    "year and Q": ("Year,Qtr,v", "{t.year},Q{t.quarter},{v}", QUARTERS),
    "year and period": ("Year,Period,v", "{t:%Y,M%m},{v}", MONTHS),
    "year, quarter and month": (
        "year,quarter,month,v",
        "{t.year},{t.quarter},{t.month},{v}",
        MONTHS,
    ),
    "year only where it changes": (
        "year,month,v",
        lambda t, v: f"{t.year if t.month == 1 else ''},{t:%b},{v}",
        dates("MS", "2001"),
    ),
    "quarters": ("q,v", "{t.year}-Q{t.quarter},{v}", QUARTERS),
    "compact quarters": ("yq,v", "{t.year}{t.quarter},{v}", QUARTERS),
    "quarters after a point": ("period,v", "{t.year}.{t.quarter},{v}", QUARTERS),
    "months after a point": ("month,v", lambda t, v: f"{float(f'{t:%Y.%m}')},{v}", MONTHS),
    "six digits": ("date,v", "{t:%y%m%d},{v}", DAYS),
    "eight digits, day first": ("date,v", "{t.day}{t:%m%Y},{v}", DAYS),
    "short years": ("yr,mo,v", "{t:%y},{t.month},{v}", dates("MS", "1997")),
    "hours alone": ("date,v", "{t:%FT%H},{v}", HOURS),
    "spans": ("week,v", lambda t, v: f"{t.to_period('W')},{v}", dates("W-MON")),
    "spans of hours": ("MTU,v", "{t:%d.%m.%Y %H:%M} - {t:%d.%m.%Y %H}:59,{v}", HOURS),
    "values with a unit": ("date,v", "{t:%F},{v} °C", DAYS),
    "quarter first": ("q,v", "Q{t.quarter} {t.year},{v}", QUARTERS),
    "fiscal years": (
        "year,v",
        lambda t, v: f"{t.year}/{(t.year + 1) % 100:02},{v}",
        dates("YS", "1920"),
    ),
    "unnamed months": ("", "{t.year} {t.month:2} {v}", MONTHS),
    "names in a comment": ("# year month v", "{t.year} {t.month:2} {v}", MONTHS),
    "start and end": ("start,end,v", lambda t, v: f"{t},{t + pd.Timedelta('1h')},{v}", HOURS),
    "a date of export": ("exported,date,v", "2024-01-01,{t:%F},{v}", DAYS),
    "offsets": ("t,v", "{t:%FT%T%z},{v}", dates("B", "2024-03-01", tz="Europe/Paris")),
    "named zones": ("t,v", "{t:%F %T %Z},{v}", dates("h", "2023-10-27", tz="Europe/Paris")),
    "durations": ("elapsed,v", "{t},{v}", SPANS),
    "long hours": (
        "elapsed,v",
        lambda t, v: f"{t.total_seconds() // 3600:.0f}:{t.seconds // 60 % 60:02}:00,{v}",
        SPANS,
    ),
    "ISO durations": ("elapsed,v", lambda t, v: f"{t.isoformat()},{v}", SPANS),
    "times of day": ("time,v", lambda t, v: f"{pd.Timestamp(0) + t:%H:%M},{v}", SPANS),
    "day and hour": ("day,time,v", lambda t, v: f"{t.days},{pd.Timestamp(0) + t:%H:%M},{v}", SPANS),
}


@pytest.mark.parametrize("form", FORMS)
def test_times_in_any_spelling_are_read_as_written(read, form):
    header, template, times = FORMS[form]
    series = read(text(header, template, times))
    assert series.values.tolist() == VALUES.tolist()
    written = times.tz_localize(None) if getattr(times, "tz", None) else times
    assert series.clock.at(np.arange(len(times))).tolist() == written.tolist()


def test_hours_with_offsets_are_given_in_utc(read):
    times = dates("h", "2023-10-27", tz="Europe/Paris")
    series = read(text("t,v", "{t},{v}", times))
    assert series.clock.at(np.arange(96)).tolist() == times.tz_convert(None).tolist()
    assert "UTC in steps of 1 hour, with no gaps" in series.describe()


def test_all_that_was_understood_is_said(read):
    content = text("year,month,paid,v", "{t.year},{t.month},15:00,{v}", MONTHS)
    content = content.replace(f",{VALUES[5]}\n", ",-999\n").replace("15:00", "2020-01-01")
    assert read(content, time=["year", "month"]).describe() == (
        "Read 95 values of v, from 2021-12-01 to 2029-11-01 in steps of 1 month, with 1 gap. "
        "The times are from year, month. Not used as time: paid (--time chooses). "
        "In v, -999 stands for a gap (1 of 96 cells): it is far from the other values. "
        "To keep it, give --missing none."
    )


SHUFFLED = dict(zip(DAYS, np.random.default_rng(1).permutation(DAYS.strftime("%F")), strict=True))


@pytest.mark.parametrize(
    ("content", "message", "time", "first"),
    [
        (text("date,v", "{t:%b %d},{v}", DAYS), "year is missing .* --time none", "none", 0),
        (text("date,v", "{t:%m/%d},{v}", DAYS), "year is missing", "none", 0),
        (text("month,day,v", "{t:%m,%d},{v}", DAYS), "--time none", "none", 0),
        (
            text("date,v", "01/02/{t.year},{v}", dates("YS", "1900")),
            "1900-02-01 .* 1900-01-02 .* --time date=dmy",
            "date=mdy",
            pd.Timestamp("1900-01-02"),
        ),
        (
            text("a,b,v", lambda t, v: f"{t:%F},{SHUFFLED[t]},{v}", DAYS),
            "time: a, b. Choose one with --time",
            "a",
            DAYS[0],
        ),
        (text("date,v", "{t:%Y-%j},{v}", DAYS) + "\n", None, "date=%Y-%j", DAYS[0]),
        (text("", "{t:%d %m %Y} {v}", DAYS), "--column", "3,2,1", DAYS[0]),
    ],
)
def test_a_doubt_is_refused_with_the_flag_that_settles_it(read, content, message, time, first):
    if message:
        with pytest.raises(InputError, match=message):
            read(content)
    series = read(content, time=[time]) if time != "none" else read(content, "v", time=[time])
    assert series.values.tolist() == VALUES.tolist()
    assert series.clock.at(np.array([0]))[0] == first


def test_a_mistyped_date_does_not_hand_the_column_to_another_order(read):
    content = text("date,v", "{t:%y-%m-%d},{v}", DAYS).replace("22-02-20", "22-02-30")
    with pytest.raises(InputError, match="'22-02-30' is not a date"):
        read(content)


def test_values_in_two_units_are_refused(read):
    with pytest.raises(InputError, match="row 98 of column v: '800 m' has another unit"):
        read(text("date,v", "{t:%F},{v} km", DAYS) + "\n2022-02-24,800 m")


def test_a_bare_time_among_dates_is_refused(read):
    with pytest.raises(InputError, match="row 2 of column date: '15:42'"):
        read(text("date,v\n15:42,20", "{t:%Y/%m/%d},{v}", DAYS[::-1]))


@pytest.mark.parametrize("shops", [("north", "south east"), (1, 2)])
def test_a_file_of_several_series_lists_them_and_reads_one(read, shops):
    frame = pd.concat(
        pd.DataFrame({"shop": s, "ds": DAYS, "y": VALUES + i}) for i, s in enumerate(shops)
    )
    content = frame.sort_values("ds").to_csv(index=False)
    with pytest.raises(InputError, match=f"2 series.*{shops[1]}.* --where '?shop="):
        read(content, "y")
    assert read(content, where=[f"Shop={shops[1]}"]).values.tolist() == (VALUES + 1).tolist()
    with pytest.raises(InputError, match=f"no row has that; shop holds .*{shops[0]}"):
        read(content, where=["shop=west"])


def test_a_row_a_year_and_a_column_a_month_are_one_series(read):
    frame = pd.DataFrame(VALUES.reshape(8, 12), range(2010, 2018), MONTHS[1:13].strftime("%b"))
    content = (
        frame.assign(Annual=7.5).rename_axis("Year").to_csv().replace(f"{VALUES[14]},", "***,")
    )
    series = read(content)
    np.testing.assert_array_equal(series.values, np.where(np.arange(96) == 14, np.nan, VALUES))
    assert series.clock.at(np.array([96]))[0] == pd.Timestamp("2018-01-01")
    assert read(content, "Jan").values.tolist() == VALUES[::12].tolist()


@pytest.mark.parametrize("names", [range(1900, 1996), MONTHS.strftime("%Y-%m")])
def test_time_across_the_columns_is_named_and_one_row_can_be_read(read, names):
    content = pd.DataFrame([VALUES, VALUES + 1], ["A", "B"], names).rename_axis("Region").to_csv()
    with pytest.raises(InputError, match=r"time runs across .* --where Region=A"):
        read(content)
    assert read(content, where=["Region=A"]).values.tolist() == VALUES.tolist()
    assert read(",".join(map(str, VALUES))).values.tolist() == VALUES.tolist()


@pytest.mark.parametrize("step", [1, -1])
def test_a_fiscal_year_runs_on_into_the_next_calendar_year(read, step):
    months = dates("MS", "2015-04-01")
    rows = text("", lambda t, v: f"{t.year - (t.month < 4)},{t:%b},{v}", months).split()
    series = read("\n".join(["Fiscal Year,Month,Sales", *rows[::step]]))
    assert series.values.tolist() == VALUES.tolist()
    assert series.clock.at(np.arange(len(months))).equals(months)


def test_rows_that_run_back_in_an_unknown_form_of_time_are_not_taken_as_oldest_first(read):
    newest_first = text("term,v", "Term {t.quarter} of {t.year},{v}", QUARTERS[::-1])
    with pytest.raises(InputError, match="column term runs back in time"):
        read(newest_first)
    assert read(newest_first, time=["none"]).values.tolist() == VALUES.tolist()


def test_weeks_by_another_count_and_years_in_a_remark_leave_the_rows_as_they_are(read):
    def row(i, v):
        return f"Week {i % 53 + 1} {2022 + i // 53},{'ISO 2015' if i < 9 else 'Lot 1987'},{v}"

    assert read(text("week,remark,v", row, range(96))).values.tolist() == VALUES.tolist()


@pytest.mark.parametrize(
    ("template", "times", "cause"),
    [
        ("2024-{t:%m-%y},{v}", dates("MS", "2015"), "taken Jan-15 for a day"),
        ("Week {t},{v}", range(96, 0, -1), "runs back in time"),
    ],
)
def test_rows_that_would_be_put_in_a_wrong_order_are_refused(read, template, times, cause):
    with pytest.raises(InputError, match=cause):
        read(text("period,v", template, times))


def test_shuffled_dates_are_not_taken_for_swapped_ones(read):
    header, *rows = text("date,v", "{t:%F},{v}", DAYS).split("\n")
    shuffled = np.random.default_rng(0).permutation(rows)
    assert read("\n".join([header, *shuffled])).values.tolist() == VALUES.tolist()


@pytest.mark.parametrize(
    "days",
    [
        pd.date_range("1990", periods=30, freq="BYS"),
        pd.date_range("2024", periods=24, freq="SMS")[np.r_[0:24:2, 1:24:2]],
    ],
)
def test_true_dates_early_in_the_month_are_not_swapped(days):
    series = read_series(pd.DataFrame({"date": days, "v": VALUES[: len(days)]}))
    assert series.clock.at(np.arange(len(series.values))).tolist() == sorted(days)
