"""Temporary changes to the desktop, and how each is undone: both normally and after a crash.

- `key`, code, pid, window: a key is down. A pid of 0 is the desktop's own keyboard.
- `button`, name, pid, window: a button is down.
- `awake`, pid, window: a background app has been told that it is active.
- `drawing`, pid, window: the app is not told when that window is covered.
- `focus`, pid, window: the person's front app and window, which we have borrowed.
- `pointer`, x, y: where the person had the pointer, in hundredths of a point.
"""

from collections.abc import Sequence
from typing import Any

from deskhand.backends.macos.accessibility.survey import Survey
from deskhand.backends.macos.input import events
from deskhand.backends.macos.input.events import EventTarget
from deskhand.backends.macos.system import activation, quartz, skylight
from deskhand.backends.macos.system.processes import app_of
from deskhand.logs import ignoring
from deskhand.model.errors import DeskhandError
from deskhand.ports.platform import Entry, Journal


def _undo(survey: Survey, what: str, *details: Any) -> None:
    if what == "pointer":
        events.warp((details[0] / 100, details[1] / 100))
        return
    pid, window_id = details[-2:]
    own = [row for row in quartz.rows(everything=True) if row.pid == pid]
    row = next((row for row in own if row.id == window_id), None)
    if pid and not (own or app_of(pid).regular):  # a Mac app runs on without a window
        return  # the app has exited, and its pid may have been reused
    to = EventTarget(pid, window_id, (row.box.x, row.box.y) if row else (0, 0)) if pid else None
    if what == "key":
        events.key(details[0], False, 0, "", to)
    elif what == "button":
        # Outside the window, so that what was pressed is not also clicked.
        at = (to.corner[0] - 1, to.corner[1] - 1) if to else quartz.pointer()
        events.button(details[0], False, at, 1, 0, to)
    elif what == "awake" and quartz.front_pid() != pid:
        skylight.tell_active(pid, window_id, False)
    elif what == "drawing" and row:
        skylight.report_occlusion(window_id, True)
    elif what == "focus":
        activation.activate(survey, pid, window_id if row and row.shown else 0)


def undo(survey: Survey, entries: Sequence[Entry], journal: Journal | None = None) -> None:
    """Undo each entry, ignoring failures, and remove it from the journal if one is given."""
    for entry in entries:
        with ignoring(DeskhandError):
            _undo(survey, str(entry[0]), *entry[1:])
        if journal:
            journal.mark_undone(entry)
