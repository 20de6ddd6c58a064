"""The terminal as commands meet it: any encoding, a closed pipe, a notebook's cell, signals."""

import atexit
import codecs
import os
import shlex
import signal
import subprocess
import sys
import threading
import traceback
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NoReturn, TextIO

SIGNS = {"–": "-", "−": "-", "‖": "|", "²": "^2", "÷": "/", "×": "x", "≤": "<=", "≥": ">="}
SIGNS |= {"±": "+-", "·": "*", "°": " degrees", "→": "->", "…": "...", "′": "'"}
STOPPED = {signal.SIGINT: "interrupted", signal.SIGTERM: "terminated"}


def _spelled(character: str) -> str:
    name = unicodedata.name(character, "")
    if name.startswith("GREEK"):
        return name.split()[-1].lower().replace("lamda", "lambda")
    plain = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
    return SIGNS.get(character) or plain or character.encode("ascii", "backslashreplace").decode()


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(map(_spelled, error.object[error.start : error.end])), error.end


codecs.register_error("spell out", _spell_out)


def say(text: str, stream: TextIO | None) -> None:
    """Where the encoding lacks η, write eta. That nobody reads is no reason to lose a run."""
    if stream is None or stream.closed:
        return
    encoding = stream.encoding or "utf-8"
    try:
        print(text.encode(encoding, "spell out").decode(encoding), file=stream, flush=True)
    except OSError:  # or Python would try again on exit, and complain
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def fail(message: str, status: int) -> NoReturn:
    say(" ".join(message.splitlines()), sys.stderr)
    raise SystemExit(status)


def stop(number: int, frame: object = None) -> NoReturn:
    fail(f"{STOPPED[signal.Signals(number)]}: the run is not complete", 128 + number)


def stop_at_once(number: int, frame: object) -> None:
    """While libraries load, an exception can be swallowed or crash them, and nothing is lost."""
    try:
        stop(number)
    finally:
        os._exit(128 + number)


@contextmanager
def handling(handler: Callable[[int, object], None], *numbers: int) -> Iterator[None]:
    """Only where the process is ours: in a notebook, signals are the kernel's."""
    ours = "ipykernel" not in sys.modules and threading.current_thread() is threading.main_thread()
    before = {number: signal.signal(number, handler) for number in numbers if ours}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)


@contextmanager
def quick_exit() -> Iterator[None]:
    """After a success, spare the user the second in which Python takes torch apart.

    Only if our script is the whole program. Registered first, this runs after the libraries' own
    exit handlers, and `say` has left nothing unwritten.
    """
    files = (frame.filename for frame in traceback.extract_stack())
    first = next(name for name in files if name != "<frozen runpy>")  # which runs `python -m`
    program, leave = Path(first).resolve(), partial(os._exit, 0)
    is_script = program.suffix == ".py" and program.parent == Path(__file__).resolve().parent
    if is_script or program.stem == "perceptron-lab":
        atexit.register(leave)
    try:
        yield
    except BaseException:
        atexit.unregister(leave)
        raise


def tensorboard_command(logs: Path) -> str:
    """It works when pasted anywhere, with no environment active."""
    words = [sys.executable, "-m", "tensorboard.main", "--logdir", str(logs.resolve())]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
