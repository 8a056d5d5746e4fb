"""Follows a menu path such as "File > Save As", by clicks or by accessibility actions as the routes allow."""

import re
from collections.abc import Sequence
from dataclasses import replace

from deskhand.engine.actions.clicking import button_senders, click, in_popup
from deskhand.engine.actions.context import READ_BACK_S, ActionContext
from deskhand.engine.actions.delivery import Delivery
from deskhand.engine.actions.focusing import assume_focus
from deskhand.engine.actions.long_menus import scrolling_menu
from deskhand.engine.actions.named_actions import for_key
from deskhand.engine.actions.plan import Outcome, Plan
from deskhand.engine.actions.wait_until import wait_for_effect
from deskhand.engine.locate.advice import ENABLE_HINT
from deskhand.engine.locate.targets import aim_point
from deskhand.model import limits
from deskhand.model.actions import ElementAction
from deskhand.model.elements import MENU_ITEMS, Element
from deskhand.model.errors import Code, DeskhandError, brief, invalid, nearest
from deskhand.model.reading import CJK
from deskhand.model.targets import Target
from deskhand.model.trees import Tree
from deskhand.model.windows import WindowInfo
from deskhand.perception.matching import by_name
from deskhand.perception.sight import Sight
from deskhand.ports.routes import Gesture

_OPEN_TIMEOUT_S = 2.0
# On a busy machine about one click in ten leaves a GTK 4 submenu shut.
_MAX_REOPEN_ATTEMPTS = 3
_ESCAPE = ("Escape",)
# Once a document has a file, some apps write "Save plate.dxf as" for "Save as".
_FILE_NAME = re.compile(r'\s(?:["“„][^"“”]{1,255}\.\w{1,5}["”“]|\S{1,255}\.\w{1,5})(?=[\s…:]|\.*$)')
# Chromium appends the shortcut to an item's name, and OCR may read both as one line.
_SHORTCUT = re.compile(r"\s(?:(?:ctrl|alt|shift)\s?[+-]|f\d{1,2}\b).*", re.IGNORECASE)
# Chinese, Japanese and Korean menus write "文件(F)". OCR often misreads the letter.
_ACCESS_KEY = re.compile(rf"(?<=[{CJK}\uac00-\ud7a3]) ?\([\x21-\x7e]{{1,2}}\)")


def parse_path(value: str) -> list[str]:
    """Split a menu path at ">", "->" or "→". Raises if a part is empty or a limit is exceeded."""
    limits.SELECTOR.check(len(value))
    parts = [part.strip() for part in re.split(r"\s*(?:-?>+|→)\s*", value.strip())]
    limits.SELECTOR_PARTS.check(len(parts))
    if not all(parts):
        raise invalid(f"The menu path {brief(value)} has an empty part.", 'Write it as "File > Save As".')
    return parts


def _items(element: Element) -> list[Element]:
    """The items of this menu, without those of its submenus."""
    return [
        item
        for child in element.children
        for item in ([child] if child.role in MENU_ITEMS else _items(child))
    ]


def _named(items: Sequence[Element], name: str) -> Element | None:
    def without(part: re.Pattern[str]) -> list[Element]:
        shortened = {
            id(copy := replace(item, name=part.sub("", item.name, 1))): (copy, item) for item in items
        }
        return [shortened[id(each)][1] for each in by_name((copy for copy, _ in shortened.values()), name)]

    if found := by_name(items, name) or without(_SHORTCUT):
        return found[0]
    name = _ACCESS_KEY.sub("", name, 1)
    found = without(_FILE_NAME) or without(_ACCESS_KEY)
    return found[0] if len(found) == 1 else None


def _missing(sight: Sight, name: str, items: Sequence[Element], drawn: bool) -> DeskhandError:
    """`drawn` means that the menu was read from its pixels."""
    if drawn and (error := sight.cannot_read(name)):
        return error
    names = [item.name for item in items if item.name]
    known = (
        f"The nearest is {nearest(name, names)[0]!r}; it has: {', '.join(names[:40])}."
        if names
        else "No menu is open or in the tree."
    )
    hint = (
        "Correct the path." if names else "Check the path, or try again: a click anywhere can close a menu."
    )
    return DeskhandError(Code.TARGET_NOT_FOUND, f"The menu has no item {brief(name)}. {known}", hint)


def _openers(tree: Tree) -> list[Element]:
    """A path starts at a menu bar, an open menu, or a button that opens one."""
    own = [each for each in tree.root.walk() if tree.identity(each).window_id == tree.window.id]
    items = [each for each in own if each.role in MENU_ITEMS and "hidden" not in each.states]
    return (
        _items(tree.root)
        + items
        + [each for each in own if each.role == "button" and "hidden" not in each.states]
    )


def _disabled(item: Element) -> DeskhandError:
    return DeskhandError(Code.TARGET_NOT_READY, f"The menu item {brief(item.name)} is disabled.", ENABLE_HINT)


def _look_ahead(sight: Sight, tree: Tree, path: Sequence[str]) -> Element | None:
    """The last item, if the closed menus are in the tree. Many hold only a placeholder until they open."""
    drawn = "pixels" in tree.root.states
    if not (item := _named(_openers(tree), path[0])):
        raise _missing(sight, path[0], _items(tree.root), drawn)
    for name in path[1:]:
        items = [each for each in _items(item) if each.name]
        if len(items) < 2 and not _named(items, name):
            return None
        if not (item := _named(items, name)):
            raise _missing(sight, name, items, drawn)
    return item


class _MenuWalker:
    """Opens the menus along a path one at a time, and can close them again after a failure."""

    def __init__(self, delivery: Delivery, window: WindowInfo) -> None:
        self._delivery, self._window = delivery, window
        self._seen: set[object] = set()
        self._by_action = bool(self._context.router.routes(window, "menu", "action"))
        self._opened: list[Target] = []
        self._clicked: object = None
        self._drawn_in_window = False
        self._inner = (
            self._context.platform.windows.toolkit(window) in self._context.reader.quirks.inner_menus
        )
        self._drawn_menus: list[set[object]] = []

    @property
    def _context(self) -> ActionContext:
        return self._delivery.context

    def _open_items(self, tree: Tree | None = None) -> list[Element]:
        """Swing and many games draw a menu within their window, where its pixels are just more text."""
        tree = tree or self._context.reader.trees.read_with_fallback(self._window)
        self._drawn_in_window = "pixels" in tree.root.states and all(
            each.kind != "popup" for each in tree.attached
        )
        items = [each for each in tree.root.walk() if each.role in MENU_ITEMS]
        if self._drawn_in_window:
            lines = self._context.reader.trees.read(self._window, source="ocr").root.walk()
            items += [each for each in lines if each.role == "text"]
        return [each for each in items if each.bounds and "hidden" not in each.states]

    def record_open_items(self, earlier: Tree | None) -> None:
        """Record the items already shown. `earlier` is reused unless one of its menus may have closed."""
        stale = earlier and (earlier.attached or self._context.router.situation(self._window).page)
        self._seen = {item.key for item in self._open_items(None if stale else earlier)}

    def next_item(self, name: str) -> Element:
        """Wait for the item among those that appeared since the last click, and for its menu to settle."""
        new_items: list[Element] = []

        def appeared() -> Element | None:
            new_items[:] = [item for item in self._open_items() if item.key not in self._seen]
            item = _named(new_items, name)
            if self._by_action or self._drawn_in_window or self._inner:
                return item
            if item and scrolling_menu(self._context, self._window, item):
                return item
            shown = [
                other
                for other in self._context.platform.windows.attached(self._window)
                if other.kind == "popup"
            ]
            return (
                item
                if item and item.bounds and any(menu.bounds.intersection(item.bounds) for menu in shown)
                else None
            )

        def wait() -> Element | None:
            return wait_for_effect(
                self._context.reader, appeared, _OPEN_TIMEOUT_S, self._context.call, self._window
            )

        item = wait()
        for _ in range(_MAX_REOPEN_ATTEMPTS):
            if item or new_items or not (opener := self._clicked_item_if_open()):
                break
            self.choose(opener)
            item = wait()
        if (self._drawn_in_window and len(new_items) > 1) or (self._inner and new_items):
            self._drawn_menus.append({each.key for each in new_items})
        if not item:
            drawn = self._drawn_in_window or any("pixels" in each.states for each in new_items)
            raise _missing(self._context.reader.sight, name, new_items, drawn)
        self._seen |= {each.key for each in new_items}
        return item

    def _clicked_item_if_open(self) -> Element | None:
        """The item last clicked, if its menu is still open. Activating a plain item would have closed it."""
        tree = self._context.reader.trees.read_with_fallback(self._window)
        same = (
            item for item in self._open_items(tree) if item.key == self._clicked and item.role == "menuitem"
        )
        return next((item for item in same if _in_open_menu(tree, item)), None)

    def choose(self, item: Element) -> None:
        if "disabled" in item.states:
            raise _disabled(item)
        delivery, context = self._delivery, self._context
        target = Target(self._window, aim_point(item), item)
        if self._by_action:
            delivery.send(
                self._window, "menu", {"action": lambda *_: context.platform.accessibility.invoke(item.key)}
            )
            self._opened.append(target)
        else:
            click(delivery, target)
            self._clicked = item.key
        context.settle(self._window)
        delivery.wait_for_windows()

    def close(self) -> None:
        for target in reversed(self._opened):
            if (now := self._context.read(target)) and "expanded" in now.states:
                self._context.platform.accessibility.expand(now.key)
        for menu in reversed(self._drawn_menus):
            self._close_drawn(menu)
        close_menus(self._delivery, self._window)

    def _close_drawn(self, items: set[object]) -> None:
        """Press Escape only if needed: one may close several menus, and a spare one could cancel a dialog."""

        def gone() -> bool:
            return items.isdisjoint(each.key for each in self._open_items())

        if not gone():
            self._delivery.press(self._window, _ESCAPE)
            wait_for_effect(self._context.reader, gone, READ_BACK_S, self._context.call, self._window)


def _in_open_menu(tree: Tree, item: Element) -> bool:
    return item.role in MENU_ITEMS and in_popup(tree, item)


def close_menus(delivery: Delivery, window: WindowInfo) -> None:
    """Press Escape until the window has no popup left, or until that stops having an effect."""
    context = delivery.context
    if context.router.situation(window).page:  # a page draws its lists itself, so they are no windows
        delivery.press(window, _ESCAPE)
    if named := for_key(context, Target(window), _ESCAPE):
        if any(other.kind == "popup" for other in context.platform.windows.attached(window)):
            delivery.send(window, "keys", named)
        return
    counts: list[int] = []
    for _ in range(limits.SELECTOR_PARTS.most if context.router.routes(window, "keys", "devices") else 0):
        counts.append(sum(other.kind == "popup" for other in context.platform.windows.attached(window)))
        if not counts[-1] or counts[-4:] == [counts[-1]] * 4:  # a popup that stays is no menu
            return
        delivery.press(window, _ESCAPE)
        context.settle(window)
        context.call.sleep(0.02)


def plan_menu(context: ActionContext, action: ElementAction) -> Plan:
    """Plan a menu path. With a point or a target, it starts in that context menu or that button's menu."""
    path, target = parse_path(action.value or ""), context.target
    window = target.window
    assert window
    if not window.drawn:
        action = replace(action, target=None)
    elif window.floating == "tray icon":  # its menu is a context menu, though it is a button
        action, target = replace(action, target="role=button"), Target(window, window.bounds.centre)
    tree = None if action.placed else context.reader.trees.read_with_fallback(window, "all")
    last = tree and _look_ahead(context.reader.sight, tree, path)
    by_action = context.router.routes(window, "menu", "action")
    if (
        last
        and "haspopup" not in last.states
        and (by_action or not context.router.routes(window, "invoke", "devices"))
    ):
        gesture: Gesture = "menu" if by_action else "invoke"
        item = Target(window, None, last)

        def invoke(delivery: Delivery) -> Outcome:
            if by_action and context.router.foreground and not (window.focused or window.floating):
                assume_focus(delivery, window)  # an app's one menu bar commands its front window
            if "disabled" in last.states:  # an app may disable its items while it is not the active one
                assume_focus(delivery, window)
                if "disabled" in (context.read(item) or last).states:
                    raise _disabled(last)
            delivery.send(
                window, gesture, {"action": lambda *_: context.platform.accessibility.invoke(last.key)}
            )
            return Outcome()

        return Plan(invoke, context.router.first_route(window, gesture, "action").name, item)

    def walk(delivery: Delivery) -> None:
        walker = _MenuWalker(delivery, window)
        first = tree and _named(_openers(tree), path[0])
        if first and "hidden" in first.states:
            hint = "Take a snapshot: the app may show a menu button instead, or this menu in another view."
            raise DeskhandError(Code.TARGET_NOT_READY, f"The menu {brief(first.name)} is not shown.", hint)
        if not (tree and first and _in_open_menu(tree, first)):
            close_menus(delivery, window)
        walker.record_open_items(tree)
        try:
            if first:
                walker.choose(first)
            elif target.element and target.element.role == "button":
                walker.choose(target.element)
            else:
                click(delivery, target, "right")
            for name in path[1:] if first else path:
                walker.choose(walker.next_item(name))
        except DeskhandError:
            with delivery.cleanup():
                walker.close()
            raise

    def perform(delivery: Delivery) -> Outcome:
        try:
            walk(delivery)
        except DeskhandError as error:
            if not (last and error.code is Code.TARGET_NOT_FOUND):
                raise
            # The tree has the path, so another menu was open: Qt's follow the person's pointer for a moment.
            walk(delivery)
        return Outcome()

    clicks = not by_action or not (tree or (target.element and target.element.role == "button"))
    return Plan(
        perform,
        (
            context.router.first_route(window, "click", *button_senders(context, target, "right"))
            if clicks
            else by_action[0]
        ).name,
        target,
    )
