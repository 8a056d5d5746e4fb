"""Measures what an action did to the person's pointer and focus, and hands back a focus that its app took."""

import itertools
import math
import queue
import threading
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import PureWindowsPath

from deskhand.model.notebook import Notebook
from deskhand.model.receipts import Disturbance
from deskhand.platforms.windows import dpi, foreground, handles, processes, windows
from deskhand.platforms.windows.native import constants as c
from deskhand.platforms.windows.native import structures as s
from deskhand.platforms.windows.native.functions import user32
from deskhand.platforms.windows.person import Person
from deskhand.platforms.windows.pump import Pump
from deskhand.platforms.windows.workers import Overdue
from deskhand.ports import Suspect

_SAMPLE_S, _IDLE_S = 0.01, 0.5
_AFTERWARDS_S = 6.0  # a dialog can take seconds to build
_CHOICE_S = 0.5
_MOST_HAND_BACKS = 3


@dataclass
class _Watch:
    suspect: Suspect
    protect: bool
    known: set[int]
    """For a launch, the windows that were there before."""
    began: float = field(default_factory=time.monotonic)
    until: float = math.inf
    cursor_moved: bool = False
    foreground_changed: bool = False
    handed_back: int = 0
    notes: list[str] = field(default_factory=list)

    def concerns(self, window: int, switched_at: float) -> bool:
        """A launched app may go by any name, but so may one that the person has started since."""
        suspect, pid = self.suspect, windows.app_pid(window)
        if suspect.program:
            name = PureWindowsPath(processes.program_of(pid)).name.casefold()
            new = window not in self.known and switched_at < self.began
            return new or name == PureWindowsPath(suspect.program).name.casefold()
        return pid == suspect.pid or suspect.window_id in (window, *handles.chain(window, c.GW_OWNER))


class Watches:
    def __init__(self, person: Person, notebook: Notebook) -> None:
        self._person = person
        self._watches: dict[int, _Watch] = {}
        self._numbers = itertools.count(1)
        self._notebook = notebook
        self._lock = threading.Condition()
        self._listening = ExitStack()
        self._front, self._pointer, self._sampled_at = 0, handles.pointer(), 0.0
        # The hook tells of a window that was in front for less than the time between two samples.
        self._fronts: queue.SimpleQueue[int] = queue.SimpleQueue()
        self._hook = s.WINEVENTPROC(lambda _, __, window, *___: self._fronts.put(window))
        self._pump = Pump("DeskhandWatch")
        threading.Thread(target=self._run, name="watches", daemon=True).start()

    def _listen(self) -> None:
        event = c.EVENT_SYSTEM_FOREGROUND
        self._listening.callback(self._person.listen())
        hook = self._pump.call(
            lambda: user32.SetWinEventHook(event, event, 0, self._hook, 0, 0, c.WINEVENT_OUTOFCONTEXT)
        )
        self._listening.callback(self._pump.call, lambda: user32.UnhookWinEvent(hook))

    @dpi.physical()
    def begin(self, suspect: Suspect, protect: bool) -> int:
        with self._lock:
            if not self._watches:
                self._listen()
            self._sample()
            # This action answers for its app from now on. One in the foreground is meant to move the focus.
            for number, old in list(self._watches.items()):
                if old.until < math.inf and (old.suspect == suspect or not protect):
                    del self._watches[number]
            known = set(handles.visible_tops() if suspect.program else ())
            self._watches[number := next(self._numbers)] = _Watch(suspect, protect, known)
            self._lock.notify()
            return number

    @dpi.physical()
    def end(self, number: int) -> Disturbance:
        with self._lock:
            self._sample()
            if not (watch := self._watches.get(number)):
                return Disturbance(None, None)
            watch.until = time.monotonic() + _AFTERWARDS_S
            return Disturbance(watch.cursor_moved, watch.foreground_changed, tuple(watch.notes))

    def we_changed(self, pointer: bool) -> None:
        for watch in tuple(self._watches.values()):
            if not watch.protect:
                watch.cursor_moved |= pointer
                watch.foreground_changed |= not pointer

    def _sample(self) -> None:
        fronts = [self._fronts.get() for _ in range(self._fronts.qsize())]
        for window in filter(None, [*fronts, foreground.front()]):
            if window != self._front:
                before, self._front = self._front, window
                self._judge(before, window)
        at, since = handles.pointer(), self._sampled_at
        moved, self._pointer, self._sampled_at = at != self._pointer, at, time.monotonic()
        # A move with no input behind it is a warp. It is the app's if it ends within the app's window.
        if moved and max(self._person.active_at, self._person.injected_at) < since - 0.1:
            for watch in self._watches.values():
                if (own := watch.suspect.window_id) and handles.outer_rect(own).contains(at):
                    watch.cursor_moved = True

    def _judge(self, before: int, window: int) -> None:
        watches = list(self._watches.values())
        if not (before and watches) or time.monotonic() - (chose := self._person.switched_at) < _CHOICE_S:
            return
        borrowed = any(not each.protect and each.until == math.inf for each in watches)
        for watch in watches:
            if not watch.protect:
                watch.foreground_changed = True
            elif watch.suspect.window_id in (before, *handles.chain(before, c.GW_OWNER)):
                watch.foreground_changed = (
                    True  # the person was in this very window; its dialog may have them
                )
            elif not borrowed and user32.IsWindowVisible(before) and watch.concerns(window, chose):
                watch.foreground_changed = True
                self._hand_back(watch, before, window)
                return

    def _hand_back(self, watch: _Watch, theirs: int, thief: int) -> None:
        watch.handed_back += 1
        back = watch.handed_back <= _MOST_HAND_BACKS and foreground.activate(theirs)
        self._person.injected_at = time.monotonic()
        self._front = theirs if back else thief
        note = f"Window {thief} took the person's focus" + (
            "; it was handed back." if back else ", and keeps it."
        )
        if watch.until != math.inf:
            self._notebook.write(note)
        elif note not in watch.notes:
            watch.notes.append(note)

    @dpi.physical()
    def _run(self) -> None:
        with self._lock:
            while True:
                guarding = any(each.protect for each in self._watches.values())
                self._lock.wait(_SAMPLE_S if guarding else _IDLE_S if self._watches else None)
                with suppress(Overdue):
                    self._sample()
                    now = time.monotonic()
                    self._watches = {n: each for n, each in self._watches.items() if each.until > now}
                    if not self._watches:
                        self._listening.close()
