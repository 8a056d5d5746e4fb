"""Plans the pointer actions: click, move, drag and scroll."""

from collections.abc import Set
from dataclasses import replace
from functools import partial

from deskhand.engine.actions.aiming import aim
from deskhand.engine.actions.clicking import button_senders, clicker
from deskhand.engine.actions.context import READ_BACK_S, ActionContext
from deskhand.engine.actions.delivery import Delivery, Sender, by_devices
from deskhand.engine.actions.plan import Outcome, Plan
from deskhand.input.timeline_builder import TimelineBuilder
from deskhand.model import limits
from deskhand.model.actions import Click, Drag, MovePointer, Scroll
from deskhand.model.elements import CHECKABLE, CONTROLS, MENU_ITEMS, Element
from deskhand.model.errors import Code, DeskhandError, invalid
from deskhand.model.geometry import Point
from deskhand.model.keys import parse_keys
from deskhand.model.targets import Target
from deskhand.ports.routes import Gesture, Mechanism, Route

_INVOKABLE = CHECKABLE | MENU_ITEMS | {"button", "link", "tab"}
_SELECTED_BY_A_CLICK = frozenset({"option", "treeitem"})
_OPENED_BY_A_DOUBLE_CLICK = frozenset({"option", "listitem", "row"})
_PARTS_OF_ITEMS = frozenset({"textbox", "cell"})  # File Explorer's columns
_OWN_STATES = frozenset({"checked", "mixed", "pressed", "selected", "expanded"})
_DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
_PIXELS_PER_NOTCH, _LINES_PER_NOTCH = 100, 3
# A web page begins a drag in another process, and drops nothing if the button is up by then.
_DRAG_DURATION_MS = 500


def _refuse_open_edit(context: ActionContext, target: Target) -> None:
    """A real click takes the focus from a field, which passes its text to the app. An action does not."""
    window, router = target.window, context.router
    if not (window and window.id in context.history.typed_in):
        return
    if router.situation(window).toolkit in context.reader.quirks.commits_on_blur:
        why = "The app gets what was typed only when a real click or Tab takes the focus from its field."
        raise router.refusal(window, "invoke", [why])


def click_senders(context: ActionContext, target: Target) -> tuple[Gesture, dict[Mechanism, Sender]]:
    """The gesture and the senders that can give a target one plain left click."""
    senders: dict[Mechanism, Sender] = {"devices": clicker(target)}
    element = target.element
    if (
        element
        and not context.router.routes(target.window, "click", "devices")
        and context.router.routes(target.window, "menu", "action")
    ):
        access = context.platform.accessibility
        _refuse_open_edit(context, target)
        if element.role in _SELECTED_BY_A_CLICK:
            return "select", {"select": lambda *_: access.select(element.key)}
        if element.role in _INVOKABLE | {"combobox"}:
            return "invoke", {"action": lambda *_: access.invoke(element.key)}
    if element and element.role in MENU_ITEMS and context.router.routes(target.window, "menu", "action"):
        return "menu", {"action": lambda *_: context.platform.accessibility.invoke(element.key)}
    # A menu that an accessibility action opens may grab the person's keyboard.
    if not element or element.role not in _INVOKABLE or "haspopup" in element.states:
        return "click", senders
    if context.action.pace == "instant":
        senders["action"] = lambda *_: context.platform.accessibility.invoke(element.key)
    return "invoke", senders


def read_back_click(context: ActionContext, target: Target) -> Outcome:
    """Verify a click by the element's own state. Most buttons have none, and stay unverified."""
    before = target.element
    if not before or not (
        {"checkable", "collapsed", "expanded"} & before.states or before.role in ("tab", "option")
    ):
        return Outcome()

    def own_states(element: Element) -> frozenset[str]:
        return element.states & _OWN_STATES

    already_selected = before.role in ("radio", "tab", "option", "menuitemradio") and own_states(before)
    may_spring_back = before.role == "button"
    context.settle(target.window)
    timeout_s = READ_BACK_S / 4 if may_spring_back else READ_BACK_S
    after = context.wait_for(
        target,
        lambda now: already_selected or "hidden" in now.states or own_states(now) != own_states(before),
        timeout_s,
    )
    if after is None or "hidden" in after.states:
        return Outcome()
    if own_states(after) != own_states(before):
        return Outcome("confirmed", {"states": after.public_states})
    # A toggle button may act and spring back, as a calculator's keys do.
    certain = (
        ("checkable" in before.states or already_selected)
        and "pixels" not in before.states
        and not may_spring_back
    )
    if not certain:
        return Outcome()
    return Outcome("no_change", {"already": True} if already_selected else {})


def _hit_tested(
    context: ActionContext, target: Target, roles: Set[str], inert: Set[str] = frozenset()
) -> Target:
    """If no click can be delivered, resolve a point to the control there, provided that is unambiguous.

    `roles` are those of the controls to look for, and `inert` those of controls that count as their parts.
    """
    window, point = target.window, target.point
    if target.element or not (window and point) or context.router.routes(window, "click", "devices"):
        return target
    try:
        tree = context.reader.trees.read(window)
    except DeskhandError as error:
        if error.code not in (Code.NO_TREE, Code.MISSING_DEPENDENCY):
            raise
        return target
    at_point = [each for each in tree.root.walk() if each.visible and each.visible.contains(point)]
    control = next((each for each in reversed(at_point) if each.role in roles), None)
    if not control or "disabled" in control.states:
        return target
    # Every other element at the point must be an ancestor or a part of the control; else it may cover it.
    parts = {id(each) for each in control.walk() if each is control or each.role not in CONTROLS - inert}
    if not all(id(each) in parts or any(inner is control for inner in each.walk()) for each in at_point):
        return target
    return replace(target, element=control, ref=context.reader.trees.ref(tree, control))


def _to_open(context: ActionContext, target: Target) -> Target | None:
    """The item that a double click means, if an action can stand for one. Its label stands for it too."""
    if not context.router.routes(target.window, "open", "action"):
        return None
    element = target.element
    if element and element.role in _OPENED_BY_A_DOUBLE_CLICK:
        return target
    if context.router.situation(target.window).toolkit in context.reader.quirks.opens_any_element:
        return target if element and "pixels" not in element.states else None
    if element and element.role in CONTROLS - _PARTS_OF_ITEMS:
        return None
    found = _hit_tested(context, replace(target, element=None), _OPENED_BY_A_DOUBLE_CLICK, _PARTS_OF_ITEMS)
    return found if found.element else None


def plan_click(context: ActionContext, action: Click) -> Plan:
    """Plan a click. A plain left click, or a double click on an item, may go as an accessibility action."""
    target, modifiers = context.target, parse_keys(action.modifiers)
    if not (action.placed or target.element or context.pointer(target.window)):
        raise invalid("The agent's pointer has not been in that window.", "Give a target, or x and y.")
    count = action.count if action.button == "left" and not modifiers else 0
    opening = context.platform.opening
    if count == 1:
        target = _hit_tested(context, target, _INVOKABLE | _SELECTED_BY_A_CLICK)
        gesture, senders = click_senders(context, target)
    elif count == 2 and opening and (item := _to_open(context, target)) and item.element:
        target, key = item, item.element.key
        gesture, senders = (
            "open",
            {"action": lambda *_: opening.open_item(key), "devices": clicker(item, count=2)},
        )
    else:
        gesture, senders = "click", button_senders(context, target, action.button, action.count, modifiers)

    def perform(delivery: Delivery) -> None:
        if target.element and not context.target.element:
            delivery.warn(
                f"The point is on the {target.element.label}, which was operated without a pointer."
            )
        delivery.send(target.window, gesture, senders)

    plain = (action.button, action.count) == ("left", 1)
    route = context.router.first_route(target.window, gesture, *senders)
    return Plan(
        perform, route.name, target, verify=partial(read_back_click, context, target) if plain else Outcome
    )


def plan_move(context: ActionContext, action: MovePointer) -> Plan:
    """Plan an absolute or relative move. It is confirmed only where the desktop's own pointer moves."""
    target = context.target
    gesture: Gesture = "click" if action.placed else "hold"
    ends: list[Point | None] = []

    def write(delivery: Delivery, builder: TimelineBuilder) -> None:
        if point := aim(delivery, target):
            builder.move(point, action.duration_ms)
        else:
            builder.nudge(action.dx or 0, action.dy or 0, action.duration_ms)
        ends.append(point)

    def perform(delivery: Delivery) -> Outcome:
        route = delivery.send(
            target.window, gesture, by_devices(target.window, partial(write, delivery), hover=True)
        )
        now = context.pointer(target.window)
        measured = not route.background and (context.desktop.private or not context.view)
        facts = (
            {"pointer": context.reader.windows.space(context.view).from_native(now)._asdict()} if now else {}
        )
        return Outcome("confirmed" if measured and now == ends[-1] else "unverified", facts)

    return Plan(perform, context.router.first_route(target.window, gesture, "devices").name, target)


def plan_drag(context: ActionContext, action: Drag) -> Plan:
    """Plan a drag through the resolved stops. Only a slider's can be verified, by its value."""
    start, stops = context.target, context.resolution.stops
    duration_ms = action.duration_ms or (None if action.path or action.pace == "human" else _DRAG_DURATION_MS)

    def write(delivery: Delivery, builder: TimelineBuilder) -> None:
        points = [point for stop in stops if (point := aim(delivery, stop))]
        if any(not stop.point for stop in stops):  # scrolling to one end may have moved the other
            points = [_current_point(context, stop) for stop in stops]
        builder.move(points[0])
        with builder.holding(parse_keys(action.modifiers)):
            builder.drag(points, action.button, duration_ms, exact=bool(action.path))

    def perform(delivery: Delivery) -> None:
        delivery.send(start.window, "drag", by_devices(start.window, partial(write, delivery)))

    def verify() -> Outcome:
        if start.element and start.element.role == "slider":
            context.settle(start.window)
            before = start.element.value
            if after := context.wait_for(start, lambda now: now.value != before):
                return Outcome("no_change" if after.value == before else "confirmed", {"value": after.value})
        return Outcome()

    return Plan(
        perform, context.router.first_route(start.window, "drag", "devices").name, start, verify=verify
    )


def _current_point(context: ActionContext, stop: Target) -> Point:
    element = context.read(stop)
    if not (point := (element.visible and element.visible.centre) if element else stop.point):
        raise invalid(
            "Both ends of the drag cannot be in view at once.", "Enlarge the window, or use hold and scroll."
        )
    return point


def plan_scroll(context: ActionContext, action: Scroll) -> Plan:
    """Plan a scroll, converted to wheel notches. With no target it goes to the window's centre."""
    target = context.target
    window, (dx, dy) = target.window, _DIRECTIONS[action.direction]
    if window and not action.placed:
        target = Target(window, context.area(window).centre)
    area = (target.element and target.element.visible) or context.area(window)
    # Each app decides how far a notch scrolls; these are the common sizes.
    notches = {"notches": 1, "lines": 1 / _LINES_PER_NOTCH, "pixels": 1 / _PIXELS_PER_NOTCH}
    page = (area.height if dy else area.width) / _PIXELS_PER_NOTCH
    count = max(1, round(action.amount * notches.get(action.unit, page)))
    limits.NOTCHES.check(count)

    def write(delivery: Delivery, builder: TimelineBuilder) -> None:
        if point := aim(delivery, target):
            builder.move(point)
        with builder.holding(parse_keys(action.modifiers)):
            builder.scroll(dx * count, dy * count)

    def by_wheel(delivery: Delivery, route: Route) -> None:
        delivery.gesture(window, route, partial(write, delivery))

    senders: dict[Mechanism, Sender] = {"devices": by_wheel}
    if window and (scrolling := context.platform.scrolling) and not action.modifiers:
        senders["scroll"] = lambda *_: scrolling.scroll(
            window, target.point or area.centre, dx * count, dy * count
        )

    def perform(delivery: Delivery) -> Outcome:
        delivery.send(window, "wheel", senders)
        return Outcome(details={"notches": count})

    return Plan(perform, context.router.first_route(window, "wheel", *senders).name, target)
