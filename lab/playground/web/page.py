"""One tab's document. It hands the page's requests to a `Session`, and its frames to the charts."""

import json
import logging
from collections.abc import Sequence
from typing import Any

from bokeh.core.properties import String
from bokeh.document import Document
from bokeh.events import ConnectionLost, DocumentReady
from bokeh.model import DataModel
from bokeh.models import Column, CustomJS, Spacer
from jinja2 import Environment, PackageLoader

from perceptron_lab.output import style
from perceptron_lab.playground import controls, scene, uploads
from perceptron_lab.playground.lessons import LESSONS
from perceptron_lab.playground.session import FRAMES_A_SECOND, Frame, Session

from .charts import CHARTS, Chart

SLOTS = ("picture", "beside", "curves")
CURVES_EVERY = 3
"""Frames. Moving axes are the dearest thing for a browser to draw, and a curve only grows."""

TEMPLATE = Environment(loader=PackageLoader(__package__, ""), autoescape=True).get_template(
    "page.html.jinja",
    globals={
        **{"style": style, "scene": scene, "groups": controls.GROUPS, "lessons": LESSONS},
        "limits": {"bytes": uploads.MOST_BYTES, "frames": FRAMES_A_SECOND},
    },
)


class Bridge(DataModel):
    """Three JSON texts, which Bokeh keeps alike in Python and in the page."""

    request = String()
    panel = String()
    status = String()
    """Set last, and so the sign that a request has been answered."""


class Page:
    def __init__(self) -> None:
        self.session, self.bridge = Session(), Bridge(name="bridge")
        self.slots = {
            name: Column(children=[Spacer()], name=name, sizing_mode="stretch_both")
            for name in SLOTS
        }
        self.charts: dict[str, Chart] = {}

    @classmethod
    def fill(cls, document: Document) -> None:
        page = cls()
        document.template = TEMPLATE
        document.config.notify_connection_status = document.config.reconnect_session = False
        for root in *page.slots.values(), page.bridge:
            document.add_root(root)
        page.bridge.on_change("request", page.answer)
        for name in "panel", "status":
            page.bridge.js_on_change(name, CustomJS(code=f"playground.{name}(cb_obj.{name})"))
        connect = CustomJS(args={"bridge": page.bridge}, code="playground.connect(bridge)")
        document.js_on_event(DocumentReady, connect)
        document.js_on_event(ConnectionLost, CustomJS(code="playground.disconnect()"))

    def answer(self, attribute: str, old: str, new: str) -> None:
        number, *request = json.loads(new)
        status: dict[str, Any]
        try:
            frame = self.session.answer(*request)
            is_running = request == ["tick"] and frame.status["running"]
            self._draw(frame, SLOTS[:-1] if is_running and number % CURVES_EVERY else SLOTS)
            status = frame.status
        except Exception:  # the page waits for an answer, and would wait for ever
            logging.getLogger(__name__).exception("The playground could not answer %s", request[0])
            status = {"notice": "That failed, and the terminal says why.", "warns": True}
        self.bridge.status = json.dumps({**status, "answers": number, "asked": request[0]})

    def _draw(self, frame: Frame, slots: Sequence[str]) -> None:
        for slot, (name, layers) in zip(slots, frame.charts.items(), strict=False):
            if name not in self.charts:
                self.charts[name] = CHARTS[name]()
            self.charts[name].show(layers)
            self.slots[slot].children = [self.charts[name].figure]
        self.bridge.panel = json.dumps(frame.panel)
