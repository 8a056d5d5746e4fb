"""Any other compositor, and GNOME without the extension: what AT-SPI and the portals can tell."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from deskhand.backends.linux import processes
from deskhand.backends.linux.atspi import vocabulary as spi
from deskhand.backends.linux.atspi.connections import AppConnections
from deskhand.backends.linux.atspi.placement import valid
from deskhand.backends.linux.atspi.vocabulary import attribute, method
from deskhand.backends.wayland.client import screencopy
from deskhand.backends.wayland.client.bus import Bus
from deskhand.backends.wayland.client.outputs import Outputs
from deskhand.backends.wayland.client.pointer_probe import find_pointer
from deskhand.backends.wayland.client.portal import Portal
from deskhand.backends.wayland.client.wire import Wire
from deskhand.backends.wayland.compositors import gnome
from deskhand.backends.wayland.compositors.adapter import FocusChange, GuardedApp, Seat
from deskhand.backends.wayland.errors import needs_setup, screen_locked, unsupported
from deskhand.backends.wayland.scene import Scene, Surface
from deskhand.backends.x11.client import ewmh
from deskhand.backends.x11.client.display import Display
from deskhand.logs import ignoring
from deskhand.model.errors import DeskhandError
from deskhand.model.geometry import Rect
from deskhand.model.keys import Chord

if TYPE_CHECKING:
    from PIL.Image import Image

NAME = "wayland"
_ACTIVE, _MODAL = 1, 16


class Generic:
    """Implements `Compositor` as far as that goes. Its scene has native windows only, all at the origin."""

    name = NAME

    def __init__(
        self, environment: Mapping[str, str], bus: Bus, wire: Wire, outputs: Outputs, display: Display | None
    ) -> None:
        self.on_focus: Callable[[FocusChange], None] = lambda _: None
        self._environment, self._bus, self._wire, self._outputs = environment, bus, wire, outputs
        self._display, self._is_gnome = (
            display,
            bool(wire.offered("gtk_shell1")) and bus.has("org.gnome.Shell"),
        )
        self._connections = AppConnections(environment, str)

    def _lacks(self, what: str) -> DeskhandError:
        if self._is_gnome:
            return needs_setup(what, "gnome")
        return unsupported(f"{what} is not possible on this compositor.")

    def _windows_of(self, pid: int, app: str) -> list[Surface]:
        found = []
        for connection in self._connections.of_process(pid, app):
            children = connection.call(method(spi.ROOT, "Accessible", "GetChildren")) or ()
            for path, title, extents, bits in connection.ask(
                [path for _, path in children],
                lambda path: attribute(path, "Accessible", "Name"),
                lambda path: method(path, "Component", "GetExtents", "u", spi.WINDOW_COORDINATES),
                lambda path: method(path, "Accessible", "GetState"),
            ):
                if title and bits and spi.has(bits[0], spi.State.VISIBLE) and valid(extents):
                    area, key = Rect(0, 0, *extents[2:]), f"{connection.name}{path}"
                    focused, modal = (bool(bits[0] >> state & 1) for state in (_ACTIVE, _MODAL))
                    found.append(
                        Surface(key, pid, app, title, area, area, area, focused=focused, modal=modal)
                    )
        return found

    def scene(self) -> Scene:
        """The top-level elements of the apps that have no X11 window. An app that is frozen is left out."""
        if self._is_gnome and gnome.is_locked(self._bus):
            raise screen_locked()
        display, surfaces = self._display, list[Surface]()
        skipped = {self._wire.pid, *(map(display.pid, ewmh.stacking(display)) if display else ())}
        with ignoring(DeskhandError):
            for pid in self._connections.pids() - skipped:
                with ignoring(DeskhandError):
                    surfaces += self._windows_of(pid, found.name if (found := processes.stat(pid)) else "")
        return Scene(tuple(sorted(surfaces, key=lambda each: (each.focused, each.key))))

    def seat(self) -> Seat:
        """The pointer, where the compositor has layer surfaces."""
        return Seat(find_pointer(self._environment), group=None)

    def manage(self, surface: Surface, verb: str) -> None:
        """Refused."""
        raise self._lacks("Managing a native window")

    def place(self, surface: Surface, frame: Rect) -> None:
        """Refused."""
        raise self._lacks("Moving a native window")

    def keep_painting(self, surface: Surface) -> bool:
        """Nothing can be done."""
        return False

    def picture(self, surface: Surface) -> tuple["Image", Rect]:
        """Refused: where the window is on the screen is not known."""
        if self._is_gnome:
            raise needs_setup("A picture of one native window", "gnome")
        raise unsupported(
            "A picture of one native window is not possible on this compositor.",
            "Take a screenshot with no window, which shows the whole desktop.",
        )

    @cached_property
    def _screen(self) -> Callable[[Rect], "Image"]:
        if self._wire.offered(screencopy.INTERFACE):
            return screencopy.Screencopy(self._wire, self._outputs).read
        portal = Portal(self._bus)
        return lambda _: portal.screenshot()

    def screen(self, area: Rect) -> "Image":
        """Through wlr-screencopy, or else the portal."""
        return self._screen(area)

    def guard(self, apps: list[GuardedApp]) -> None:
        """There is no guard."""

    def settle(self) -> None:
        """A round trip is all that can be had."""
        self._wire.sync()

    def bind(self, chords: Mapping[str, Chord], pressed: Callable[[str], None]) -> None:
        """Refused."""
        raise self._lacks("A global shortcut")

    def close(self) -> None:
        """Disconnect from the apps."""
        self._connections.close()
