"""Reads the element trees of windows, and caches the most recent ones."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from deskhand.engine.observe import floating
from deskhand.engine.observe.pixel_keys import PixelKey
from deskhand.engine.observe.pixel_tree import PixelTrees
from deskhand.engine.observe.refs import Refs, identities
from deskhand.engine.observe.window_resolver import WindowResolver
from deskhand.model.elements import Element
from deskhand.model.errors import Code, DeskhandError, brief
from deskhand.model.selectors import Source
from deskhand.model.trees import TREELESS, Identity, Tree
from deskhand.model.windows import WindowInfo
from deskhand.perception import folding
from deskhand.perception.automation_ids import with_ids
from deskhand.perception.pruning import prune
from deskhand.ports.platform import Depth

_MAX_CACHED_TREES, _MAX_DESCRIBED, _MAX_TRACKED_WINDOWS = 8, 24, 2_000
_SIGHT_ERRORS = (Code.MISSING_DEPENDENCY, Code.GRANT_MISSING, Code.CAPTURE_FAILED, Code.LIMIT_EXCEEDED)


def _unless_blind(root: Element, completed: Callable[[], Element]) -> Element:
    """The tree as completed from pixels; or, if those cannot be read, as it is with a note."""
    try:
        return completed()
    except DeskhandError as error:
        if error.code not in _SIGHT_ERRORS:
            raise
        return replace(root, note=f"a part has no tree, and was not read: {error}", unread="anything")


class TreeReader:
    """Reads a window's elements: from its accessibility tree, or else from its pixels."""

    def __init__(self, windows: WindowResolver, pixel_trees: PixelTrees, refs: Refs) -> None:
        self._windows, self._pixel_trees, self._refs = windows, pixel_trees, refs
        self._platform, self._quirks = windows.platform, windows.platform.capabilities.quirks
        self.latest: dict[int, Tree] = {}
        """The most recent tree of each of the last few windows read, by window id, oldest first."""
        self._described: dict[int, Element] = {}
        self._had_tree: set[int] = set()
        self._floating = floating.FloatingTrees(self._platform, pixel_trees)

    def is_from_pixels(self, identity: Identity) -> bool:
        """Whether the element is known from pixels alone."""
        return isinstance(identity.key, PixelKey)

    def never_has_tree(self, window: WindowInfo) -> bool:
        """Whether the window is `treeless` and has never given a tree, or `pixels_only` is set."""
        return self._windows.settings.pixels_only or (
            self.treeless(window) and window.id not in self._had_tree
        )

    def treeless(self, window: WindowInfo) -> bool:
        """Whether no tree is to be expected, because of the toolkit or `pixels_only`."""
        return (
            self._windows.settings.pixels_only
            or self._platform.windows.toolkit(window) in self._quirks.treeless
        )

    def read(
        self, window: WindowInfo, depth: Depth = "shown", source: Source = "tree", ids: bool = False
    ) -> Tree:
        """Read a tree. `auto` fills the app's tree's empty areas from pixels, or uses pixels alone.

        With `ids` it has every id, and the groups that have nothing else. Such a tree is not cached.
        """
        if self._platform.windows.toolkit(window) in self._quirks.dormant:
            self._platform.capture.expose(window)
        attached = self._platform.windows.attached(window)
        self._windows.remember([other for other in attached if other.kind != "popup"])
        root = self._root(window, attached, depth, source, ids)
        if tooltips := self._windows.tooltips(window):
            pixels = source != "tree"
            root = _unless_blind(root, lambda: self._floating.with_tooltips(root, tooltips, pixels))
        root = floating.named(window, root)
        tree = Tree(window, attached, root, identities(root))
        return tree if ids else self._cached(tree)

    def _root(
        self, window: WindowInfo, attached: Sequence[WindowInfo], depth: Depth, source: Source, ids: bool
    ) -> Element:
        if source in ("ocr", "vision"):
            return self._pixel_trees.tree(window, text_only=source == "ocr")
        try:
            if window.floating == "tray icon" and window.drawn:
                root = self._floating.tray_icon(window, attached, depth)
            else:
                root = self._platform.accessibility.tree(window, attached, depth)
        except DeskhandError as error:
            if source == "tree" or error.code not in TREELESS:
                raise
            root = self._pixel_trees.tree(window)
            return root if error.code is Code.NO_TREE else replace(root, note=str(error), unread="tree")
        if len(self._had_tree) > _MAX_TRACKED_WINDOWS:
            self._had_tree &= {*self._platform.windows.ids()}
        self._had_tree.add(window.id)
        if depth == "shown":
            self._keep_description(window, attached, root)
        root = with_ids(root, self._platform.element_ids) if ids else root
        return prune(
            _unless_blind(root, lambda: self._filled(window, attached, root)) if source == "auto" else root,
            ids,
        )

    def _filled(self, window: WindowInfo, attached: Sequence[WindowInfo], root: Element) -> Element:
        return self._floating.with_drawn_popups(
            window, attached, self._pixel_trees.fill_from_pixels(window, root)
        )

    def _cached(self, tree: Tree) -> Tree:
        window = tree.window
        others = [each for each in self.latest.items() if each[0] != window.id]
        self.latest = dict([*others, (window.id, tree)][-_MAX_CACHED_TREES:])
        return tree

    def _keep_description(self, window: WindowInfo, attached: Sequence[WindowInfo], root: Element) -> None:
        dialogs = {each.id for each in attached if each.kind != "popup"}
        parts = {
            each.window_id: each for each in root.children if each.window_id and each.window_id in dialogs
        }
        own = replace(root, children=tuple(c for c in root.children if c.window_id not in parts))
        # Qt reports all that a modal dialog blocks as disabled, which would pass for a change later.
        if window.id not in self._described or not any(each.modal for each in attached):
            parts[window.id] = own
        others = [each for each in self._described.items() if each[0] not in parts]
        if len(others) >= _MAX_CACHED_TREES:  # closed dialogs must not push out the window that opened them
            still_open = set(self._platform.windows.ids())
            others = [each for each in others if each[0] in still_open]
        self._described = dict([*others, *parts.items()][-_MAX_DESCRIBED:])

    def described(self, window: WindowInfo) -> Tree | None:
        """What the app last said that the window shows, without its dialogs and without any pixels."""
        if not (root := self._described.get(window.id)):
            return None
        return Tree(window, (), root := prune(root), identities(root))

    def describe_again(self, window: WindowInfo, cache: bool = False) -> None:
        """Bring `described` up to date for a window and its dialogs; with `cache`, `latest` too.

        A later wait needs `latest` to tell that an element which is gone now was there before.
        """
        self.forget_description(window)
        if cache:
            self.read(window)
        else:
            attached = self._platform.windows.attached(window)
            root = self._platform.accessibility.tree(window, attached, "shown")
            self._keep_description(window, attached, root)

    def forget_description(self, window: WindowInfo) -> None:
        """Drop what `described` has for the window."""
        self._described = {key: root for key, root in self._described.items() if key != window.id}

    def drawn_popups(self, window: WindowInfo, popups: list[WindowInfo], trees: list[Tree]) -> list[Tree]:
        """Those of a window's popups that none of the trees describes, read from their pixels."""
        lacking = [each for each in popups if not any(floating.describes(tree.root, each) for tree in trees)]
        attached = self._platform.windows.attached(window) if lacking else []
        drawn = []
        for popup in lacking:
            menu = self._pixel_trees.popup(window, attached, popup)
            root = Element(None, "window", children=(menu,), window_id=popup.owner or window.id)
            drawn += [Tree(window, attached, menu, identities(root))] if menu.children else []
        return drawn

    def read_with_fallback(self, window: WindowInfo, depth: Depth = "shown") -> Tree:
        """Read the accessibility tree, falling back to elements recognised in the pixels."""
        try:
            return self.read(window, depth)
        except DeskhandError as error:
            if error.code not in TREELESS:
                raise
            return self.read(window, depth, "vision")

    def read_all(
        self,
        window: WindowInfo | None,
        depth: Depth,
        problems: list[str],
        source: Source = "tree",
        ids: bool = False,
    ) -> list[Tree]:
        """One window's tree, or those of all shown windows. `problems` gets notes on those not read."""
        with_source = {window.id} if window else set() if source == "tree" else self._windows.in_view()

        def read(each: WindowInfo) -> Tree | None:
            if each.id in with_source:
                return self.read(each, depth, source, ids)
            return None if source in ("ocr", "vision") else self.read(each, depth, ids=ids)

        if not window:
            problems += self.skipped_window_notes(with_source if source in ("ocr", "vision") else None)
        return floating.without_repeats([*filter(None, self._windows.map_windows(window, read, problems))])

    def skipped_window_notes(self, in_view: set[int] | None = None) -> list[str]:
        """Notes on the windows that a desktop-wide read skips: minimised ones, and those not `in_view`."""
        windows = self._windows.all()
        ids = {each.id for each in windows}
        tops = [each for each in windows if each.owner not in ids and each.kind != "shell"]
        covered = [each for each in tops if not (each.hidden or in_view is None or each.id in in_view)]
        kinds = {
            "minimised or on another workspace": [each for each in tops if each.hidden],
            "covered": covered,
        }
        return [
            f"Not read, because {why}: {'; '.join(f'{each.id} {brief(each.title, 40)}' for each in some[:5])}"
            + (f" and {len(some) - 5} more windows." if len(some) > 5 else ".")
            for why, some in kinds.items()
            if some
        ]

    def ref(self, tree: Tree, element: Element) -> str:
        """The element's ref, assigned on first use."""
        return self._refs.name(tree.identity(element))

    def folded(self, outline: str, trees: Sequence[Tree] = ()) -> str:
        """An outline of these trees, or else of the latest, folded with a line for each row of cells."""

        @cache
        def tops() -> dict[Identity, int]:
            return {
                tree.identity(each): each.bounds.y
                for tree in trees or self.latest.values()
                for each in tree.root.walk()
                if each.role in folding.GRID_ROLES and each.bounds
            }

        return folding.folded(outline, lambda ref: tops().get(self._refs.identity(ref)))
