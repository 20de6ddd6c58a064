"""The command and its page, in a real browser. Each test waits for conditions, never for time."""

import asyncio
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import closing

import pytest
from playwright.sync_api import expect, sync_playwright
from tornado.httpclient import HTTPClient, HTTPClientError, HTTPRequest
from tornado.websocket import websocket_connect

from perceptron_lab.playground.lessons import LESSONS

PATIENCE = 20_000  # milliseconds, for a loaded machine
COMMAND = [sys.executable, "-m", "perceptron_lab.scripts.main", "play"]
BORDER_OF_THE_PLANE = """() => {
    const [, plane] = Bokeh.documents[0].get_model_by_name("picture").children;
    return plane.outer_width - plane.inner_width;
}"""


@pytest.fixture(scope="module")
def server():
    """The port that it is asked for is taken."""
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with subprocess.Popen(
            [*COMMAND, "--no-browser", "--port", str(port)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            yield process
            process.kill()


@pytest.fixture(scope="module")
def address(server):
    line = server.stdout.readline()
    assert re.match(r"Port \d+ is taken", line)
    return re.search(r"http://127\.0\.0\.1:\d+/", line)[0]


def test_help_imports_no_torch():
    command = [COMMAND[0], "-X", "importtime", *COMMAND[1:], "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--no-browser" in done.stdout
    assert "torch" not in done.stderr


def test_a_page_of_another_origin_is_refused(address):
    async def connect():
        headers = {"Origin": "http://127.0.0.1:1"}
        await websocket_connect(HTTPRequest(f"ws{address[4:]}ws", headers=headers))

    with pytest.raises(HTTPClientError, match="403"):
        asyncio.run(connect())
    with closing(HTTPClient()) as client, pytest.raises(HTTPClientError, match="404"):
        client.fetch(address, headers={"Host": "elsewhere.example"})


@pytest.fixture(scope="class")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("no Chromium on the PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def visit(browser, address):
    """Opens a tab. No script may fail, and nothing may be fetched from elsewhere."""
    context, faults, fetched = browser.new_context(viewport={"width": 1366, "height": 768}), [], []
    context.set_default_timeout(PATIENCE)
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda line: line.type in ("error", "warning") and faults.append(line))
    context.on("request", lambda request: fetched.append(request.url))

    def open_tab(query=""):
        page = context.new_page()
        page.goto(address + query)
        expect(page.get_by_role("button", name="Pause")).to_be_visible()
        return page

    yield open_tab
    context.close()
    assert not [fault for fault in faults if "connection" not in str(fault).lower()]
    assert all(url.startswith((address, "data:")) for url in fetched)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def paused_at_the_start(page):
    press(page, "Pause")
    press(page, "Reset")
    expect(page.locator("#play")).to_have_text("Play")
    expect(page.locator("#epoch")).to_have_text("0")


class TestInChromium:
    def test_it_opens_learning_on_one_screen_and_can_be_stepped(self, visit):
        page = visit()
        expect(page.locator("#epoch")).not_to_have_text("0")
        for part in "html", "aside":
            assert page.locator(part).evaluate("part => part.scrollHeight <= part.clientHeight")
        paused_at_the_start(page)
        page.keyboard.press("e")
        page.keyboard.press("e")
        expect(page.locator("#epoch")).to_have_text("2")
        page.locator("#history").fill("1")
        expect(page.locator("#epoch")).to_have_text("1")
        press(page, "One pattern")
        expect(page.locator("#step")).to_contain_text("δ₂ = (W₃ᵀδ₃) ⊙ tanh′(H₂*)")
        press(page, "Get the Python")
        expect(page.locator("#program")).to_contain_text("lab.Net(weights=weights")

    def test_points_are_drawn_dragged_and_erased_by_pointer_and_by_keys(self, visit):
        page = visit("?data=drawn&seeds=1")
        expect(page.locator("#notice")).to_contain_text("no points")
        press(page, "Pause")
        board = page.locator("#board")
        board.click(position={"x": 100, "y": 100})
        expect(page.locator("#notice")).to_contain_text("one class")
        page.get_by_title("B", exact=True).click()
        board.click(position={"x": 400, "y": 400})
        expect(page).to_have_url(re.compile(r"drawn=-[\d.]+_[\d.]+_0~[\d.]+_-[\d.]+_1$"))
        corner = board.bounding_box()
        assert page.locator("#picture canvas").first.bounding_box() == pytest.approx(corner, abs=1)
        page.mouse.down()
        page.mouse.move(corner["x"] + 400, corner["y"] + 100, steps=4)
        page.mouse.up()
        expect(page).to_have_url(re.compile(r"_0~[\d.]+_[\d.]+_1$"))
        board.click(position={"x": 100, "y": 100}, button="right")
        expect(page).to_have_url(re.compile(r"drawn=[\d.]+_[\d.]+_1$"))
        for key in "Enter", "Shift+ArrowRight":
            page.keyboard.press(key)
        expect(page).to_have_url(re.compile(r"_1~0.112_0_1$"))
        page.keyboard.press("Delete")
        expect(page).to_have_url(re.compile(r"drawn=[\d.]+_[\d.]+_1$"))

    def test_a_link_restores_the_settings_in_a_tab_of_its_own(self, visit):
        page = visit("?seeds=1&rule=delta&speed=1")
        paused_at_the_start(page)
        page.get_by_label("Rule", exact=True).select_option("backprop")
        page.get_by_label("Bias").uncheck()
        expect(page).to_have_url(re.compile("rule=backprop.*bias=0"))
        other = visit("?" + page.url.partition("?")[2])
        expect(other.get_by_label("Rule", exact=True)).to_have_value("backprop")
        expect(other.get_by_label("Bias")).not_to_be_checked()
        expect(other.locator("#epoch")).not_to_have_text("0")
        expect(page.locator("#epoch")).to_have_text("0")

    def test_space_pauses_after_a_click_and_a_phone_needs_no_scrolling_sideways(self, visit):
        page = visit("?seeds=1")
        press(page, LESSONS["xor-2"].title)
        expect(page.locator("#notice")).to_have_text(LESSONS["xor-2"].sentence)
        page.keyboard.press("Space")
        expect(page.locator("#play")).to_have_text("Play")
        page.set_viewport_size({"width": 390, "height": 800})
        page.wait_for_function("document.documentElement.scrollWidth <= 390")

    def test_names_from_a_file_stay_text(self, visit, tmp_path):
        page, path = visit("?seeds=1&rule=delta&speed=1"), tmp_path / "mine.csv"
        rows = (f"{i % 7 / 3},{i % 5 / 3},<u>{'pq'[i % 2]}</u>" for i in range(30))
        path.write_text("\n".join(["<u>size</u>,$$mass$$,kind", *rows]))
        page.locator("#file").set_input_files(path)
        expect(page.locator("#notice")).to_contain_text("<u>size</u> across and $$mass$$ up")
        expect(page.locator("#brushes")).to_contain_text("<u>p</u>")
        page.get_by_label("Column: x").select_option("kind")
        expect(page.locator("#notice")).to_contain_text("kind cannot be both")
        expect(page.get_by_label("Column: x")).to_have_value("<u>size</u>")
        assert not page.locator("u").count()

    def test_every_view_plays_until_ctrl_c_ends_it_cleanly(self, visit, server):
        """It stops the server, and so comes last."""
        page = visit("?lr=fast&rule=delta&speed=1")
        expect(page.locator("#notice")).to_contain_text("left out")
        for view, words in ("Approximate", "dots"), ("Encode", "codes"), ("Forecast", "keeps"):
            press(page, view)
            expect(page.locator("#reading")).to_contain_text(words)
            expect(page.locator("#epoch")).not_to_have_text("0")
        press(page, LESSONS["restless"].title)
        expect(page.locator("#notice")).to_have_text(LESSONS["restless"].sentence)
        expect(page.locator(".bk-Figure:visible")).to_have_count(3)
        assert page.evaluate(BORDER_OF_THE_PLANE) == 0
        server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.stdout.read()
        assert server.wait() == 0
        expect(page.locator("#notice")).to_contain_text("has stopped")
