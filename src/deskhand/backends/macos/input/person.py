"""Monitors the person's keyboard and pointer with a listen-only event tap. It stores times, never text."""

import threading
import time
import traceback
from collections.abc import Callable
from typing import Any

from deskhand.backends.macos.input import keycodes
from deskhand.backends.macos.input.events import BUTTONS, MARK
from deskhand.backends.macos.input.layout import Layout
from deskhand.backends.macos.system import grants
from deskhand.backends.macos.system.frameworks import CF, CG, pooled, text_of
from deskhand.backends.macos.system.scale import Scale
from deskhand.concurrency.calls import Call
from deskhand.input import borrowing
from deskhand.model.errors import Code, DeskhandError
from deskhand.model.timeline import ButtonEvent, KeyEvent, MoveEvent, PersonInput, WheelEvent

_PRESSES = ("LeftMouseDown", "RightMouseDown", "OtherMouseDown")
_RELEASES = ("LeftMouseUp", "RightMouseUp", "OtherMouseUp")
_MOTION = ("MouseMoved", "LeftMouseDragged", "RightMouseDragged", "OtherMouseDragged")
_KEYS = ("KeyDown", "KeyUp", "FlagsChanged")
_HELD = keycodes.SHIFT | keycodes.CONTROL | keycodes.OPTION | keycodes.COMMAND
_ECHO_S = 0.1


class Person:
    """Records when the person last moved, clicked or may have switched apps, and calls listeners."""

    def __init__(self, scale: Scale, layout: Layout) -> None:
        self._scale, self._layout = scale, layout
        self._listeners: list[tuple[Callable[[PersonInput], None], bool]] = []
        self._lock = threading.Lock()
        self._tap: Any = None
        self._kinds: dict[int, str] = {}
        self._last_input_at = self.moved_at = self.clicked_at = self.switched_at = self.posted_at = 0.0

    @pooled
    def start_tap(self) -> bool:
        """Start the event tap if need be, and return whether it is running. It is never stopped."""
        with self._lock:
            # Without a grant the tap would be made, and silently get no keys.
            if self._tap is None and (grants.has("Accessibility") or CG.CGPreflightListenEventAccess()):
                names = (*_PRESSES, *_RELEASES, *_MOTION, *_KEYS, "ScrollWheel")
                self._kinds = {getattr(CG, f"kCGEvent{name}"): name for name in names}
                self._tap = CG.CGEventTapCreate(
                    CG.kCGSessionEventTap,
                    CG.kCGHeadInsertEventTap,
                    CG.kCGEventTapOptionListenOnly,
                    sum(1 << kind for kind in self._kinds),
                    self._callback,
                    None,
                )
                if self._tap is not None:
                    threading.Thread(target=self._run, name="event tap", daemon=True).start()
            return self._tap is not None

    @pooled
    def _run(self) -> None:
        source = CF.CFMachPortCreateRunLoopSource(None, self._tap, 0)
        CF.CFRunLoopAddSource(CF.CFRunLoopGetCurrent(), source, CF.kCFRunLoopDefaultMode)
        CF.CFRunLoopRun()

    @pooled
    def _callback(self, _proxy: object, kind: int, event: Any, _context: object) -> None:
        """A listening tap need not return its event, and pyobjc 11 and 12 would never release it."""
        try:
            if kind not in self._kinds:  # macOS reports that it has disabled a slow tap
                CG.CGEventTapEnable(self._tap, True)
            elif CG.CGEventGetIntegerValueField(event, CG.kCGEventSourceUserData) != MARK:
                self._on_event(self._kinds[kind], event)
        except Exception:  # noqa: BLE001 - it would become an Objective-C exception, and end the process
            traceback.print_exc()

    def _on_event(self, kind: str, event: Any) -> None:
        self._last_input_at = now = time.monotonic()
        if kind in _MOTION:
            self.moved_at = now
        elif kind in (*_PRESSES, *_RELEASES):
            self.switched_at = self.clicked_at = now
        elif kind == "FlagsChanged" and self._code(event) in (54, 55):
            self.switched_at = now  # the app switcher acts when Command comes up
        listeners = [hear for hear, pointer in tuple(self._listeners) if pointer or kind in _KEYS]
        if listeners and (heard := (self._key if kind in _KEYS else self._pointer)(kind, event, now * 1000)):
            for hear in listeners:
                hear(heard)

    def _code(self, event: Any) -> int:
        return int(CG.CGEventGetIntegerValueField(event, CG.kCGKeyboardEventKeycode))

    def _key(self, kind: str, event: Any, at_ms: float) -> PersonInput | None:
        code, flags = self._code(event), CG.CGEventGetFlags(event)
        if not (name := self._layout.name(code)):
            return None
        if kind == "FlagsChanged":
            general, side = keycodes.MODIFIERS.get(code, (0, 0))
            sides = sum(bit for other, bit in keycodes.MODIFIERS.values() if other == general)
            # Remote keyboards do not say which side.
            return PersonInput(KeyEvent(at_ms, name, bool(flags & (side if flags & sides else general))))
        if CG.CGEventGetIntegerValueField(event, CG.kCGKeyboardEventAutorepeat):
            return None
        types = kind == "KeyDown" and not flags & (keycodes.COMMAND | keycodes.CONTROL)
        text = text_of(CG.CGEventKeyboardGetUnicodeString(event, 16, None, None)[1]) if types else ""
        return PersonInput(KeyEvent(at_ms, name, kind == "KeyDown"), text if text.isprintable() else "")

    def _pointer(self, kind: str, event: Any, at_ms: float) -> PersonInput | None:
        def field(number: int) -> int:
            return int(CG.CGEventGetIntegerValueField(event, number))

        if kind in _MOTION:
            at = CG.CGEventGetLocation(event)
            return PersonInput(MoveEvent(at_ms, self._scale.point(at.x, at.y)))
        if kind == "ScrollWheel":
            lines = field(CG.kCGScrollWheelEventDeltaAxis2), field(CG.kCGScrollWheelEventDeltaAxis1)
            return PersonInput(WheelEvent(at_ms, *((n < 0) - (n > 0) for n in lines))) if any(lines) else None
        names = (name for name, number in BUTTONS.items() if number == field(CG.kCGMouseEventButtonNumber))
        return next((PersonInput(ButtonEvent(at_ms, name, kind in _PRESSES)) for name in names), None)

    def listen(self, hear: Callable[[PersonInput], None], pointer: bool) -> Callable[[], None]:
        """Call `hear` on the tap's thread until the returned function is called; raises `grant_missing`."""
        if not self.start_tap():
            grants.require("Accessibility")
            raise DeskhandError(
                Code.GRANT_MISSING,
                "macOS does not let Deskhand hear the keyboard.",
                f"Ask the person to grant Input Monitoring to {grants.holder()}.",
            )
        self._listeners.append(entry := (hear, pointer))
        return lambda: self._listeners.remove(entry) if entry in self._listeners else None

    def _idle_s(self) -> float:
        """Use the system's idle time unless our input reset it: it also counts keys in password fields."""
        now, state = time.monotonic(), CG.kCGEventSourceStateHIDSystemState
        idle_s = float(CG.CGEventSourceSecondsSinceLastEventType(state, CG.kCGAnyInputEventType))
        return now - self._last_input_at if abs(now - idle_s - self.posted_at) < _ECHO_S else idle_s

    def _holds_anything(self) -> bool:
        """Whether a modifier or button is down. Any other key repeats, which resets the idle time."""
        state = CG.kCGEventSourceStateHIDSystemState
        buttons = (CG.CGEventSourceButtonState(state, number) for number in range(3))
        return bool(CG.CGEventSourceFlagsState(state) & _HELD) or any(buttons)

    def wait_for_pause(self, pause_s: float, timeout_s: float, call: Call) -> None:
        """Wait until the person has been idle for `pause_s` and holds no modifier or button."""
        self.start_tap()
        borrowing.wait_for_pause(self._idle_s, self._holds_anything, pause_s, timeout_s, call)
