import base64
import json
import shlex

import numpy as np
import pytest

import perceptron_lab as lab
from perceptron_lab.playground import controls, points, training, uploads
from perceptron_lab.playground.lessons import LESSONS
from perceptron_lab.playground.scene import OPENING, VIEWS
from perceptron_lab.playground.session import Session
from perceptron_lab.scripts.cli import parse
from perceptron_lab.scripts.main import COMMANDS

RULES = ["perceptron&batch_size=1", "delta&lr=0.001&bias=0", "backprop&batch_size=7", "descent"]


def opened(address, epochs=0):
    session = Session()
    session.answer("open", address)
    for _ in range(epochs):
        session.view.training.finish_epoch()
    return session


def status(session):
    return session.answer("pause").status


def errors(session, name):
    return session.view.training.shown().errors[name]


def first_weights(session):
    return session.view.training.shown().weights[0].numpy().copy()


def flat(matrices):
    return np.concatenate([W.ravel() for W in matrices])


def run_export(session, **names):
    exec(session.answer("export").status["program"], names)
    return names


def upload(session, text, name="mine.csv"):
    content = text if isinstance(text, bytes) else text.encode()
    return session.answer("upload", name, base64.b64encode(content).decode())


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "address", [*(f"points=20&seed=3&rule={r}" for r in RULES), "view=approximate", "view=encode"]
)
def test_the_exported_program_gives_the_weights_on_screen_and_trains_to_them(address):
    session = opened(f"{address}&weight_decay=0.01", epochs=4)
    names = run_export(session)
    assert np.array_equal(flat(names["net"].weights), first_weights(session))
    assert flat(names["again"].weights) == pytest.approx(first_weights(session), abs=1e-10)


def test_altered_training_is_exported_without_a_claim_to_repeat_it():
    session = opened("points=20", epochs=2)
    session.answer("set", "lr", "0.01")
    session.answer("epoch")
    names = run_export(session)
    assert status(session)["epoch"] == 3
    assert "again" not in names


def test_the_forecast_is_that_of_its_command_and_of_its_program():
    session = opened("view=forecast&layers=3&noise=0.18&seeds=1&weight_decay=0.001", epochs=12)
    *_, line = session.answer("export").status["program"].splitlines()
    _, _, name, *flags = shlex.split(line)
    settings = parse(COMMANDS[name], flags, None).changes()
    [fitted] = lab.fit_mackey(**settings, epochs=12).table.itertuples()
    dot = session.answer("pause").charts["losses"]["kept"]
    assert dot["error"][0] == pytest.approx(fitted.val_mse, rel=1e-3)
    names = run_export(session)
    shown = session.answer("pause").charts["series"]["first"]["y"]
    assert names["net"].predict(names["X_test"])[0] == pytest.approx(shown)


def test_one_pattern_lights_its_point_and_explains_the_update_that_it_made():
    session = opened("points=20&layers=3&rule=backprop", epochs=2)
    names = run_export(session)
    before, frame = first_weights(session), session.answer("pattern")
    lit = np.ravel(list(frame.charts["plane"]["lit"].values()))
    [column] = np.flatnonzero((lit == names["X"].T).all(1))
    step = names["net"].explain(names["X"][:, column], names["T"][:, column], lr=0.02)
    assert first_weights(session) - before == pytest.approx(flat(step.changes))
    assert frame.status["explanation"] == step._repr_html_()


def test_in_sequential_learning_one_pattern_is_the_trainings_own_next_update():
    stepped, played = (opened("points=4&layers=3&rule=backprop&batch_size=1") for _ in range(2))
    for _ in range(4):
        explanation = stepped.answer("pattern").status["explanation"]
    played.answer("epoch")
    assert np.array_equal(first_weights(stepped), first_weights(played))
    assert "the momentum of V so far" in explanation


def test_the_slider_goes_back_and_training_goes_on_from_there():
    session = opened("points=20&rule=delta&lr=0.001", epochs=3)
    at_three = first_weights(session)
    for _ in range(4):
        session.answer("epoch")
    assert session.answer("rewind", 2).status["epoch"] == 2
    assert session.answer("rewind", 99).status["epoch"] == 7
    session.answer("rewind", 2)
    assert session.answer("epoch").status["marks"] == 4
    assert np.array_equal(first_weights(session), at_three)


def test_an_earlier_epoch_is_judged_on_the_points_as_they_are_now():
    session = opened("data=drawn&drawn=-1_0_0~1_0_1&rule=delta&lr=0.1&seeds=1", epochs=30)
    session.answer("touch", 1, 0.5, 0, True)
    assert "1 of 3 training" in session.answer("rewind", 29).status["reading"]


@pytest.mark.parametrize(("speed", "batch_size"), [(1, 0), (1, 1), (10, 3), (100, 0)])
def test_a_seconds_frames_make_as_many_epochs_as_the_speed_says(speed, batch_size, monkeypatch):
    monkeypatch.setattr("perceptron_lab.playground.session.TRAINING_SECONDS", np.inf)
    session = opened(f"points=4&rule=delta&seeds=1&speed={speed}&batch_size={batch_size}")
    for _ in range(session.answer("play").status["pace"]):
        session.tick()
    assert status(session)["epoch"] == pytest.approx(speed, rel=0.011)


def test_the_record_stays_bounded_and_spans_all_epochs(monkeypatch):
    monkeypatch.setattr(training, "MOST_MARKS", 10)
    marks = opened("points=4&rule=delta", epochs=300).view.training.marks
    assert [mark.epoch for mark in marks] == list(range(0, 300, 32))


def test_points_are_added_dragged_and_erased_without_restarting():
    session = opened("data=drawn")
    assert "no points" in session.answer("tick").status["notice"]
    assert "one class" in session.answer("touch", 0.25, 0.5, 0, True).status["notice"]
    assert session.answer("touch", 0.75, 0.5, 1, True).status["pace"]
    session.answer("epoch")
    session.answer("touch", 0.76, 0.5, 0, True)
    session.answer("touch", 1.2, 0.75, 0, False)
    session.answer("touch", 0.5, 0.25, 1, True)
    frame = session.answer("touch", 0.25, 0.5, None, True)
    assert frame.status["epoch"] == 1
    for same in session, opened(frame.panel["address"]):
        assert same.view.data["train"].inputs.tolist() == [[2.24, 0], [1.12, -1.12]]


def test_the_opening_network_learns_its_spiral_and_then_follows_drawn_points():
    session = opened("seeds=1", epochs=200)
    assert errors(session, "test_error") < 0.03
    for across in 0.06, 0.09, 0.12, 0.15, 0.18:
        session.answer("touch", across, 0.9, 0, True)
    assert errors(session, "train_error") > 4 / 205
    session.view.training.advance(1500)
    assert min(mark.errors["train_error"] for mark in session.view.training.marks[-20:]) == 0


def test_points_have_a_limit_and_survive_other_settings_and_views(monkeypatch):
    monkeypatch.setattr(points, "MOST_POINTS", 2)
    session = opened("data=drawn&drawn=0_0_0~1_1_1")
    assert "at most 2 points" in session.answer("touch", 0, 1, 0, True).status["notice"]
    for request in ("set", "rule", "descent"), ("tab", "encode"), ("tab", "classify"), ("reset",):
        session.answer(*request)
    assert session.view.data["train"].inputs.shape == (2, 2)


@pytest.mark.parametrize("view", VIEWS)
def test_the_ends_of_every_control_work_and_come_back_from_the_address(view):
    session = opened(f"view={view}&seeds=2&layers=2")
    for control in (control for group in controls.GROUPS.values() for control in group):
        if control.name in controls.offered(session.scene):
            texts = [text for text in control.options if text != "file"] or ["0", "2"]
            for text in (texts[-1], texts[0]) if control.kind == "slider" else texts[::-1]:
                session.answer("set", control.name, text)
                session.answer("pattern")
                frame = session.answer("epoch")
                json.dumps([frame.panel, frame.status], allow_nan=False)
                assert not session.fault
    assert opened(frame.panel["address"]).scene == session.scene


@pytest.mark.parametrize(
    "address",
    [
        *("lr=fast", "lr=nan", "layers=9999", "layers=1+1+1+1", "view=x", "colour=red", "lesson=x"),
        *("data=file", "data=drawn&drawn=1_2", "data=drawn&drawn=1_2_nan", "seeds=99"),
        "view=forecast&layers=25+25",
    ],
)
def test_a_bad_address_gets_a_sentence_and_play_goes_on(address):
    session = Session()
    frame = session.answer("open", address)
    assert frame.status["notice"].startswith("Part of the address was left out")
    assert frame.status["playing"]
    assert session.scene.layers == OPENING[session.scene.view].layers


@pytest.mark.parametrize("address", ["rule=delta&lr=10", "activation=relu&weight_decay=1000&lr=9"])
def test_divergence_gets_a_sentence_and_a_lower_rate_starts_again(address):
    session = opened(f"{address}&speed=10000&unknown=1")
    while (frame := session.answer("tick")).status["playing"]:
        assert frame.status["epoch"] < 2000
    assert "diverged" in frame.status["notice"]
    frame = session.answer("set", "lr", "0.0001")
    assert (frame.status["epoch"], frame.status["pace"]) == (0, 30)


def flowers(rows=60):
    rng = np.random.default_rng(0)
    lines = (
        f"{i};{rng.normal(500 * (i % 3)):.2f};{rng.normal():.2f};{i % 7 / 4};k{i % 3}"
        for i in range(rows)
    )
    return "\n".join(["id;length;width;age;kind", *lines])


def test_an_uploaded_table_is_learned_and_its_columns_can_be_chosen():
    session = opened("")
    panel = upload(session, flowers()).panel
    assert panel["chosen"] == {"x": "length", "y": "width", "class": "kind"}
    assert panel["classes"] == ["k0", "k1", "k2"]
    session.view.training.advance(300)
    assert errors(session, "test_error")[0] == 0
    assert session.answer("column", "y", "age").panel["chosen"]["y"] == "age"
    refused = session.answer("column", "class", "width")
    assert refused.status["warns"]
    assert refused.panel["chosen"]["class"] == "kind"
    assert session.answer("column", "y", "length").panel["chosen"]["y"] == "length"


@pytest.mark.parametrize("rule", ["perceptron", "delta", "backprop", "descent"])
def test_an_uploads_program_counts_the_mistakes_on_screen_and_gives_its_units(rule, capsys):
    session, name = opened(f"rule={rule}&lr=0.001"), "k'\\{x}"
    upload(session, flowers().replace("k2", name))
    reading, names = session.answer("epoch").status["reading"], run_export(session)
    train, test = (line.split()[-1] for line in capsys.readouterr().out.splitlines()[-2:])
    assert reading.startswith(f"Wrong: {train} of 45 training points, {test} of 15")
    lengths = (names["X"] * names["spread"] + names["mean"])[0]
    assert lengths[names["T"][names["classes"].index(name)] > 0] == pytest.approx(1000, abs=5)


def test_the_program_of_a_softmax_prints_the_loss_on_screen(capsys):
    (session := opened("rule=descent")).answer("epoch")
    run_export(session)
    name, loss = capsys.readouterr().out.splitlines()[0].rsplit(maxsplit=1)
    assert name == "train cross-entropy"
    assert float(loss) == pytest.approx(errors(session, "train_cross_entropy")[0], rel=1e-4)


def test_a_long_table_is_sampled():
    assert "800 of the 3,000 rows" in upload(opened(""), flowers(3000)).status["notice"]


@pytest.mark.parametrize("trend", [0, 0.1])
def test_an_uploaded_series_is_forecast_and_exported(trend, capsys):
    session = opened("view=forecast&seeds=1")
    lines = (f"{100 + trend * t + np.sin(t / 3):.4f}" for t in range(200))
    assert "200 values" in upload(session, "\n".join(lines)).status["notice"]
    session.view.training.advance(15)
    frame = session.answer("pause")
    chart = frame.charts["series"]
    assert chart["first"]["y"] == pytest.approx(chart["truth"]["y"], abs=0.05)
    run_export(session)
    assert f"Test MSE {float(capsys.readouterr().out.split()[-1]):.3g};" in frame.status["reading"]


def test_a_short_series_gets_fewer_past_values():
    frame = upload(opened("view=forecast"), "\n".join(f"{np.sin(t):.3f}" for t in range(30)))
    assert (frame.status["warns"], frame.panel["values"]["lags"]) == (False, "2")


@pytest.mark.parametrize("view", ["classify", "forecast"])
@pytest.mark.parametrize(
    "content",
    [b"", b"\x89PNG\0\0\1", "a,b\nx,y\n", "a,b,c\n1,2,x\n3,4,x\n", b"1" * (uploads.MOST_BYTES + 1)],
    ids=["empty", "picture", "text", "one class", "huge"],
)
def test_a_bad_file_gets_a_sentence_and_changes_nothing(view, content):
    session = opened(f"view={view}", epochs=1)
    after = upload(session, content).status
    assert (after["warns"], after["epoch"], after["playing"]) == (True, 1, True)
    assert "upload.csv" not in after["notice"]


def test_each_lesson_shows_what_its_sentence_says():
    def played(lesson, epochs):
        return opened(f"lesson={lesson}", epochs)

    restless = played("restless", 5).view.training.marks
    assert all((mark.errors["train_error"] > 0).all() for mark in restless)
    unbiased = played("no-bias", 60)
    assert errors(unbiased, "train_error").min() > 0.2
    unbiased.answer("set", "bias", "1")
    unbiased.view.training.advance(100)
    assert errors(unbiased, "train_error").max() == 0
    assert errors(played("xor-1", 200), "train_error") == pytest.approx(0.25, abs=0.02)
    two_units = errors(played("xor-2", 200), "train_error")
    assert two_units[0] == 0 < two_units.max()
    swinging = played("too-fast", 10)
    losses = [mark.errors["train_mse"][0] for mark in swinging.view.training.marks]
    assert (np.diff(losses[3:]) > 0).all()
    assert losses[-1] > 2 * losses[0]
    swinging.answer("set", "lr", "0.005")
    swinging.view.training.advance(30)
    assert np.ptp(errors(swinging, "train_mse")) < 1e-6
    loose, decayed = played("overfitting&seeds=2", 600), played("decay&seeds=2", 300)
    assert (errors(loose, "train_mse") < errors(decayed, "train_mse") / 2).all()
    assert (errors(loose, "test_mse") > 1.3 * errors(decayed, "test_mse")).all()


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lesson_is_its_own_address(lesson):
    frame = Session().answer("open", f"?lesson={lesson}")
    assert frame.status["notice"] == LESSONS[lesson].sentence
    assert frame.panel["address"] == f"lesson={lesson}"


def test_drawn_points_wait_while_other_data_is_shown():
    session = opened("data=drawn")
    for across, brush in (0.2, 0), (0.8, 1):
        session.answer("touch", across, 0.5, brush, True)
    address = session.answer("pause").panel["address"]
    session.answer("open", "lesson=xor-1")
    session.answer("set", "data", "moons")
    assert session.answer("set", "data", "drawn").panel["address"].endswith(address.split("&")[-1])
    assert session.view.training.count == 2


def test_a_lessons_sentence_goes_when_its_scene_does():
    session, sentence = opened("lesson=xor-1"), LESSONS["xor-1"].sentence
    assert session.answer("set", "speed", "100").status["notice"] == sentence
    frame = session.answer("set", "layers", "4")
    assert frame.status["notice"] != sentence and not frame.panel["lesson"]


@pytest.mark.parametrize("count", [300, 500])
@pytest.mark.parametrize("shape", points.SHAPES)
def test_the_rate_that_comes_with_the_delta_rule_is_stable(shape, count):
    session = opened(f"data={shape}&points={count}")
    session.answer("set", "rule", "delta")
    X = np.vstack([session.view.data["train"].inputs, np.ones(count)])
    other_order = opened(f"data={shape}&rule=delta")
    other_order.answer("set", "points", str(count))
    assert other_order.scene == session.scene
    assert session.scene.lr * np.linalg.eigvalsh(X @ X.T).max() < 2


def test_the_rate_that_the_lesson_advises_settles():
    [advised] = [word for word in LESSONS["too-fast"].sentence.split() if word[0] == "0"]
    session = opened(f"lesson=too-fast&lr={advised.rstrip(',')}", epochs=100)
    assert errors(session, "train_mse").max() < 0.6
