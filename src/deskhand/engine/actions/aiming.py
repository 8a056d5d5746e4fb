"""Computes the point to press just before input is sent, scrolling the target into view if necessary."""

import math
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest

from deskhand.concurrency import clock
from deskhand.engine.actions.context import READ_BACK_S, ActionContext
from deskhand.engine.actions.delivery import Delivery, Sender
from deskhand.engine.actions.long_menus import clear_of_arrows
from deskhand.engine.actions.suggestions import close_suggestions
from deskhand.engine.locate.phrases import Hit
from deskhand.engine.locate.targets import aim_point
from deskhand.model import limits
from deskhand.model.actions import Click, Drag
from deskhand.model.elements import MENU_ITEMS, Element, cell_address
from deskhand.model.errors import (
    Code,
    DeskhandError,
    OutOfReach,
    RouteUnavailable,
    WindowMoved,
    brief,
    element_gone,
)
from deskhand.model.geometry import Point
from deskhand.model.phrases import Located, Phrase, Span
from deskhand.model.targets import Target
from deskhand.model.trees import Identity
from deskhand.ports.routes import Mechanism, Route

_MAX_SCROLL_ATTEMPTS = 10
_TWO_FRAMES_S = 0.04
_STEADY_S = 0.15
_LONG_TEXTS = frozenset({"paragraph", "textbox", "terminal"})


def aim(delivery: Delivery, target: Target) -> Point | None:
    """The point to move the pointer to; None if the target has none. Scrolls an element into view."""
    context = delivery.context
    browsers, window, element = context.platform.browsers, target.window, target.element
    if window and element and element.words and element.role == "document" and not element.words.placed:
        return _visible_point(delivery, _on_any_page(delivery, target, element.words.phrase))
    at_words = _aims_at_words(delivery, target)
    if browsers and window and element and browsers.owns(element.key):
        point = browsers.aim(window, element.key, context.settings.target_timeout_ms / 1000, context.call)
        if not at_words:
            return point
        found = _reread(delivery, target, element)  # the page may have scrolled
        return _visible_point(delivery, Target(window, aim_point(found), found))
    close_suggestions(delivery, target)
    return _visible_point(delivery, clear_of_arrows(delivery, _after_layout(delivery, target)))


def _on_any_page(delivery: Delivery, target: Target, phrase: Phrase) -> Target:
    """Scroll through a document for words that are not in its tree, which only an authorized action may."""
    context, window, document = delivery.context, target.window, target.element
    assert window and document  # noqa: PT018
    phrases = context.targets.phrases
    hits = phrases.search(window, document, phrase, context.call.check) or []
    if len(hits) > 1:
        raise phrases.ambiguous(phrase.text, hits, [Identity(window.id, document.key, None)] * len(hits))
    if not (hits and hits[0].occurrence):
        message = f"Neither the window nor its document has {brief(phrase.text)}."
        raise DeskhandError(Code.TARGET_NOT_FOUND, message, "Read it, and pass its exact words.")
    found = phrases.placed(window, replace(document, words=Located(phrase, (hits[0].occurrence,), 1)))
    if not (found.words and found.words.placed):
        message = f"The app does not say where {brief(phrase.text)} is."
        hint = 'Call element_action(action="select_text") with these words as value, which shows them.'
        raise OutOfReach(Code.BACKGROUND_UNAVAILABLE, message, hint)
    return Target(window, aim_point(found), found)


def _aims_at_words(delivery: Delivery, target: Target) -> bool:
    """Whether the target is some words whose place is known. Raises if a press could land on other words."""
    context, element = delivery.context, target.element
    if not (element and (words := element.words)):
        return False
    action, phrase = context.action, brief(words.phrase.text)
    # Typing and keys click only to give the element the focus.
    if words.whole or not (isinstance(action, Click | Drag) or getattr(action, "action", "") == "menu"):
        return words.placed
    if words.total > 1 and target.ref and words.placed:
        hits = [
            Hit(element, number, each) for number, each in zip_longest(range(words.total), words.occurrences)
        ]
        raise context.targets.phrases.ambiguous(
            words.phrase.text, hits, [context.reader.refs.identity(target.ref)] * len(hits)
        )
    if words.placed or element.role not in _LONG_TEXTS:
        return words.placed
    problem = (
        f"The app does not say where {phrase} is in the {element.label}"
        if words.total
        else f"The {element.label} no longer has {phrase}"
    )
    if isinstance(action, Click) and action.count > 1:
        if not words.total:
            raise DeskhandError(Code.STALE_REF, f"{problem}.", "Read it, and pass its exact words.")
        hint = 'Use element_action(action="select_text"), or an ocr= selector.'
        raise DeskhandError(Code.UNSUPPORTED_ACTION, f"{problem}.", hint)
    delivery.warn(f"{problem}, so the pointer went to the middle of it.")
    return False


def _after_layout(delivery: Delivery, target: Target) -> Target:
    """Re-read the element's bounds: right after an action, a tree still reports the old layout."""
    context = delivery.context
    window, element = target.window, target.element
    if not (window and element and target.point) or delivery.sent or "pixels" in element.states:
        return target
    # A list of suggestions that is drawn anew between the press and the release loses the click.
    suggested = element.role == "option" and context.history.just_filled(window)
    if (remaining_s := _STEADY_S if suggested else context.history.layout_s(window)) is None:
        return target
    context.call.sleep(remaining_s)
    context.settle(window)
    found = _reread(delivery, target, element)
    return target if found.bounds == element.bounds else Target(window, aim_point(found), found)


def _visible_point(delivery: Delivery, target: Target) -> Point | None:
    element = target.element
    if target.point or not element:
        return target.point and _on_screen(delivery, target.point, element)
    if not element.words and (point := aim_point(now := _reread(delivery, target, element))):
        return _on_screen(delivery, point, now)  # it was read before it had been laid out
    try:
        revealed = reveal(delivery, target)
    except DeskhandError as error:
        if error.code not in (Code.BACKGROUND_UNAVAILABLE, Code.UNSUPPORTED_ACTION):
            raise
        revealed = None
    if not (point := aim_point(revealed) if revealed else None):
        message = f"The {element.label} cannot be brought into view."
        hint = "Use scroll on what holds it, or enlarge the window, and call again."
        if not (element.bounds or "offscreen" in element.states) and element.role in {*MENU_ITEMS, "option"}:
            message = f"The app does not say where the {element.label} is."
            hint = 'Call element_action(action="menu") with its whole path.'
            if element.role == "option":
                hint = 'Call element_action(action="select") on it.'
        raise OutOfReach(Code.BACKGROUND_UNAVAILABLE, message, hint)
    return _on_screen(delivery, point, revealed)


def _on_screen(delivery: Delivery, point: Point, element: Element | None) -> Point:
    """For an element that is partly off screen, a point in its on-screen part."""
    context = delivery.context
    if context.desktop.shows(point) or not (element and element.visible):
        return point
    parts = (element.visible.intersection(monitor.bounds) for monitor in context.desktop.monitors)
    return next((part.centre for part in parts if part), point)


def _reread(delivery: Delivery, target: Target, element: Element) -> Element:
    context = delivery.context
    if not (found := context.read(target)):
        raise element_gone(f"The {element.label} went away before the pointer reached it.")
    return found


def aim_again(delivery: Delivery, aimed: Target) -> Target:
    """Aim again after a wait: the last click may have moved the element, or the person the window."""
    context = delivery.context
    window, element, point, browsers = aimed.window, aimed.element, aimed.point, context.platform.browsers
    if not (window and point):
        return aimed
    now = context.reader.windows.shown(window.id)
    if not element:
        if now.bounds[2:] != window.bounds[2:]:
            raise WindowMoved.before_press()
        shift = now.bounds.x - window.bounds.x, now.bounds.y - window.bounds.y
        return Target(now, Point(point.x + shift[0], point.y + shift[1]))
    if browsers and browsers.owns(element.key):
        return replace(aimed, window=now, point=aim(delivery, replace(aimed, window=now)) or point)
    found = _reread(delivery, aimed, element)
    if found.visible == element.visible:
        return replace(aimed, window=now)
    return Target(now, _visible_point(delivery, Target(now, aim_point(found), found)) or point, found)


def reveal(delivery: Delivery, target: Target) -> Element | None:
    """Scroll an element into view, and return its new state; None if it is gone."""
    context = delivery.context
    window, element = target.window, target.element
    assert window and element  # noqa: PT018
    context.platform.capture.expose(window)
    if element.words and element.words.placed:
        return _reveal_words(delivery, target, element.words.occurrences[0].spans[0])
    senders: dict[Mechanism, Sender] = {
        "reveal": lambda *_: context.platform.accessibility.reveal(window, element.key)
    }
    if element.list_area:
        senders["devices"] = lambda _, route: _wheel_to(delivery, target, route)
    delivery.send(window, "reveal", senders)
    if element.role == "cell" and cell_address(element.name) and context.platform.sheets:
        # A sheet whose cursor is tracked moves that when asked, but scrolls only for a key.
        delivery.press(window, ("Down",), ("Up",))
    return context.wait_for(target, lambda now: now.visible)


def _reveal_words(delivery: Delivery, target: Target, span: Span) -> Element | None:
    context, window, element = delivery.context, target.window, target.element
    assert window and element  # noqa: PT018
    ranges, caret = context.targets.phrases.ranges, span._replace(end=span.start)

    def scroll(*_: object) -> None:
        if (whole := context.platform.accessibility.read(window, element.key)) and not whole.visible:
            with suppress(RouteUnavailable):  # the field may itself be out of view
                context.platform.accessibility.reveal(window, element.key)
        if (
            not ranges.reveal(window, span)
            and ranges.select(caret, caret)
            and not isinstance(context.action, Click)
        ):
            delivery.warn("The app scrolls only to its caret, which was moved to those words.")

    delivery.send(window, "reveal", {"reveal": scroll})
    return wait_until_still(context, target)


def wait_until_still(context: ActionContext, target: Target) -> Element | None:
    """Wait for an element to be in view and at rest, since an app may animate its scrolling."""
    deadline, now = clock.monotonic() + READ_BACK_S, context.wait_for(target, lambda now: now.visible)
    while now and now.visible and clock.monotonic() < deadline:
        context.call.sleep(_TWO_FRAMES_S)
        before, now = now, context.read(target)
        if now and now.bounds == before.bounds:
            break
    return now


def _wheel_to(delivery: Delivery, target: Target, route: Route) -> None:
    """Scroll by wheel, for lists with no scroll bar in their tree, such as Qt's. A notch is about 3 rows."""
    context = delivery.context
    for _ in range(_MAX_SCROLL_ATTEMPTS):
        row = context.read(target)
        if not (row and row.bounds and row.list_area) or row.visible:
            return
        notches = (row.bounds.centre.y - row.list_area.centre.y) / (3 * row.bounds.height)
        builder = delivery.builder(target.window)
        builder.move(row.list_area.centre)
        builder.scroll(0, int(math.copysign(min(max(1, abs(notches)), limits.NOTCHES.most), notches)))
        delivery.play(target.window, route, builder.timeline())
        context.settle(target.window)
