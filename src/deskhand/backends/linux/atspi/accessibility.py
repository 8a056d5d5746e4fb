"""The Accessibility port."""

import time
from collections.abc import Hashable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import cast

from deskhand.backends.linux.atspi import contents, grids, plugs, rich_text, top_levels
from deskhand.backends.linux.atspi import vocabulary as spi
from deskhand.backends.linux.atspi.connections import AppConnection, AppConnections, Key
from deskhand.backends.linux.atspi.marshal import Request
from deskhand.backends.linux.atspi.nodes import Node, unpadded
from deskhand.backends.linux.atspi.reader import Reader
from deskhand.backends.linux.atspi.scrolling import scroll_to
from deskhand.backends.linux.atspi.vocabulary import Role, attribute, method
from deskhand.backends.linux.atspi.walk import Walk
from deskhand.concurrency.deadline import Deadline
from deskhand.model.elements import Element, TextState
from deskhand.model.errors import Code, DeskhandError, RouteUnavailable, invalid
from deskhand.model.geometry import Rect
from deskhand.model.windows import WindowInfo
from deskhand.ports.platform import Depth, Notify, Windows

_PRIMARY_ACTIONS = ("click", "press", "toggle", "check", "uncheck", "jump", "select", "activate", "dodefault")
_MAX_ANCESTORS = 200
_LAZY_PAGE_WAIT_S = 0.25


def _popups(attached: Sequence[WindowInfo]) -> list[Rect]:
    return [other.bounds for other in attached if other.kind == "popup"]


def _menus_within(node: Node) -> set[Rect | None]:
    return ({node.bounds} if node.role == "menu" else set()).union(*map(_menus_within, node.children))


def _has_page(root: Element) -> bool:
    return any(each.role == "document" and each.children for each in root.walk())


def _parent(connection: AppConnection, path: str) -> str:
    app, parent = connection.call(attribute(path, "Accessible", "Parent")) or ("", spi.NULL)
    return str(parent) if app == connection.name or parent == spi.NULL else spi.ROOT


def _act(connection: AppConnection, request: Request) -> bool:
    """Send a request with side effects. Errors count as after input: the app may act without replying."""
    try:
        return connection.call(request) not in (None, 0)
    except DeskhandError as error:
        if error.code is Code.WINDOW_CLOSED:
            return True  # as a Quit button should
        raise error.after_input() from None


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


class AtspiAccessibility:
    """Implements `Accessibility` over AT-SPI. Its element keys are `Key` tuples."""

    def __init__(self, connections: AppConnections, windows: Windows) -> None:
        self._connections, self._windows = connections, windows

    def tree(self, window: WindowInfo, attached: Sequence[WindowInfo], depth: Depth) -> Element:
        """Match the window and its attached windows to top-level elements, and read each one's tree."""
        candidates = top_levels.app_top_levels(self._connections, window)
        top, placement = top_levels.own_top(window, candidates, self._windows.all)
        reader = partial(Reader, popups=_popups(attached), native=bool(window.unit))
        walks = {
            connection: Walk(reader(connection), depth == "all", depth != "controls")
            for connection in {each.connection for each in candidates}
        }
        if not (root := walks[top.connection].read(top.path, placement)):
            raise DeskhandError(Code.WINDOW_CLOSED, f"{window.label} has closed.", "Call list_windows.")
        root.window_id = window.id
        if window.floating == "panel":
            plugs.add_plugs(self._connections, top.connection, root, depth == "all")
        if root.role == "generic":  # as GTK's file chooser is
            root.role = "dialog" if window.kind == "dialog" else "window"
        if top.connection.quirks.unlisted_menus and set(_popups(attached)) - _menus_within(root):
            popups = [other for other in attached if other.kind == "popup"]
            candidates += top_levels.unlisted_popups(top.connection, popups)
        for other in attached:
            found = top_levels.match(
                other, [each for each in candidates if each is not top], self._windows.all
            )
            # A menu bar's menus are part of the window's own tree, and have been read with it.
            if found and (node := walks[found[0].connection].read(found[0].path, found[1])):
                if other.kind != "popup":
                    node.window_id, node.role = other.id, "dialog"
                    node.extra |= {"modal"} if other.modal else set()
                elif node.role == "window":
                    node.role = "generic"
                if other.kind == "popup" and top.connection.quirks.unlisted_menus:
                    found[0].connection.popup_tops.add(node.path)
                owner = next((each for each in root.children if each.window_id == other.owner), root)
                (owner if other.kind == "popup" else root).children.append(node)
        tree, connection = root.element(), top.connection
        if connection.quirks.lazy_pages and not connection.has_shown_a_page and _has_page(tree):
            connection.has_shown_a_page = True
            Deadline(window.pid, _LAZY_PAGE_WAIT_S).meets(time.sleep)
            return self.tree(window, attached, depth)
        return tree

    def _resolve(self, key: Hashable) -> tuple[AppConnection, str]:
        key = cast(Key, key)
        connection = self._connections.of_key(key)
        if key.cell is None:
            return connection, key.path
        found = connection.call(grids.cell_at(key.path, key.cell))
        return connection, found[1] if found else spi.NULL

    def node(self, window: WindowInfo, key: Hashable) -> Node | None:
        """The element, linked to its ancestors, which decide its visibility. None if it is gone."""
        connection, path = self._resolve(key)
        ancestry = [path]
        while len(ancestry) < _MAX_ANCESTORS and (parent := _parent(connection, ancestry[-1])) != spi.ROOT:
            if ancestry[-1] in connection.popup_tops:  # the widget that opened it does not clip it
                break
            if parent == spi.NULL:
                tops = connection.call(method(spi.ROOT, "Accessible", "GetChildren")) or ()
                if (connection.name, ancestry[-1]) in tops:  # a Qt table that is a window has no parent
                    break
                # LibreOffice's ancestry ends at an extra frame with no parent and no real position.
                role = spi.ARIA_ROLES.get(connection.call(method(ancestry.pop(), "Accessible", "GetRole")))
                if ancestry and role in ("window", "dialog"):
                    break
                return None  # destroyed, or taken out of the tree
            ancestry.append(parent)
        native, quirks = bool(window.unit), connection.quirks
        needs_popups = quirks.window_coordinates or (native and quirks.guessed_menus)
        attached = self._windows.attached(window) if needs_popups else ()
        reader = Reader(connection, _popups(attached), native)
        if not (placement := top_levels.placement_of(self._connections, window, self._windows)):
            return None
        nodes: list[Node] = []
        for each in reversed(ancestry):
            nodes.append(reader.node(each, nodes[-1] if nodes else None, placement))
        nodes[-1].key = cast(Key, key)
        if len(reader.describe(nodes)) < len(nodes):
            return None
        contents.fill(connection, nodes[-1:])
        return nodes[-1]

    def read(self, window: WindowInfo, key: Hashable) -> Element | None:
        """One element's current state, without children. None if it is gone."""
        node = self.node(window, key)
        return node.element() if node else None

    def cell(self, window: WindowInfo, sheet: Hashable, row: int, column: int) -> Element | None:
        """A sheet's cell by zero-based row and column, in view or not."""
        return self.read(window, cast(Key, sheet)._replace(cell=(row, column)))

    def text(self, key: Hashable) -> TextState | None:
        """Text and selection, in code points; None without a Text interface. Omits a password's text."""
        connection, path = self._resolve(key)
        role, length, caret, selections = connection.calls(
            [
                method(path, "Accessible", "GetRole"),
                attribute(path, "Text", "CharacterCount"),
                attribute(path, "Text", "CaretOffset"),
                method(path, "Text", "GetNSelections"),
            ]
        )
        if length is None:
            return None
        caret = length if caret is None or caret < 0 else caret
        selection = selections and connection.call(method(path, "Text", "GetSelection", "i", 0))
        start, end = sorted(selection) if selection and selection[0] != selection[1] else (caret, caret)
        masked = connection.quirks.unmarked_passwords and contents.is_masked(
            connection.call(contents.as_displayed(path))
        )
        if role == Role.PASSWORD_TEXT or masked:
            return TextState(None, length, (start, end))
        text = unpadded(connection.call(method(path, "Text", "GetText", "ii", 0, length)), connection.quirks)
        if connection.quirks.bmp_only and length and not text:
            return None
        if connection.quirks.web and rich_text.EMBEDDED in text:
            text, first, last = rich_text.flattened(connection, path)
            whole = (start, end) == (0, length) and first == last  # only objects, such as an image
            return TextState(text, len(text), (0, len(text)) if whole else (first, last))
        if connection.quirks.utf16_offsets:
            wide = text.encode("utf-16-le")
            start, end = (len(wide[: 2 * offset].decode("utf-16-le", "ignore")) for offset in (start, end))
        # GTK 4.18's text view answers every such request with an error. Others say no to a second selection.
        probe = method(path, "Text", "RemoveSelection", "i", 1)
        fixed = connection.quirks.silent_selections and start != end and connection.call(probe) is None
        return TextState(text, len(text), (start, end), not fixed)

    def _offsets(self, connection: AppConnection, key: Hashable, *offsets: int) -> tuple[int, ...]:
        """Convert offsets from code points to the app's own units."""
        state = self.text(key) if connection.quirks.utf16_offsets else None
        return (
            tuple(_utf16_length(state.text[:offset]) for offset in offsets)
            if state and state.text
            else offsets
        )

    def _require_interface(self, key: Hashable, interface: str, problem: str) -> tuple[AppConnection, str]:
        connection, path = self._resolve(key)
        if not connection.offers(path, interface):
            raise RouteUnavailable.because(f"The element {problem}.")
        return connection, path

    def _do_action(self, key: Hashable, wanted: Sequence[str]) -> None:
        connection, path = self._require_interface(key, "Action", "has no action")
        count = connection.call(attribute(path, "Action", "NActions")) or 0
        answers = connection.ask(range(count), lambda n: method(path, "Action", "GetName", "i", n))
        offered = {(name or "").lower(): n for n, name in answers}
        if (index := next((offered[name] for name in wanted if name in offered), None)) is None:
            raise RouteUnavailable.because("The element has no such action.")
        if not _act(connection, method(path, "Action", "DoAction", "i", index)):
            raise DeskhandError(
                Code.UNSUPPORTED_ACTION, "The app declined the action.", "Take a snapshot.", True
            )

    def invoke(self, key: Hashable) -> None:
        """Run the first of `_PRIMARY_ACTIONS` that the element offers."""
        self._do_action(key, _PRIMARY_ACTIONS)

    def expand(self, key: Hashable) -> None:
        """Toggle a tree row with its "expand or contract" action."""
        self._do_action(key, ("expand or contract",))

    def select_text(self, key: Hashable, start: int, end: int) -> bool:
        """Select a range, or move the caret if the range is empty. False if that cannot be done."""
        connection, path = self._resolve(key)
        if connection.quirks.web and connection.call(method(path, "Hypertext", "GetNLinks")):
            return False  # offsets in the flattened text are not the editor's own
        start, end = self._offsets(connection, key, start, end)
        if start == end:
            return _act(connection, method(path, "Text", "SetCaretOffset", "i", start))
        if _act(connection, method(path, "Text", "SetSelection", "iii", 0, start, end)):
            return True
        add = method(path, "Text", "AddSelection", "ii", start, end)
        if connection.quirks.silent_selections:
            connection.send(add)
        return connection.quirks.silent_selections or _act(connection, add)

    def replace_text(self, key: Hashable, start: int, end: int, text: str) -> None:
        """Delete the range and insert `text` through EditableText, leaving the caret after it."""
        connection, path = self._require_interface(
            key, "EditableText", "cannot be edited through accessibility"
        )
        if connection.quirks.bmp_only and _utf16_length(text) != len(text):
            raise RouteUnavailable.because("The app's accessibility bridge would garble that text.")
        start, end = self._offsets(connection, key, start, end)
        if end > start:
            _act(connection, method(path, "EditableText", "DeleteText", "ii", start, end))
        units = _utf16_length(text) if connection.quirks.utf16_offsets else len(text)
        if text:  # GTK counts this one length in bytes, and cuts the text to it
            length = units if connection.quirks.utf16_offsets else len(text.encode())
            _act(connection, method(path, "EditableText", "InsertText", "isi", start, text, length))
        connection.call(method(path, "Text", "SetCaretOffset", "i", start + units))

    def set_number(self, key: Hashable, number: float) -> None:
        """Set the Value interface's current value. Raises if it is outside the element's range."""
        connection, path = self._require_interface(key, "Value", "has no number to set")
        minimum, maximum = connection.calls(
            [attribute(path, "Value", f"{end}imumValue") for end in ("Min", "Max")]
        )
        if (
            minimum is not None
            and maximum is not None
            and minimum < maximum
            and not minimum <= number <= maximum
        ):
            raise invalid(f"The value {number:g} is outside the element's range, {minimum:g} to {maximum:g}.")
        _act(connection, spi.set_value(path, number))

    def select(self, key: Hashable) -> None:
        """Select the item through its container's Selection. A web drop-down's option is invoked."""
        connection, path = self._resolve(key)
        index, owner = (
            connection.call(method(path, "Accessible", "GetIndexInParent")),
            _parent(connection, path),
        )
        above = _parent(connection, owner)
        if spi.ARIA_ROLES.get(connection.call(method(above, "Accessible", "GetRole"))) == "combobox":
            if connection.quirks.web:
                self.invoke(key)
                return
            owner = above  # selecting in GTK's menu would only highlight the item
        connection, owner = self._require_interface(
            Key(connection.name, owner), "Selection", "is in no list that can be set"
        )
        if index is None or not _act(connection, method(owner, "Selection", "SelectChild", "i", index)):
            raise RouteUnavailable.because("The list declined the selection.")

    def reveal(self, window: WindowInfo, key: Hashable) -> None:
        """Scroll the element into view. For a sheet's cell, move the cell cursor to it."""
        connection, path = self._resolve(key)
        if cast(Key, key).cell:  # moves a sheet's cursor; unlike GTK's widgets, it does not raise the window
            _act(connection, method(path, "Component", "GrabFocus"))
        else:
            scroll_to(connection, lambda: self.node(window, key))

    def watch(self, window: WindowInfo, notify: Notify) -> AbstractContextManager[None]:
        """Call `notify` on AT-SPI events from the window's process."""
        return self._connections.watch(window.pid, notify)
