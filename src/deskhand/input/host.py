"""The input process: answers the server, and undoes everything when the server's pipe closes."""

import queue
import threading
import traceback
from typing import Any

from deskhand.input.demonstration import Ear
from deskhand.input.journal import FileJournal
from deskhand.input.lanes import Lanes
from deskhand.input.pipe import UNASKED, Pipe
from deskhand.model.calls import Call
from deskhand.model.errors import Code, DeskhandError
from deskhand.model.timeline import Aim, Played, Timeline
from deskhand.ports import InputSink, Manner

_Request = tuple[int, str, list[Any]]


class Host(Lanes):
    def __init__(self, sink: InputSink, pipe: Pipe, journal: FileJournal) -> None:
        super().__init__(sink)
        self._pipe, self._journal = pipe, journal
        self._calls: dict[int, Call] = {}
        self._idle: list[queue.SimpleQueue[_Request]] = []
        self.heard = Ear(sink).heard
        sink.notebook.ring = self._ring

    def serve(self) -> None:
        try:
            for number, request, *arguments in self._pipe.messages():
                if request == "cancel":
                    if call := self._calls.get(number):
                        call.cancel()
                    continue
                if request == "play":
                    arguments.append(self._calls.setdefault(number, self._reporting(number)))
                (self._idle.pop() if self._idle else self._hire()).put((number, request, arguments))
        finally:
            self.close()

    def _hire(self) -> queue.SimpleQueue[_Request]:
        """A thread is used again: its first call to the window system is slow, 25 ms under Wine."""
        inbox = queue.SimpleQueue[_Request]()

        def work() -> None:
            while True:
                self._answer(*inbox.get())
                self._idle.append(inbox)

        threading.Thread(target=work, name="request", daemon=True).start()
        return inbox

    def _reporting(self, number: int) -> Call:
        return Call(lambda *progress: self._pipe.send(number, "progress", progress))

    def _answer(self, number: int, request: str, arguments: list[Any]) -> None:
        try:
            handler = getattr(self, request, None) or getattr(self._sink, request)
            self._pipe.send(number, "result", handler(*arguments))
        except DeskhandError as error:
            self._pipe.send(number, "error", error)
        except Exception as error:  # noqa: BLE001 - the server waits for an answer, whatever went wrong
            traceback.print_exc()
            fault = DeskhandError(
                Code.INTERNAL, f"Input failed: {error!r}.", "Take a snapshot.", request == "play"
            )
            self._pipe.send(number, "error", fault)
        finally:
            self._calls.pop(number, None)

    def _ring(self) -> None:
        self._pipe.send(UNASKED, "news", None)

    def late_notes(self, agent: str = "") -> list[str]:
        notes = super().late_notes(agent)
        # While a key is down the server should keep asking, which is how it finds out that we have stalled.
        if self._sink.notebook or self._busy():
            self._ring()
        return notes

    def play(self, aim: Aim, timeline: Timeline, manner: Manner, call: Call) -> Played:
        try:
            return super().play(aim, timeline, manner, call)
        finally:
            self._journal.forget_the_past()
            if self._busy():
                self._ring()
