"""Open the playground in a browser: draw points, and watch them being learned."""

import asyncio
import errno
import signal
import socket
import sys
import threading
import webbrowser
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

from perceptron_lab import InputError
from perceptron_lab.engine.imports import check_packed, lasting_imports
from perceptron_lab.scripts.cli import Parser
from perceptron_lab.scripts.terminal import fail, handling, say, stop_at_once
from perceptron_lab.settings import Flag, checked

HOST, USUAL_PORT = "127.0.0.1", 8765
Port = Annotated[int, Flag("0 takes any free port", 0, 65535)]


def play(arguments: Sequence[str] | None = None, program: str | None = None) -> None:
    parser = Parser(program, description=__doc__, allow_abbrev=False)
    parser.add_argument(
        "--port", default=USUAL_PORT, help=f"if it is taken, a free one (default: {USUAL_PORT})"
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    flags = parser.parse_args(arguments)
    try:
        _serve(checked("--port", flags.port, Port), browse=not flags.no_browser)
    except InputError as error:
        fail(f"error: {error}", 2)
    except OSError as error:
        fail(f"error: cannot listen on port {flags.port}: {error.strerror}", 1)


def _serve(wanted: int, browse: bool) -> None:
    check_packed("perceptron_lab.playground")
    listener = _listener(wanted)
    port = listener.getsockname()[1]
    address, taken = (
        f"http://{HOST}:{port}/",
        f"Port {wanted} is taken. " * (wanted not in (0, port)),
    )
    if browse:  # it starts while the libraries load, and some do not return until they are closed
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    with handling(stop_at_once, signal.SIGINT, signal.SIGTERM), lasting_imports():
        from perceptron_lab.playground.web.server import serve

    line = f"{taken}The playground is at {address} (Ctrl-C stops it)"
    with suppress(KeyboardInterrupt):
        asyncio.run(serve(listener, ready=lambda: say(line, sys.stdout)))


def _listener(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        return socket.create_server((HOST, 0))


if __name__ == "__main__":
    play()
