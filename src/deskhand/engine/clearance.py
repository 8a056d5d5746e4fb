"""Takes an action from its plan to the moment when it may run: guarded, confirmed, and in its turn."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from deskhand.engine.routes import foreground_routes
from deskhand.engine.run import Plan, Run
from deskhand.engine.trust.questions import question
from deskhand.model import actions
from deskhand.model.errors import Code, DeskhandError
from deskhand.model.timeline import Aim, Timeline
from deskhand.ports import Manner

# Asking whether the person is pausing takes less; waiting for them takes more.
_NO_WAIT_S = 0.01


def _follows_focus(action: actions.Action) -> bool:
    keyed = isinstance(action, actions.TypeText | actions.PressKeys | actions.RunTimeline)
    return keyed or (isinstance(action, actions.Hold) and not action.buttons)


def takes_foreground(run: Run, plan: Plan) -> bool:
    is_input = isinstance(run.action, actions.Pointed | actions.RunTimeline)
    return plan.moves_focus or (is_input and run.foreground)


def check(run: Run, plan: Plan) -> None:
    """All that can be refused without asking anybody. A dry run goes through this too."""
    guard, action, target = run.oversight.guard, run.action, plan.target
    run.cleared = guard.need(action, plan.needs)
    run.cleared.require(run.settings.permission)
    if takes_foreground(run, plan):
        guard.check_foreground()
    if not target.window and isinstance(action, actions.Pointed):
        if _follows_focus(action) and not target.point:
            guard.screening.check_focus()
        elif not isinstance(action, actions.MovePointer):
            guard.screening.check_point(target.point or run.platform.windows.pointer())


def question_for(run: Run, plan: Plan) -> str | None:
    if not run.oversight.guard.must_ask(run.action, run.cleared):
        return None
    window, element, point = plan.target.window, plan.target.element, plan.target.point
    if not window and isinstance(run.action, actions.Pointed | actions.RunTimeline):
        # Answering may move the focus or the pointer, and with them where such input would land.
        windows = run.platform.windows
        by_focus = _follows_focus(run.action) and not point
        window = windows.focused() if by_focus else windows.at(point or windows.pointer())
    return question(run.action, window, element, run.cleared.level, takes_foreground(run, plan))


def _waits_for_pause(run: Run, plan: Plan) -> bool:
    """If the plan needs the person's own devices, waits until they pause. Says whether that took time."""
    if run.desktop.private or plan.route not in foreground_routes(run.desktop.platform):
        return False
    run.oversight.arm()
    aim, settings = Aim(plan.route, False, agent=run.oversight.agent), run.settings
    manner = Manner(pause_ms=settings.pause_ms, pause_timeout_ms=settings.pause_timeout_ms, only_waits=True)
    began = time.perf_counter()
    run.platform.input.play(aim, Timeline(), manner, run.call)
    return time.perf_counter() - began > _NO_WAIT_S


@contextmanager
def cleared(run: Run, plan: Plan, plan_again: Callable[[], tuple[Run, Plan]]) -> Iterator[tuple[Run, Plan]]:
    """The desktop changes during a wait for an answer, a turn or a pause, so the action is planned again."""
    oversight, window = run.oversight, plan.target.window
    if asked := question_for(run, plan):
        oversight.guard.confirm(asked, run.call)
    foreground = takes_foreground(run, plan) or (run.desktop.private and window is not None)
    names = oversight.turn_names(window.pid if window and plan.needs_app else None, foreground)
    may_hold = isinstance(run.action, actions.Hold | actions.RunTimeline)
    with oversight.turns.taking(names, run.call, may_hold) as waited:
        if _waits_for_pause(run, plan) or asked or waited:
            run, plan = plan_again()
            now = plan.target.window
            if question_for(run, plan) != asked or (now and now.pid) != (window and window.pid):
                raise DeskhandError(
                    Code.NOT_CONFIRMED if asked else Code.TARGET_NOT_READY,
                    "The target changed while the action waited.",
                    "Take a snapshot, and call again.",
                )
        yield run, plan
