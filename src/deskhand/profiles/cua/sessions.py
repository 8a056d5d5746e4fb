"""Sessions, recordings and the driver itself. Each connection is one session, whatever it is called."""

import re
import sys
from typing import Any

from deskhand import __version__
from deskhand.model.checks import Check
from deskhand.model.errors import Code, DeskhandError, unknown_name
from deskhand.profiles import indexed
from deskhand.profiles.aliases import Facts, Table, Unlisted, put_away, run_tool, use, with_warning
from deskhand.profiles.indexed import recording
from deskhand.profiles.indexed.aiming import BaseArguments, ProfileState
from deskhand.runtime.registry import backend
from deskhand.tools.tool import Context, Job, Result

_STATUS = {"ok": "pass", "failed": "fail", "unknown": "skip"}

table = Table(BaseArguments)


def _session(context: Context, named: BaseArguments) -> Facts:
    return {
        "session": named.session or "default",
        "held": context.desktop.held().to_dict(),
        "recording": recording.running(context),
    }


@table.looks
def start_session(
    context: Context,
    shared: BaseArguments,
    capture_scope: Unlisted[str] = None,
    cursor_motion: Unlisted[dict[str, Any]] = None,
    cursor_theme: Unlisted[dict[str, Any]] = None,
) -> Result:
    """Not needed: each connection is a session already. Returns what get_session does."""
    return Result({"ok": True, **_session(context, shared)})


@table.looks
def get_session(context: Context, shared: BaseArguments) -> Result:
    """What this session holds down, and whether it is recording."""
    return Result(_session(context, shared))


@table.looks
def list_sessions(
    context: Context, shared: BaseArguments, limit: Unlisted[int] = None, cursor: Unlisted[str] = None
) -> Result:
    """This connection's one session."""
    return Result({"sessions": [_session(context, shared)]})


@table.lets_go
@table.adjusts
def end_session(context: Context, state: ProfileState, shared: BaseArguments) -> Result:
    """Let go of all that is held, end a recording, and forget the pictures. It closes no window."""
    put_away(context)
    if recording.running(context):
        run_tool(context, "record", action="stop")
    state.forget_pictures()
    return Result({"ok": True, **_session(context, shared)})


@table.adjusts
def start_recording(
    context: Context,
    output_dir: recording.Folder,
    replace: Unlisted[bool] = None,
    record_video: Unlisted[bool] = None,
    include_accessibility_tree: Unlisted[bool] = None,
    state_timeout_ms: Unlisted[int] = None,
) -> Result:
    """Record the actions that follow, for replay_trajectory."""
    result = recording.start(output_dir, replace)(context)
    return with_warning(result, "There is a picture of each step, and no video.") if record_video else result


@table.adjusts
def stop_recording() -> Job:
    """End the recording."""
    return use("record", action="stop")


def _checks(context: Context) -> list[Check]:
    version = Check("binary version", "ok", f"Deskhand {__version__}.")
    try:
        size = run_tool(context, "status")["desktop"]["native"]
    except DeskhandError as error:
        return [version, Check("session active", "failed", error.message, error.hint)]
    active = Check("session active", "ok", f"The desktop is open, {size[0]}x{size[1]}.")
    return [version, active, *backend().checks(context.desktop.environment, False)]


@table.looks
def health_report(context: Context, include: tuple[str, ...] = (), skip: tuple[str, ...] = ()) -> Result:
    """The version, the desktop and the system's grants, each with its fix. What cannot be known is skip."""
    checks = {re.sub(r"\W+", "_", check.name.lower()): check for check in _checks(context)}
    for name in set(include) - checks.keys():
        raise unknown_name("check", name, checks)
    chosen = [
        {"name": name, "status": _STATUS[state], "message": detail} | ({"hint": fix} if fix else {})
        for name, (_, state, detail, fix) in checks.items()
        if (name in include if include else name not in skip)
    ]
    failed = {each["name"] for each in chosen if each["status"] == "fail"}
    overall = "failed" if "session_active" in failed else "degraded" if failed else "ok"
    head = {"schema_version": "1", "platform": sys.platform, "driver_version": __version__}
    return Result(head | {"overall": overall, "checks": chosen})


@table.looks
def get_guide(topic: Unlisted[str] = None) -> Job:
    """How to work with these tools."""
    return lambda _: Result(indexed.INSTRUCTIONS)


@table.looks
def check_for_update() -> Job:
    """Always refused, with the version: Deskhand asks no server about itself."""
    raise DeskhandError(
        Code.UNSUPPORTED_ACTION,
        f"This is Deskhand {__version__}. It asks no server for a newer one, and never updates itself.",
        "The person updates it. If installed from its folder, run there: git pull; uv tool upgrade deskhand",
    )
