"""Foreground input: the person's own focus and pointer, borrowed through the compositor."""

import math
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

from deskhand.backends.wayland.errors import unsupported
from deskhand.backends.wayland.input import us_layout
from deskhand.backends.wayland.input.channel import DeviceChannel
from deskhand.backends.wayland.input.device_pool import DevicePool
from deskhand.backends.wayland.input.layouts import Keysyms, Layout, NativeLayout, XwaylandLayout
from deskhand.backends.wayland.input.person import Person
from deskhand.backends.wayland.input.remote_desktop import MutterDevices, PortalDevices
from deskhand.backends.wayland.input.virtual_devices import VirtualDevices
from deskhand.backends.wayland.input.watches import Watches
from deskhand.backends.wayland.scene import NATIVE_IDS, Surface
from deskhand.backends.wayland.session import Session, View
from deskhand.backends.wayland.windows import drain_native
from deskhand.backends.x11 import ping
from deskhand.backends.x11.client import ewmh
from deskhand.backends.x11.input.changes import Changes
from deskhand.backends.x11.input.channel import window_gone
from deskhand.concurrency.calls import Call
from deskhand.concurrency.polling import every, soon
from deskhand.input import borrowing
from deskhand.logs import ignoring
from deskhand.model.errors import Code, DeskhandError, menu_closed
from deskhand.model.geometry import Point
from deskhand.model.timeline import InputTarget, KeyEvent, Timeline
from deskhand.ports.platform import Journal

FOCUS = "wayland_focus"
"""The kind of journal entry for a borrowed focus. It is followed by the key of the person's window."""
_ACTIVATION_TIMEOUT_S = 3.0
_PAUSE_AFTER_CONSENT_S = 0.5
_POLL_S = 0.03


@dataclass(frozen=True, slots=True)
class Parts:
    """What the input process lends to each foreground channel."""

    session: Session
    pool: DevicePool
    person: Person
    watches: Watches
    journal: Journal
    x11: Changes | None


def drain(session: Session, window: int | None, pid: int) -> None:
    """Return once an app has handled what the compositor has passed on to it."""
    if window and window not in NATIVE_IDS and (display := session.display):
        if not session.generic:  # Xwayland reads the compositor's events and our ping from two sockets
            drain_native(session, session.xwayland_pid, "Xwayland")
        ping.drain(display, window, pid, f"Window {window}")
    elif pid:
        drain_native(session, pid, f"Window {window}")


class ForegroundChannel(DeviceChannel):
    """Activates the target. Interrupted if the person resumes, the focus is lost or the screen locks."""

    def __init__(self, parts: Parts, aim: InputTarget, interrupt: Callable[[DeskhandError], None]) -> None:
        session, self._parts, self._interrupt = parts.session, parts, interrupt
        before = session.view(fresh=True)
        devices, asked = parts.pool.take()
        super().__init__(session, devices, parts.journal, aim, "")
        self._compositor, self._exit = session.compositor, ExitStack()
        self._previous: Surface | None = None
        self._covers: list[Surface] = []
        self._pointer_was: Point | None = None
        self._stopped: DeskhandError | None = None
        self._events = self._events_seen = 0
        self._on_menu = self._has_pointer = self._key_in_flight = self._punctual = False
        self._exit.callback(parts.pool.put_back)
        try:
            if asked and (was := before.scene.focused):  # the portal's dialog is closing
                soon(lambda: self._focused_key() == was.key, 1)
            if asked:  # their hand is still on the mouse
                parts.person.wait_for_pause(_PAUSE_AFTER_CONSENT_S, _ACTIVATION_TIMEOUT_S, Call())
            if aim.window_id:
                self._activate(aim.window_id)
            parts.person.own_input_arrived()
            self._began_at = time.monotonic()
            self._device_input = (
                self._compositor.seat().device_input if self._compositor.name == "gnome" else 0
            )
            self._exit.enter_context(every(_POLL_S, self._look_for_person))
        except BaseException:
            self.close()
            raise

    def _focused_key(self) -> str:
        return focused.key if (focused := self._session.view(fresh=True).scene.focused) else ""

    def _has_focus(self, view: View, or_its_app: bool) -> bool:
        window, focused = self._aim.window_id or 0, view.scene.focused
        if self._session.generic and window not in NATIVE_IDS:
            return bool(
                self._session.display and self._session.display.active_window() == window and not focused
            )
        if not (focused and (target := view.surfaces.get(window)) and focused.key == target.key):
            mine = (
                focused and focused.pid == self._aim.pid and focused.key != getattr(self._previous, "key", "")
            )
            return bool(focused and mine and (or_its_app or focused.kind == "popup"))
        return True

    def _activate(self, window: int) -> None:
        session, view = self._session, self._session.view(fresh=True)
        target, previous = view.surfaces.get(window), view.scene.focused
        if self._has_focus(view, False) and not (target and view.scene.covers(target, target.content)):
            return
        if session.generic:
            raise unsupported(
                "On this compositor the focus cannot be borrowed and given back.",
                "Ask the person to switch to the window first.",
            )
        if not target:
            raise window_gone(window)
        if self._aim.borrow and previous and not self._previous and previous != target:
            self._previous, self._covers = previous, view.scene.above(target)
            self._journal.record((FOCUS, previous.key))
        self._parts.watches.we_took(pointer=False)
        self._compositor.manage(target, "focus")
        if not soon(lambda: self._has_focus(session.view(fresh=True), True), _ACTIVATION_TIMEOUT_S):
            raise borrowing.not_activated(f"The compositor did not give window {window} the focus.")
        drain(session, window, self._aim.pid)

    def _sent(self) -> None:
        self._events += 1

    def _person_resumed(self) -> bool:
        """Idle time shows their input only between ours, and not while the compositor repeats a key."""
        person, events, at = self._parts.person, self._events, self._at
        repeating = bool(self._keys_down) and not isinstance(self._devices, VirtualDevices)
        quiet = events == self._events_seen and not events % 2
        if not quiet or repeating:
            self._devices.sync()
            person.own_input_arrived()
            self._events_seen = events
        resumed = (
            quiet and not repeating and person.gave_input(self._began_at, lambda: events == self._events)
        )
        if self._compositor.name in ("gnome", "kde"):
            seat = self._compositor.seat()
            if seat.device_input != self._device_input:
                return True
            if quiet and at and seat.pointer and self._at:
                resumed |= (
                    max(abs(seat.pointer.x - at.x), abs(seat.pointer.y - at.y)) > 2 and not self._warps()
                )
        return resumed and events == self._events

    def _warps(self) -> bool:
        """An X11 app, such as a game, may move the pointer by itself."""
        return bool(self._aim.window_id and self._aim.window_id not in NATIVE_IDS)

    def _look_for_person(self) -> None:
        try:
            view = self._session.view()
            if self._person_resumed():
                raise borrowing.person_resumed()
            holding = self._keys_down and self._aim.window_id and view.scene.focused
            if holding and not self._has_focus(self._session.view(fresh=True), True):
                raise borrowing.focus_lost(self._aim.window_id)
        except DeskhandError as error:
            if not self._stopped and error.code is not Code.DISPLAY_NOT_RESPONDING:
                self._stopped = error
                self._interrupt(error)

    def _check_before_press(self, key: bool) -> None:
        if self._stopped:
            raise self._stopped
        view, window = self._session.view(fresh=True), self._aim.window_id
        # A chord may go on into a dialog that the one before it opened; text may not.
        if window and not self._has_focus(view, not (key and self._typing)):
            raise borrowing.focus_lost(window)
        if window and not key:
            if not soon(self._over_app, 0.3):
                raise borrowing.stays_covered(window)
            if self._on_menu and not self._has_menu():
                raise menu_closed()
            self._on_menu = False

    def _over_app(self) -> bool:
        if self._session.generic:
            return True
        at = self._at
        if self._compositor.name != "sway":
            self._devices.sync()
            seat = self._compositor.seat()
            if seat.over_shell or (at and seat.pointer != at):
                return False
            at = seat.pointer
        top = at and self._session.view(fresh=True).scene.at(at)
        if not at or (top and top.pid == self._aim.pid):
            return True
        # Not every compositor lists menus, which may reach beyond their window.
        return self._has_menu() and self._compositor.name != "gnome"

    def _has_menu(self) -> bool:
        window, display = self._aim.window_id or 0, self._session.display
        if window not in NATIVE_IDS and display:
            return bool(ewmh.popups(display, window))
        surfaces = self._session.view().scene.surfaces
        return any(each.kind == "popup" and each.pid == self._aim.pid for each in surfaces)

    def retarget(self, aim: InputTarget) -> bool:
        """Activate the new target with keys still down. False for a window of another app."""
        if not borrowing.can_keep_keys_down(self._aim, aim):
            return False
        self._aim = aim
        if aim.window_id:
            self._activate(aim.window_id)
        return True

    def _choose_layout(self) -> Layout:
        session, changes, devices = self._session, self._parts.x11, self._devices
        if isinstance(devices, VirtualDevices):
            return devices
        if not changes or session.generic:
            if isinstance(devices, MutterDevices | PortalDevices):
                return Keysyms()
            raise unsupported(
                "The keyboard layout is read from Xwayland.", "Pass DISPLAY in the client's config."
            )
        if (focused := session.view().scene.focused) and focused.x11:
            return (
                self._layout
                if isinstance(self._layout, XwaylandLayout)
                else XwaylandLayout(changes, self._keys_down)
            )
        seat = self._compositor.seat()
        if self._compositor.name == "kde":
            seat = seat._replace(caps_lock=self._parts.pool.caps_lock_is_on())
        return NativeLayout(changes.xkb.keymap(), seat)

    def begin(self, timeline: Timeline, start: Point | None) -> None:
        """Refuse what cannot be typed or pointed at. Put the pointer in the window if it must be there."""
        if self._stopped:
            raise self._stopped
        window, self._on_menu = self._aim.window_id, timeline.on_menu and self._compositor.name != "sway"
        self._punctual = timeline.punctual
        if any(isinstance(event, KeyEvent) for event in timeline.events):
            self._layout = self._choose_layout()
            self._layout.check(timeline, "both")
        points = not all(isinstance(event, KeyEvent) for event in timeline.events)
        if points and self._session.generic and window and window in NATIVE_IDS:
            raise unsupported(
                "This compositor does not tell where a native window is.",
                "Act on its elements by target, or use x and y on a screenshot of the whole desktop.",
            )
        nudged = self._has_pointer and not self._at  # which has left it somewhere in the window
        if window and borrowing.acts_in_place(timeline) and not nudged:
            ours = self._at and self._session.view().to_pixels(self._at)
            if place := borrowing.place_within(self.window_bounds(), ours, start):
                self.move(place)

    def key(self, code: int, down: bool) -> None:
        """GNOME passes keys through IBus but modifiers straight on, so a modifier waits for the key."""
        is_modifier = code in us_layout.MODIFIERS
        if is_modifier and self._key_in_flight and self._compositor.name == "gnome" and not self._punctual:
            with ignoring(DeskhandError):  # a release must go out whatever happens
                for _ in range(2):
                    self.sync()
                    drain(self._session, self._aim.window_id, self._aim.pid)
        super().key(code, down)
        self._key_in_flight = not is_modifier

    def _take_pointer(self) -> None:
        if not self._has_pointer and self._aim.borrow:
            self._sent()  # on sway, finding the pointer counts as input
            self._pointer_was = self._compositor.seat().pointer
            self._sent()
        self._has_pointer = True
        self._parts.watches.we_took(pointer=True)

    def move(self, to: Point) -> None:
        """Move the person's pointer."""
        self._take_pointer()
        if self._on_menu:  # KWin reports no motion with an entry, and GTK 3 selects an item only by motion
            super().move(Point(to.x - math.ceil(self._scale), to.y))
        super().move(to)

    def nudge(self, dx: int, dy: int) -> None:
        """Move the person's pointer by relative motion."""
        self._take_pointer()
        super().nudge(dx, dy)

    def sync(self, thorough: bool = False) -> None:
        """Return once the compositor has passed our input on."""
        self._events += thorough
        try:
            self._devices.sync(thorough)
        finally:
            self._events += thorough

    def finish(self) -> list[str]:
        """Restore the keymap. If the focus is borrowed, wait for the app, and note an open menu."""
        self.sync()
        self._parts.person.own_input_arrived()
        self._session.changed()
        if self._layout:
            self._layout.finish()
        if not (self._aim.window_id and self._aim.borrow) or self._stopped or self._keys_down:
            return []
        with ignoring(DeskhandError):
            drain(self._session, self._aim.window_id, self._aim.pid)
            self._compositor.settle()  # a native menu is shown once the compositor has answered the app
            drain(self._session, self._aim.window_id, self._aim.pid)
        self._session.changed()
        return [borrowing.MENU_NOTE] * self._has_menu()

    def rest(self, idle_s: float, hover: bool) -> float | None:
        """Keep a borrowed focus for a while if the app has a menu open, which losing it would close."""
        return (
            borrowing.keep_open_for_menu(idle_s, self._has_menu)
            if self._previous and not self._stopped
            else None
        )

    def _give_back(self) -> None:
        """What the person has changed meanwhile stays: the pointer's place, and their choice of window."""
        session, view = self._session, self._session.view(fresh=True)
        still_ours = not view.scene.focused or self._has_focus(view, True)
        self._devices.sync(thorough=bool(self._previous and self._events))  # or a late key would be theirs
        moved_by_person = self._stopped and (self._compositor.seat().pointer or self._at) != self._at
        if self._pointer_was and not moved_by_person:
            self._devices.move(self._pointer_was)
            self._devices.sync()
        if self._previous and still_ours and (previous := view.scene.get(self._previous.key)):
            for cover in self._covers:
                with ignoring(DeskhandError):
                    self._compositor.manage(cover, "raise")
            self._compositor.manage(previous, "focus")
            soon(lambda: self._focused_key() == previous.key, _ACTIVATION_TIMEOUT_S)
        if self._events:
            self._parts.person.own_input_arrived()
        session.changed()

    def close(self) -> None:
        """Restore the borrowed pointer position, stacking order and focus."""
        self._interrupt = lambda _: None
        with self._exit, ignoring(DeskhandError):
            if self._layout:
                self._layout.finish()
            self._give_back()
        if self._previous:
            self._journal.mark_undone((FOCUS, self._previous.key))
