"""Closes the list of suggestions that typing has opened, before the pointer is used elsewhere.

Such a list swallows the next press, and a press on what it covers would choose a suggestion.
"""

from deskhand.engine.actions.context import READ_BACK_S
from deskhand.engine.actions.delivery import Delivery, by_devices
from deskhand.engine.actions.wait_until import wait_for_effect
from deskhand.input.timeline_builder import TimelineBuilder
from deskhand.model.elements import MENU_ITEMS, TEXT_FIELDS, Element
from deskhand.model.errors import Code, DeskhandError
from deskhand.model.geometry import Rect
from deskhand.model.targets import Target

_FIELDS = TEXT_FIELDS | {"combobox"}
_MAX_GAP_PX = 12


def _hangs_from(popup: Rect, field: Element) -> bool:
    if not (field.role in _FIELDS and (box := field.visible) and popup.x <= box.centre.x < popup.right):
        return False
    return min(abs(popup.y - box.bottom), abs(popup.bottom - box.y)) <= _MAX_GAP_PX


def close_suggestions(delivery: Delivery, target: Target) -> None:
    """Click the field that the list hangs from. Escape would also reach GTK's dialog, and cancel it."""
    context, window, element = delivery.context, target.window, target.element
    if not (window and element) or element.role in MENU_ITEMS or "pixels" in element.states:
        return
    typed = window.id in context.history.typed_in | context.history.filled_in
    if not typed or context.router.situation(window).toolkit not in context.reader.quirks.modal_suggestions:
        return

    def popups() -> list[Rect]:
        return [each.bounds for each in context.platform.windows.attached(window) if each.kind == "popup"]

    if not (shown := popups()):
        return
    own = [*context.platform.accessibility.tree(window, (), "shown").walk()]
    fields = [each for each in own if any(_hangs_from(popup, each) for popup in shown)]
    # The list's far end may touch another field.
    field = max(fields, key=lambda each: "focused" in each.states, default=None)
    if not (field and (box := field.visible)) or any(popup.contains(box.centre) for popup in shown):
        return
    # An editable drop-down is a field within a box, and its options belong to the box.
    boxes = [each for each in fields if any(part is field for part in each.walk())]
    if element.key not in {each.key for each in own} - {part.key for each in boxes for part in each.walk()}:
        return

    def click(builder: TimelineBuilder) -> None:
        builder.move(box.centre)
        builder.click("left", 1)

    context.call.sleep(max(0, context.history.double_click_s(box.centre)))  # Qt's list ignores a double click
    delivery.send(window, "click", by_devices(window, click))
    context.history.clicked(box.centre, 1)
    wait_for_effect(context.reader, lambda: not popups(), READ_BACK_S, context.call, window)
    if target.point and any(popup.contains(target.point) for popup in popups()):
        message = f"A list of suggestions stays open over the {element.label}."
        raise DeskhandError(
            Code.TARGET_NOT_READY, message, "Choose from it, or press Escape, and call again."
        )
