"""The `changes` of a default receipt: what has opened, and the few elements that differ."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from contextlib import ExitStack
from dataclasses import replace

from deskhand.concurrency.calls import Call
from deskhand.engine.actions.wait_until import wait_for_effect
from deskhand.engine.aftermath.surroundings import Surroundings
from deskhand.engine.observe.reader import Reader
from deskhand.engine.observe.refs import identities
from deskhand.logs import ignoring
from deskhand.model import actions
from deskhand.model.browser import Browse
from deskhand.model.elements import MENU_ITEMS, Element
from deskhand.model.errors import DeskhandError
from deskhand.model.trees import TREELESS, Tree
from deskhand.model.windows import WindowInfo
from deskhand.perception.differences import differences
from deskhand.ports.activity import Announced

# The largest trees that are read again unasked: when a change is likely, and on the off chance.
_MAX_LIKELY, _MAX_UNANNOUNCED = 2_000, 500
# Events slow an app down, and a long text changes its field in any case.
_MAX_LISTENED_TEXT = 40
_MAX_OPENED, _TREE_READY_S = 3, 0.5
_CHOICES = MENU_ITEMS | {"menu", "option", "listbox"}
_TOO_LARGE = '[The window is too large to compare unasked; pass observe="changes".]'


def _compares(action: actions.Action) -> bool:
    """Scrolling and navigating replace most elements, and timelines are for games, where time counts."""
    match action:
        case Browse():
            return action.action in ("dialog", "upload")
        case actions.ManageWindow():
            return action.action == "close"
        case actions.Scroll() | actions.Hold() | actions.RunTimeline():
            return False
    return isinstance(action, actions.Pointed)


def _with_root(tree: Tree, root: Element) -> Tree:
    return replace(tree, root=root, identities=identities(root))


def _without(tree: Tree, drop: Callable[[Element], bool]) -> Tree:
    def kept(element: Element) -> Element:
        return replace(element, children=tuple(kept(each) for each in element.children if not drop(each)))

    return _with_root(tree, kept(tree.root))


def _is_choice_in(element: Element, popups: list[WindowInfo]) -> bool:
    box = element.role in _CHOICES and element.bounds
    return any(box and box.share_in(popup.bounds) > 0.9 for popup in popups)


class BriefChanges:
    """Outlines what one action, or a batch of them, has changed since each window was last read."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._around: Surroundings | None = None
        self._baselines: dict[int, Tree | None] = {}
        self._known: set[int] = set()
        """The windows and popups that are no news."""
        self._read_back: set[Hashable] = set()
        self._announced: Announced | None = None

    def before(self, action: actions.Action, around: Surroundings, listening: ExitStack | None) -> None:
        """Call it just before each action is sent. Given a stack, it listens to the app until that closes."""
        windows, trees = self._reader.platform.windows, self._reader.trees
        lineage = around.lineage()
        if not self._around:
            self._known = {
                *around.earlier,
                *(each.id for top in lineage[-1:] for each in windows.attached(top)),
            }
        self._around, self._announced = around, lambda: True
        if isinstance(action, Browse) and not _compares(action):
            for window in lineage:
                trees.forget_description(window)
                self._baselines.pop(window.id, None)
        if not (lineage and _compares(action)):
            return
        browsers = self._reader.platform.browsers
        if (in_page := browsers and browsers.of(lineage[0])) and not trees.described(lineage[0]):
            with ignoring(DeskhandError):  # a page's control is found without reading the page
                if browsers and browsers.element_count(lineage[0]) <= _MAX_LIKELY:
                    trees.describe_again(lineage[0])
        for window in lineage:
            self._baselines[window.id] = self._baselines.get(window.id) or trees.described(window)
        long_text = isinstance(action, actions.TypeText) and len(action.text) > _MAX_LISTENED_TEXT
        if listening and any(self._baselines.values()) and not long_text:
            activity = browsers if in_page else self._reader.platform.activity
            self._announced = listening.enter_context(activity.listening(lineage[0])) if activity else None

    def leave_out(self, element: Element) -> None:
        """Leave out a change of this element, which its receipt has confirmed."""
        self._read_back.add(element.key)

    def launched(self, window: WindowInfo) -> None:
        """A launched app's main window is no news, and too large for a receipt."""
        if window.kind != "dialog":
            self._known.add(window.id)

    def give_up(self) -> None:
        """Report nothing of the actions so far."""
        self._around = None

    def text(self, call: Call) -> str:
        """The outline; empty if nothing is known to have changed, or the app cannot be read."""
        with ignoring(DeskhandError):
            return self._text(self._around, call) if self._around else ""
        return ""

    def _text(self, around: Surroundings, call: Call) -> str:
        shown = around.shown()
        opened = [each for each in shown if each.id not in self._known][-_MAX_OPENED:]
        popups, dialogs = ([each for each in opened if (each.kind == "popup") is it] for it in (True, False))
        before, after, note = list[Tree](), [self._read_new(each, call) for each in reversed(dialogs)], ""
        # What a modal dialog blocks is compared once that has closed.
        usable = [] if any(each.modal for each in dialogs) else around.unblocked()
        usable = [each for each in usable if each.id in self._known]
        baselines = [*filter(None, (self._baselines.get(each.id) for each in usable))]
        announced = self._announced() if baselines and self._announced else None
        size = sum(len(each.identities) for each in baselines)
        if announced is False or size > (_MAX_LIKELY if announced else _MAX_UNANNOUNCED):
            baselines, note = [], _TOO_LARGE * bool(announced)
        if baselines or (popups and usable):
            before, now = self._compared(usable, popups)
            after += now
        text = differences(before, after, self._reader.refs.name, brief=True, known=self._read_back)
        return "\n".join(filter(None, [self._reader.trees.folded(text, after), note * (not popups)]))

    def _compared(self, windows: list[WindowInfo], popups: list[WindowInfo]) -> tuple[list[Tree], list[Tree]]:
        """The windows' trees before and now. The choices in new popups count as new in any case."""
        trees, before, after = self._reader.trees, list[Tree](), list[Tree]()
        try:
            trees.describe_again(windows[-1], cache=bool(popups))
        except DeskhandError as error:
            if error.code not in TREELESS:
                raise
        for window in windows:
            if now := trees.described(window):
                baseline = self._baselines.get(window.id) or now
                before.append(_without(baseline, lambda each: _is_choice_in(each, popups)))
                after.append(now)
        return before, [*trees.drawn_popups(windows[-1], popups, after), *after]

    def _read_new(self, window: WindowInfo, call: Call) -> Tree:
        """A window is shown a little before its app describes it. One that has no tree is read by OCR."""
        trees = self._reader.trees

        def described() -> Tree | None:
            try:
                tree = trees.read(window)
            except DeskhandError as error:
                if error.code not in TREELESS:
                    raise
                return None
            return tree if tree.root.children else None

        ready = None
        if not trees.treeless(window):
            ready = wait_for_effect(self._reader, described, _TREE_READY_S, call, window)
        tree = ready or trees.read(window, source="auto")
        root = replace(tree.root, children=tuple(each for each in tree.root.children if not each.window_id))
        return _with_root(tree, replace(root, role="dialog") if window.kind == "dialog" else root)
