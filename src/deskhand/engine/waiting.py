"""The `wait` tool's conditions. Each is looked at again when the app or the desktop reports a change."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, get_args

from deskhand.model import limits
from deskhand.model.calls import Call
from deskhand.model.elements import Element
from deskhand.model.errors import Code, DeskhandError, brief, invalid, unknown_name
from deskhand.model.geometry import Rect
from deskhand.model.selectors import Region, parse_selector
from deskhand.model.windows import WindowInfo
from deskhand.perception.places import place_in

if TYPE_CHECKING:
    from deskhand.engine.session import Session
    from deskhand.engine.targets import Found

Until = Literal["time", "visible", "gone", "enabled", "value", "stable", "changed"]

DEFAULT_TIMEOUT_MS = 5_000
_STABLE_MS = 300
_BLINK_S = 1.5
"""What looks like a block caret, and stays for longer than this, is something else."""
_ABSENT = (
    Code.WINDOW_NOT_FOUND,
    Code.WINDOW_CLOSED,
    Code.WINDOW_HIDDEN,
    Code.STALE_REF,
    Code.TARGET_NOT_FOUND,
)

Facts = dict[str, Any]


def _milliseconds(value: str) -> float:
    try:
        limits.DURATION_MS.check(float(value))
    except ValueError:
        raise invalid(f"value must be a number of milliseconds here; got {brief(value)}.") from None
    return float(value)


def _sleep(duration_ms: float, call: Call) -> None:
    end = time.monotonic() + duration_ms / 1000
    while (left := end - time.monotonic()) > 0:
        call.sleep(min(left, 0.25))
        call.report(min(duration_ms, duration_ms - (end - time.monotonic()) * 1000), duration_ms, "ms waited")


class Wait:
    def __init__(
        self,
        until: Until,
        window: str | int | None,
        target: str | None,
        value: str | None,
        timeout_ms: int | None,
    ) -> None:
        if until not in get_args(Until):
            raise unknown_name("until", until, get_args(Until))
        limits.DURATION_MS.check(timeout_ms or 0)
        if until in ("visible", "gone") and target is None and window is None:
            raise invalid(f"Waiting until {until} needs a target or a window.")
        if until in ("enabled", "value") and target is None:
            raise invalid(f"Waiting until {until} needs a target.")
        if until == "value" and value is None:
            raise invalid("Waiting until value needs the value.")
        if target is not None:
            parse_selector(target)
        self.until, self._window, self._target, self._value = until, window, target, value
        self.timeout_ms = float(DEFAULT_TIMEOUT_MS if timeout_ms is None else timeout_ms)
        if until == "time":
            self.timeout_ms = _milliseconds(value) if value else 1000 if timeout_ms is None else timeout_ms
        self._last, self._was_in_tree = "", False

    def run(self, session: Session, call: Call) -> Facts:
        scene, looking = session.scene, session.looking
        self._scene, self._targets, self._looking = scene, session.targets, looking
        timeout_s, start = self.timeout_ms / 1000, time.monotonic()
        facts: Facts | None = {"ok": True}
        if self.until == "time":
            _sleep(self.timeout_ms, call)
        elif self.until == "stable":
            quiet_s = (_milliseconds(self._value) if self._value else _STABLE_MS) / 1000
            still = looking.wait_until_stable(self._named(), quiet_s, timeout_s, call, self._area())
            facts = {"ok": True} if still else None
            self._last = "The picture kept changing."
        else:
            check = self._changed() if self.until == "changed" else self._holds
            # A window that is not there yet cannot be listened to; wait for it first.
            if self._window is not None and self.until != "gone":
                scene.until(self._present, timeout_s, call)
            left_s = timeout_s - (time.monotonic() - start)
            self._pixels = self._targets.patience(self._present(), left_s)
            facts = scene.until(check, left_s, call, self._present(), self.until == "changed")
        if not facts:
            raise DeskhandError(
                Code.TIMEOUT,
                f"Waited {self.timeout_ms:g} ms until {self.until}. {self._last}".strip(),
                "Take a snapshot to see why, or wait again with a larger timeout_ms.",
            )
        waited_ms = (time.monotonic() - start) * 1000
        for listener in tuple(session.waits):
            listener(self.until, self._present(), self._target, self._value, waited_ms)
        return facts | {"waited_ms": round(waited_ms)}

    def _named(self) -> WindowInfo | None:
        return (
            self._targets.home_of(self._target) if self._window is None else self._scene.shown(self._window)
        )

    def _present(self) -> WindowInfo | None:
        try:
            return self._named()
        except DeskhandError as error:
            if error.code not in _ABSENT:
                raise
            return None

    def _facts(self, found: Found) -> Facts:
        element = found.element
        facts = {
            "ok": True,
            "ref": self._scene.refs.name(found.identity),
            "role": element.role,
            "name": element.name[:200],
        }
        return facts if element.value is None else facts | {"value": element.value[:500]}

    def _holds(self) -> Facts | None:
        try:
            return self._look()
        except DeskhandError as error:
            # An app that is starting, busy or closing says nothing either way.
            if error.code not in (*_ABSENT, Code.NO_TREE, Code.APP_NOT_RESPONDING):
                raise
            if self.until != "gone" and error.code in (Code.STALE_REF, Code.WINDOW_CLOSED):
                raise
            self._last = error.message
            return {"ok": True} if self.until == "gone" and error.code in _ABSENT else None

    def _look(self) -> Facts | None:
        window = self._named()
        if self._target is None:
            self._last = "The window is still there."
            return (
                {"ok": True, "window": self._scene.describe(window)}
                if window and self.until == "visible"
                else None
            )
        if self.until in ("visible", "gone"):
            problems: list[str] = []
            # What the tree showed is gone when the tree says so. Anything else may still be drawn.
            pixels = not self._was_in_tree if self.until == "gone" else self._pixels()
            found, _ = self._targets.search(window, parse_selector(self._target), "shown", problems, pixels)
            shown = [each for each in found if "hidden" not in each.element.states]
            self._was_in_tree |= any("pixels" not in each.element.states for each in shown)
            self._last = f"{len(shown)} elements match."
            if self.until == "visible":
                return self._facts(shown[0]) if shown else None
            return None if shown else {"ok": True} | ({"warnings": problems} if problems else {})
        one = self._targets.one(window, self._target, pixels=self._pixels())
        if self.until == "enabled":
            self._last = "It is disabled."
            return None if "disabled" in one.element.states else self._facts(one)
        if "password" in one.element.states:
            raise invalid(
                "A password's value is never read.", 'Wait for something else, such as until="enabled".'
            )
        now = one.element.name if one.element.value is None else one.element.value
        self._last = f"It is {brief(now)}."
        return self._facts(one) if _same_value(now, self._value or "") else None

    def _area(self) -> Rect | None:
        """Where the target is, counted from the window's corner. A lone region= stands for itself."""
        if self._target is None:
            return None
        window, selector = self._named(), parse_selector(self._target)
        space = self._scene.space(window)
        if len(selector) == 1 and isinstance(region := selector[0], Region):
            whole = Rect(0, 0, space.width, space.height)
            area = place_in(region.area, whole) if isinstance(region.area, str) else region.area
            box: Rect | None = space.rect_to_native(self._scene.clipped(window, area))
        else:
            box = self._targets.one(window, self._target).element.visible
        return box and box.moved(-space.native.x, -space.native.y)

    def _changed(self) -> Callable[[], Facts | None]:
        target = self._target
        if target is not None and not isinstance(parse_selector(target)[0], Region):
            first = self._targets.one(self._named(), target).element

            def state(element: Element) -> tuple[object, ...]:
                return element.name, element.value, element.public_states

            def altered() -> Facts | None:
                try:
                    now = self._targets.one(self._named(), target, pixels=False).element
                except DeskhandError as error:
                    if error.code not in _ABSENT:
                        raise
                    return {"ok": True}
                return {"ok": True} if state(now) != state(first) else None

            if "pixels" not in first.states and first.role not in ("canvas", "img"):
                return altered
        from deskhand.perception import pictures

        area = self._area()
        before = self._looking.part(self._named(), area)

        as_before = time.monotonic()

        def repainted() -> Facts | None:
            nonlocal as_before
            window = self._present()
            if window is None and self._window is not None:
                return {"ok": True}
            if not pictures.differs(before, now := self._looking.part(window, area)):
                as_before = time.monotonic()
            stays = time.monotonic() - as_before > _BLINK_S
            return {"ok": True} if stays or pictures.differs(before, now, block_caret=True) else None

        return repainted


def _same_value(now: str, wanted: str) -> bool:
    try:
        return now == wanted or float(now) == float(wanted)
    except ValueError:
        return False
