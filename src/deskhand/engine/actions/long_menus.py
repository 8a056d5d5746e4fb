"""Scrolls an open menu to an item that is beyond its end, or under one of its scroll arrows.

No toolkit reports the arrows, or that such an item is out of view. So it is judged by its place.
"""

import math
from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from deskhand.concurrency import clock
from deskhand.engine.actions.context import ActionContext
from deskhand.engine.actions.delivery import Delivery, by_devices
from deskhand.input.timeline_builder import TimelineBuilder
from deskhand.model import limits
from deskhand.model.elements import MENU_ITEMS, Element
from deskhand.model.errors import Code, OutOfReach, element_gone
from deskhand.model.geometry import Rect
from deskhand.model.targets import Target
from deskhand.model.windows import WindowInfo

_MAX_SCROLLS = 6
_OPENING_S = 0.52


class Menu(NamedTuple):
    """An open menu's window, and the keys of its first and last items."""

    bounds: Rect
    ends: tuple[Hashable, Hashable]


def scrolling_menu(context: ActionContext, window: WindowInfo, item: Element) -> Menu | None:
    """The item's open menu, if that may have scroll arrows."""
    if item.role not in {*MENU_ITEMS, "option"} or not (bounds := item.bounds):
        return None
    toolkit, quirks = context.router.situation(window).toolkit, context.reader.quirks
    is_option, latest = item.role == "option", context.reader.trees.latest
    tree = latest.get((context.view or window).id) or latest.get(window.id)
    if not tree or toolkit not in (quirks.menu_drop_downs if is_option else quirks.scrolling_menus):
        return None
    popups = [
        each.bounds
        for each in tree.attached
        if each.kind == "popup" and each.bounds.x <= bounds.centre.x < each.bounds.right
    ]
    if not popups:
        return None
    scopes = [each for each in tree.root.walk() if each.role == "combobox"] if is_option else [tree.root]
    families = (each.children for scope in scopes for each in scope.walk())
    siblings = next((family for family in families if any(each.key == item.key for each in family)), ())
    rows = {each.key: each.bounds for each in siblings if each.bounds}

    def shown_in(popup: Rect) -> int:
        return sum(popup.contains(row.centre) for row in rows.values())

    if not (menu := max(filter(shown_in, popups), key=shown_in, default=None)):
        return None
    first, last = min(rows, key=lambda key: rows[key].y), max(rows, key=lambda key: rows[key].y)
    overflows = rows[last].bottom - rows[first].y > menu.height
    return Menu(menu, (first, last)) if overflows or is_option else None


def _turn(menu: Rect, notches: int, builder: TimelineBuilder) -> None:
    builder.on_menu = True
    builder.move(menu.centre)
    builder.scroll(0, notches)


def clear_of_arrows(delivery: Delivery, target: Target) -> Target:
    """The target, once its menu has scrolled so that a press reaches it."""
    context, window, item = delivery.context, target.window, target.element
    if not (window and item and (row := item.bounds) and (menu := scrolling_menu(context, window, item))):
        return target
    if item.role != "option":
        # An arrow may have taken the release that opened the menu. GTK then ignores the next for 0.5 s.
        context.call.sleep(max(0, context.history.clicked_when + _OPENING_S - clock.monotonic()))
    # An arrow is less tall than an item.
    top, bottom = menu.bounds.y + row.height, menu.bounds.bottom - row.height
    if top <= row.centre.y <= bottom:
        return target
    notch_px = float(row.height)  # a guess, until the menu has moved
    for _ in range(_MAX_SCROLLS):
        distance = row.y - top if row.centre.y < top else row.bottom - bottom
        notches = min(math.ceil(abs(distance) / notch_px), limits.NOTCHES.most)
        turn = partial(_turn, menu.bounds, notches if distance > 0 else -notches)
        delivery.send(window, "wheel", by_devices(window, turn))
        context.settle(window)
        if not ((item := context.read(target)) and item.bounds):
            raise element_gone("The menu closed while it was scrolled.")
        moved_px, row = abs(item.bounds.y - row.y), item.bounds
        at_its_end = not moved_px and item.key in menu.ends and menu.bounds.contains(row.centre)
        if top <= row.centre.y <= bottom or at_its_end:
            return replace(target, point=row.centre, element=item)
        notch_px = max(moved_px / notches, 1) if moved_px else notch_px
    message = f"The menu does not scroll to the {item.label}."
    hint = "With the menu open, go to the item with the arrow keys, and press Enter."
    raise OutOfReach(Code.BACKGROUND_UNAVAILABLE, message, hint)
