"""The read-only tools: window lists, snapshots, reads, searches and screenshots."""

from __future__ import annotations

import threading
from collections import OrderedDict
from typing import TYPE_CHECKING, Any, get_args

from deskhand.concurrency import clock
from deskhand.concurrency.calls import Call
from deskhand.engine.locate.phrases import asked_text
from deskhand.engine.locate.searching import SearchResult
from deskhand.engine.locate.suggestions import Suggestions
from deskhand.engine.locate.targets import Targets
from deskhand.engine.observe.reader import Reader
from deskhand.engine.observe.snapshots import Snapshots
from deskhand.engine.observe.window_resolver import matching_windows
from deskhand.engine.reading.content_reader import ContentReader
from deskhand.model import limits
from deskhand.model.content import Content
from deskhand.model.elements import CONTROLS
from deskhand.model.errors import Code, DeskhandError, invalid, unknown_name
from deskhand.model.geometry import Rect, Space
from deskhand.model.reading import ImageFormat, Overlay
from deskhand.model.reads import Read
from deskhand.model.receipts import Picture
from deskhand.model.selectors import Selector, Source, parse_selector
from deskhand.model.windows import WindowInfo
from deskhand.perception import coverage

if TYPE_CHECKING:
    from PIL.Image import Image
from deskhand.model.results import ElementInfo, Matches, Snapshot

_MAX_CACHED_PIXELS = 5_000_000
_MAX_SUGGESTIONS = 5
_MAX_FIND_BYTES = 800_000


class Queries:
    """Answers one agent's read-only calls. A window of None means the whole desktop."""

    def __init__(self, reader: Reader, targets: Targets, contents: ContentReader) -> None:
        self._contents = contents
        self._reader, self._targets, self._platform = reader, targets, reader.platform
        self._snapshots = Snapshots(reader, targets)
        self.mark_baseline = self._snapshots.mark_baseline
        self._captures_lock = threading.Lock()
        self._captures: OrderedDict[int | None, Image] = OrderedDict()

    def _named(self, window: str | int | None, target: str | None = None) -> WindowInfo | None:
        return self._targets.window_of_ref(target) if window is None else self._reader.window(window, Call())

    def windows(self, query: str | None = None) -> list[WindowInfo]:
        """App windows, topmost first; with `query`, those whose title or app name contains it."""
        windows = [window for window in self._reader.windows.all() if window.kind != "shell"]
        return matching_windows(windows, query) if query else windows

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
        """An outline of a window's elements. A `source` of None repeats that of its last snapshot."""
        limits.ELEMENTS.check(1 if max_elements is None else max_elements, 1)
        if query and changes_only:
            raise invalid("Give query or changes_only, not both.")
        if source not in (None, *get_args(Source)):
            raise unknown_name("source", source, get_args(Source))
        named, notes = self._named(window, query or None), list[str]()
        self._reader.windows.record_layout(named)
        chosen = source or self._snapshots.last_source(named)
        try:
            text = (
                self._snapshots.query(named, query, chosen, max_elements, notes)
                if query
                else self._snapshots.whole(named, chosen, changes_only, max_elements, notes)
            )
            image |= source == "auto" and not query and self._snapshots.needs_screenshot(named)
        except DeskhandError as error:
            if source != "auto" or error.code is not Code.MISSING_DEPENDENCY:
                raise
            text, image = f"{error.message} The screenshot follows. {error.hint}", True
        picture = self.screenshot(named.id if named else None) if image else None
        return Snapshot("\n".join([text, *(f"[{note}]" for note in notes)]).strip(), picture)

    def folded(self, outline: str) -> str:
        """The outline of the last snapshot, shortened for a model."""
        return self._reader.trees.folded(outline)

    def search_in_place(self, selector: Selector, result: SearchResult) -> None:
        """As `ContentReader.search_in_place`."""
        self._contents.search_in_place(selector, result)

    def read(self, request: Read, call: Call | None = None) -> Content:
        """A window's main content, or an element's, as plain text."""
        return self._contents.read(request, call or Call())

    def find(
        self, window: str | int | None, target: str, limit: int = 20, call: Call | None = None
    ) -> Matches:
        """Up to `limit` matches of a selector, hidden ones last; near misses if there is none."""
        limits.ELEMENTS.check(limit, 1)
        named = self._named(window, target)
        selector = parse_selector(target)
        self._reader.windows.record_layout(named)
        result = self._contents.search(named, selector, call or Call())
        found, trees, problems = result.found, result.trees, result.notes
        # Shown elements come first: an agent that takes the first match wants that one.
        found.sort(key=lambda each: "hidden" in each.element.states)
        space, bytes_left = self._reader.windows.space(named), _MAX_FIND_BYTES
        longest = limits.TEXT.most if len(found) == 1 else 500
        elements: list[ElementInfo] = []
        suggestions = Suggestions(self._reader, trees)
        for each in self._targets.phrases.narrowed_all(found[:limit], asked_text(selector), problems):
            element = each.element
            name, value = _clipped(element.name, 2000), element.value and _clipped(element.value, longest)
            if (bytes_left := bytes_left - 170 - 2 * len(f"{name}{value}".encode())) < 0:
                break
            bounds = (
                space.rect_from_native(element.bounds)
                if element.bounds and "hidden" not in element.states
                else None
            )
            ref, states = self._reader.refs.name(each.identity), tuple(element.public_states)
            elements.append(
                ElementInfo(
                    ref,
                    element.role,
                    name,
                    value,
                    bounds,
                    states,
                    each.identity.window_id,
                    element.confidence,
                    self._targets.phrases.font(element),
                    element.words and element.words.context,
                    suggestions.selector(each) if len(elements) < _MAX_SUGGESTIONS else None,
                )
            )
        if len(found) == 1 and (only := found[0].element).text_is_cut:
            problems += [note for note in coverage.notes([only]) if note not in problems]
        return Matches(
            elements, len(found), problems, [] if found else self._targets.near_misses(named, trees, selector)
        )

    def capture_and_cache(self, window: WindowInfo | None, shown: bool = False) -> tuple[Image | None, Image]:
        """Capture a window. Returns its previous capture, if that is still cached, and the new one.

        `shown` says that the agent will see it, so that its next coordinates refer to this layout.
        """
        if window:
            self._platform.windows.drain(window)  # raises for a frozen app, whose pixels are stale
        attached = self._reader.windows.record_layout(window) if shown else None
        image, key = self._reader.windows.pixels(window, attached), window.id if window else None
        with self._captures_lock:
            if key not in self._captures:
                for closed in self._captures.keys() - {None, *self._platform.windows.ids()}:
                    del self._captures[closed]
            last, self._captures[key] = self._captures.pop(key, None), image
            while (
                len(self._captures) > 1
                and sum(each.width * each.height for each in self._captures.values()) > _MAX_CACHED_PIXELS
            ):
                self._captures.popitem(last=False)
        return last, image

    def screenshot(
        self,
        window: str | int | None,
        *,
        region: Rect | None = None,
        scale: float = 1,
        overlay: Overlay = "none",
        format: ImageFormat = "png",  # noqa: A002
    ) -> Picture:
        """An encoded screenshot within the image limits. `region` is in the caller's coordinates."""
        from deskhand.perception import pictures

        if not 0.05 <= scale <= 8:
            raise invalid(f"scale is from 0.05 to 8; got {scale:g}.")
        named = self._named(window)
        space = self._reader.windows.space(named)
        whole = Rect(0, 0, space.width, space.height)
        view = whole if region is None else self._reader.windows.clipped(named, region)
        _, image = self.capture_and_cache(named, shown=True)
        note = image.info.get("note")
        native = space.rect_to_native(view).moved(-space.native.x, -space.native.y)
        if region is not None:
            image = image.crop(native.corners)
        base = (native.width, native.height) if region is not None else (space.width, space.height)
        size = self._reader.settings.image_limits.fit(*(max(1, round(side * scale)) for side in base))
        image = pictures.resized(image, size)
        facts: dict[str, Any] = {"window_id": named.id} if named else {}
        facts |= {"note": note} if note else {}
        if (view, size) != (whole, whole[2:]):
            by_x, by_y = view.width / size[0], view.height / size[1]
            facts["region"] = view.to_dict()
            facts["maps"] = f"x = {view.x} + image_x * {by_x:.5g}, y = {view.y} + image_y * {by_y:.5g}"
        if overlay != "none":
            from deskhand.perception import overlays

            image = image.copy()  # the plain one is kept for `compare`
            if overlay == "marks":
                overlays.draw_marks(image, self._marks(named, Space(space.rect_to_native(view), *size)))
            else:
                overlays.draw_ruler(image)
        if not (encoded := pictures.encode(image, format)):
            raise DeskhandError(
                Code.LIMIT_EXCEEDED, "The picture does not fit in 1 MB.", "Pass a scale or a region."
            )
        return Picture(*encoded, *size, facts)

    def _marks(self, window: WindowInfo | None, space: Space) -> list[tuple[str, Rect]]:
        marks = []
        source = self._snapshots.last_source(window)  # so that the marks are the refs that the caller has
        above = self._reader.windows.shown_with_floating() if not window else []
        for tree in self._reader.trees.read_all(window, "shown", [], source):
            usable = self._targets.points.receiver(tree.window).id
            for element in tree.root.walk():
                box = element.visible and element.visible.intersection(space.native)
                marked = element.role in CONTROLS or (element.role == "text" and source == "ocr")
                top = box and next(
                    (each.id for each in above if not each.hidden and each.frame.contains(box.centre)), usable
                )
                if box and marked and tree.identity(element).window_id == usable == top:
                    marks.append((self._reader.trees.ref(tree, element), space.rect_from_native(box)))
        return marks

    def capture_area(self, window: WindowInfo | None, area: Rect | None) -> Image:
        """Capture an area, given in native pixels from the window's corner; with None, the whole window."""
        image = self._reader.windows.pixels(window)
        return image.crop(area.corners) if area else image

    def wait_until_stable(
        self,
        window: WindowInfo | None,
        quiet_s: float,
        timeout_s: float,
        call: Call,
        area: Rect | None = None,
    ) -> bool:
        """Wait until the pixels, apart from a caret, have not changed for `quiet_s`. False on timeout."""
        from deskhand.perception import pictures

        start = changed_at = clock.monotonic()
        with self._reader.changes(window, call, tree=False, paint=True) as painted:
            last = self.capture_area(window, area)
            while (now := clock.monotonic()) < changed_at + quiet_s:
                if now >= start + timeout_s:
                    return False
                if clock.wait(painted, min(changed_at + quiet_s, start + timeout_s) - now):
                    painted.clear()
                    if pictures.differs(last, image := self.capture_area(window, area), block_caret=True):
                        last, changed_at = image, clock.monotonic()
                    call.sleep(0.02)  # one capture per frame is enough
                    call.report(min(now - start, timeout_s), timeout_s, "seconds waited")
        return True


def _clipped(text: str, max_length: int) -> str:
    return text if len(text) <= max_length else f"{text[:max_length]}… [cut; {len(text)} characters]"
