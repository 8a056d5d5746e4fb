"""Tracks a session's pointer position, last click and last action between calls."""

from dataclasses import dataclass, field

from deskhand.concurrency import clock
from deskhand.model.geometry import Point
from deskhand.model.timeline import ButtonEvent, KeyEvent, MoveEvent, NudgeEvent, Timeline
from deskhand.model.windows import WindowInfo
from deskhand.ports.platform import Windows

# Toolkits treat two clicks within 400 ms (Chromium: 500) and a few pixels as a double click.
# GTK treats three within twice that time as a triple click.
_DOUBLE_CLICK_S, _DOUBLE_CLICK_PIXELS = 0.55, 8
# A toolkit moves its controls at its next frame, which a slow app may take far longer to reach.
_FRAME_S, _SLOW_FRAME_S = 0.02, 0.25
_SUGGESTING_S = 2.0


@dataclass
class PointerHistory:
    """One session's pointer state. It persists, whereas the input devices leave a window between calls."""

    clicked_at: Point = field(default_factory=lambda: Point(-99, -99))
    multi_click_until: float = 0.0
    window: tuple[int, int] | None = None
    """The id and pid of the pointer's window. X11 reuses the window ids of an app that has exited."""
    offset: Point = field(default_factory=lambda: Point(0, 0))
    clicked_when: float = float("-inf")
    acted_in: int | None = None
    """The process that got the last action."""
    acted_at: float = 0.0
    typed_in: set[int] = field(default_factory=set)
    """The windows that have had keys since their last click or Tab, so that an edit may still be open."""
    filled_in: set[int] = field(default_factory=set)
    """The windows that have had text, by any route, since their last click."""

    def acted(self, window: WindowInfo | None) -> None:
        """Record that the window's app has just received an action."""
        self.acted_in, self.acted_at = window.pid if window else None, clock.monotonic()

    def layout_s(self, window: WindowInfo) -> float | None:
        """Seconds until the app's next frame; None unless the last action may still move its controls."""
        since = clock.monotonic() - self.acted_at
        return max(0.0, _FRAME_S - since) if window.pid == self.acted_in and since < _SLOW_FRAME_S else None

    def just_filled(self, window: WindowInfo) -> bool:
        """Whether the window got text so lately that its suggestions may still be coming in."""
        return window.id in self.filled_in and clock.monotonic() - self.acted_at < _SUGGESTING_S

    def clicked(self, at: Point | None, count: int) -> None:
        """Record a click. With `at` None, it was at the position of the last one."""
        self.clicked_at, self.clicked_when = at or self.clicked_at, clock.monotonic()
        self.multi_click_until = clock.monotonic() + _DOUBLE_CLICK_S * (2 if count == 2 else 1)

    def double_click_s(self, at: Point) -> float:
        """Seconds for which a click at `at` would still merge with the last; 0 or less if it would not."""
        near = max(abs(at.x - self.clicked_at.x), abs(at.y - self.clicked_at.y)) <= _DOUBLE_CLICK_PIXELS
        return self.multi_click_until - clock.monotonic() if near else 0

    def pointer(self, window: WindowInfo | None) -> Point | None:
        """The pointer's position in native pixels, following the window; None if it was last in another."""
        if window and (window.id, window.pid) == self.window:
            return Point(window.bounds.x + self.offset.x, window.bounds.y + self.offset.y)
        return None

    def position(self, windows: Windows, window: WindowInfo | None, private: bool) -> Point | None:
        """Like `pointer`, but reads the desktop's own pointer where the agent moves that one."""
        if window and not private:
            return self.pointer(window)
        at = windows.pointer()
        return at if not window or window.bounds.contains(at) else None

    def follow(self, window: WindowInfo, timeline: Timeline) -> None:
        """Update the position, `typed_in` and `filled_in` from a timeline that was played."""
        at = self.pointer(window) or window.bounds.centre
        for event in timeline.events:
            if isinstance(event, MoveEvent | NudgeEvent):
                at = event.to if isinstance(event, MoveEvent) else Point(at.x + event.dx, at.y + event.dy)
                self.window = window.id, window.pid
                self.offset = Point(at.x - window.bounds.x, at.y - window.bounds.y)
            elif isinstance(event, KeyEvent | ButtonEvent) and event.down:
                edits = isinstance(event, KeyEvent) and event.key != "Tab"
                (self.typed_in.add if edits else self.typed_in.discard)(window.id)
                if isinstance(event, ButtonEvent):
                    self.filled_in.discard(window.id)
