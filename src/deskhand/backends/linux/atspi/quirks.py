"""How toolkits differ in what they report over AT-SPI."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Quirks:
    """One toolkit's AT-SPI behaviour. The defaults describe GTK 3 on X11."""

    showing: Literal["mapped", "in_view", "unused"] = "mapped"
    """What the SHOWING state means."""
    window_coordinates: bool = False
    """It knows no screen positions, and places a popover at its parent's corner."""
    class_names: bool = False
    """An unnamed widget is named after its class."""
    unmarked_passwords: bool = False
    """A masked entry has the role of a plain one, and returns its text if asked."""
    silent_selections: bool = False
    """A text view may never answer AddSelection: it replies with the wrong type, which GDBus discards."""
    utf16_offsets: bool = False
    padded_text: bool = False
    """A zero-width no-break space follows each character that takes two such offsets."""
    choice_as_name: bool = False
    """A drop-down is named after what is chosen in it."""
    unlisted_menus: bool = False
    """A context menu is not in the tree."""
    html_tooltips: bool = False
    """A control's description is its tooltip, with any markup."""
    relays_keys: bool = False
    """While a client listens to its events, its keys go through the bus, where others can overtake them."""
    cells_under_headers: bool = False
    """A cell that has scrolled under its table's headers is reported as showing."""
    web: bool = False
    """It can be asked to scroll to an element, and to choose an option by its action."""
    lazy_pages: bool = False
    """It fetches each kind of page property only after a first request, which it answers wrongly."""
    all_visible: bool = False
    """Pages of other tabs, each in a scroll pane, and lists of closed drop-downs are reported as visible."""
    one_line_editors: bool = False
    """An editable block with the textbox role is reported as single-line, unless the page says otherwise."""
    bmp_only: bool = False
    """An edit garbles characters beyond the Basic Multilingual Plane, and a text with one reads as empty."""
    swing_places: bool = False
    """Windows and menus have wrong positions, a closed menu's items stay visible, and options are labels."""
    guessed_menus: bool = False
    """On Wayland it counts a menu's position from the widget that opened it, and not from the window."""


_QUIRKS = {
    # GTK 3 calls itself "gtk", and GTK 4 "GTK".
    "gtk": Quirks(guessed_menus=True),
    "GTK": Quirks(
        "unused", window_coordinates=True, class_names=True, unmarked_passwords=True, silent_selections=True
    ),
    "Qt": Quirks(
        utf16_offsets=True,
        choice_as_name=True,
        unlisted_menus=True,
        html_tooltips=True,
        relays_keys=True,
        cells_under_headers=True,
    ),
    "Chromium": Quirks("in_view", web=True),
    "J2SE-access-bridge": Quirks(bmp_only=True, swing_places=True),
    "Gecko": Quirks(
        "in_view",
        utf16_offsets=True,
        padded_text=True,
        web=True,
        lazy_pages=True,
        all_visible=True,
        one_line_editors=True,
    ),
}


def quirks_of(toolkit: str) -> Quirks:
    """The quirks for an AT-SPI ToolkitName; the defaults for an unknown one."""
    return _QUIRKS.get(toolkit, Quirks())
