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
