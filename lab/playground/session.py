"""One tab's playground, without a browser: the page's requests go in, and a frame comes out.

Nothing runs by itself. The page asks for each frame, so a hidden or closed tab costs nothing.
"""

import base64
import math
from copy import copy
from dataclasses import replace
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode

import numpy as np

from perceptron_lab.datamodules.errors import InputError
from perceptron_lab.engine.resources import one_thread

from . import controls
from .lessons import LESSONS
from .points import Points
from .scene import OPENING, SUITING_OPTIMISER, SUITING_RULE, Scene, scene_from
from .training import Mark
from .uploads import SeriesUpload, TableUpload, Upload
from .views import KINDS, Classify, View
from .views.view import Charts

FRAMES_A_SECOND = 30
TRAINING_SECONDS = 0.012
"""A frame's share for training. The rest is for drawing it, and for answering the controls."""

LIVE = {"lr", "momentum", "batch_size", "weight_decay"}
"""These act on the training as it goes. Any other setting but the speed starts it afresh."""
OF_THE_POINTS = {"data", "points", "noise"}
MANY_POINTS, RATE_FOR_MANY = 300, 0.0003
"""The delta rule sums over the points, so on more than these its usual rate may diverge."""

REQUESTS = {"open", "tab", "set", "play", "pause", "reset", "tick", "epoch", "pattern", "rewind"}
REQUESTS |= {"touch", "upload", "column", "export"}


class Frame(NamedTuple):
    panel: dict[str, Any]
    """What only a request changes."""
    status: dict[str, Any]
    charts: Charts


class Session:
    def __init__(self) -> None:
        self.view: View = Classify(Scene())
        self.left: dict[str, View] = {}
        """The other views, as the user left them."""
        self.uploads: dict[str, Upload] = {}
        self.drawn = Points()
        """The user's own, which wait while other data is shown."""
        self.playing, self.owed = False, 0.0
        self.fault = self.explanation = self.program = ""

    @property
    def scene(self) -> Scene:
        return self.view.scene

    @one_thread()
    def answer(self, request: str, *arguments: Any) -> Frame:
        """A request that cannot be met changes nothing, and gets a sentence."""
        if request not in REQUESTS:
            raise ValueError(f"there is no request {request!r}")
        self.program = ""
        if request not in ("tick", "export"):
            self.fault, self.explanation, self.view.lit = "", "", None
        with np.errstate(all="ignore"):  # a diverging network is reported, in words
            try:
                getattr(self, request)(*arguments)
            except InputError as error:
                self.fault = f"That did not work: {str(error).rstrip('.')}."
            return self._frame()

    def open(self, address: str) -> None:
        """Go to the scene in an address's query, and play."""
        query = dict(parse_qsl(address.lstrip("?"), keep_blank_values=True))
        drawn, lesson, faults = query.pop("drawn", ""), query.pop("lesson", ""), []
        if lesson in LESSONS:
            query = LESSONS[lesson].settings | query
        elif lesson:
            faults.append(f"there is no lesson {lesson[:30]!r}")
        scene, unusable = scene_from(query)
        faults += unusable
        if scene.wants_file and scene.view not in self.uploads:
            scene = replace(scene, data=Scene.data, series=Scene.series)
            faults.append("a link cannot hold a file, so upload it again")
        try:
            if drawn:
                self.drawn = Points.from_text(drawn)
            self._show(scene)
        except InputError as error:
            self._show(OPENING[scene.view])
            faults.append(str(error))
        if lesson in LESSONS:
            self.view.lesson, self.view.notice = lesson, LESSONS[lesson].sentence
        if faults:
            self.fault = f"Part of the address was left out: {'; '.join(faults[:3])}."
        self.playing = True

    def tab(self, name: str) -> None:
        if name in self.left:
            self.left[self.scene.view], self.view = self.view, self.left.pop(name)
            self.playing = True
        elif name != self.scene.view:
            self.open(OPENING[name].address())

    def set(self, name: str, text: str) -> None:
        view, scene = self.view, self.scene.changed(name, text)
        if name == "rule":
            scene = replace(scene, **SUITING_RULE[scene.rule])
        if name in ("rule", "points") and scene.rule == "delta":
            count = scene.points if name == "points" else view.training.count
            if count > MANY_POINTS and scene.lr == SUITING_RULE["delta"]["lr"]:
                scene = replace(scene, lr=RATE_FOR_MANY)
        if name == "optimizer":
            scene = replace(scene, speed=SUITING_OPTIMISER[scene.optimizer])
        if scene.wants_file and scene.view not in self.uploads:
            raise InputError("upload a file first")
        had_ended = self._ending(view.training.shown()) is not None
        goes_on = name in LIVE and view.training.epoch and not self._has_diverged()
        if name == "speed" or goes_on:
            view.scene = scene
            if goes_on:
                view.training.set_rule(view.setup())
        elif isinstance(view, Classify) and name not in OF_THE_POINTS:
            view.scene = scene  # and the points stay as they were edited
            view.restart()
        else:
            self._show(scene)
        if view.lesson and name not in ("speed", "seed", "seeds"):  # its sentence no longer holds
            view.lesson, view.notice = "", view.INTRODUCTION
        self.playing |= had_ended

    def play(self) -> None:
        if self._ending(self.view.training.shown()):
            self.view.restart()
        self.playing = True

    def pause(self) -> None:
        self.playing = False

    def reset(self) -> None:
        self.view.restart()

    def tick(self) -> None:
        """A frame's worth of training."""
        if pace := self._pace():
            updates, self.owed = divmod(self.owed + self._updates_a_second() / pace, 1)
            self.view.training.advance(int(updates), TRAINING_SECONDS)

    def epoch(self) -> None:
        if self._paused_for_a_step():
            self.view.training.finish_epoch()

    def pattern(self) -> None:
        if self._paused_for_a_step() and self.scene.view != "forecast":
            self.explanation = self.view.explain_next_pattern()

    def rewind(self, index: int) -> None:
        self.playing = False
        self.view.training.view(int(index))

    def touch(self, across: float, up: float, brush: int | None, starts: bool) -> None:
        if isinstance(self.view, Classify):
            self.view.touch(across, up, brush, starts)

    def upload(self, name: str, encoded: str) -> None:
        kind = SeriesUpload if self.scene.view == "forecast" else TableUpload
        self._use(kind(name, base64.b64decode(encoded)))

    def column(self, role: str, name: str) -> None:
        if upload := copy(self.uploads.get(self.scene.view)):
            upload.choose({**upload.chosen, role: name})
            self._use(upload)

    def export(self) -> None:
        self.playing, training = False, self.view.training
        if self._has_diverged():
            raise InputError("the network has diverged, so go back a few epochs first")
        mark = training.shown()
        self.program = self.view.program(training.rule.network.with_flat(mark.weights), mark)

    def _use(self, upload: Upload) -> None:
        self._show(upload.into(self.scene), upload)
        self.uploads[self.scene.view], self.playing = upload, True

    def _show(self, scene: Scene, upload: Upload | None = None) -> None:
        """With new data."""
        upload = upload or (self.uploads[scene.view] if scene.wants_file else None)
        self.left[self.scene.view], self.view = self.view, KINDS[scene.view](scene, upload)
        self.left.pop(scene.view, None)
        if isinstance(self.view, Classify) and scene.data == "drawn":
            self.view.points = self.drawn
            self.view.restart()

    def _updates_a_second(self) -> int:
        training = self.view.training
        return self.scene.speed * math.ceil(training.count / training.batch)

    def _pace(self) -> int:
        """The frames a second that the page is to ask for."""
        if not self.playing or self.view.obstacle():
            return 0
        return min(self._updates_a_second(), FRAMES_A_SECOND)

    def _paused_for_a_step(self) -> bool:
        self.playing = False
        return not (self.view.obstacle() or self._has_diverged())

    def _has_diverged(self) -> bool:
        return bool(self.view.training.diverged(self.view.training.shown())[0])

    def _ending(self, mark: Mark) -> str | None:
        """Why training cannot go on from here, if so."""
        training = self.view.training
        if training.diverged(mark)[0]:
            causes = ["the rate"] * ("lr" in controls.offered(self.scene))
            causes += ["the weight decay"] * bool(self.scene.weight_decay)
            cure = f"Lower {' or '.join(causes)}" if causes else "Choose another optimiser"
            return (
                f"The network diverged in epoch {mark.epoch:,}: its error ran away. "
                f"{cure}, and it starts again."
            )
        if training.viewed is None and training.rule.converged().all():
            return (
                f"Converged in epoch {mark.epoch:,}: the training loss has all but stopped falling."
            )
        return None

    def _frame(self) -> Frame:
        view, training = self.view, self.view.training
        mark = training.shown()
        network, ending = training.rule.network.with_flat(mark.weights), self._ending(mark)
        self.playing &= not ending
        diverged = training.diverged(mark)
        trouble = view.obstacle() or (ending if diverged[0] else None)
        warning = " ".join(filter(None, [self.fault, trouble]))
        reading = "" if diverged[0] else view.reading(network, mark)
        if diverged[1:].any():
            reading += f" {diverged.sum()} of {len(diverged)} seeds diverged."
        status = {
            "playing": self.playing,
            "pace": self._pace(),
            "epoch": mark.epoch,
            "marks": len(training.marks),
            "mark": len(training.marks) if training.viewed is None else training.viewed,
            "notice": warning or ending or view.notice,
            "warns": bool(warning),
            "reading": reading,
            "explanation": self.explanation,
            "program": self.program,
        }
        curves = "shares" if view.loss == "error" else "losses"
        return Frame(
            self._panel(), status, {**view.charts(network, mark), curves: view.curves(mark)}
        )

    def _panel(self) -> dict[str, Any]:
        view, scene, upload = self.view, self.scene, self.uploads.get(self.scene.view)
        address, classes = scene.address(), []
        if view.lesson and scene == scene_from(LESSONS[view.lesson].settings)[0]:
            address = urlencode({"lesson": view.lesson})
        if isinstance(view, Classify):
            classes = list(view.points.classes)
            if scene.data == "drawn" and view.points.xy.size:
                address += f"&drawn={view.points.text()}"
        return {
            "values": scene.texts(),
            "offered": sorted(controls.offered(scene)),
            "idle": sorted(controls.idle(scene)),
            "address": address,
            "lesson": view.lesson,
            "titles": view.titles(),
            "classes": classes,
            "columns": upload.columns if upload else [],
            "chosen": view.upload.chosen if view.upload else {},
        }
