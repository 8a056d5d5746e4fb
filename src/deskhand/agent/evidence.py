"""Checks a planner's claim that a task is done."""

from collections.abc import Mapping
from typing import Any

from deskhand.agent.observing import Observation
from deskhand.agent.workplace import Workplace
from deskhand.engine.scene import Tree
from deskhand.engine.stage import matching_windows
from deskhand.engine.waiting import Until, Wait
from deskhand.model.elements import Element
from deskhand.model.errors import DeskhandError, brief, invalid
from deskhand.model.selectors import Ref, parse_selector
from deskhand.model.windows import WindowInfo
from deskhand.recording.naming import matches

_MOST_CLAIMS, _MOST_WINDOWS, _TIMEOUT_MS = 10, 16, 2000
_KINDS: tuple[Until, ...] = ("visible", "gone", "value")
_FIELDS = ("until", "window", "target", "value")


class Evidence:
    def __init__(self, place: Workplace) -> None:
        self._place = place
        self._at_first: list[WindowInfo] | None = None
        self._trees: dict[int, Tree] = {}

    def note(self, seen: Observation) -> None:
        """Keeps how each window was when the task first came to it."""
        self._at_first = seen.windows if self._at_first is None else self._at_first
        if seen.window and seen.tree and len(self._trees) < _MOST_WINDOWS:
            self._trees.setdefault(seen.window.id, seen.tree)

    def _formerly(self, tree: Tree, target: str) -> list[Element]:
        if isinstance(first := parse_selector(target)[0], Ref):
            key = self._place.desktop.session.scene.refs.identity(first.ref).key
            return [each for each in tree.root.walk() if each.key == key]
        return matches(tree.root, target)

    def _held_before(self, until: str, window: str | None, target: str | None, value: str | None) -> bool:
        before = self._at_first or []
        if target is None:
            there = matching_windows(before, window or "") or [
                each for each in before if str(each.id) == window
            ]
            return bool(there) == (until == "visible")
        home = self._place.desktop.session.scene.window(window) if window else None
        tree = home and (self._trees.get(home.id) or self._trees.get(home.owner or 0))
        if not (home and tree and tree.window.id in [each.id for each in before]):
            return until == "gone"  # in a window that the task opened, only what is there is its work
        found = self._formerly(tree, target)
        if until == "value":
            return any(value in (each.value, each.name) for each in found)
        return bool(found) == (until == "visible")

    def check(self, claims: Any) -> list[str]:
        """The evidence in words. Raises if any of it does not hold, or if none of it is the task's doing."""
        place = self._place
        claims = [claims] if isinstance(claims, Mapping) else claims
        if not (
            isinstance(claims, list)
            and 0 < len(claims) <= _MOST_CLAIMS
            and all(isinstance(each, Mapping) for each in claims)
        ):
            raise invalid(
                f"finish needs from 1 to {_MOST_CLAIMS} pieces of evidence.", "Name what shows the result."
            )
        found, fresh = [], False
        for claim in claims:
            until, window, target, value = (
                None if claim.get(name) in (None, "") else str(claim[name]) for name in _FIELDS
            )
            value = "" if claim.get("value") == "" else value
            if not (kind := next((each for each in _KINDS if each == until), None)):
                raise invalid(f"Evidence is visible, gone or value; got {brief(until)}.")
            window = window or (str(place.window.id) if place.window and target else None)
            state = f"has the value {brief(value)}" if kind == "value" else f"is {kind}"
            words = f"{target} {state}" if target else f"the window {brief(window)} {state}"
            try:
                Wait(kind, window, target, value, _TIMEOUT_MS).run(place.desktop.session, place.call)
                fresh = fresh or not self._held_before(kind, window, target, value)
            except DeskhandError as error:
                place.call.check()
                raise invalid(f"It is not so that {words}. {error.message}", "Go on with the task.") from None
            found.append(words)
        if place.acted and not fresh:
            raise invalid(
                "All of that was so before the task began.", "Name something that your work changed."
            )
        return found
