import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import perceptron_lab as lab


def test_a_series_with_no_error_at_all_still_draws(tmp_path):
    (tmp_path / "line.txt").write_text("\n".join(map(str, range(60))))
    result = lab.fit_series(tmp_path / "line.txt", seeds=1, out=tmp_path / "run")
    assert "already exact" in result.findings["verdict"]
    assert lab.forecast(result.folder, steps=1).tables["forecast"]["prediction"][
        0
    ] == pytest.approx(60)


def test_a_file_is_fitted_and_a_newer_one_continued(tmp_path):
    months = pd.date_range("2000-01-31", periods=130, freq="ME", name="month")
    values = np.arange(130) + 10 * np.sin(np.arange(130) * np.pi / 6)
    noise = np.random.default_rng(0).normal(0, 0.1, 130)
    frame = pd.DataFrame({"$x^$": values + noise, "other": noise}, months)
    frame[:100].to_csv(tmp_path / "old.csv")
    frame[:120].to_csv(tmp_path / "new.csv")
    run = lab.fit_series(tmp_path / "old.csv", column="$x^$", seeds=2, out=tmp_path / "fit").folder
    assert len(pd.read_csv(run / "predictions.csv")) == 15

    out = lab.forecast(run, steps=10, data=tmp_path / "new.csv", out=tmp_path / "next").folder
    future = pd.read_csv(out / "forecast.csv", parse_dates=["time"])
    assert future.columns.tolist() == ["time", "prediction", "lower", "upper"]
    assert future["time"].tolist() == months[120:].tolist()
    assert future["prediction"].to_numpy() == pytest.approx(values[120:], abs=1)

    frame.set_axis(pd.date_range("2000-01-01", periods=130)).to_csv(tmp_path / "daily.csv")
    with pytest.raises(lab.InputError, match="has a step of 1 day"):
        lab.forecast(run, data=tmp_path / "daily.csv")


def fitted(tmp_path, series):
    series.to_csv(tmp_path / "old.csv", index_label="time")
    quick = {"seeds": 1, "epochs": 2, "lags": 1, "layers": 1}
    lab.fit_series(tmp_path / "old.csv", **quick).model.save(tmp_path / "model.ckpt")
    return tmp_path / "model.ckpt"


def continued(model, series, **flags):
    series.to_csv(model.with_name("new.csv"), index_label="time")
    return lab.forecast(model, data=model.with_name("new.csv"), **flags).tables["forecast"]


def test_another_column_is_refused_unless_it_is_named(tmp_path):
    days = pd.date_range("2024-01-01", periods=40)
    sales = pd.Series(np.random.default_rng(0).normal(500, 5, 40), days, name="sales")
    model, warmth = fitted(tmp_path, sales), (sales / 25).rename("warmth")
    with pytest.raises(lab.InputError, match="holds warmth, and the model was fitted to sales"):
        continued(model, warmth)
    future = continued(model, warmth, column="warmth")
    assert future["prediction"].to_numpy() == pytest.approx(20, abs=0.5)


@pytest.mark.parametrize(
    ("form", "zone"), [("%Y-%m-%d %H:%M", "Europe/Berlin"), ("%Y-%m-%dT%H:%M%z", "UTC")]
)
def test_newer_values_join_the_old_across_an_autumn_clock_change(tmp_path, form, zone):
    hours = pd.date_range("2023-10-22", periods=240, freq="h", tz="Europe/Berlin")
    wave = 10 + np.sin(np.arange(240) * np.pi / 12)
    noise = np.random.default_rng(0).normal(0, 0.02, 240)
    series = pd.Series(wave + noise, hours.strftime(form), name="load")
    expected = hours[200:224].tz_convert(zone).tz_localize(None)
    assert hours[170].hour == hours[171].hour == 2
    for old_end, starts in (160, [0, 150, 160, 168]), (190, [170, 180, 190]):
        model = fitted(tmp_path, series[:old_end])
        for start in starts:
            future = continued(model, series[start:200], steps=24)
            assert future["time"].tolist() == expected.tolist()
            assert future["prediction"].to_numpy() == pytest.approx(wave[200:224], abs=0.1)


def test_local_times_do_not_continue_a_fit_in_utc(tmp_path):
    hours = pd.date_range("2024-06-01", periods=120, freq="h", tz="Europe/Berlin")
    series = pd.Series(np.random.default_rng(0).normal(10, 1, 120), hours, name="load")
    model = fitted(tmp_path, series[:100])
    with pytest.raises(lab.InputError, match="have no offset"):
        continued(model, series[100:].tz_localize(None))
    expected = continued(model, series[100:])
    for start in 0, 100:
        assert continued(model, series[start:].tz_convert(None)).equals(expected)
    assert continued(model, series[101:], time="time=%Y-%m-%d %H:%M:%S%z")["time"].equals(
        expected["time"]
    )


HOURS = pd.date_range("2024-01-01", periods=1000, freq="h")


@pytest.mark.parametrize(
    "times",
    [
        pd.date_range("2024-01-01", periods=100, freq="B"),
        pd.date_range("2015-01-31", periods=100, freq="ME"),
        pd.date_range("2015-01-01", periods=100, freq="QS"),
        HOURS[(HOURS.day_of_week < 6) & (HOURS.hour >= 9) & (HOURS.hour < 18)],
        HOURS[:100].tz_localize("Asia/Tokyo"),
        pd.RangeIndex(1900, 2000),
    ],
    ids=["weekdays", "month ends", "quarters", "shop hours", "offsets", "years"],
)
def test_a_few_new_rows_alone_give_what_the_whole_file_does(tmp_path, times):
    series = pd.Series(np.random.default_rng(0).normal(size=len(times)).cumsum(), times, name="y")
    end = len(times) - 12
    model = fitted(tmp_path, series[:end])
    for rows in 1, 2, 3, 10:
        alone, whole = (continued(model, series.iloc[first : end + rows]) for first in (end, 0))
        pd.testing.assert_frame_equal(alone, whole)


MONTHS = pd.date_range("2018-01-01", periods=84, freq="MS")
SALES = pd.Series(
    100 + 15 * np.sin(np.arange(84) * np.pi / 6) + np.arange(84) % 5, MONTHS, name="y"
)
UPDATES = {
    "a corrected row": lambda y: y.iloc[[60, *range(72, 84)]],
    "another letter case": lambda y: y[72:].rename("Y"),
    "month ends": lambda y: y[66:].shift(freq="ME"),
}


@pytest.mark.parametrize("name", UPDATES)
def test_an_update_keeps_the_history(tmp_path, name):
    model = fitted(tmp_path, SALES[:72])
    alone, whole = (continued(model, rows) for rows in (UPDATES[name](SALES), SALES))
    assert alone["prediction"].tolist() == whole["prediction"].tolist()


def test_a_value_that_a_newer_copy_strikes_out_stays_out(tmp_path):
    SALES.drop(MONTHS[70]).to_csv(tmp_path / "new.csv")
    result = lab.forecast(fitted(tmp_path, SALES[:72]), data=tmp_path / "new.csv")
    assert result.findings["gaps"].endswith(": 1.")


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%Y"])
def test_a_few_new_dates_are_read_in_the_order_of_the_fit(tmp_path, form):
    days = pd.date_range("2023-12-14", periods=85)
    series = SALES.set_axis(days[:84].strftime(form))
    model = fitted(tmp_path, series[:79])
    for end in 80, 81, 84:
        assert continued(model, series[79:end])["time"][0] == days[end]


def test_the_groundwork_runs_beside_lightnings_import_and_changes_nothing(tmp_path, henon):
    np.savetxt(tmp_path / "henon.txt", henon)
    program = """if True:
        import sys, perceptron_lab as lab, perceptron_lab.experiments.fit_series.run
        assert "lightning" not in sys.modules
        first, second = (lab.fit_series("henon.txt").tables["predictions"] for _ in range(2))
        assert first.equals(second)
    """
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)


def test_corrections_alone_keep_the_end_and_an_older_file_says_what_it_leaves_out(tmp_path):
    days = pd.date_range("2021-01-01", periods=120, name="day")
    sales = pd.Series(np.random.default_rng(0).normal(100, 5, 120), days, name="sales")
    lab.Forecaster(seeds=1, epochs=2).fit(sales).save(tmp_path / "model.ckpt")
    sales[110:113] += 3

    def continued(rows):
        rows.to_csv(tmp_path / "rows.csv")
        return lab.forecast(tmp_path / "model.ckpt", steps=3, data=tmp_path / "rows.csv")

    few, whole = continued(sales[110:113]), continued(sales)
    pd.testing.assert_frame_equal(few.tables["forecast"], whole.tables["forecast"])
    older = continued(sales[:100])
    assert older.tables["forecast"]["time"][0] == days[100]
    assert "without the fit's last 20 steps" in older.findings["read"]


def test_newer_values_in_another_spelling_join_and_in_another_unit_are_refused(tmp_path):
    days = pd.date_range("2024-01-01", "2024-02-29")
    values = np.random.default_rng(0).integers(10_000, 11_000, len(days))
    pd.DataFrame({"date": days, "visits": values}).to_csv(tmp_path / "old.csv", index=False)
    run = lab.fit_series(tmp_path / "old.csv", seeds=2, out=tmp_path / "run").folder

    def forecast(*cells):
        rows = [f"2024-03-0{day};{cell}" for day, cell in enumerate(cells, start=1)]
        (tmp_path / "new.csv").write_text("\n".join(["date;visits", *rows]))
        return lab.forecast(run, data=tmp_path / "new.csv").tables["forecast"]

    pd.testing.assert_frame_equal(forecast("10.030", "10.450"), forecast(10_030, 10_450))
    assert len(forecast(1000, 900, 0)) and len(forecast(3))
    with pytest.raises(lab.InputError, match="another unit"):
        forecast(100.3, 104.5, 102.1)


def test_a_newer_file_with_dates_and_no_values_is_refused(tmp_path):
    with pytest.raises(lab.InputError, match="holds 0 values"):
        continued(fitted(tmp_path, SALES[:72]), SALES[72:] * np.nan)
