"""Shortens an outline for a model: like neighbours share a line, and what is said twice is said once."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

_LEAST = 4
_LONGEST = 60
"""Of a name and value that share a line with others. Sentences read better on their own."""
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_LINE = re.compile(
    rf"(?P<sign>[-+~]|in) (?P<role>\w+)(?: (?P<name>{_QUOTED}))? \[ref=(?P<ref>e\d+)\](?P<rest>.*)", re.DOTALL
)
_STATES_AND_VALUE = re.compile(rf"(?: \[[a-z]+\])*(?:: {_QUOTED})?")
_BESIDE = re.compile(rf" \[[a-z-]+=({_QUOTED})\]")
_OFFSCREEN = re.compile(rf"^((?: \[[a-z_-]+(?:=(?:{_QUOTED}|\d+))?\])*?) \[offscreen\]")
_SHEET_ROW = re.compile(r'"[A-Z]{1,3}(\d+)"')
GRID_ROLES = ("cell", "treeitem")
"""GTK and Qt list these for a table or a tree with columns, with no element for each row."""
_FIELDS = ("textbox", "combobox", "spinbutton", "slider", "listbox")
_PLURALS = {"checkbox": "checkboxes"} | {
    role: f"{role}s"
    for role in (
        "button",
        "cell",
        "columnheader",
        "link",
        "menuitem",
        "option",
        "radio",
        "tab",
        "text",
        "treeitem",
    )
}

TopOf = Callable[[str], int | None]
"""The upper edge of the cell with that ref, if it has a place."""


@dataclass(slots=True)
class _Node:
    """A line. One that is no element, such as a note, has only `rest`."""

    rest: str
    sign: str = ""
    role: str = ""
    name: str = ""
    ref: str = ""
    row: str = ""
    """The same for the cells of one row."""
    children: list["_Node"] = field(default_factory=list)

    def walk(self) -> Iterator["_Node"]:
        yield self
        for child in self.children:
            yield from child.walk()


def _parsed(outline: str) -> list[_Node]:
    path = [_Node("")]
    for line in outline.split("\n"):
        text = line.lstrip(" ")
        del path[(len(line) - len(text)) // 2 + 1 :]
        found = _LINE.fullmatch(text)
        node = _Node(children=[], **found.groupdict("")) if found else _Node(text)
        path[-1].children.append(node)
        path.append(node)
    return path[0].children


def _unwrapped(node: _Node) -> _Node:
    """The only child of a group or toolbar that adds nothing to it."""
    if node.role in ("group", "toolbar") and not node.rest and len(node.children) == 1:
        (child,) = node.children
        if child.sign == node.sign and child.name[1:].startswith(node.name[1:-1]):
            return _unwrapped(child)
    return node


def _without_labels(nodes: list[_Node]) -> list[_Node]:
    """Less the texts that a field among them has as its name, or as the label beside it."""
    fields = [each for each in nodes if each.role in _FIELDS]
    said = {(each.sign, each.name) for each in fields}
    said |= {(each.sign, found[1]) for each in fields if (found := _BESIDE.match(each.rest))}
    return [
        each
        for each in nodes
        if each.role != "text" or each.rest or each.children or (each.sign, each.name) not in said
    ]


def _kind(node: _Node) -> tuple[str, ...] | None:
    """The same for neighbours that may share a line."""
    short = node.name and len(node.name + node.rest) <= _LONGEST and not node.children
    if not (short and node.role in _PLURALS and _STATES_AND_VALUE.fullmatch(node.rest)):
        return None
    return node.sign, node.role, node.row


def _mark_rows(nodes: list[_Node], top_of: TopOf) -> None:
    """A sheet's cells have their row in their names. Other cells are in a row if they are side by side."""
    tops = {}
    for node in nodes:
        if node.role == "cell" and (address := _SHEET_ROW.fullmatch(node.name)):
            node.row = address[1]
        elif node.role in GRID_ROLES and (top := top_of(node.ref)) is not None:
            tops[node.ref] = top
    if len({*tops.values()}) < len(tops):
        for node in nodes:
            node.row = f"at {tops[node.ref]}" if node.ref in tops else node.row


def _lines(nodes: list[_Node], indent: str, top_of: TopOf) -> Iterator[str]:
    _mark_rows(nodes := _without_labels([*map(_unwrapped, nodes)]), top_of)
    for kind, group in groupby(nodes, _kind):
        run = list(group)
        if kind and len(run) >= (2 if run[0].row else _LEAST):
            members = ", ".join(f"{each.name} {each.ref}{each.rest}" for each in run)
            yield f"{indent}{kind[0]} {_PLURALS[kind[1]]}: {members}"
            continue
        for node in run:
            head = (node.sign, node.role, node.name, node.ref and f"[ref={node.ref}]")
            yield f"{indent}{' '.join(filter(None, head))}{node.rest}"
            if all(_OFFSCREEN.match(each.rest) for each in node.walk()):
                for each in [*node.walk()][1:]:
                    each.rest = _OFFSCREEN.sub(r"\1", each.rest)
            yield from _lines(node.children, f"{indent}  ", top_of)


def folded(outline: str, top_of: TopOf = lambda _: None) -> str:
    """The outline, with runs as `- buttons: "New" e5, "Undo" e6 [disabled]`. No control is lost.

    It leaves out a label that its field repeats, a group that only wraps one element, and `[offscreen]`
    within what is wholly offscreen.
    """
    return "\n".join(_lines(_parsed(outline), "", top_of))
