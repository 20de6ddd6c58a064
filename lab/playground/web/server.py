"""Serves the playground to this computer alone."""

import asyncio
import errno
import socket
from collections.abc import Callable

from bokeh.application import Application
from bokeh.application.handlers import FunctionHandler
from bokeh.server.server import BaseServer
from bokeh.server.tornado import BokehTornado
from tornado.httpserver import HTTPServer
from tornado.ioloop import IOLoop
from tornado.netutil import bind_sockets

from .page import Page

HOST = "127.0.0.1"


async def serve(port: int, ready: Callable[[str, int], None]) -> None:
    """Until cancelled. `ready` is told the host and the port, which is a free one if need be."""
    sockets = _bound(port)
    port = sockets[0].getsockname()[1]
    application = BokehTornado(
        Application(FunctionHandler(Page.fill)),
        extra_websocket_origins=[f"{HOST}:{port}", f"localhost:{port}"],
    )
    http = HTTPServer(application)
    http.add_sockets(sockets)
    server = BaseServer(IOLoop.current(), application, http)
    server.start()
    try:
        ready(HOST, port)
        await asyncio.Event().wait()
    finally:
        server.stop()


def _bound(port: int) -> list[socket.socket]:
    try:
        return bind_sockets(port, HOST)
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        return bind_sockets(0, HOST)
