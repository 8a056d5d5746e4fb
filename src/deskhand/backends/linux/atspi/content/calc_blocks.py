"""The SheetBlocks port: Calc's cells from the primary selection, which leaves the clipboard alone.

The name box selects them. It is set and activated without getting the focus, since Calc activates its
window to move the focus back to the sheet.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import cast

from deskhand.backends.linux import calc_copies
from deskhand.backends.linux.atspi import vocabulary as spi
from deskhand.backends.linux.atspi.calc_errors import EMPTY_OR_ERROR
from deskhand.backends.linux.atspi.connections import AppConnection, AppConnections, Key
from deskhand.backends.linux.atspi.content import calc_sheets
from deskhand.backends.linux.atspi.content.calc_formulas import formula_bar, text_of
from deskhand.backends.linux.atspi.content.scroll_bars import ScrollBar, bars_beside, parent_of
from deskhand.backends.linux.atspi.vocabulary import State, attribute, method
from deskhand.concurrency.polling import soon
from deskhand.logs import ignoring
from deskhand.model.elements import cell_address
from deskhand.model.errors import Code, DeskhandError
from deskhand.model.ranges import Area, cell_name
from deskhand.model.windows import WindowInfo

ReadSelection = Callable[[int, str], bytes]
"""Fetches a format of the primary selection, if the process with that id owns it."""

_FOCUS_S = 0.5


def _not_ready(why: str) -> DeskhandError:
    """It has no hint: the read goes on cell by cell, and keeps only the message, as a note."""
    return DeskhandError(Code.TARGET_NOT_READY, f"The cells were not copied: {why}.", "")


def _size(text: str) -> int:
    """How many cells a name box's text stands for; 0 unless it is a block."""
    first, _, last = map(cell_address, text.partition(":"))
    return (last[0] - first[0] + 1) * (last[1] - first[1] + 1) if first and last else 0


@dataclass(frozen=True, slots=True)
class _Sheet:
    connection: AppConnection
    path: str
    name_box: str
    assume_focus: Callable[[], None]

    def _has_focus(self) -> bool:
        bits = self.connection.call(method(self.path, "Accessible", "GetState"))
        return bool(bits) and spi.has(bits[0], State.FOCUSED)

    def require_focus(self) -> None:
        if not self._has_focus():
            self.assume_focus()
            if not soon(self._has_focus, _FOCUS_S):
                raise _not_ready("the focus is not in the sheet")

    def go_to(self, cells: str) -> None:
        self.require_focus()
        self.connection.call(method(self.name_box, "EditableText", "SetTextContents", "s", cells))
        self.connection.call(method(self.name_box, "Action", "DoAction", "i", 0))

    def unselect(self) -> None:
        self.connection.call(method(self.path, "Selection", "ClearSelection"))

    def _put_back(self, block: str, cursor: tuple[int, int] | None, bars: dict[ScrollBar, float]) -> None:
        with ignoring(DeskhandError):
            self.unselect()
            if block:
                self.go_to(block)
        if cursor:  # this neither scrolls nor changes the selection
            (cell,) = calc_sheets.cell_paths(self.connection, self.path, [cursor])
            self.connection.call(method(cell, "Component", "GrabFocus"))
        for bar, value in bars.items():
            # Since 7.5 all moves count as one drag, and one is ignored unless it leads on from the last.
            side = 1 if bar.value > value else -1
            for lines in (2, 1) if bar.value != value else ():
                bar.move(max(0, value + side * lines))
            # A bar reaches only one view past the last filled line, or past where it is.
            now = bar.value
            while now != value and now != (now := bar.move(value)):
                pass

    @contextmanager
    def restored(self, bars: Sequence[ScrollBar]) -> Iterator[None]:
        connection, shown = self.connection, text_of(self.connection, self.name_box)
        count = connection.call(attribute(self.path, "Selection", "NSelectedChildren"))
        block = shown if count and count == _size(shown) else ""
        scattered = [] if block else calc_sheets.selected_cells(connection, self.path)
        positions = {bar: bar.value for bar in bars}
        self.unselect()  # only then does the name box tell where the cursor is
        cursor = cell_address(text_of(connection, self.name_box))
        try:
            if not cursor:
                raise _not_ready("the name box shows no cell")
            yield
        finally:
            with ignoring(DeskhandError):
                self._put_back(block, cursor, positions)
                calc_sheets.select_cells(connection, self.path, scattered)

    def select(self, area: Area) -> None:
        """A merged cell across the top or left edge widens the selection, which would shift every cell."""
        if len(area.rows) == len(area.columns) == 1:  # a lone cell would get only the cursor
            area = area._replace(rows=range(area.rows.start, area.rows.stop + 1))
        self.go_to(str(area))
        top, left = area.rows[0], area.columns[0]
        corners = [(top, left), (area.rows[-1], area.columns[-1])]
        outside = [at for at in ((top - 1, left), (top, left - 1)) if min(at) >= 0]
        selected = self.connection.calls(
            [method(self.path, "Table", "IsSelected", "ii", *at) for at in (*corners, *outside)]
        )
        if not all(selected[:2]) or any(selected[2:]):
            raise _not_ready(f"{area} could not be selected")

    def check(self, area: Area, rows: list[list[str]]) -> None:
        """Compare the first and the last filled cell with what the sheet says of them."""
        filled = [at for at, row in enumerate(rows) if any(row)]
        for at in filled[:1] + filled[-1:]:
            across = next(across for across, text in enumerate(rows[at]) if text)
            row, column = area.rows[at], area.columns[across]
            one = Area(range(row, row + 1), range(column, column + 1))
            ((entered,),) = calc_sheets.read_cells(self.connection, self.path, one)
            if entered != EMPTY_OR_ERROR and not calc_copies.may_show(entered, rows[at][across]):
                raise _not_ready(f"the selection differs from the sheet at {cell_name(row, column)}")


class CalcBlocks:
    """Implements `SheetBlocks`."""

    def __init__(self, connections: AppConnections, read_selection: ReadSelection) -> None:
        self._connections, self._read_selection = connections, read_selection

    def cells(
        self, window: WindowInfo, sheet: Hashable, area: Area, assume_focus: Callable[[], None]
    ) -> list[list[str]]:
        """It needs the formula bar and both scroll bars, and the focus in the sheet."""
        key = cast(Key, sheet)
        connection = self._connections.of_key(key)
        document = parent_of(connection, key.path)
        calc_sheets.refuse_while_editing(connection, document)
        controls, bars = formula_bar(connection, document), bars_beside(connection, document)
        if not controls or len(bars) < 2:
            raise _not_ready("its name box or a scroll bar is not in the tree")
        shown = _Sheet(connection, key.path, controls[0], assume_focus)
        shown.require_focus()
        with shown.restored(bars):
            shown.select(area)
            if not (rtf := self._read_selection(window.pid, calc_copies.FORMAT)):
                # Any program may take the primary selection, and Calc claims it only for a new block.
                shown.unselect()
                shown.select(area)
                rtf = self._read_selection(window.pid, calc_copies.FORMAT)
            if not (rows := calc_copies.parse_selection(rtf, len(area.rows), len(area.columns))):
                raise _not_ready("Calc offers only some of them" if rtf else "Calc offers no selection")
            shown.check(area, rows)  # while the view is near these cells
        return rows
