"""Serves the playground to this computer alone."""

import asyncio
import logging
import socket
from collections.abc import Callable
from typing import Any

from bokeh.application import Application
from bokeh.application.handlers import FunctionHandler
from bokeh.server.server import BaseServer
from bokeh.server.tornado import BokehTornado
from tornado.httpserver import HTTPServer
from tornado.ioloop import IOLoop
from tornado.routing import HostMatches, Rule, RuleRouter

from .page import Page


class Prompt(BokehTornado):
    def new_connection(self, protocol: Any, socket: Any, *session: Any) -> Any:
        """TCP would hold back the end of each answer, in the hope of more."""
        socket.set_nodelay(True)
        return super().new_connection(protocol, socket, *session)


async def serve(listener: socket.socket, ready: Callable[[], None]) -> None:
    """Until cancelled. Requests for another host's name, or from another origin, are refused."""
    logging.getLogger("bokeh").setLevel(logging.ERROR)  # it warns when a tab closes in mid-answer
    host, port = listener.getsockname()
    names = host, "localhost"
    application = Prompt(
        Application(FunctionHandler(Page.fill)),
        extra_websocket_origins=[f"{name}:{port}" for name in names],
    )
    http = HTTPServer(RuleRouter([Rule(HostMatches(name), application) for name in names]))
    listener.setblocking(False)
    http.add_socket(listener)
    server = BaseServer(IOLoop.current(), application, http)
    server.start()
    try:
        ready()
        await asyncio.Event().wait()
    finally:
        logging.disable()  # or each answer that is cut short would leave a traceback
        server.stop()
