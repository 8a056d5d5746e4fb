"""Inspects the element that will receive text, to decide between keys, a paste and an accessibility edit."""

import re

from deskhand.engine.actions.context import ActionContext
from deskhand.engine.actions.focusing import TAKES_TEXT, focused_and_fields
from deskhand.engine.policy.terminals import is_terminal_app
from deskhand.model.actions import TypeText
from deskhand.model.elements import CONTROLS, ITEMS, TEXT_FIELDS, Element, cell_address
from deskhand.model.errors import Code, DeskhandError
from deskhand.model.keys import clean_text
from deskhand.model.targets import Target
from deskhand.model.windows import WindowInfo
from deskhand.ports.routes import Mechanism, Route

# Each character outside the layout makes every app on the desktop reload its keymap.
_MAX_NON_ASCII_KEYS = 16
_CELLS = ("cell", "treeitem")
SEPARATOR = re.compile("[\n\t]")
# As keys, newline and tab may submit or move the focus; editors auto-close brackets and curl quotes.
_SPECIAL_IN_EDITORS = re.compile("[\n\t([{<\"'`]")


def _refuse(element: Element, why: str, hint: str) -> DeskhandError:
    return DeskhandError(Code.UNSUPPORTED_ACTION, f"The {element.label} {why}.", hint)


class Receiver:
    """The field, cell or window that receives the text. The constructor raises if it accepts none."""

    def __init__(self, context: ActionContext, target: Target, action: TypeText, secret: str = "") -> None:
        """`secret` is the value of the secret that the action names, once it has been fetched."""
        self._context, self._target, self._action = context, target, action
        self.text, self.auto = secret or clean_text(action.text), action.method == "auto"
        # Keys for the whole desktop go to its focused window, which can be read like any other.
        self.window = target.window or context.platform.windows.focused()
        self.toolkit = context.platform.windows.toolkit(self.window) if self.window else "unknown"
        self._quirks = context.platform.capabilities.quirks
        element = target.element
        if element and (element.role in CONTROLS - TAKES_TEXT or "readonly" in element.states):
            raise _refuse(
                element, "takes no text", "Choose a textbox that is not read-only, or use element_action."
            )
        self.focused = element
        self.candidates: list[Element] = []
        """The window's editable elements, set by `find_focus`."""
        self.in_sheet = element is not None and self._is_sheet(element)
        self.check_text_fits()

    @property
    def field(self) -> Element | None:
        """The focused editable element, if any. Never a cell, whose text goes to an editor opened over it."""
        element = self.focused
        return element if element and "editable" in element.states and element.role not in ITEMS else None

    @property
    def _in_terminal(self) -> bool:
        return self.focused is not None and self.focused.role == "terminal"

    @property
    def lines(self) -> str | None:
        """`one` or `many` for a field whose app reports whether it is multiline; otherwise None."""
        if not (field := self.field) or "pixels" in field.states or self._in_terminal:
            return None
        return "one" if field.role in TAKES_TEXT and "multiline" not in field.states else "many"

    @property
    def in_document(self) -> bool:
        """Whether the field is a paragraph or heading in a word processor."""
        in_prose = self.field is not None and self.field.role in ("paragraph", "heading")
        return in_prose and self.toolkit in self._quirks.word_processors

    @property
    def in_spreadsheet_app(self) -> bool:
        """Whether the app is a spreadsheet that the `Sheets` port does not support."""
        return self.window is not None and self.window.app.lower() in self._quirks.spreadsheets

    @property
    def in_hidden_editor(self) -> bool:
        """Whether the target is a list's cell whose editor is open, and is missing from the tree."""
        named, explicit = self._target.element, self.toolkit in self._quirks.explicit_cell_editors
        return bool(named and named.role in _CELLS and explicit and self.auto and not self.focused)

    @property
    def auto_and_instant(self) -> bool:
        """Whether the caller has left both the method and the pace to us."""
        return self.auto and self._context.action.pace == "instant"

    def _is_sheet(self, element: Element) -> bool:
        """Whether it is a sheet or a sheet's cell. The name is no proof: a file list may hold an "A1"."""
        window, sheets = self.window, self._context.platform.sheets
        if not window or element.role not in ("cell", "table"):
            return False
        if sheets:
            return sheets.is_sheet(element.key)
        return self.in_spreadsheet_app and cell_address(element.name) is not None

    def check_text_fits(self) -> None:
        """Raise if the text would reach the app as commands instead of text."""
        element, action = self.focused, self._action
        if not element:
            return
        if self.auto and self.lines == "one" and SEPARATOR.search(self.text[:-1]):
            raise _refuse(
                element,
                "holds one line, and a tab or newline in the text would leave or submit it",
                'Fill each field with its own call. method="keys" presses Tab and Enter.',
            )
        clears = action.replace and not self.text and not self.field and "pixels" not in element.states
        if clears and not (self.in_sheet and element.role == "cell"):
            raise _refuse(
                element, "is no text field, and Delete could remove an item", "Pass the field as target."
            )

    def check_editor_is_open(self) -> None:
        """Raise if text for a list's cell would run the app's shortcuts. Call it after `find_focus`.

        One word with no target, and any text in a dialog, may be meant for the list's own search.
        """
        element, named, action = self.focused, self._target.element, self._action
        if not (element and element.role in _CELLS and self.toolkit in self._quirks.explicit_cell_editors):
            return
        in_dialog = self.window is not None and self.window.kind == "dialog"
        for_cell = (named and named.role in _CELLS) or (
            not in_dialog and (action.replace or " " in self.text)
        )
        if for_cell and action.method != "keys" and not self.in_sheet:
            raise DeskhandError(
                Code.TARGET_NOT_READY,
                f"The {element.label} has no editor open, so nothing was typed: the keys would be shortcuts.",
                "Open its editor (Enter, F2 or a second click) and type with no target, in one run_steps:"
                ' it closes when you pause or turn to another window. method="keys" types into the list.',
            )

    def can_edit(self) -> bool:
        """Whether an accessibility write would reach the app's own handlers."""
        if not (self.auto_and_instant and self.field and self.field.role in TEXT_FIELDS):
            return False
        in_page = self._context.router.situation(self._target.window).page
        return self.lines == "many" or in_page or self.toolkit not in self._quirks.silent_line_edits

    def first_route(self) -> Route:
        """The route that typing will try first."""
        may_edit = self.can_edit() or (
            self.auto_and_instant and self._target.window and not self._target.element
        )
        mechanisms: list[Mechanism] = ["edit"] if may_edit else []
        return self._context.router.first_route(self._target.window, "text", "devices", *mechanisms)

    def find_focus(self, window: WindowInfo) -> None:
        """Ask the app where its focus is now."""
        self.focused, self.candidates = focused_and_fields(self._context, window)
        self.in_sheet = self.focused is not None and self._is_sheet(self.focused)

    def wants_paste(self, text: str) -> bool:
        """Whether to paste: it was requested, or keys could give other text or have side effects."""
        if self._action.secret or not self.auto:
            return self._action.method == "paste"
        if self.toolkit in self._quirks.bmp_keys and max(text) > "\uffff":
            return True
        if self.lines is None:
            # The app does not report its focus. The toolkit tells whether it is likely in a text field.
            hidden = not self.focused or "pixels" in self.focused.states
            likely = hidden and self.toolkit in self._quirks.blind_paste and not self.terminal_app()
            return likely and bool(SEPARATOR.search(text[:-1]))
        if not self.auto_and_instant:
            return bool(SEPARATOR.search(text))
        if self.lines == "many" and self.toolkit in self._quirks.garbles_keys:
            return True
        foreign = len({character for character in text if not character.isascii()}) > _MAX_NON_ASCII_KEYS
        return foreign or (self.lines == "many" and bool(_SPECIAL_IN_EDITORS.search(text)))

    def terminal_app(self) -> bool:
        """Whether the text goes to a terminal."""
        window = self.window
        return self._in_terminal or (window is not None and is_terminal_app(self._context.platform, window))
