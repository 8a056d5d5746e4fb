"""Plans `type_text`: places the caret, enters the text in steps, and verifies each step."""

import dataclasses
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile

from deskhand.engine.actions.context import READ_BACK_S, ActionContext
from deskhand.engine.actions.dates.fields import is_typed_as_date
from deskhand.engine.actions.delivery import Delivery, Sender
from deskhand.engine.actions.focusing import BUTTON_ROLES, assume_focus, focus, focused_and_fields
from deskhand.engine.actions.named_actions import for_key
from deskhand.engine.actions.plan import Outcome, Plan
from deskhand.engine.actions.text.cell_check import cell_outcome
from deskhand.engine.actions.text.check import TextCheck
from deskhand.engine.actions.text.date_typing import type_date
from deskhand.engine.actions.text.pixel_check import PixelTextCheck
from deskhand.engine.actions.text.receiver import (
    SEPARATOR,
    Receiver,
)
from deskhand.engine.actions.text.secret_field import check_field, secret_field
from deskhand.engine.actions.text.sender import PASTE_S, SEPARATOR_KEYS, UNVERIFIED_PASTE_S, TextSender
from deskhand.engine.actions.text.sheets import SheetTyping, with_text_marks
from deskhand.engine.actions.text.text_boxes import (
    box_around,
    expected_text,
    has_text_boxes,
    holds,
    is_text_box,
    start_editing,
)
from deskhand.engine.actions.wait_until import wait_for_effect
from deskhand.engine.locate.targets import aim_point
from deskhand.model import limits
from deskhand.model.actions import TypeText
from deskhand.model.elements import TEXT_FIELDS, Element
from deskhand.model.errors import Code, DeskhandError, RouteUnavailable
from deskhand.model.events import SubmitStarting
from deskhand.model.keys import Chord
from deskhand.model.targets import Target
from deskhand.ports.routes import Mechanism, Route
from deskhand.ports.text import PASTE_HINT

# A form may check new text on a timer before it takes Enter: GTK's file chooser does, after 150 ms.
_BEFORE_SUBMIT_S = 0.25
_RUN = re.compile("[\n\t]+|[^\n\t]+")
_SECRET_HINT = "If an input method is on, ask the person to switch it off. Else ask them to enter the secret."
_FAILED = ("partial", "no_change")


class _Typing:
    """Enters one action's text by the best available route."""

    def __init__(self, delivery: Delivery, receiver: Receiver, target: Target, action: TypeText) -> None:
        self._delivery, self._context, self._receiver = delivery, delivery.context, receiver
        self._target, self._action, self._window = target, action, target.window
        self._access, capabilities = self._context.platform.accessibility, self._context.platform.capabilities
        self._quirks, self._keys = capabilities.quirks, capabilities.editing_keys
        self._sender = TextSender(delivery, self._window, receiver.window)
        self._pasted = self._submitted = False
        self._text_box: Element | None = None

    def _place_caret(self) -> None:
        context, window, field = self._context, self._receiver.window, self._receiver.field
        if field and not context.router.routes(self._window, "click", "devices"):
            return  # editing needs no focus
        if self._open_text_box():
            return
        clicked = focus(self._delivery, self._target)
        element = self._target.element
        pixels_only = element is not None and "pixels" in element.states
        if clicked and element and not pixels_only and (field or element.role == "cell"):
            self._confirm_focus(element)
        if field and clicked:
            # Our click was only for the focus; text goes at the end, not wherever the click fell.
            if state := self._access.text(field.key):
                if state.selection != (state.length, state.length):
                    self._select(state.length, state.length, self._keys.to_the_end)
            elif not self._action.replace:
                self._delivery.press(self._window, self._keys.to_the_end)
        # A click on a sheet opens no editor, and a sheet's tree takes long to search for one.
        elif window and not field and not (clicked and self._receiver.in_sheet):
            if self._window:
                assume_focus(self._delivery, window)
            self._receiver.find_focus(window)
            if (
                not self._receiver.focused
                and len(self._receiver.candidates) == 1
                and not context.router.routes(self._window, "text", "devices")
            ):
                # No key can reach the window, so its only field is the target.
                self._receiver.focused = self._receiver.candidates[0]
            if (
                self._receiver.focused
                and self._receiver.focused.role in BUTTON_ROLES
                and self._action.method != "keys"
                and not clicked
            ):
                raise DeskhandError(
                    Code.TARGET_NOT_READY,
                    f"The focus is on the {self._receiver.focused.label},"
                    " which a space in the text would press.",
                    'Pass the field as target, or method="keys" if the keys are meant for the window.',
                )
            self._receiver.check_editor_is_open()
            if element and self._receiver.in_sheet:
                self._receiver.focused = element
            self._receiver.check_text_fits()

    def _open_text_box(self) -> bool:
        """Place the caret if the target is a text box on a slide, or a paragraph of one."""
        delivery, window, element = self._delivery, self._window, self._target.element
        if not (window and element and (is_text_box(element) or self._receiver.in_document)):
            return False
        if not (has_text_boxes(delivery, window) and (box := box_around(delivery, window, element))):
            return False
        assume_focus(delivery, window)
        if is_text_box(element) and not box.children:
            return False  # an empty shape makes its first paragraph at the first key
        if is_text_box(element):
            element = box.children[0 if self._action.replace else -1]
        target = Target(window, aim_point(element), element)
        if not focus(delivery, target):
            self._receiver.focused, self._text_box = element, box
            return True
        self._text_box = start_editing(delivery, window, box)
        paragraphs = self._text_box.children
        # A placeholder's prompt has gone, and its paragraph may have too.
        field = self._receiver.focused = next((p for p in paragraphs if p.key == element.key), paragraphs[-1])
        state = self._access.text(field.key)
        if not (state and self._try_select(state.length, state.length, focused=True)):
            message = f"The caret did not reach the {field.label}, so nothing was typed."
            raise DeskhandError(Code.FOCUS_LOST, message, "Take a snapshot.")
        return True

    def _confirm_focus(self, field: Element) -> None:
        now = self._context.wait_for(self._target, lambda now: "focused" in now.states)
        if self._window and not (now and "focused" in now.states):
            other, _ = focused_and_fields(self._context, self._window)
            if other and other.key != field.key:
                message = f"The focus went to the {other.label}, so nothing was typed."
                raise DeskhandError(Code.FOCUS_LOST, message, "Take a snapshot.")

    def _require_focus(self) -> None:
        """Keys go wherever the focus is, so a secret needs the app's word that its field has it."""
        now = self._context.wait_for(self._target, lambda now: "focused" in now.states)
        if not (now and "focused" in now.states):
            message = "The field did not take the focus, so the secret was not typed."
            raise DeskhandError(Code.FOCUS_LOST, message, "Take a snapshot.")

    def _try_select(self, start: int, end: int, focused: bool = False) -> bool:
        """With `focused`, check the focus too: a paragraph without the caret reports it at its end."""
        context, field = self._context, self._receiver.field

        def selected() -> bool:
            state = self._access.text(field.key) if field else None
            if focused and not (
                (now := context.read(Target(self._window, None, field))) and "focused" in now.states
            ):
                return False
            return state is not None and state.selection == (start, end)

        asked = field and (selected() or self._access.select_text(field.key, start, end))
        return bool(
            asked and wait_for_effect(context.reader, selected, READ_BACK_S / 2, context.call, self._window)
        )

    def _select(self, start: int, end: int, fallback: Chord) -> None:
        field, named = self._receiver.field, self._target.element
        # The fallback reaches past a paragraph, to the end or the whole of its document.
        one_paragraph = self._receiver.in_document and named and not is_text_box(named)
        if not (field and (field.role in TEXT_FIELDS or one_paragraph) and self._try_select(start, end)):
            self._delivery.press(self._window, fallback)
            self._context.settle(self._window)

    def _by_devices(self, route: Route, text: str, replaced: tuple[int, int] | None) -> None:
        sender = self._sender
        if self._action.secret:
            self._require_focus()
        is_cell = self._target.element is not None and self._target.element.role == "cell"
        if replaced and not is_cell:  # typing replaces a cell anyway
            self._select(
                *replaced, self._quirks.select_all.get(self._receiver.toolkit, self._keys.select_all)
            )
        if not text:
            self._delivery.gesture(self._window, route, lambda builder: builder.press([self._keys.delete]))
        elif self._receiver.wants_paste(text):
            self._paste(route, text)
        elif sender.composition == "off":
            try:
                sender.type(route, text)
            except DeskhandError as error:
                if (
                    not (self._receiver.auto and error.hint == PASTE_HINT)
                    or error.input_sent
                    or SEPARATOR.search(text)
                ):
                    raise
                self._paste(route, text)
        elif not self._receiver.auto:
            sender.type(route, text)
            self._delivery.warn(
                'An input method is on, and may have changed the keys; method="auto" avoids it.'
            )
        elif sender.composition == "layout_keys" and not self._receiver.lines:
            sender.type(route, text, by_code_point=True)
        else:
            self._paste(route, text)

    def _paste(self, route: Route, text: str) -> None:
        if self._action.secret:
            raise DeskhandError(
                Code.UNSUPPORTED_ACTION,
                "Keys might not give this text here, and a secret is never put on the clipboard.",
                _SECRET_HINT,
            )
        if text.endswith("\n") and self._receiver.in_document:
            text += "\n"  # a last newline only ends the last paragraph, and begins no new one
        self._pasted = self._sender.paste(route, text, self._receiver.terminal_app())
        if self._pasted and not (self._receiver.field or self._receiver.candidates):
            self._context.call.sleep(UNVERIFIED_PASTE_S)

    def _enter(self, text: str, replace: bool) -> Outcome:
        context, field, self._pasted = self._context, self._receiver.field, False
        fields = [field] if field else [] if self._receiver.focused else self._receiver.candidates
        check = TextCheck(context, fields, field is not None, text, replace)
        span = check.span(field) if field else None
        replaced = (span or (0, 0)) if replace else None
        senders: dict[Mechanism, Sender] = {
            "devices": lambda _, route: self._by_devices(route, text, replaced)
        }
        # A field that does not report its length can still have all of its text replaced.
        if field and (part := span or (replace and (0, limits.TEXT.most))) and self._receiver.can_edit():
            senders["edit"] = lambda *_: self._access.replace_text(field.key, *part, text)
        with self._sender.clipboard_loan:
            route = self._delivery.send(self._window, "text", senders)
            outcome = check.outcome(
                self._receiver.window, PASTE_S if self._pasted else READ_BACK_S * bool(field)
            )
            if outcome.effect == "partial" and self._receiver.auto and self._correct(check, text, route):
                outcome = check.outcome(self._receiver.window, PASTE_S)
        self._delivery.warn(*outcome.warnings)  # a later step's outcome may replace this one
        if check.field and not self._target.element:  # tell the agent which field got the text
            return outcome._replace(details={**outcome.details, "into": check.field.label})
        return outcome

    def _correct(self, check: TextCheck, text: str, route: Route) -> bool:
        """Undo an autocompletion or a spelling correction, and return whether that was attempted."""
        context = self._context
        now = self._receiver.field and context.read(Target(self._receiver.window, None, self._receiver.field))
        if not (now and "focused" in now.states):
            return False
        if self._drop_completion(now, text):
            return True
        span = check.rewritten() if route.mechanism == "devices" and not self._pasted else None
        if not (span and self._try_select(*span)):
            return False
        self._paste(route, text)
        return True

    def _drop_completion(self, field: Element | None, text: str) -> bool:
        """An app that completes "pen" to "pencil" selects what it has added."""
        state = self._access.text(field.key) if field and text else None
        if not (state and state.text and state.selection[0] < state.selection[1] == state.length):
            return False
        if not (
            state.text[: state.selection[0]].endswith(text)
            and self._context.router.routes(self._window, "keys", "devices")
        ):
            return False
        self._delivery.press(self._window, ("BackSpace",), incidental=True)
        return True

    def _separator_is_key(self) -> bool:
        """Whether the next tab or newline is pressed as a key, once the text before it has been read back."""
        field, window = self._receiver.field, self._receiver.window
        if not self._receiver.auto or self._receiver.lines == "one":
            return self._receiver.auto
        if not self._receiver.lines:
            return self._sender.composition == "on"  # a pasted line runs no command
        if not (field and window and self._receiver.in_document):
            return False
        # Enter ends a heading, and Tab goes to a table's next cell.
        tree = self._context.reader.trees.latest.get(window.id) or self._context.reader.trees.read(window)
        return field.role == "heading" or any(
            "sheet" in each.states or (each.role == "cell" and any(e.key == field.key for e in each.children))
            for each in tree.root.walk()
        )

    def _enter_in_steps(self) -> Outcome:
        """Enter the text in one step, unless some of its tabs and newlines must be pressed or pasted."""
        context, rest, replace = self._context, self._receiver.text, self._action.replace
        outcomes: list[Outcome] = []
        if (
            self._receiver.auto
            and self._receiver.focused
            and self._receiver.focused.role == "canvas"
            and self._receiver.in_spreadsheet_app
        ):
            rest = with_text_marks(rest)
        while True:
            if sheet := self._sheet(rest):
                return self._combine([*outcomes, self._fill(sheet, rest)])
            found = SEPARATOR.search(rest)
            if found and self._separator_is_key():
                text, key, rest = rest[: found.start()], found[0], rest[found.end() :]
            else:
                # At a human pace, only the tabs and newlines are pasted.
                paced = (
                    self._receiver.auto
                    and self._receiver.lines
                    and not self._receiver.auto_and_instant
                    and _RUN.match(rest)
                )
                cut = paced.end() if paced else len(rest)
                text, key, rest = rest[:cut], "", rest[cut:]
            if text or replace:
                outcomes.append(self._enter(text, replace))
            replace = False
            if key and not (outcomes and outcomes[-1].effect in _FAILED):
                if text and self._receiver.lines == "many":
                    outcomes.append(self._leave_paragraph(text, key))
                else:
                    self._press_after(text, key)
                    if rest and self._receiver.window and self._receiver.lines:
                        context.settle(self._receiver.window)
                        self._receiver.find_focus(self._receiver.window)
                key = ""
            if outcomes and outcomes[-1].effect in _FAILED and (key or rest):
                self._delivery.warn("The text from the next tab or newline on was not sent.")
            elif rest:
                continue
            return self._combine(outcomes)

    def _combine(self, outcomes: Sequence[Outcome]) -> Outcome:
        if len(outcomes) < 2:
            return outcomes[0] if outcomes else Outcome()
        effects = {outcome.effect for outcome in outcomes}
        if effects & set(_FAILED):
            return Outcome("partial")
        return outcomes[-1]._replace(effect="confirmed" if effects == {"confirmed"} else "unverified")

    def _sheet(self, text: str) -> SheetTyping | None:
        context, window, element = self._context, self._receiver.window, self._receiver.focused
        if not (self._receiver.in_sheet and window and element) or self._action.method == "paste":
            return None
        if not (text or self._action.replace):
            return None
        sheets = context.platform.sheets
        cell = sheets.cursor(window, element.key) if sheets else element
        return SheetTyping(
            self._delivery, self._window, window, self._sender, element.key, cell, self._receiver.auto
        )

    def _fill(self, sheet: SheetTyping, text: str) -> Outcome:
        if not text:
            self._submitted = True
            return sheet.clear(self._action.submit)
        if self._receiver.auto and not self._context.platform.sheets:
            text = with_text_marks(text)
        if self._action.submit and not SEPARATOR.match(text[-1]):
            self._submitted = True
            return sheet.perform(f"{text}\n", True)
        # A formula may be left open, to be finished with the pointer.
        named = self._target.element is not None and not text.startswith("=")
        return sheet.perform(text, named or bool(SEPARATOR.search(text)))

    def _press_after(self, text: str, separator: str, last: bool = False) -> None:
        context, field = self._context, self._receiver.field
        if text and separator == "\n":
            context.call.sleep(_BEFORE_SUBMIT_S)
        context.policy.events.publish(SubmitStarting(context.action, last))
        if text and self._receiver.auto:
            if (
                not field
                and self._target.element
                and self._target.element.role == "cell"
                and self._receiver.window
            ):
                field = focused_and_fields(context, self._receiver.window)[
                    0
                ]  # the editor that typing has opened
            self._drop_completion(field if field and "editable" in field.states else None, text)
            if self._target.element and self._target.element.role == "cell" and self._has_popup():
                # The editor's list of completions would take the key, and leave the edit open.
                self._delivery.press(self._window, ("Escape",), incidental=True)
                wait_for_effect(
                    context.reader, lambda: not self._has_popup(), READ_BACK_S, context.call, self._window
                )
        key = SEPARATOR_KEYS[separator]
        if named := for_key(context, Target(self._window, None, field), key):
            self._delivery.send(self._window, "keys", named)
        else:
            self._delivery.press(self._window, key, incidental=bool(text))

    def _has_popup(self) -> bool:
        attached = self._context.platform.windows.attached(self._window) if self._window else ()
        return any(other.kind == "popup" for other in attached)

    def _leave_paragraph(self, text: str, separator: str) -> Outcome:
        """Press the separator, and undo a word processor's autocorrection of the last word."""
        field, window = self._receiver.field, self._receiver.window
        assert field and window  # noqa: PT018
        before = self._access.text(field.key)
        self._press_after(text, separator)
        self._context.settle(window)
        self._receiver.find_focus(window)
        now = self._access.text(field.key)
        if not (before and before.text and now and now.text):
            return Outcome()
        wanted = before.text[: before.selection[0]] if separator == "\n" else before.text
        caret = self._receiver.field and self._access.text(self._receiver.field.key)
        if now.text != wanted and caret:
            common_prefix = sum(takewhile(bool, map(str.__eq__, now.text, wanted)))
            with suppress(RouteUnavailable):
                self._access.replace_text(field.key, common_prefix, now.length, wanted[common_prefix:])
            now = self._access.text(field.key) if self._try_select(*caret.selection) else None
        if now and now.text == wanted:
            return Outcome("confirmed")
        self._delivery.warn(f"The app changed the {field.label} as the caret left it.")
        return Outcome("partial")

    def _submit(self, outcome: Outcome) -> Outcome:
        context, cell = self._context, self._target.element
        if outcome.effect in _FAILED:
            self._delivery.warn("Enter was not pressed, because the text did not arrive as typed.")
            return outcome
        self._press_after(self._receiver.text, "\n", last=True)
        if not (cell and cell.role == "cell") or "cells_confirmed" in outcome.details:
            return outcome
        return cell_outcome(context, self._target, self._receiver.text, self._receiver.in_sheet) or outcome

    def _check_input_method(self) -> None:
        """Raise if an input method would convert keys, and a paste outside text could paste files."""
        pastes = (
            self._receiver.field
            or (self._receiver.candidates and not self._receiver.focused)
            or self._receiver.in_sheet
            or self._receiver.terminal_app()
        )
        pastes = (pastes or self._receiver.toolkit in self._quirks.blind_paste) and self._sender.can_paste
        if self._receiver.auto and self._receiver.text and not pastes and self._sender.composition == "on":
            methods = '"paste" or "keys"' if self._sender.can_paste else '"keys"'
            hint = f"Ask the person to switch it off, or pass method={methods}."
            raise DeskhandError(
                Code.UNSUPPORTED_ACTION,
                "An input method would convert the keys, and this window is not known to take a paste.",
                _SECRET_HINT if self._action.secret else hint,
            )

    def _enter_in_text_box(self) -> Outcome:
        """Read the whole box back where the text has split or replaced the paragraph that it began in."""
        box, window, named, replace = self._text_box, self._window, self._target.element, self._action.replace
        assert box and window and named  # noqa: PT018
        field = None if replace and is_text_box(named) else self._receiver.field
        expected = expected_text(self._delivery, box, field, self._receiver.text, replace)
        outcome = self._enter_in_steps()
        if (
            outcome.effect == "unverified"
            and expected is not None
            and holds(self._delivery, window, box, expected)
        ):
            return Outcome("confirmed")
        return outcome

    def _type_keys(self) -> None:
        text = self._receiver.text
        self._delivery.send(
            self._window, "text", {"devices": lambda _, route: self._by_devices(route, text, None)}
        )

    def perform(self) -> Outcome:
        pixels = PixelTextCheck(self._delivery, self._target, self._receiver.text, self._action.replace)
        receiver, named = self._receiver, self._target.element
        if not (named and is_typed_as_date(named, self._action)):
            self._place_caret()
        if self._action.secret:  # the key ring may have waited, and the focus may have changed the page
            check_field(self._context, self._target, self._context.policy.vault.binding(self._action.secret))
        if receiver.window and (field := receiver.focused) and is_typed_as_date(field, self._action):
            target = Target(receiver.window, aim_point(field), field)
            outcome = type_date(self._delivery, target, self._action, self._type_keys)
        else:
            self._check_input_method()
            outcome = self._enter_in_text_box() if self._text_box else pixels.around(self._enter_in_steps)
        if receiver.window:
            self._context.history.filled_in.add(receiver.window.id)
        if receiver.in_hidden_editor and not (self._action.submit or SEPARATOR.search(receiver.text)):
            self._delivery.warn("The text is in the cell's editor, which no outline shows. Enter commits it.")
        return self._submit(outcome) if self._action.submit and not self._submitted else outcome


def plan_text(context: ActionContext, action: TypeText) -> Plan:
    """Plan `type_text` for the action's own target."""
    if not action.secret:
        return plan_typing(context, context.target, action)
    vault = context.policy.vault
    binding = vault.binding(action.secret)
    target = secret_field(context, binding)

    def perform(delivery: Delivery) -> Outcome:
        assert target.window and target.element  # noqa: PT018
        value = vault.value(binding, context.call)
        vault.before_typing(binding, value, target.window, target.element)
        try:
            return _Typing(delivery, Receiver(context, target, action, value), target, action).perform()
        except DeskhandError as error:
            if error.hint != PASTE_HINT:
                raise
            raise DeskhandError(error.code, error.message, _SECRET_HINT, error.input_sent) from None

    return dataclasses.replace(plan_typing(context, target, action), perform=perform)


def plan_typing(context: ActionContext, target: Target, action: TypeText) -> Plan:
    """Like `plan_text`, for a target that another action has resolved."""
    receiver = Receiver(context, target, action)
    if action.submit:
        context.router.first_route(target.window, "keys", "devices", *for_key(context, target, ("Return",)))
    return Plan(
        lambda delivery: _Typing(delivery, receiver, target, action).perform(),
        receiver.first_route().name,
        target,
    )
