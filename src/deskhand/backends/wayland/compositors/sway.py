"""sway, through its IPC socket and the protocols of wlroots."""

import json
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from deskhand.backends.linux import processes
from deskhand.backends.wayland.client.outputs import Outputs
from deskhand.backends.wayland.client.pointer_probe import find_pointer
from deskhand.backends.wayland.client.screencopy import Screencopy
from deskhand.backends.wayland.client.wire import Wire
from deskhand.backends.wayland.compositors import sway_ipc
from deskhand.backends.wayland.compositors.adapter import FocusChange, GuardedApp, Seat
from deskhand.backends.wayland.compositors.scripted import spelled
from deskhand.backends.wayland.compositors.sway_guard import SwayGuard
from deskhand.backends.wayland.compositors.sway_seat import SwaySeat
from deskhand.backends.wayland.errors import screen_locked, unsupported
from deskhand.backends.wayland.scene import Scene, Surface
from deskhand.logs import ignoring
from deskhand.model.errors import Code, DeskhandError
from deskhand.model.geometry import Rect
from deskhand.model.keys import Chord
from deskhand.model.keysyms import keysyms

if TYPE_CHECKING:
    from PIL.Image import Image

_MODIFIERS = {"Control": "Ctrl", "Alt": "Mod1", "Shift": "Shift", "Super": "Mod4"}
_LOCKERS = ("swaylock", "gtklock", "hyprlock", "waylock")
_REBIND = "deskhand rebind"


def _locker_runs() -> bool:
    pids = (int(entry.name) for entry in Path("/proc").iterdir() if entry.name.isdecimal())
    return any((found := processes.stat(pid)) and found.name.startswith(_LOCKERS) for pid in pids)


def _binding(chord: Chord) -> str:
    *modifiers, key = spelled(chord, _MODIFIERS)
    # A character's name, since one such as ";" would end the command.
    name = next((name for name, each in keysyms().items() if each.character == key), key)
    return "+".join((*modifiers, name))


def _by(amount: int, more: str, less: str) -> list[str]:
    return [f"{more if amount > 0 else less} {abs(amount)} px"] if amount else []


class Sway:
    """Implements `Compositor`."""

    name = "sway"

    def __init__(self, environment: Mapping[str, str], path: Path, wire: Wire, outputs: Outputs) -> None:
        self.on_focus: Callable[[FocusChange], None] = lambda _: None
        self.folder = Path(environment["XDG_RUNTIME_DIR"], f"deskhand-sway-{wire.pid}")
        """For what the processes on this run of sway share."""
        self._environment, self._wire, self._screencopy = environment, wire, Screencopy(wire, outputs)
        self._guard: SwayGuard | None = None
        self._bindings: dict[str, str] = {}
        self._pressed: Callable[[str], None] = lambda _: None
        self._lock, self._subscribed = threading.Lock(), False
        self.ipc = sway_ipc.Ipc(path, wire.pid, self._on_event)
        self.second_seat = SwaySeat(self.ipc, self.folder)

    def _subscribe(self) -> None:
        if not self._subscribed:
            self.ipc.ask(sway_ipc.SUBSCRIBE, json.dumps(["window", "workspace", "binding", "tick"]))
            self._subscribed = True

    def _on_event(self, kind: int, event: Any) -> None:
        reloaded = kind == sway_ipc.WORKSPACE_EVENT and event["change"] == "reload"
        if reloaded or (kind == sway_ipc.TICK_EVENT and event["payload"] == _REBIND):
            for keys in self._bindings:
                self.ipc.post(f"bindsym --no-warn --locked --inhibited {keys} nop deskhand {keys}")
        if kind == sway_ipc.BINDING_EVENT:
            if name := self._bindings.get(event["binding"]["command"].removeprefix("nop deskhand ")):
                self._pressed(name)
        elif self._guard and reloaded:
            self._guard.add_rules()
        elif self._guard and kind == sway_ipc.WINDOW_EVENT:
            self._guard.hear(event["change"], event["container"])
        elif self._guard and kind == sway_ipc.WORKSPACE_EVENT and event["change"] == "focus":
            self._guard.left_windows()

    def scene(self) -> Scene:
        """The windows of the tree. sway does not say that it is locked, but then nothing has the focus."""
        tree = self.ipc.ask(sway_ipc.GET_TREE)
        if not any(node["focused"] for node in sway_ipc.descendants(tree)) and _locker_runs():
            raise screen_locked()
        return Scene(tuple(sway_ipc.surfaces(tree)))

    def seat(self) -> Seat:
        """Only the pointer: our keyboard has a layout of its own."""
        return Seat(find_pointer(self._environment))

    def manage(self, surface: Surface, verb: str) -> None:
        """Run the command for the verb. sway has no minimised or maximised windows."""
        if verb in ("minimize", "maximize"):
            raise unsupported(f"sway does not {verb} windows.", "Use the window as it is, or resize it.")
        if verb == "focus" and self._guard:
            self._guard.allow(int(surface.key))
        if verb == "focus" and (focused := self.scene().focused) and focused.key != surface.key:
            # Going straight to another window closes a menu too late: its grab has kept the keyboard.
            self.ipc.run("focus parent")
        commands = {"focus": "focus", "release": "focus", "close": "kill"}
        if verb == "restore" and surface.hidden:
            commands[verb] = "move container to workspace current"
        if verb in commands:
            self.ipc.run(f"[con_id={surface.key}] {commands[verb]}")

    def place(self, surface: Surface, frame: Rect) -> None:
        """Move and resize a floating window. A tiled one is left alone, since its neighbours would move."""
        nodes = sway_ipc.descendants(self.ipc.ask(sway_ipc.GET_TREE))
        if any(str(node["id"]) == surface.key and node["type"] == "floating_con" for node in nodes):
            dx, dy, wider, taller = (new - old for new, old in zip(frame, surface.frame, strict=True))
            steps = [
                *_by(wider, "resize grow right", "resize shrink right"),
                *_by(taller, "resize grow down", "resize shrink down"),
                *_by(dx, "move right", "move left"),
                *_by(dy, "move down", "move up"),
            ]
            self.ipc.run(f"[con_id={surface.key}] {', '.join(steps) or 'nop'}")

    def keep_painting(self, surface: Surface) -> bool:
        """A window that can be captured at all is on the screen, and paints. sway counts no paints."""
        return False

    def picture(self, surface: Surface) -> tuple["Image", Rect]:
        """The window's part of the screen. Raises unless all of that shows the window."""
        picture, scene = self._screencopy.read(surface.content), self.scene()
        if (now := scene.get(surface.key)) and now.content == surface.content:
            if not scene.covers(now, now.content):
                return picture, surface.content
            raise DeskhandError(
                Code.CAPTURE_FAILED,
                "sway gives no picture of a native window that another one covers.",
                'Take a snapshot, call manage_window(action="focus"), or open the app with launch_app.',
            )
        raise DeskhandError(Code.CAPTURE_FAILED, "The window moved during the capture.", "Try again.")

    def screen(self, area: Rect) -> "Image":
        """Every output."""
        return self._screencopy.read(area)

    def start_guard(self) -> SwayGuard:
        """The guard, which is switched off until `guard` gives it an app."""
        with self._lock:
            if not self._guard:
                self._subscribe()
                nodes = sway_ipc.descendants(self.ipc.ask(sway_ipc.GET_TREE))
                focused = next((node for node in nodes if node["focused"] and node.get("shell")), None)
                self._guard = SwayGuard(self.ipc, self.folder, focused, lambda change: self.on_focus(change))
            return self._guard

    def guard(self, apps: list[GuardedApp]) -> None:
        """Switch the guard. The round trip follows the events that came before it."""
        self.start_guard().guard(apps)
        self.ipc.run("nop")

    def settle(self) -> None:
        """sway passes input on as it reads it, so a round trip is enough."""
        self._wire.sync()

    def bind(self, chords: Mapping[str, Chord], pressed: Callable[[str], None]) -> None:
        """Bind the chords to a command that does nothing. Every subscriber hears of it."""
        self._bindings, self._pressed = {_binding(chord): name for name, chord in chords.items()}, pressed
        with self._lock:
            self._subscribe()
        self.ipc.ask(sway_ipc.SEND_TICK, _REBIND)
        self.ipc.run("nop")

    def close(self) -> None:
        """Switch the guard off, and unbind the chords. Any other server then binds them again."""
        bindings, self._bindings = self._bindings, {}
        with ignoring(DeskhandError):
            if self._guard:
                self._guard.close()
            for keys in bindings:
                self.ipc.post(f"unbindsym --locked --inhibited {keys}")
            self.ipc.ask(sway_ipc.SEND_TICK, _REBIND if bindings else "")
        self.ipc.close()
