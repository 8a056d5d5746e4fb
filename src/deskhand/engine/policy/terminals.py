"""Recognises terminals. Whoever can type in one can run anything, as `xterm -e` can."""

import re

from deskhand.model.app_rules import AppList, names_of
from deskhand.model.elements import MENU_ITEMS, Element
from deskhand.model.errors import Code, DeskhandError
from deskhand.model.geometry import Point
from deskhand.model.permissions import Need
from deskhand.model.windows import WindowInfo
from deskhand.ports.platform import Platform

NEED = Need("full_control", "Input to a terminal")

_TERMINALS = AppList(
    (
        *("xterm", "uxterm", "*rxvt*", "st", "st-256color", "alacritty", "kitty", "foot", "wezterm*"),
        *("ghostty", "terminal", "*-terminal", "*-terminal-server", "lxterminal", "qterminal", "konsole"),
        *("yakuake", "kgx", "console", "ptyxis", "tilix", "terminator", "terminology", "guake", "tilda"),
        *("sakura", "iterm*", "warp", "dev.warp.*", "hyper", "tabby", "termius", "windowsterminal", "cmd"),
        *("powershell", "powershell_ise", "pwsh", "mintty", "conemu*", "putty", "mobaxterm"),
    )
)
# Their terminals run in another process than their windows, and are text boxes in the tree.
_EDITORS = AppList(("code", "code - insiders", "code-insiders", "code-oss", "*codium", "cursor", "windsurf"))
_EDITORS_TERMINAL = re.compile(r"Terminal \d+\b")
SURFACES = frozenset({"window", "generic", "group", "canvas"})
"""Roles that do not say what is drawn in them."""
_BARS = frozenset({"menubar", "toolbar", "scrollbar", "status"})
_FRAME = SURFACES | _BARS | MENU_ITEMS | {"menu", "button", "text", "img", "separator"}


def is_terminal_app(platform: Platform, window: WindowInfo) -> bool:
    """Whether all of the app is a terminal, whose menus and settings run commands too."""
    toolkit = platform.windows.toolkit(window)
    return toolkit in platform.capabilities.quirks.terminals or _TERMINALS.has(names_of(window))


def may_embed_terminal(window: WindowInfo) -> bool:
    """Whether the app is an editor with a terminal panel that its process does not reveal."""
    return _EDITORS.has(names_of(window))


def is_terminal_element(element: Element) -> bool:
    """Whether the element is a terminal within an app, such as an editor's panel."""
    return element.role == "terminal" or (
        element.role == "textbox" and bool(_EDITORS_TERMINAL.match(element.name))
    )


def shows_only_its_frame(root: Element) -> bool:
    """Whether the tree has nothing beyond bars and buttons, so that the app draws its content itself."""
    return not root.children or all(each.role in _FRAME for each in root.walk())


def reaches_terminal(root: Element, point: Point | None) -> bool:
    """Whether a press at the point, or else a key, may go to a terminal in this tree."""
    elements = [each for each in root.walk() if "hidden" not in each.states]
    terminals = [*filter(is_terminal_element, elements)]
    if point:
        return any(each.visible and each.visible.contains(point) for each in terminals)
    # An app in the background may not say where its focus is.
    focused = [each for each in elements if "focused" in each.states and not each.children]
    return any("focused" in each.states or not focused for each in terminals)


def refusal(window: WindowInfo) -> DeskhandError:
    """The error for terminal input when the level is too low and the person cannot be asked."""
    return DeskhandError(
        Code.PERMISSION_DENIED,
        f"Input to a terminal can run any command, so it needs the level full_control: {window.label}.",
        f"Ask the person to add {window.app!r} to the setting allow_terminals, to start Deskhand with"
        " --permission full_control, or to connect a client that can ask them (MCP elicitation).",
    )
