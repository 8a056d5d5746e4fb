"""Foreground input: the desktop's own pointer and keyboard, through the HID event tap."""

import time
from collections.abc import Callable

from deskhand.backends.macos.accessibility.survey import Survey
from deskhand.backends.macos.input import changes
from deskhand.backends.macos.input.channel import MacChannel
from deskhand.backends.macos.input.layout import Layout
from deskhand.backends.macos.input.watches import Watches
from deskhand.backends.macos.system import activation, quartz
from deskhand.backends.macos.system.processes import app_of
from deskhand.backends.macos.system.scale import Scale
from deskhand.backends.macos.windows import receiver_at
from deskhand.concurrency.polling import soon
from deskhand.input import borrowing
from deskhand.logs import ignoring
from deskhand.model.errors import DeskhandError
from deskhand.model.geometry import Point
from deskhand.model.timeline import (
    Button,
    ButtonEvent,
    InputTarget,
    KeyEvent,
    MoveEvent,
    PersonInput,
    Timeline,
)
from deskhand.ports.platform import Entry, Journal

# The window server hands an event to whichever app is in front when it gets to it.
_IN_FLIGHT_S = 0.05
_RAISE_TIMEOUT_S = 0.3


class ForegroundChannel(MacChannel):
    """Brings the window to the front and posts events as the real devices would.

    The person's input interrupts it. Closing it restores the focus and pointer, if they were borrowed.
    """

    def __init__(
        self,
        aim: InputTarget,
        scale: Scale,
        layout: Layout,
        journal: Journal,
        survey: Survey,
        watches: Watches,
        interrupt: Callable[[DeskhandError], None],
    ) -> None:
        super().__init__(aim, scale, layout, journal, survey)
        self._watches, self._person = watches, watches.person
        self._interrupt = interrupt
        self._saved_focus: list[Entry] = []
        self._saved_pointer: list[Entry] = []
        self._notes: list[str] = []
        self._resumed: DeskhandError | None = None
        self._opened, self._target_pid = time.monotonic(), 0
        self._moved_at = self._opened
        self._moved_pointer = self._needs_hit_test = False
        self._displays = [display.box for display in quartz.displays()]
        self._stop_listening: Callable[[], None] = lambda: None
        try:
            self._stop_listening = self._person.listen(self._on_person_input, pointer=True)
        except DeskhandError:
            self._notes.append("The person's input cannot be heard, so it does not stop foreground input.")
        try:
            self._activate()
        except BaseException:
            self.close()
            raise

    def _activate(self) -> None:
        aim, survey, front = self._aim, self._survey, quartz.front_pid()
        if not aim.window_id:
            return
        quartz.shown_row(aim.window_id)
        self._target_pid = aim.pid
        if front == aim.pid and activation.is_key(survey, front, aim.window_id):
            return
        if aim.borrow and front and not self._saved_focus:
            look = survey.look(front, quartz.rows())
            self._saved_focus = [("focus", front, (look and look.key) or 0)]
            self._journal.record(self._saved_focus[0])
            self._notes.append(
                "The window was brought to the front, and the person gets their app and pointer back."
                " It stays above the other windows that covered it."
            )
        self._watches.note_own_activation()
        if not activation.activate(survey, aim.pid, aim.window_id):
            raise borrowing.not_activated(f"macOS did not bring window {aim.window_id} to the front.")

    def _on_person_input(self, heard: PersonInput) -> None:
        event = heard.event
        pressed = isinstance(event, KeyEvent | ButtonEvent) and event.down
        if pressed or (isinstance(event, MoveEvent) and self._moved_pointer):
            self._resumed = borrowing.person_resumed()
            self._interrupt(self._resumed)

    def _address(self, pointer: bool) -> None:
        self._person.posted_at = time.monotonic()

    def _is_app(self, pid: int | None) -> bool:
        return pid == self._target_pid or (pid is not None and app_of(pid).is_view_service)

    def _check(self, pointer: bool) -> None:
        window_id = self._aim.window_id
        if self._resumed:
            raise self._resumed
        if window_id and not self._is_app(quartz.front_pid()):
            raise borrowing.focus_lost(window_id)
        # Once for each position: a hit test is a round trip, and relative motion is for a captured pointer.
        if window_id and pointer and self._needs_hit_test:
            if not soon(lambda: self._is_app(receiver_at(*self._at)), _RAISE_TIMEOUT_S):
                raise borrowing.stays_covered(window_id)
            self._needs_hit_test = False

    def retarget(self, aim: InputTarget) -> bool:
        """Activate the new target with the keys still down, if `borrowing.can_keep_keys_down` allows it."""
        if not borrowing.can_keep_keys_down(self._aim, aim):
            return False
        self._aim = aim
        self._activate()
        return True

    def begin(self, timeline: Timeline, start: Point | None) -> None:
        """Raise if the person has resumed. For input with no position, put the pointer in the window."""
        if self._resumed:
            raise self._resumed
        super().begin(timeline, start)
        self._at, self._needs_hit_test = quartz.pointer(), True
        if self._aim.window_id and borrowing.acts_in_place(timeline):
            area = self._scale.rect(quartz.shown_row(self._aim.window_id).box)
            ours = self._scale.point(*self._at) if self._moved_pointer or not self._aim.borrow else None
            if place := borrowing.place_within(area, ours, start):
                self.move(place)

    def _take_pointer(self) -> None:
        if not self._moved_pointer and self._aim.borrow:
            self._saved_pointer = [("pointer", *(round(100 * axis) for axis in quartz.pointer()))]
            self._journal.record(self._saved_pointer[0])
        self._moved_pointer, self._moved_at = True, time.monotonic()
        self._watches.note_own_motion()

    def move(self, to: Point) -> None:
        """Move the real pointer. If it is borrowed, its position is journalled before the first move."""
        self._take_pointer()
        self._needs_hit_test = True
        super().move(to)

    def button(self, button: Button, down: bool) -> None:
        """Release where the person has moved the pointer, since a button event also places it."""
        if not down and self._person.moved_at > self._moved_at:
            self._at = quartz.pointer()
        super().button(button, down)

    def nudge(self, dx: int, dy: int) -> None:
        """Send the full deltas, even when the pointer has stopped at the edge of the displays."""
        self._take_pointer()
        by_x, by_y = self._scale.spot(Point(dx, dy))
        x, y = self._at
        candidates = ((x + by_x, y + by_y), (x + by_x, y), (x, y + by_y))
        self._go(
            next((at for at in candidates if any(box.contains(*at) for box in self._displays)), (x, y)),
            (dx, dy),
        )

    def _menu_is_open(self) -> bool:
        return any(row.is_menu and row.pid == self._target_pid for row in quartz.rows())

    def finish(self) -> list[str]:
        """Wait for events in flight, and return notes on the borrowed focus and any open menu."""
        notes, self._notes = self._notes, []
        if not self._resumed:
            time.sleep(max(0.0, self._posted + _IN_FLIGHT_S - time.monotonic()))
        if self._saved_focus and self._menu_is_open():
            notes.append(borrowing.MENU_NOTE)
        return notes

    def rest(self, idle_s: float, hover: bool) -> float | None:
        """Keep a borrowed focus only while the app has a menu open."""
        lent = self._saved_focus and not self._resumed
        return borrowing.keep_open_for_menu(idle_s, self._menu_is_open) if lent else None

    def close(self) -> None:
        """Restore the person's pointer and front app, unless they have changed them meanwhile."""
        self._stop_listening()
        if self._saved_focus or self._saved_pointer:
            time.sleep(max(0.0, self._posted + _IN_FLIGHT_S - time.monotonic()))
            with ignoring(DeskhandError):
                activation.ping(self._target_pid, "")
        # Keep what the person has changed meanwhile: the app that they switched to, the pointer's position.
        chose = self._person.clicked_at > self._opened or not self._is_app(quartz.front_pid())
        dropped = [
            *(self._saved_focus if chose else []),
            *(self._saved_pointer if self._person.moved_at > self._opened else []),
        ]
        for entry in dropped:
            self._journal.mark_undone(entry)
        if self._saved_focus:
            self._watches.note_own_activation()
        changes.undo(
            self._survey,
            [e for e in (*self._saved_pointer, *self._saved_focus) if e not in dropped],
            self._journal,
        )
