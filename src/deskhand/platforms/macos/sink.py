"""The InputSink port."""

import time
from collections.abc import Callable

from deskhand.model.calls import Call
from deskhand.model.errors import DeskhandError
from deskhand.model.notebook import Notebook
from deskhand.model.receipts import Disturbance
from deskhand.model.timeline import Aim, Heard
from deskhand.platforms.macos import activation, grants, quartz
from deskhand.platforms.macos.background import BackgroundChannel
from deskhand.platforms.macos.foreground import ForegroundChannel
from deskhand.platforms.macos.layout import Layout
from deskhand.platforms.macos.person import Person
from deskhand.platforms.macos.screen import Scale
from deskhand.platforms.macos.survey import Survey
from deskhand.platforms.macos.watches import Watches
from deskhand.ports import Channel, Journal, Suspect

# Events go through the window server, so a question to the app could overtake them.
_EN_ROUTE_S = 0.005


class MacSink:
    def __init__(self, scale: Scale, layout: Layout, journal: Journal) -> None:
        self._shared, self._survey = (scale, layout, journal), Survey()
        self._person = Person(scale, layout)
        self.notebook = Notebook()
        self._watches = Watches(self._person, self._survey, self.notebook)

    def listen(self, hear: Callable[[Heard], None], pointer: bool) -> Callable[[], None]:
        return self._person.listen(hear, pointer)

    def wait_for_pause(self, pause_s: float, timeout_s: float, call: Call) -> None:
        grants.require("Accessibility")
        self._person.wait_for_pause(pause_s, timeout_s, call)

    def open(self, aim: Aim, interrupt: Callable[[DeskhandError], None]) -> Channel:
        if aim.background and aim.window_id:
            return BackgroundChannel(aim, *self._shared, self._survey)
        return ForegroundChannel(aim, *self._shared, self._survey, self._watches, interrupt)

    def drain(self, aim: Aim) -> None:
        time.sleep(_EN_ROUTE_S)
        if pid := aim.pid or quartz.front_pid():
            activation.ping(pid, f"Window {aim.window_id}" if aim.window_id else "The front app")

    def begin_watch(self, suspect: Suspect, protect: bool) -> int:
        return self._watches.begin(suspect, protect)

    def end_watch(self, watch: int) -> Disturbance:
        return self._watches.end(watch)

    def close(self) -> None:
        """Each channel has undone its own changes."""
