"""The engine's API for the layers above it: the `Engine` facade and the protocols of its parts.

Imports are deferred, so importing this module loads nothing else of the engine.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from PIL.Image import Image

    from deskhand.concurrency.calls import Call
    from deskhand.engine.session import Session
    from deskhand.model.actions import Action
    from deskhand.model.conditions import Condition, Verdict
    from deskhand.model.content import Content
    from deskhand.model.elements import Element
    from deskhand.model.fingerprints import Fingerprint
    from deskhand.model.geometry import Point, Rect, Space
    from deskhand.model.reading import ImageFormat, Overlay
    from deskhand.model.reads import Read
    from deskhand.model.receipts import Held, Picture, Receipt
    from deskhand.model.results import AppKind, Comparison, Matches, Snapshot
    from deskhand.model.selectors import Selector, Source
    from deskhand.model.settings import Settings
    from deskhand.model.targets import Target
    from deskhand.model.trees import Found, Identity, Tree
    from deskhand.model.waits import Wait
    from deskhand.model.windows import DesktopInfo, WindowInfo
    from deskhand.ports.clipboard import Reading
    from deskhand.ports.platform import Depth

T = TypeVar("T")


class WindowLookup(Protocol):
    """Finds and describes the windows that the agent may see. A window of None means the desktop."""

    def all(self) -> list[WindowInfo]:
        """All windows, topmost first."""

    def named(self, query: str | int) -> WindowInfo:
        """Find a window by id, or by part of its title or app name. Raises unless exactly one matches."""

    def shown(self, query: str | int) -> WindowInfo:
        """Like `named`, but raises `window_hidden` if it is minimised or on another workspace."""

    def is_open(self, window_id: int) -> bool:
        """Whether the window exists, shown or not."""

    def describe(self, window: WindowInfo) -> dict[str, Any]:
        """The window as a JSON object for tool results."""

    def describe_floating(self, query: str | None) -> list[dict[str, Any]]:
        """The `floating` entries of `list_windows`; with `query`, those that it names."""

    def describe_all(self, windows: Sequence[WindowInfo]) -> list[dict[str, Any]]:
        """The entries of `list_windows`: `describe` plus each window's native id."""

    def desktop(self) -> DesktopInfo:
        """The desktop's size, monitors and kind."""

    def screens(self) -> list[dict[str, Any]]:
        """The monitors as JSON objects for tool results."""

    def space(self, window: WindowInfo | None) -> Space:
        """The transform between the caller's coordinates and native pixels."""

    def pixels(self, window: WindowInfo | None) -> Image:
        """Capture at native size, with the window's open menus and modal dialogs drawn on top."""


class TreeLookup(Protocol):
    """Reads the element trees of windows."""

    latest: dict[int, Tree]
    """The most recent tree of each of the last few windows read, by window id."""

    def read(self, window: WindowInfo, depth: Depth = "shown", source: Source = "tree") -> Tree:
        """Read a window's tree. Raises one of the `TREELESS` codes if the source has none."""

    def read_with_fallback(self, window: WindowInfo, depth: Depth = "shown") -> Tree:
        """Read the accessibility tree, falling back to elements recognised in the pixels."""

    def treeless(self, window: WindowInfo) -> bool:
        """Whether no tree is to be expected, because of the toolkit or `pixels_only`."""

    def ref(self, tree: Tree, element: Element) -> str:
        """The element's ref, such as `e12`, which an agent can pass as a target."""


class PointLookup(Protocol):
    """Resolves coordinates."""

    def at(self, window: WindowInfo | None, x: float, y: float) -> Target:
        """The target at a point in the caller's coordinates. Raises if it is outside, stale or blocked."""

    def receiver(self, window: WindowInfo) -> WindowInfo:
        """The window that receives keys meant for `window`: its topmost modal dialog, or itself."""


class TargetLookup(Protocol):
    """Resolves refs and selectors."""

    @property
    def points(self) -> PointLookup:
        """The resolver for coordinates."""

    def window_of_ref(self, target: str | None) -> WindowInfo | None:
        """The window of the ref that `target` starts with; None if it starts with no ref."""

    def element(self, window: WindowInfo | None, target: str, call: Call, *, ready: bool = True) -> Target:
        """Wait for exactly one match and, if `ready`, for it to be enabled and shown."""

    def one(
        self, window: WindowInfo | None, target: str, depth: Depth = "shown", pixels: bool = True
    ) -> Found:
        """The single match, without waiting. Raises `target_not_found` or `ambiguous_target`."""

    def search(
        self,
        window: WindowInfo | None,
        selector: Selector,
        depth: Depth,
        problems: list[str],
        pixels: bool = True,
    ) -> tuple[list[Found], list[Tree]]:
        """All matches, and the trees searched. Notes on what was not searched are added to `problems`."""


class SavedElementLookup(Protocol):
    """Takes fingerprints of elements, and finds the elements again from them."""

    def of_target(self, window: WindowInfo | None, target: str, call: Call) -> tuple[WindowInfo, Fingerprint]:
        """The window and the fingerprint of an element, which must be in view."""

    def of_position(
        self, window: WindowInfo | None, x: float, y: float, size: tuple[float, float] | None
    ) -> tuple[WindowInfo, Fingerprint]:
        """The window and the fingerprint of a point, or of a box with its top left corner there."""

    def find(self, window: WindowInfo, name: str, kept: Fingerprint) -> list[Found]:
        """Find a saved element by its selector, else by its picture, else at its saved position."""


class QueryRunner(Protocol):
    """The read-only calls: window lists, snapshots, searches and screenshots."""

    def windows(self, query: str | None = None) -> list[WindowInfo]:
        """App windows, topmost first; with `query`, those whose title or app name contains it."""

    def snapshot(
        self,
        window: str | int | None,
        *,
        source: Source | None = "auto",
        query: str | None = None,
        changes_only: bool = False,
        image: bool = False,
        max_elements: int | None = None,
    ) -> Snapshot:
        """An outline of a window's elements."""

    def folded(self, outline: str) -> str:
        """The outline of the last snapshot, shortened for a model."""

    def read(self, request: Read, call: Call | None = None) -> Content:
        """A window's main content, or an element's, as plain text."""

    def find(
        self, window: str | int | None, target: str, limit: int = 20, call: Call | None = None
    ) -> Matches:
        """The elements that match a selector."""

    def screenshot(
        self,
        window: str | int | None,
        *,
        region: Rect | None = None,
        scale: float = 1,
        overlay: Overlay = "none",
        format: ImageFormat = "png",  # noqa: A002
    ) -> Picture:
        """An encoded screenshot, scaled to fit the image limits."""

    def wait_until_stable(
        self,
        window: WindowInfo | None,
        quiet_s: float,
        timeout_s: float,
        call: Call,
        area: Rect | None = None,
    ) -> bool:
        """Wait until the pixels have not changed for `quiet_s`. False on timeout."""


class ConditionCheck(Protocol):
    """Evaluates one condition on the live desktop."""

    def check(self, pixels: bool = True) -> Verdict:
        """Evaluate once. Without `pixels`, a search for a present element uses only the tree."""

    def wait(self, timeout_s: float, call: Call) -> Verdict:
        """Evaluate until the verdict is true or final, or the timeout expires; return the last verdict."""


class GatheredChanges(Protocol):
    """What the actions of a batch have changed."""

    def told(self) -> None:
        """Start anew, because a step has shown the present state."""

    def text(self, call: Call) -> str:
        """The outline of the changes. Ask for it once the gathering has ended."""


class AgentCursor(Protocol):
    """The cursor overlay that shows the person where the agent acts."""

    @property
    def shown_at(self) -> Point | None:
        """Its position in native pixels; None while it is hidden."""

    def pin(self, notice: Image | None, at: Point) -> bool:
        """Show `notice` instead of the cursor, or remove it with None. False if there is no overlay."""

    def refresh(self) -> None:
        """Apply changed settings."""

    def dismiss(self) -> None:
        """Hide it until the next action."""


class Engine:
    """The facade of one agent's session. Denied apps are filtered out of everything that it returns."""

    def __init__(self, session: Session) -> None:
        self._session, self._policy, self._reader = session, session.policy, session.reader
        self.events, self.platform, self.sight = session.events, session.platform, session.reader.sight
        self.windows: WindowLookup = session.reader.windows
        self.trees: TreeLookup = session.reader.trees
        self.targets: TargetLookup = session.targets
        self.saved: SavedElementLookup = session.saved
        self.queries: QueryRunner = session.queries
        self.cursor: AgentCursor = session.policy.cursor

    @property
    def settings(self) -> Settings:
        """The current settings. The agent may change some of them between calls."""
        return self._reader.settings

    def execute(self, action: Action, call: Call | None = None) -> Receipt:
        """Run an action; nothing else sends input. Raises `DeskhandError` if it is refused or fails."""
        return self._session.execute(action, call)

    def window(self, query: str | int, call: Call) -> WindowInfo:
        """The window that a caller names, shown or not. One named by its title is waited for briefly."""
        return self._reader.window(query, call, hidden_too=True)

    def gathering_changes(self, in_full: bool) -> AbstractContextManager[GatheredChanges]:
        """Gather the changes of this thread's actions. `in_full` if one of them has `observe="changes"`."""
        from deskhand.engine.aftermath.gathering import gathering

        return gathering(self._reader, in_full)

    def wait(self, wait: Wait, call: Call) -> dict[str, Any]:
        """Run a wait and return its result. Raises `timeout` if the condition stays false or unknown."""
        from deskhand.engine.conditions.waiting import run_wait

        return run_wait(self._session, wait, call)

    def checker(self, condition: Condition) -> ConditionCheck:
        """A checker for the condition. Create it before the action whose effect it is to verify."""
        from deskhand.engine.conditions.checker import Checker

        return Checker(self._session, condition)

    def evaluate_in_tree(self, condition: Condition, tree: Tree) -> Verdict:
        """Evaluate an element condition against a tree that was read earlier."""
        from deskhand.engine.conditions.history import evaluate_in_tree

        return evaluate_in_tree(condition, tree, self._reader.refs)

    def evaluate_in_windows(
        self, condition: Condition, windows: Sequence[WindowInfo], window_id: int | None
    ) -> Verdict:
        """Evaluate a window condition against a window list that was read earlier."""
        from deskhand.engine.conditions.history import evaluate_in_windows

        return evaluate_in_windows(condition, windows, window_id)

    def until(
        self, check: Callable[[], T | None], timeout_s: float, call: Call, window: WindowInfo | None = None
    ) -> T | None:
        """Call `check` after each change until its result is truthy, and return that; None on timeout."""
        return self._reader.until(check, timeout_s, call, window)

    def analyze(
        self, window: str | int | None, app: AppKind | None, objects: str | None, detector: str | None
    ) -> dict[str, Any]:
        """Describe the regions, dialogs and state of a window or of the desktop, from pixels alone."""
        from deskhand.engine.observe.analysis import analyze

        return analyze(self._session, window, app, objects, detector)

    def fingerprint_in(self, screen: Image, bounds: Rect) -> Fingerprint:
        """The fingerprint of an area in an earlier screenshot."""
        from deskhand.engine.locate.saved import fingerprint_in

        return fingerprint_in(screen, bounds)

    def identity(self, ref: str) -> Identity:
        """The element identity behind a ref. Raises `stale_ref` if the ref is unknown."""
        return self._reader.refs.identity(ref)

    def ref(self, identity: Identity) -> str:
        """The ref for an element identity, assigned on first use."""
        return self._reader.refs.name(identity)

    def read_clipboard(self, shared: bool = False) -> tuple[Reading, bool]:
        """The agent's content, or the person's if it has none or `shared`; and whether it is theirs."""
        return self._session.clipboard.read(shared)

    def held(self) -> Held:
        """The keys and buttons that this agent has down."""
        return self._policy.held()

    def pointer(self, window: str | int | None) -> Point | None:
        """The agent's pointer position in a window's coordinates; None if it has not been there."""
        return self._session.pointer(window)

    def show_cursor(self, point: Point) -> bool:
        """Move the cursor overlay without sending input. False if the cursor is off or unavailable."""
        from deskhand.engine.policy.cursor import Cue

        return self._policy.show(None, [Cue(0, point)])

    def late_notes(self) -> list[str]:
        """Side effects of earlier actions that no result has reported yet. Each is returned once."""
        return self._session.late_notes()

    def confirm(self, question: str, call: Call) -> None:
        """Ask the person, and raise `not_confirmed` unless they agree."""
        self._policy.guard.confirm(question, call)

    def listen_for_stop(self) -> None:
        """Make sure that the input process is listening for the person's stop chord."""
        self._policy.arm()

    def clean_up(self, dry_run: bool, call: Call) -> dict[str, Any]:
        """Close the windows that the agent opened and that hold no unsaved work."""
        from deskhand.engine.policy.clean_up import clean_up

        return clean_up(self._session, dry_run, call)

    @staticmethod
    def compare(
        engine: Callable[[], Engine],
        window: str | int | None,
        before: str | None,
        after: str | None,
        region: Rect | None,
        image: bool,
    ) -> Comparison:
        """Compare two pictures, each from a file or the screen. `engine` is called only for the screen."""
        from deskhand.engine.observe.comparing import compare

        return compare(lambda: engine()._session, window, before, after, region, image)
