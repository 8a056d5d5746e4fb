"""What a backend declares about its desktop. The engine checks this, and never the platform's name."""

from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, field

from deskhand.model.keys import Chord
from deskhand.model.settings import Permission
from deskhand.ports.routes import Row

POWER_CHORDS = "ctrl+alt+delete XF86PowerOff XF86PowerDown XF86Sleep XF86Suspend XF86Hibernate XF86LogOff"
"""Chords that need the `dangerous` permission on every system."""
POWER_CHORDS += " XF86ScreenSaver"
"""Dangerous on every system."""


@dataclass(frozen=True, slots=True)
class Quirks:
    """Toolkits and apps that need special handling. Toolkits go by the names of `Windows.toolkit`."""

    treeless: tuple[str, ...] = ()
    """Toolkits with no accessibility tree, so a launch does not wait for one."""
    dormant: tuple[str, ...] = ()
    """Toolkits that stop updating their tree when covered, until they are made to paint."""
    late_buttons: tuple[str, ...] = ()
    """Toolkits whose dialogs show a button as pressed for a moment after Enter, and only then act."""
    refusals: tuple[tuple[str, str], ...] = ()
    """Pairs of a toolkit and the specific reason why it has no background route, for the error message."""
    remedies: tuple[tuple[str, str], ...] = ()
    """Pairs of a toolkit that the foreground does not reach either, and the hint for it."""
    silent_line_edits: tuple[str, ...] = ()
    """Toolkits whose one-line fields show an accessibility write without telling the app of an edit."""
    commits_on_blur: tuple[str, ...] = ()
    """Toolkits that pass typed text to the app only when the focus moves on, which no action makes it do."""
    silent_numbers: tuple[str, ...] = ()
    """Toolkits whose number fields ignore an accessibility write, or show it without telling the app."""
    blind_paste: tuple[str, ...] = ()
    """Toolkits in which multi-line text is pasted even if they do not report their focused element."""
    garbles_keys: tuple[str, ...] = ()
    """Toolkits with an editor that mixes up fast keys, so that text for a multi-line field is pasted."""
    explicit_cell_editors: tuple[str, ...] = ()
    """Toolkits in which typing opens no editor for a list's cell, and an open one takes the focus from it."""
    word_processors: tuple[str, ...] = ()
    """Toolkits whose documents need Enter to end a heading, and Tab to reach a table's next cell."""
    spreadsheets: tuple[str, ...] = ()
    """Spreadsheet apps, in lower case, whose cell cursor the `Sheets` port does not track."""
    unmarked_groups: tuple[str, ...] = ()
    """Toolkits whose tree marks only the shown sheet's tab, though several sheets may be selected."""
    copied_sheets: tuple[str, ...] = ()
    """Spreadsheet apps, in lower case, that only draw their cells, which are read by copying them."""
    unmarked_multiple_choice: tuple[str, ...] = ()
    """Toolkits whose lists do not report that several items can be selected."""
    panels_list_apps: bool = False
    """Whether panels name apps that have no window: pinned ones, tray icons and a menu of all."""
    opens_any_element: tuple[str, ...] = ()
    """Toolkits in which each element says for itself whether the `Opening` port can open it."""
    terminals: tuple[str, ...] = ()
    """Toolkits that only terminals are built with."""
    no_paste_key: tuple[str, ...] = ()
    """Toolkits in which no key pastes the clipboard."""
    inner_menus: tuple[str, ...] = ()
    """Toolkits that draw a menu within its window if it fits there."""
    scrolling_menus: tuple[str, ...] = ()
    """Toolkits whose long menus have scroll arrows that are not in the tree, and follow the wheel."""
    menu_drop_downs: tuple[str, ...] = ()
    """Toolkits whose drop-downs are such menus, and may open with arrows even when every option fits."""
    modal_suggestions: tuple[str, ...] = ()
    """Toolkits whose list of suggestions under a field swallows the next press."""
    bmp_keys: tuple[str, ...] = ()
    """Toolkits whose key events cannot carry a character beyond the Basic Multilingual Plane."""
    select_all: Mapping[str, Chord] = field(default_factory=dict)
    """By toolkit, the chord that selects all where the system's does not."""


@dataclass(frozen=True, slots=True)
class EditingKeys:
    """A system's chords for editing text."""

    select_all: Chord = ("Control_L", "a")
    to_the_end: Chord = ("Control_L", "End")
    delete: Chord = ("Delete",)
    paste: Chord = ("Control_L", "v")
    paste_in_terminal: Chord = ("Control_L", "Shift_L", "v")


@dataclass(frozen=True, slots=True)
class FilePanel:
    """A system's Open and Save panels, if their name field takes no path. Parts go by `automation_id`."""

    opens: str
    saves: str
    go_to_folder: Chord
    """Shows `path_field`."""
    path_field: str
    name_field: str
    accept_button: str

    @property
    def windows(self) -> tuple[str, str]:
        """The ids of both kinds of panel."""
        return self.opens, self.saves


def _switches_apps(keys: Set[str]) -> bool:
    return "Super" in keys or ("Alt" in keys and bool(keys & {"Tab", "Escape", "F4", "`"}))


@dataclass(frozen=True, slots=True)
class Capabilities:
    """What works on a desktop, and how its system handles keys."""

    routes: tuple[Row, ...]
    """The route table. Every row that matches adds its routes, in this order."""
    system_chords: Mapping[Permission, str]
    """Space-separated chords, by the permission that they need.

    `dangerous` chords end, lock or leave the session. `full_control` chords run a command or kill an app.
    """
    quirks: Quirks = Quirks()
    editing_keys: EditingKeys = EditingKeys()
    switches_apps: Callable[[Set[str]], bool] = _switches_apps
    """Whether keys that are down together, named by `plain_key`, may bring another app to the front."""
    file_panel: FilePanel | None = None
    placement_slack: int = 0
    """The tolerance, in pixels, when verifying that a window was moved or resized."""
    private_desktops: bool = False
    """Whether the backend can create a private desktop."""
    partial_view: str = ""
    """Why foreground input and whole-desktop screenshots are unavailable. Empty if they work."""
