"""Measures what the person could have noticed, and hands the front back when an app takes it."""

import itertools
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field

from deskhand.model.errors import DeskhandError
from deskhand.model.notebook import Notebook
from deskhand.model.receipts import Disturbance
from deskhand.platforms.macos import activation, quartz
from deskhand.platforms.macos.person import Person
from deskhand.platforms.macos.processes import app_of
from deskhand.platforms.macos.survey import Survey
from deskhand.ports import Suspect

_SAMPLE_S, _GUARD_S = 0.01, 4.0
# An app that the person starts from the Dock comes to the front a while after their click.
_CHOICE_S = 1.0
_MOST_RETURNS = 3


@dataclass(slots=True)
class _Watch:
    suspect: Suspect
    protect: bool
    front: int
    top: quartz.Row | None
    pointer: tuple[float, float]
    began: float = field(default_factory=time.monotonic)
    ended: float | None = None
    moved: bool = False
    changed: bool = False
    returns: int = 0
    notes: list[str] = field(default_factory=list)

    def blames(self, pid: int) -> bool:
        program = self.suspect.program
        return pid == self.suspect.pid or bool(program and app_of(pid).bundle == program)


class Watches:
    def __init__(self, person: Person, survey: Survey, notebook: Notebook) -> None:
        self.person, self._survey = person, survey
        self._watches: dict[int, _Watch] = {}
        self._numbers = itertools.count(1)
        self._notebook = notebook
        self._lock = threading.RLock()
        self._sampling = False

    def begin(self, suspect: Suspect, protect: bool) -> int:
        self.person.hearing()
        with self._lock:
            if not protect:  # the front is about to change by request
                self.we_took_the_front(changed=False)
            number = next(self._numbers)
            self._watches[number] = _Watch(
                suspect, protect, quartz.front_pid(), quartz.top_row(), quartz.pointer()
            )
            if not self._sampling:
                self._sampling = True
                threading.Thread(target=self._sample, name="front watch", daemon=True).start()
        return number

    def we_moved_the_pointer(self) -> None:
        for watch in tuple(self._watches.values()):
            watch.moved |= not watch.protect

    def we_took_the_front(self, changed: bool = True) -> None:
        with self._lock:
            self._watches = {n: watch for n, watch in self._watches.items() if watch.ended is None}
            for watch in self._watches.values():
                watch.changed, watch.returns = watch.changed or changed, _MOST_RETURNS

    def _sample(self) -> None:
        while True:
            time.sleep(_SAMPLE_S)
            with self._lock:
                now = time.monotonic()
                self._watches = {n: w for n, w in self._watches.items() if now - (w.ended or now) < _GUARD_S}
                if not self._watches:
                    self._sampling = False
                    return
                with suppress(DeskhandError):
                    self._look()

    def _look(self) -> None:
        front = quartz.front_pid()
        for watch in reversed(self._watches.values()):
            if front == watch.front:
                continue
            theirs = time.monotonic() - self.person.switched_at < _CHOICE_S
            if theirs or not watch.protect or not watch.blames(front):
                watch.changed |= not (theirs or watch.protect)
                watch.front, watch.top = front, quartz.top_row()
                continue
            watch.changed = True
            if watch.returns < _MOST_RETURNS:
                watch.returns += 1
                own = watch.top.id if watch.top and watch.top.pid == watch.front else 0
                back = activation.activate(self._survey, watch.front, own)
                note = "The app took the front, " + (
                    "and it was handed back." if back else "and has kept it."
                )
                (watch.notes.append if watch.ended is None else self._notebook.write)(note)
                front = quartz.front_pid()

    def end(self, number: int) -> Disturbance:
        with self._lock:
            self._look()
            if not (watch := self._watches.get(number)):
                return Disturbance(None, None)
            watch.ended, person = time.monotonic(), self.person
            if not watch.protect:
                del self._watches[number]
        moved: bool | None = watch.moved
        if not moved and quartz.pointer() != watch.pointer and person.moved_at < watch.began:
            moved = None  # somebody's motion that the tap has yet to report, or cannot
        changed: bool | None = watch.changed
        top, theirs = quartz.top_row(), person.switched_at > watch.began
        if top and watch.top and top.id != watch.top.id and watch.blames(top.pid) and not theirs:
            # The front app's own new window is no change; another's, above the person's, is.
            changed = changed or not watch.protect or top.pid != watch.front
        if (
            watch.protect
            and not theirs
            and any(row.is_menu and watch.blames(row.pid) for row in quartz.rows())
        ):
            watch.notes.append(
                "A menu is open, and may get the person's keys: choose from it or press Escape now."
            )
            changed = changed or None
        return Disturbance(moved, changed, tuple(watch.notes))
