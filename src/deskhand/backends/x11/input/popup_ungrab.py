"""Breaks the grabs of the menus that we open in Qt and Chromium.

Such a menu grabs every pointer. It would swallow the person's next click, and their mouse would steer it.
The server ends the grabs of a window that is unmapped, and both keep a menu that is mapped again at once.
"""

import struct
from collections.abc import Iterator
from contextlib import contextmanager

from deskhand.backends.linux import processes
from deskhand.backends.x11.client import protocol as x
from deskhand.backends.x11.input.changes import Changes

_SELECT_EVENTS, _ALL_MASTERS, _ENTER, _NOTIFY_GRAB = 46, 1, 7, 1


class PopupUngrab:
    """Unmaps and remaps each menu of one app when it grabs a pointer."""

    def __init__(self, changes: Changes, window: int, pid: int) -> None:
        self._changes, self._display, self._window, self._pid = changes, changes.display, window, pid
        self._menus: set[int] = set()

    @contextmanager
    def active(self) -> Iterator[None]:
        """Break the grabs of menus that open during the block."""
        try:
            with self._display.listening(self._on_event):
                yield
        finally:
            for menu in tuple(self._menus):
                self._select(menu, 0)

    def _select(self, menu: int, mask: int) -> None:
        request = struct.pack("=4xIH2xHHI", menu, 1, _ALL_MASTERS, 1, mask)
        self._display.request("XInputExtension", _SELECT_EVENTS, request)

    def _on_event(self, event: bytes) -> None:
        kind, window = x.kind(event), x.words(event)[1]
        if (crossing := x.device_event(event)) and crossing.type == _ENTER:
            if event[18] == _NOTIFY_GRAB and (menu := x.words(event)[5]) in self._menus:
                self._break_grab(menu, crossing.device)
        elif kind == x.DESTROY_NOTIFY:
            self._menus.discard(window)
        elif kind == x.MAP_NOTIFY and event[12] and self._display.same_client(window, self._window):
            self._watch(window)

    def _watch(self, menu: int) -> None:
        # Once the app has ended, the server gives its ids to another program, whose grabs must stay.
        if menu not in self._menus and not processes.has_ended(self._pid):
            self._menus.add(menu)
            self._select(menu, 1 << _ENTER)
            self._break_grab(menu, x.CORE_POINTER)  # its first grab may have come already

    def _break_grab(self, menu: int, pointer: int) -> None:
        display = self._display
        with display.grab_server():
            if display.viewable(menu) and self._changes.is_grabbed(pointer):
                display.core.UnmapWindow(menu)
                display.core.MapWindow(menu)
                # Or the end of its keyboard grab makes the app think that it has lost the focus.
                display.send(self._window, x.focus_event(self._window, True))
