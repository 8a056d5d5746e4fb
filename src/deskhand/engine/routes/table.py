"""The form of a platform's route table."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Gesture = Literal[
    "click", "drag", "wheel", "keys", "hold", "invoke", "text", "value", "select", "reveal", "menu", "focus"
]
"""`invoke` is a plain click on a control; `text` is text for a field; `hold` covers timelines too;
`menu` is an item of a menu path."""

Means = Literal["devices", "action", "edit", "value", "select", "reveal", "scroll", "focus"]


class Route(NamedTuple):
    name: str
    means: Means
    background: bool = True
    """False for the routes that use the desktop's own pointer and keyboard."""


@dataclass(frozen=True, slots=True)
class Situation:
    platform: str
    manager: str
    toolkit: str
    mode: Literal["background", "shared", "foreground", "private"]
    """`shared` is the background while the person works in another window of the same process."""
    page: bool = False
    """The action is meant for a web page that DevTools reaches."""


class Row(NamedTuple):
    """Each cell is `ANY`, or values with spaces between them."""

    mode: str
    managers: str
    toolkits: str
    gestures: str
    routes: tuple[Route, ...]


class Table(NamedTuple):
    rows: tuple[Row, ...]
    """Every row that matches adds its routes, in this order."""
    treeless: tuple[str, ...] = ()
    """Toolkits for whose tree a launch does not wait."""
    dormant: tuple[str, ...] = ()
    """Toolkits that stop updating their tree when covered, until they are made to paint."""
    late_buttons: tuple[str, ...] = ()
    """Toolkits whose dialogs show a button as pressed for a moment after Enter, and only then act."""
    refusals: tuple[tuple[str, str], ...] = ()
    """A toolkit, and why it has no background route, where there is more to say than that none is known."""


ANY = "*"
POINTER_AND_KEYS = "click drag wheel keys hold invoke text select reveal"
IN_BACKGROUND = "background shared"
