"""Values, and names for the controls that have none. A password's text is never asked for."""

from collections.abc import Sequence

from deskhand.backends.linux.atspi import composites
from deskhand.backends.linux.atspi import vocabulary as spi
from deskhand.backends.linux.atspi.calc_errors import EMPTY_OR_ERROR, with_formulas
from deskhand.backends.linux.atspi.connections import AppConnection
from deskhand.backends.linux.atspi.marshal import Request
from deskhand.backends.linux.atspi.nodes import Node, clean_name, unpadded
from deskhand.backends.linux.atspi.tooltips import without_markup
from deskhand.backends.linux.atspi.vocabulary import Role, State, attribute, method
from deskhand.model.elements import CONTROLS, RANGES, cut_text_note

MOST_TEXT = 100_000
_FIELDS = ("textbox", "searchbox", "spinbutton", "terminal")
_PROSE = ("paragraph", "heading", "text", "cell", "caption", "status")
_MASKS = frozenset("•●*∙✱·⚫")
_INPUTS = ("input", "html:input")
_LINE = 3


def as_displayed(path: str) -> Request:
    """A request for the first line as drawn. On GTK 4, GetText would return the password itself."""
    return method(path, "Text", "GetStringAtOffset", "iu", 0, _LINE)


def is_masked(displayed: tuple[str, int, int] | None) -> bool:
    """Whether the reply to `as_displayed` is one masking character, repeated."""
    return displayed is not None and len(characters := set(displayed[0])) == 1 and characters <= _MASKS


def fill(connection: AppConnection, nodes: Sequence[Node]) -> None:
    """Fill in the nodes' values and missing names, and detect unmarked password fields."""
    _fill_names(
        connection, [node for node in nodes if node.role in CONTROLS and not node.name and not node.hidden]
    )
    if connection.quirks.unmarked_passwords:
        entries = [node for node in nodes if node.number == Role.TEXT and not node.has(State.MULTI_LINE)]
        for node, displayed in connection.ask(entries, lambda node: as_displayed(node.path)):
            node.number = Role.PASSWORD_TEXT if is_masked(displayed) else node.number
    if connection.quirks.one_line_editors:
        boxes = [node for node in nodes if node.role == "textbox" and not node.has(State.MULTI_LINE)]
        for node, attributes in connection.ask(
            boxes, lambda node: method(node.path, "Accessible", "GetAttributes")
        ):
            node.extra |= (
                {"multiline"} if dict(attributes or ()).get("tag", "input") not in _INPUTS else set()
            )
    _fill_texts(connection, [node for node in nodes if _has_text(node)])
    textless = {node.path: node for node in nodes if node.key.cell and not node.value}
    for path in with_formulas(connection, [*textless]):
        textless[path].value = EMPTY_OR_ERROR
    ranges = [
        node for node in nodes if node.role in RANGES and node.role != "scrollbar" and node.value is None
    ]
    for node, number in connection.ask(ranges, lambda node: attribute(node.path, "Value", "CurrentValue")):
        node.value = None if number is None else f"{number:.10g}"
    for node in nodes:
        if node.role == "combobox" and not node.value:
            node.value = _selected_option(connection, node)
    composites.correct(connection, nodes)


def _has_text(node: Node) -> bool:
    if node.number == Role.PASSWORD_TEXT:
        return False
    if node.role in _FIELDS or node.key.cell or (node.role == "combobox" and node.has(State.EDITABLE)):
        return True
    if node.role == "treeitem":  # the selected row's empty cells are there to be filled in
        return node.has(State.SELECTED) and not (node.name or node.children)
    return node.role in _PROSE and not node.children and (not node.name or node.has(State.EDITABLE))


def _fill_texts(connection: AppConnection, nodes: list[Node]) -> None:
    spans = []
    for node, count in connection.ask(nodes, lambda node: attribute(node.path, "Text", "CharacterCount")):
        if count is not None:
            start = max(0, count - MOST_TEXT) if node.role == "terminal" else 0
            spans.append((node, start, min(count, start + MOST_TEXT)))
            if count > MOST_TEXT:
                node.note, node.unread = cut_text_note(count, MOST_TEXT, from_end=start > 0), "text"
    for (node, *_), text in connection.ask(
        spans, lambda span: method(span[0].path, "Text", "GetText", "ii", *span[1:])
    ):
        node.value = unpadded(text, connection.quirks).replace("\ufffc", "")


def _description(node: Node) -> Request:
    return attribute(node.path, "Accessible", "Description")


def _label_text(connection: AppConnection, path: str, name: str | None) -> str:
    """GTK 4.18 leaves a menu item's label out of the tree, and with it the label's name."""
    if cleaned := clean_name(name, connection.quirks):
        return cleaned
    return clean_name(connection.call(method(path, "Text", "GetText", "ii", 0, -1)), connection.quirks)


def _fill_names(connection: AppConnection, nodes: list[Node]) -> None:
    labelled = []
    for node, description, relations in connection.ask(
        nodes, _description, lambda node: method(node.path, "Accessible", "GetRelationSet")
    ):
        node.name = (description or "").strip()
        node.name = without_markup(node.name) if connection.quirks.html_tooltips else node.name
        labelled += [
            (node, labels[0][1]) for kind, labels in relations or () if kind == spi.LABELLED_BY and labels
        ]
    for (node, label), name in connection.ask(
        labelled, lambda pair: attribute(pair[1], "Accessible", "Name")
    ):
        node.name = _label_text(connection, label, name) or node.name
    # GTK keeps a tool button's tooltip on the item around it.
    wrapped = [
        node for node in nodes if not node.name and node.within("generic", 1) and node.within("toolbar")
    ]
    for node, description in connection.ask(wrapped, lambda node: _description(node.parent)):
        node.name = (description or "").strip()


def _selected_option(connection: AppConnection, box: Node) -> str | None:
    first = connection.call(method(box.path, "Accessible", "GetChildren")) or ()
    for path in (box.path, *(child for _, child in first[:1])):
        if connection.offers(path, "Selection"):
            chosen = connection.call(method(path, "Selection", "GetSelectedChild", "i", 0))
            if chosen and chosen[1] != spi.NULL:
                return connection.call(attribute(chosen[1], "Accessible", "Name")) or None
    return box.name if connection.quirks.choice_as_name else _first_label(connection, box.path, 8)


def _first_label(connection: AppConnection, path: str, levels: int) -> str | None:
    """GTK 4 shows the selected option in a label, several containers down."""
    role, name, children, bits = connection.calls(
        [
            method(path, "Accessible", "GetRole"),
            attribute(path, "Accessible", "Name"),
            method(path, "Accessible", "GetChildren"),
            method(path, "Accessible", "GetState"),
        ]
    )
    if spi.ARIA_ROLES.get(role) == "text":
        text = _label_text(connection, path, name)
        return text if text not in ("", "(None)") else None  # the placeholder is there even when not shown
    shown = levels and bits and spi.has(bits[0], State.VISIBLE) and not (name or "").endswith("Popover")
    labels = (_first_label(connection, child, levels - 1) for _, child in (children or ())[:3] if shown)
    return next(filter(None, labels), None)
