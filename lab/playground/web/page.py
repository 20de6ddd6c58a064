"""One tab's document. It hands the page's requests to a `Session`, and its frames to the charts."""

import json
import logging
from typing import Any

from bokeh.core import properties
from bokeh.document import Document
from bokeh.events import ConnectionLost, DocumentReady
from bokeh.model import DataModel
from bokeh.models import Column, CustomJS, Spacer
from jinja2 import Environment, PackageLoader

from perceptron_lab.output import style
from perceptron_lab.playground import controls, points, scene, uploads
from perceptron_lab.playground.lessons import LESSONS
from perceptron_lab.playground.session import FRAMES_A_SECOND, Session

from .charts import CHARTS, Change, Chart

SLOTS = ("picture", "beside", "curves")
"""At full pace the last two take turns: the browser has time to draw two charts in a frame."""
STACKED = {"position": "absolute", "width": "100%", "height": "100%"}
"""A slot's charts lie one over the other, so that a hidden one needs no new layout to return."""

TEMPLATE = Environment(loader=PackageLoader(__package__, ""), autoescape=True).get_template(
    "page.html.jinja",
    globals={
        **{"style": style, "scene": scene, "groups": controls.GROUPS, "lessons": LESSONS},
        "limits": {"bytes": uploads.MOST_BYTES, "reach": points.REACH},
    },
)


class Bridge(DataModel):
    """Bokeh keeps these alike in Python and in the page."""

    request: Any = properties.String()
    answer: Any = properties.Any()
    """A whole frame in one message, so that the browser draws it once."""


class Page:
    def __init__(self) -> None:
        self.session, self.bridge = Session(), Bridge(name="bridge")
        self.slots = {
            name: Column(children=[Spacer()], name=name, sizing_mode="stretch_both")
            for name in SLOTS
        }
        self.charts: dict[str, Chart] = {}
        self.shown: dict[str, str] = {}
        """The name of the chart that is on top in each slot."""

    @classmethod
    def fill(cls, document: Document) -> None:
        page = cls()
        document.template = TEMPLATE
        document.config.notify_connection_status = document.config.reconnect_session = False
        for root in *page.slots.values(), page.bridge:
            document.add_root(root)
        page.bridge.on_change("request", page.answer)
        page.bridge.js_on_change("answer", CustomJS(code="playground.receive(cb_obj.answer)"))
        connect = CustomJS(args={"bridge": page.bridge}, code="playground.connect(bridge)")
        document.js_on_event(DocumentReady, connect)
        document.js_on_event(ConnectionLost, CustomJS(code="playground.disconnect()"))

    def answer(self, attribute: str, old: str, new: str) -> None:
        number, *request = json.loads(new)
        words: dict[str, Any] = {"number": number, "asked": request[0]}
        changes: list[Change] = []
        try:
            frame = self.session.answer(*request)
            words |= {"panel": frame.panel, "status": frame.status}
            is_hurried = request == ["tick"] and frame.status["pace"] == FRAMES_A_SECOND
            resting = SLOTS[1 + number % 2] if is_hurried else None
            for slot, (name, layers) in zip(SLOTS, frame.charts.items(), strict=True):
                if slot != resting:
                    changes += self._chart(slot, name).changes(layers)
        except Exception:  # the page waits for an answer, and would wait for ever
            logging.getLogger(__name__).exception("The playground could not answer %s", request[0])
            words["status"] = {"notice": "That failed, and the terminal says why.", "warns": True}
        self.bridge.answer = [json.dumps(words), changes]

    def _chart(self, slot: str, name: str) -> Chart:
        """Once made it stays in its slot, since the browser never frees a chart that leaves."""
        column = self.slots[slot]
        if self.shown.get(slot) == name:
            return self.charts[name]
        self.shown[slot] = name
        if name not in self.charts:
            self.charts[name] = CHARTS[name]()
            column.children = [*column.children, self.charts[name].figure]
        for child in column.children:
            is_shown = child is self.charts[name].figure
            child.styles = {**STACKED, "visibility": "inherit" if is_shown else "hidden"}
        return self.charts[name]
