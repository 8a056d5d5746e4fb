"""Makes an app believe that it has the focus, and that our devices are the ones to grab."""

from contextlib import ExitStack, suppress
from functools import lru_cache

from deskhand.backends.linux import processes
from deskhand.backends.x11 import ping
from deskhand.backends.x11.client import ewmh
from deskhand.backends.x11.client import protocol as x
from deskhand.backends.x11.client.display import Display, XError
from deskhand.backends.x11.input import focus_proxies
from deskhand.backends.x11.input.changes import Changes
from deskhand.backends.x11.input.popup_ungrab import PopupUngrab
from deskhand.model.errors import PERSON_IN_SAME_APP, RouteUnavailable
from deskhand.model.timeline import ButtonEvent, KeyEvent, Timeline
from deskhand.ports.platform import Entry

# Time for the app to act on the last event, and to open a menu, before our devices leave it.
_LINGER_S = 0.4
_HOVER_S = 15
# Web pages close their menus on blur, so the synthetic focus lasts until the agent's next snapshot.
_FOCUS_S = 30
_MENU_S = 120
_RECHECK_S = 0.5
_ONE_FOCUS = ("qt", "tk")


@lru_cache(maxsize=256)
def _load_keymap(changes: Changes, window: int, pid: int) -> None:
    """GTK reads the keymap when it first needs it, and asks the same keyboard ever after.

    If that were ours, the app would die at the first change of layout after we had gone.
    """
    changes.xkb.announce_state(window)
    ping.drain(changes.display, window, pid, f"Window {window}")


def _starts_with_key(timeline: Timeline) -> bool:
    return isinstance(next(iter(timeline.events), None), KeyEvent)


class SyntheticFocus:
    """Sends one window a FocusIn and sets its app's client pointer. Both are journaled."""

    def __init__(self, changes: Changes, window: int, pointer: int) -> None:
        self._changes, self._window, self._pointer = changes, window, pointer
        self._devices: list[Entry] = []
        self._focus: list[Entry] = []
        self._popup_ungrab: ExitStack | None = None
        self._pid = changes.display.pid(window)
        self.toolkit = processes.toolkit(self._pid)
        self._java = self.toolkit == "java"
        self._listener = focus_proxies.proxy_of(changes.display, window) if self._java else window

    def _would_divert_keys(self) -> bool:
        """Whether the person is in another window of an app that has one focus for all of them."""
        display, window = self._changes.display, self._window
        if self.toolkit not in _ONE_FOCUS or not display.same_client(
            active := display.active_window(), window
        ):
            return False
        if active not in ewmh.stacking(display):  # Openbox still names a closed window, whose ids are reused
            return False
        return {active, *ewmh.owners(display, active)}.isdisjoint({window, *ewmh.owners(display, window)})

    def take(self, timeline: Timeline) -> None:
        """Make our pointer the app's client pointer, and send the FocusIn. Called for each timeline."""
        changes, display, window = self._changes, self._changes.display, self._window
        if self._would_divert_keys():  # they went there after the route was chosen
            if all(isinstance(each, KeyEvent | ButtonEvent) and not each.down for each in timeline.events):
                return
            raise RouteUnavailable.because(PERSON_IN_SAME_APP)
        if not self._devices:
            if self.toolkit.startswith("gtk"):
                _load_keymap(changes, window, self._pid)
            self._devices = [changes.record("client_pointer", window, self._pointer)]
        # Otherwise the menus of GTK 4 and Qt grab the person's keyboard. Another agent may have been here.
        changes.xinput.XISetClientPointer(window, self._pointer)
        # Otherwise Qt raises itself, and no toolkit says which of its widgets has the focus. A window that
        # really has it is told too: an app has one idea of its focus, which our keyboard's events also end.
        had_focus, self._focus = bool(self._focus), [changes.record("sent_focus", self._listener)]
        if self._java:
            self._devices += focus_proxies.withdraw(changes, window)
        display.send(self._listener, x.focus_event(self._listener, True))
        # Qt acts on that only after the events that came with it, and at a press would ask for the focus.
        if self.toolkit in ("qt", "java"):
            ping.drain(display, window, self._pid, f"Window {window}")
        # LibreOffice passes the focus on only once it is idle, and an embedded chart loses a key until then.
        elif self.toolkit == "libreoffice" and not had_focus and _starts_with_key(timeline):
            ping.wait_for_main_loop(display, window, self._pid, f"Window {window}")
        if (
            self.toolkit in ("qt", "chromium")
            and not self._popup_ungrab
            and display.active_window() != window
        ):
            self._popup_ungrab = ExitStack()
            self._popup_ungrab.enter_context(PopupUngrab(changes, window, self._pid).active())
        display.sync()

    def renew(self, connection: Display) -> None:
        """Resend FocusIn to Tk before each key and before our pointer leaves, on that input's connection.

        Any keyboard grab makes Tk think that it has the focus by way of a pointer. Once a pointer leaves
        or is grabbed, Tk then drops all keys, and takes the focus from whichever keyboard it is given.
        """
        if self._focus and self.toolkit == "tk":
            connection.send(self._window, x.focus_event(self._window, True))

    def devices_needed_s(self, idle_s: float, hover: bool) -> float:
        """How much longer our devices should stay with the app, as far as can be said now."""
        if not self._devices:
            return 0
        if self._java:  # the person cannot focus it meanwhile. It draws most menus within its window.
            if idle_s < _LINGER_S:
                return _LINGER_S - idle_s
            return _RECHECK_S if idle_s < _MENU_S and self._changes.is_grabbed(self._pointer) else 0
        if (left := (_HOVER_S if hover else _LINGER_S) - idle_s) > 0:
            return left
        return _RECHECK_S if idle_s < _MENU_S and ewmh.popups(self._changes.display, self._window) else 0

    def focus_needed_s(self, idle_s: float) -> float | None:
        """How many more seconds the synthetic focus should last; None if it can end."""
        return _FOCUS_S - idle_s if self._focus and idle_s < _FOCUS_S else None

    def return_devices(self) -> None:
        """Restore the app's client pointer, and stop breaking its menus' grabs."""
        if self._popup_ungrab:
            self._popup_ungrab.close()
            self._popup_ungrab = None
        if self._java:  # while it thinks that it has the focus, it may ask for it at any time
            self._changes.undo(self._focus)
            self._focus = []
        elif self._devices:
            self._resend_real_focus()
        self._changes.undo(self._devices)
        self._devices = []

    def _resend_real_focus(self) -> None:
        """Or the person's own window could be left with no caret, and in Qt with no shortcuts."""
        display = self._changes.display
        if display.same_client(active := display.active_window(), self._window):
            display.send(active, x.focus_event(active, True))
            display.flush()

    def close(self) -> None:
        """Restore the client pointer, and send a FocusOut unless that would disturb someone."""
        self.return_devices()
        if self._focus:
            with self._changes.display.grab_server():
                with suppress(XError):
                    if self._must_keep_focus():
                        self._changes.forget(*self._focus.pop())
                self._changes.undo(self._focus)
        self._focus = []

    def _must_keep_focus(self) -> bool:
        changes = self._changes
        # Another agent is working here, and its menu would close. It will send the FocusOut itself.
        if changes.xinput.XIGetClientPointer(self._window).reply().deviceid != x.CORE_POINTER:
            return True
        # Qt answers a FocusOut on a window that a modal dialog blocks by taking the real focus for that.
        return self.toolkit == "qt" and ewmh.blocked(changes.display, self._window)
