"""Completes a receipt with what the app showed after the action."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING

from deskhand.engine.aftermath import gathering
from deskhand.engine.aftermath.changes import BriefChanges
from deskhand.engine.aftermath.expectation import Expectation
from deskhand.engine.aftermath.screenshots import SavePicture, Screenshots
from deskhand.engine.aftermath.surroundings import Surroundings
from deskhand.engine.observe.snapshots import NO_CHANGES
from deskhand.engine.policy.authorization import Authorized
from deskhand.engine.reporting import window_facts
from deskhand.engine.side_effects import SideEffectWatcher
from deskhand.logs import ignoring
from deskhand.model.errors import DeskhandError
from deskhand.model.receipts import Receipt
from deskhand.model.windows import WindowInfo

if TYPE_CHECKING:
    from deskhand.engine.session import Session


class Aftermath:
    """Compares the desktop before and after one action. Create it just before the action is sent."""

    def __init__(
        self,
        session: Session,
        authorized: Authorized,
        effects: SideEffectWatcher,
        keep: SavePicture,
        listening: ExitStack,
    ) -> None:
        """It listens to the app until `listening` closes."""
        self._context, self._plan, _ = authorized
        self._queries, self._effects, self._answers = session.queries, effects, True
        action, view, window = self._context.action, self._context.view, self._plan.target.window
        self._around = Surroundings(session.reader, view)
        self._expectation = Expectation(session, action, self._around)
        self._batch = batch = gathering.current()
        if action.observe == "changes" or (batch and batch.in_full):
            self._mark_baseline(batch.marked if batch else set())
        self._brief = batch.brief if batch else BriefChanges(session.reader)
        if action.observe in (None, "image"):
            around = Surroundings(session.reader, window) if window and window != view else self._around
            self._brief.before(action, around, None if batch else listening)
        self._screenshots = Screenshots(authorized, self._around, session.queries, keep)
        if window and (browsers := session.platform.browsers) and (browser := browsers.of(window)):
            with ignoring(DeskhandError):
                listening.enter_context(browser.acting_in(window))

    def _mark_baseline(self, marked: set[int | None]) -> None:
        top = next(iter(self._around.tops()), None)
        if (key := top.id if top else None) not in marked:
            marked.add(key)
            with ignoring(DeskhandError):
                self._queries.mark_baseline(top)

    def follow(self, launched: WindowInfo | None) -> None:
        """Look at the window that the action has launched, if it has."""
        if launched:
            self._around.view = launched
            self._brief.launched(launched)

    def give_up(self) -> None:
        """The app does not answer, so do not wait for it to describe its changes."""
        self._answers = False
        self._brief.give_up()

    def added_to(self, receipt: Receipt) -> Receipt:
        """The completed receipt. Raises `check_failed` if what was expected does not come true."""
        try:
            if self._expectation:
                self._expectation.wait(self._context.call)
                receipt = self._brought_up_to_date(receipt)
        except DeskhandError as error:
            raise error.after_input() from None
        receipt = self._observed(self._screenshots.with_kept(self._with_downloads(receipt)))
        return self._expectation.judge(receipt) if self._expectation else receipt

    def _brought_up_to_date(self, receipt: Receipt) -> Receipt:
        """Add the windows that have opened, closed or been renamed since the receipt was made."""
        context, window = self._context, self._plan.target.window
        opened = map(context.reader.windows.describe, self._effects.opened_since())
        facts = window_facts(context.platform.windows, window) if window else {}
        return replace(receipt, new_windows=(*receipt.new_windows, *opened)).adding(**facts)

    def _with_downloads(self, receipt: Receipt) -> Receipt:
        window, browsers = self._plan.target.window, self._context.platform.browsers
        if window and browsers and self._answers and not receipt.held and (browser := browsers.of(window)):
            with ignoring(DeskhandError):
                if downloads := browser.take_downloads(window, self._context.call):
                    return receipt.adding(downloads=downloads)
        return receipt

    def _observed(self, receipt: Receipt) -> Receipt:
        """The action has run, so a failure to look is only a warning."""
        observe, element = self._context.action.observe, self._plan.target.element
        if self._batch and observe in ("none", "changes"):
            self._batch.told()
        try:
            if observe == "changes":
                return receipt.adding(changes=self._all_changes())
            if observe == "image":
                receipt = self._screenshots.with_image(receipt)
        except DeskhandError as error:
            return receipt.adding(f"Nothing to observe: {error.message}")
        if element and receipt.effect == "confirmed" and not self._expectation:
            self._brief.leave_out(element)
        # While keys or buttons are held, the agent is in the middle of a gesture.
        if self._batch or receipt.held:
            return receipt
        text = self._brief.text(self._context.call)
        if self._answers and self._closed_meanwhile(receipt):  # what was read is a dialog being taken apart
            receipt, text = self._brought_up_to_date(receipt), self._brief.text(self._context.call)
        return receipt.adding(changes=text) if text else receipt

    def _closed_meanwhile(self, receipt: Receipt) -> bool:
        window = self._plan.target.window
        if not (window and window.kind == "dialog" and self._plan.needs_app):
            return False
        with ignoring(DeskhandError):
            return "window_closed" not in receipt.details and not self._context.platform.windows.get(
                window.id
            )
        return False

    def _all_changes(self) -> str:
        """The changes of the window with its dialogs. Any other window that the app went on in is whole."""
        current = self._screenshots.still_window()
        windows: list[int | None] = [each.id for each in reversed(self._around.tops())]
        texts = [
            self._queries.folded(self._queries.snapshot(each, source=None, changes_only=True).text)
            for each in windows or [current]
        ]
        return "\n".join([each for each in texts if each != NO_CHANGES] or [NO_CHANGES])
