"""Clicks a target with a pointer."""

from dataclasses import replace

from deskhand.engine.actions.aiming import aim, aim_again
from deskhand.engine.actions.context import ActionContext
from deskhand.engine.actions.delivery import Delivery, Sender
from deskhand.engine.actions.long_menus import scrolling_menu
from deskhand.engine.actions.named_actions import by_name
from deskhand.model.elements import MENU_ITEMS, Element
from deskhand.model.errors import Code, DeskhandError, WindowMoved
from deskhand.model.keys import Chord
from deskhand.model.targets import Target
from deskhand.model.timeline import Button
from deskhand.model.trees import Tree
from deskhand.ports.routes import Mechanism, Route

_MAX_AIM_ATTEMPTS = 3
_CHOICES = MENU_ITEMS | {"option"}


def in_popup(tree: Tree, element: Element) -> bool:
    """Whether the element shows within one of the window's open menus."""
    popups = [other.bounds for other in tree.attached if other.kind == "popup"]
    return any(element.visible and popup.contains(element.visible.centre) for popup in popups)


def _seen_in_menu(context: ActionContext, target: Target) -> bool:
    window, element, latest = target.window, target.element, context.reader.trees.latest
    tree = window and (latest.get((context.view or window).id) or latest.get(window.id))
    if not (window and tree and element and element.role in _CHOICES):
        return False
    return in_popup(tree, element) or bool(scrolling_menu(context, window, element))


def would_activate(context: ActionContext, target: Target) -> bool:
    """Whether a click on the target would lead its app to take the person's focus."""
    window, element = target.window, target.element
    if not (window and element and "activating" in element.states) or window.focused:
        return False
    return context.router.situation(window).mode in ("background", "shared")


def clicker(target: Target, button: Button = "left", count: int = 1, modifiers: Chord = ()) -> Sender:
    """A `Sender` that clicks. It aims again after any wait, and if the window moves before the press."""

    def press(delivery: Delivery, route: Route, aimed: Target) -> None:
        builder = delivery.builder(aimed.window)
        if aimed.point:
            builder.move(aimed.point)
            builder.on_menu = _seen_in_menu(delivery.context, target)
        with builder.holding(modifiers):
            builder.click(button, count)
        delivery.play(aimed.window, route, builder.timeline())
        delivery.context.history.clicked(aimed.point, count)

    def send(delivery: Delivery, route: Route) -> None:
        context = delivery.context
        if would_activate(context, target):
            raise DeskhandError(
                Code.BACKGROUND_UNAVAILABLE,
                "The app would take the person's focus once this box has been used.",
                'Use element_action(action="select") on the combobox, with the option as value.',
            )
        aimed = replace(target, point=(point := aim(delivery, target)))
        # Two calls must not merge into a double click. A button handles each click at any interval.
        counts_each = target.element and target.element.role in ("button", "checkbox")
        if point and not counts_each and (remaining_s := context.history.double_click_s(point)) > 0:
            context.call.sleep(remaining_s)
            aimed = aim_again(delivery, aimed)
        if point and target.element and context.action.pace == "human":  # it may move during the approach
            delivery.gesture(aimed.window, route, lambda builder: builder.move(aimed.point or point))
            delivery.mark_sent()
            aimed = aim_again(delivery, aimed)
        for _ in range(_MAX_AIM_ATTEMPTS - 1):
            try:
                return press(delivery, route, aimed)
            except WindowMoved:
                delivery.mark_sent()
                aimed = aim_again(delivery, aimed)
        return press(delivery, route, aimed)

    return send


def button_senders(
    context: ActionContext, target: Target, button: Button, count: int = 1, modifiers: Chord = ()
) -> dict[Mechanism, Sender]:
    """The pointer's sender and, for a plain right click, the action that shows the element's menu."""
    shows_menu = (button, count, modifiers) == ("right", 1, ())
    named = by_name(context, target, "show_menu") if shows_menu else {}
    return {"devices": clicker(target, button, count, modifiers), **named}


def click(delivery: Delivery, target: Target, button: Button = "left") -> None:
    """One click, by a pointer or, for a right click, an action that stands for it."""
    delivery.send(target.window, "click", button_senders(delivery.context, target, button))
