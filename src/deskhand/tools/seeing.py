"""Read-only tools: list windows, snapshot, screenshot, read, find and wait."""

from typing import TYPE_CHECKING, Annotated, Any

from deskhand.concurrency.request_cache import with_request_cache
from deskhand.model.geometry import Rect
from deskhand.model.limits.reading import DEFAULT_CHARS
from deskhand.model.reading import ImageFormat, Overlay
from deskhand.model.reads import Read
from deskhand.model.selectors import Source, parse_selector
from deskhand.model.waits import Until, Wait
from deskhand.tools.app_notes import introduction
from deskhand.tools.arguments import Arguments, Target, Window, about
from deskhand.tools.tool import Context, Job, Result, Tool, running

if TYPE_CHECKING:
    from deskhand.model.results import ElementInfo


class ListWindows(Arguments):
    """Arguments of `list_windows`."""

    query: Annotated[str | None, about("part of a title or app name")] = None
    include_apps: Annotated[bool, about("also list installed apps")] = False


@with_request_cache
def _list_windows(arguments: ListWindows, context: Context) -> Result:
    desktop = context.desktop
    windows, session = desktop.window_list(arguments.query), desktop.session
    found: dict[str, Any] = {"windows": session.windows.describe_all(windows)}
    if floating := session.windows.describe_floating(arguments.query):
        found["floating"] = floating
    if len(screens := session.windows.screens()) > 1:
        found["monitors"] = screens
    if note := session.windows.desktop().note:
        found["note"] = note
    if arguments.include_apps:
        wanted = (arguments.query or "").casefold()
        found["apps"] = sorted(
            {app.name for app in desktop.apps() if wanted in f"{app.name} {app.id}".casefold()}
        )
    return Result(found)


class Snapshot(Arguments):
    """Arguments of `snapshot`."""

    window: Window = None
    source: Annotated[
        Source, about("ocr: text from pixels; vision: controls too; auto: tree, then vision")
    ] = "auto"
    query: Annotated[
        str | None, about("words, a ref or a selector: only the matches and what is in them")
    ] = None
    changes_only: Annotated[bool, about("only what changed since the last snapshot")] = False
    image: Annotated[bool, about("add a screenshot")] = False
    max_elements: Annotated[int | None, about("default: up to 400")] = None


def take_snapshot(arguments: Snapshot, context: Context, fold: bool = True) -> Result:
    """Run `snapshot`. Without `fold`, every element has a line of its own."""
    if arguments.window is None:
        context.desktop.window_list()  # raises with the reason if the person's desktop cannot be read
    snapshot = context.desktop.session.queries.snapshot(**arguments.given(window=arguments.window))
    fold = fold and not (arguments.query or arguments.max_elements)
    outline = context.desktop.session.queries.folded(snapshot.text) if fold else snapshot.text
    text = "\n".join([outline, *introduction(context.desktop, arguments.window)])
    return Result(text, (snapshot.picture,) if snapshot.picture else ())


class Region(Arguments):
    """A rectangle, written as an object or as `[x, y, width, height]`."""

    x: float
    y: float
    width: float
    height: float

    @property
    def rect(self) -> Rect:
        """The region rounded to whole pixels."""
        return Rect(round(self.x), round(self.y), round(self.width), round(self.height))


class Screenshot(Arguments):
    """Arguments of `screenshot`."""

    window: Window = None
    region: Annotated[Region | None, about("a part, shown at native resolution")] = None
    scale: Annotated[float | None, about("0.5 halves each side, 2 zooms")] = None
    overlay: Annotated[Overlay | None, about("marks: box controls with their refs; ruler: a 0-10 grid")] = (
        None
    )
    format: ImageFormat = "png"


def _screenshot(arguments: Screenshot, context: Context) -> Result:
    if arguments.window is None:
        context.desktop.window_list()
    options = arguments.given(window=arguments.window)
    if region := arguments.region:
        options["region"] = region.rect
    picture = context.desktop.session.queries.screenshot(**options)
    return Result({"width": picture.width, "height": picture.height, **picture.facts}, (picture,))


class ReadContent(Arguments):
    """Arguments of `read`."""

    window: Window = None
    target: Target = None
    range: Annotated[str | None, about("A1:F301 or Sheet2!A1:C9; default: the used area")] = None
    formulas: bool = False
    offset: int = 0
    max_chars: int = DEFAULT_CHARS


def _read(arguments: ReadContent, _: object) -> Job:
    request = Read(**arguments.given())
    return lambda context: Result(str(context.desktop.session.queries.read(request, context.call)))


class Find(Arguments):
    """Arguments of `find`."""

    target: Annotated[
        str,
        about(
            'selector: role=button[name*="save"], text=, ocr=, image=PATH, color=#f00,'
            " describe=blue Save button at top; narrow with >> right-of=Name, below=, near=, region=x,y,w,h"
        ),
    ]
    window: Window = None
    limit: int = 20


def _entry(element: "ElementInfo", asked: Find) -> dict[str, Any]:
    bounds = element.bounds.to_dict() if element.bounds else None
    entry = {
        "ref": element.ref,
        "role": element.role,
        "name": element.name,
        "value": element.value,
        "bounds": bounds,
    }
    return (
        entry
        | ({"states": element.states} if element.states else {})
        | ({"confidence": round(element.confidence, 2)} if element.confidence else {})
        | ({"context": element.context} if element.context else {})
        | ({"font": element.font} if element.font else {})
        | ({"window_id": element.window_id} if asked.window is None else {})
        | ({"selector": element.selector} if element.selector not in (None, asked.target) else {})
    )


def _find(arguments: Find, _: object) -> Job:
    parse_selector(arguments.target)

    def job(context: Context) -> Result:
        queries = context.desktop.session.queries
        matches = queries.find(arguments.window, arguments.target, arguments.limit, context.call)
        found: dict[str, Any] = {"elements": [_entry(each, arguments) for each in matches.elements]}
        if matches.total > len(matches.elements):
            found |= {"total": matches.total, "cut": "Raise limit, or narrow the selector."}
        if matches.near:
            found["near_misses"] = matches.near
        return Result(found | ({"warnings": matches.problems} if matches.problems else {}))

    return job


class WaitFor(Arguments):
    """Arguments of `wait`."""

    until: Until | None = None
    window: Window = None
    target: Target = None
    value: Annotated[str | None, about("value: the text to reach; stable: ms of stillness (300)")] = None
    timeout_ms: Annotated[int | None, about("default 5000; for time, how long to wait")] = None

    def validated(self) -> Wait:
        """Build the `Wait`. `until` defaults to `visible` with a target or window, else to `time`."""
        until = self.until or ("time" if self.target is None and self.window is None else "visible")
        return Wait(until, self.window, self.target, self.value, self.timeout_ms)


def _wait(arguments: WaitFor, _: object) -> Job:
    wait = arguments.validated()
    return lambda context: Result(context.desktop.session.wait(wait, context.call))


TOOLS = (
    Tool(
        "list_windows",
        "List windows",
        "List open windows, topmost first, with bounds in desktop coordinates. Start here.",
        ListWindows,
        running(_list_windows),
        "looks",
    ),
    Tool(
        "snapshot",
        "Outline a window",
        "Outline of a window's elements, open menus and dialogs, with refs, values and states."
        " Works on covered windows, and on apps with no tree. Cheaper than a screenshot.",
        Snapshot,
        running(take_snapshot),
        "looks",
    ),
    Tool(
        "screenshot",
        "Take a screenshot",
        "Picture of a window, covered or not, or of the desktop. Its pixels are other tools' x and y.",
        Screenshot,
        running(_screenshot),
        "looks",
    ),
    Tool(
        "read",
        "Read content",
        "All the text of a document, page, field or terminal, in view or not. Tables and sheets come as TSV.",
        ReadContent,
        _read,
        "looks",
    ),
    Tool(
        "find",
        "Find elements",
        "Search a whole window, also other pages, rows out of view and closed menus. Gives refs and bounds.",
        Find,
        _find,
        "looks",
    ),
    Tool(
        "wait",
        "Wait",
        "Wait for a target, a window, its picture (stable, changed) or a time.",
        WaitFor,
        _wait,
        "looks",
    ),
)
