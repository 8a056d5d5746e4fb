"""Authorizes a planned action: checks permissions, asks the person if required, and takes the locks."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from deskhand.engine.actions.context import ActionContext
from deskhand.engine.actions.plan import Plan
from deskhand.engine.policy import terminals, yielding
from deskhand.engine.policy.questions import question
from deskhand.model import actions
from deskhand.model.errors import Code, DeskhandError
from deskhand.model.permissions import Need
from deskhand.model.settings import PERMISSIONS
from deskhand.model.targets import Target
from deskhand.model.trees import TREELESS
from deskhand.model.windows import WindowInfo

logger = logging.getLogger(__name__)


def _follows_focus(action: actions.Action) -> bool:
    keyed = isinstance(action, actions.TypeText | actions.PressKeys | actions.RunTimeline)
    return keyed or (isinstance(action, actions.Hold) and not action.buttons)


def _is_input(action: actions.Action) -> bool:
    return isinstance(action, actions.Pointed | actions.RunTimeline)


def _takes_foreground(context: ActionContext, plan: Plan) -> bool:
    return plan.moves_focus or (_is_input(context.action) and context.router.foreground)


def _receivers(context: ActionContext, plan: Plan) -> list[Target]:
    """The targets that receive the action. Desktop-wide input follows the focus or the pointer."""
    action, target, windows = context.action, plan.target, context.platform.windows
    if target.window or not _is_input(action):
        return [target]
    if not _follows_focus(action) or target.point:
        point = target.point or windows.pointer()
        return [Target(windows.at(point), point)]
    steps = action.steps if isinstance(action, actions.RunTimeline) else ()
    places = {(step.x, step.y) for step in steps if step.x is not None and step.y is not None}
    places |= {step.path[-1] for step in steps if step.path}
    points = [context.reader.windows.space(None).to_native(*place) for place in places]
    points += [windows.pointer()] * any(step.action == "click" or step.button for step in steps)
    return [Target(windows.focused()), *(Target(windows.at(point), point) for point in points)]


def _in_terminal(context: ActionContext, target: Target) -> bool:
    window, element = target.window, target.element
    if not window or terminals.is_terminal_app(context.platform, window):
        return window is not None
    if element and "pixels" not in element.states and element.role not in terminals.SURFACES:
        return terminals.is_terminal_element(element)
    hosts = context.policy.guard.hosts_terminal(window)
    if not (hosts or terminals.may_embed_terminal(window)):
        return False
    try:
        root = context.reader.trees.read(window).root
    except DeskhandError as error:
        if error.code not in TREELESS:
            raise
        return hosts
    return hosts if terminals.shows_only_its_frame(root) else terminals.reaches_terminal(root, target.point)


class Grant(NamedTuple):
    """The permission level that an action runs with, and any confirmation that it still needs."""

    need: Need
    question: str | None
    """The question that the person must confirm first, if any."""


class Authorized(NamedTuple):
    """A planned action that has passed every check except the person's confirmation."""

    context: ActionContext
    plan: Plan
    grant: Grant


def _restricted_terminal(context: ActionContext, plan: Plan) -> WindowInfo | None:
    """A terminal that the action would operate without being allowed to. Raises for the agent's client."""
    guard, action, found = context.policy.guard, context.action, None
    operates = _is_input(action) and not isinstance(action, actions.Scroll)
    for target in _receivers(context, plan):
        if window := target.window:
            guard.check_not_client(window)
            if operates and not guard.allows_terminal(window) and _in_terminal(context, target):
                found = found or window
    return found


def _refuse_consent_prompt(context: ActionContext, plan: Plan) -> None:
    """Only the person may answer a browser that asks whether we may connect."""
    if asking := context.platform.browsers and context.platform.browsers.asking:
        pids = [each.window.pid if each.window else None for each in _receivers(context, plan)]
        if asking.intersection(pids) or (_is_input(context.action) and not plan.target.window):
            message = "A browser is asking the person whether to allow a connection."
            raise DeskhandError(Code.BUSY, message, "Wait for their answer.")


def _question(context: ActionContext, plan: Plan, level: str) -> str:
    # Answering may move the focus or the pointer, and with them where input for the desktop would land.
    window = _receivers(context, plan)[0].window
    return question(context.action, window, plan.target.element, level, _takes_foreground(context, plan))


def authorize(context: ActionContext, plan: Plan) -> Grant:
    """Run every check that needs no answer from the person, and raise if one fails. Dry runs do this too."""
    guard, action, target = context.policy.guard, context.action, plan.target
    need, moves = guard.need(action, plan.needs), isinstance(action, actions.MovePointer)
    need.require(context.settings.permission)
    _refuse_consent_prompt(context, plan)
    if _takes_foreground(context, plan):
        guard.check_foreground()
    if not target.window and isinstance(action, actions.Pointed):
        if _follows_focus(action) and not target.point:
            guard.app_filter.check_focus()
        elif not moves:
            guard.app_filter.check_point(target.point or context.platform.windows.pointer())
    if not moves and need.level != "read_only" and (terminal := _restricted_terminal(context, plan)):
        if PERMISSIONS.index(context.settings.permission) < terminals.NEED.rank:
            if not context.call.ask:
                raise terminals.refusal(terminal)
            level = f"{terminals.NEED.level}, since a terminal runs what it is given"
            return Grant(need, _question(context, plan, level))
        need = max(need, terminals.NEED, key=lambda each: each.rank)
    return Grant(need, _question(context, plan, need.level) if guard.must_ask(action, need) else None)


@contextmanager
def taking_turn(first: Authorized, again: Callable[[], Authorized]) -> Iterator[Authorized]:
    """Wait for confirmation, for the locks and for the person to pause; hold the locks during the block.

    The desktop may change during any such wait, so the action is then resolved and authorized `again`.
    """
    context, plan, grant = current = first
    policy, window, private = context.policy, plan.target.window, context.desktop.private
    if grant.question:
        policy.guard.confirm(grant.question, context.call)
    foreground = _takes_foreground(context, plan) or (private and window is not None)
    names = policy.lock_names(window.pid if window and plan.needs_app else None, foreground)
    may_hold = isinstance(context.action, actions.Hold | actions.RunTimeline)
    with ExitStack() as stack:
        waited = stack.enter_context(policy.locks.taking(names, context.call, may_hold))
        if not private and context.router.uses_persons_devices(plan.route):
            waited |= yielding.wait_for_pause(context, plan.route)
        elif not private:
            waited |= stack.enter_context(yielding.sharing_window(context, plan))
        if grant.question or waited:
            logger.debug("%s has waited, and is resolved again", context.action.kind)
            current = again()
            other = current.plan.target.window
            if current.grant.question != grant.question or (other and other.pid) != (window and window.pid):
                raise DeskhandError(
                    Code.NOT_CONFIRMED if grant.question else Code.TARGET_NOT_READY,
                    "The target changed while the action waited.",
                    "Take a snapshot, and call again.",
                )
        with context.reader.windows.looks.acting(current.context.view, context.platform.windows.attached):
            yield current
