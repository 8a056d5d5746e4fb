"""Runs a call on a thread, and relays its confirmation questions to the person by MCP elicitation.

Older protocol versions let a server ask in mid-call. In newer ones the request ends with the question, and
the client calls again with the answer. The thread just waits meanwhile, so no step of a batch runs twice.
"""

import asyncio
import queue
import secrets
from collections.abc import Callable
from typing import Any

import anyio
import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from deskhand.concurrency.calls import Call, Progress
from deskhand.model.errors import Code, DeskhandError
from deskhand.model.limits import ANSWER_S
from deskhand.servers.faults import report_fault
from deskhand.tools.tool import Result

_KEY = "person"
# The form has no field: the client's own accept and decline are the answer.
_NO_FIELDS: dict[str, Any] = {"type": "object", "properties": {}}


def _is_modern(context: ServerRequestContext[Any]) -> bool:
    return context.protocol_version in MODERN_PROTOCOL_VERSIONS


def _can_ask(context: ServerRequestContext[Any]) -> bool:
    declared = context.session.client_capabilities
    offer = declared.elicitation if declared else None
    has_forms = offer is not None and (offer.form is not None or offer.url is None)
    return has_forms and (_is_modern(context) or context.session.can_send_request)


def _progress(context: ServerRequestContext[Any]) -> Progress:
    loop, last = asyncio.get_running_loop(), [0.0]

    def report(done: float, total: float, message: str) -> None:
        # MCP requires progress to increase, but each phase of a call may report on its own scale.
        if (percent := round(100 * done / (total or 1), 2)) > last[0] and not loop.is_closed():
            last[0] = percent
            asyncio.run_coroutine_threadsafe(
                context.session.report_progress(percent, 100, f"{done:.5g} of {total:.6g}: {message}"), loop
            )

    return report


class _RunningCall:
    """A call in progress. Its thread posts any questions, and finally the result, to `events`."""

    def __init__(self, params: types.CallToolRequestParams, can_ask: bool) -> None:
        self.request = params.name, params.arguments
        self.events: asyncio.Queue[str | Result] = asyncio.Queue()
        self.answers: queue.SimpleQueue[bool] = queue.SimpleQueue()
        self.progress: Progress | None = None
        self.call = Call(self._report, self._ask if can_ask else None)
        self.call.may_time_out = True
        self._loop = asyncio.get_running_loop()

    def _report(self, done: float, total: float, message: str) -> None:
        if progress := self.progress:
            progress(done, total, message)

    def start(self, work: Callable[[Call], Result], limiter: anyio.CapacityLimiter) -> None:
        """Run `work` from a separate task, which outlives a request that ends with a question."""

        async def run() -> None:
            try:
                result = await anyio.to_thread.run_sync(
                    work, self.call, abandon_on_cancel=True, limiter=limiter
                )
            except anyio.get_cancelled_exc_class():  # the server is ending
                self.call.cancel()
                raise
            except Exception as error:  # noqa: BLE001 - the request waits for a result
                result = report_fault(error)
            self.events.put_nowait(result)

        self._task = self._loop.create_task(run())

    def _ask(self, question: str) -> bool:
        self.answers = answers = queue.SimpleQueue[bool]()
        with self.call.on_cancel(lambda: answers.put(False)):
            self._loop.call_soon_threadsafe(self.events.put_nowait, question)
            try:
                return answers.get(timeout=ANSWER_S.most)
            except queue.Empty:
                return False


class CallRunner:
    """Runs MCP tool calls, and keeps those that are waiting for the person's answer."""

    def __init__(self) -> None:
        self._waiting: dict[str, _RunningCall] = {}

    async def run(
        self,
        context: ServerRequestContext[Any],
        params: types.CallToolRequestParams,
        work: Callable[[Call], Result],
        limiter: anyio.CapacityLimiter,
    ) -> Result | types.InputRequiredResult:
        """Start the call, or resume the one that `params.request_state` names.

        Returns its result or, on the newer protocol, its next question.
        """
        if params.request_state is None:
            running = _RunningCall(params, _can_ask(context))
            running.progress = _progress(context)
            running.start(work, limiter)
        elif resumed := self._resume(params):
            running = resumed
            running.progress = _progress(context)
        else:
            message = "That question has expired, or belongs to another call."
            return Result.failure(
                DeskhandError(Code.NOT_CONFIRMED, message, "Look at the window, and call again.")
            )
        try:
            while isinstance(event := await running.events.get(), str):
                if _is_modern(context):
                    return self._suspend(running, event)
                await _elicit(context, running, event)
        except anyio.get_cancelled_exc_class():
            running.call.cancel()
            raise
        return event

    def _suspend(self, running: _RunningCall, question: str) -> types.InputRequiredResult:
        running.progress = None
        self._waiting[state := secrets.token_urlsafe()] = running
        asyncio.get_running_loop().call_later(ANSWER_S.most, self._waiting.pop, state, None)
        form = types.ElicitRequestFormParams(message=question, requested_schema=_NO_FIELDS)
        return types.InputRequiredResult(
            input_requests={_KEY: types.ElicitRequest(params=form)}, request_state=state
        )

    def _resume(self, params: types.CallToolRequestParams) -> _RunningCall | None:
        running = self._waiting.pop(params.request_state or "", None)
        if not running:
            return None
        same = running.request == (params.name, params.arguments)
        answer = (params.input_responses or {}).get(_KEY)
        running.answers.put(same and isinstance(answer, types.ElicitResult) and answer.action == "accept")
        return running if same else None


async def _elicit(context: ServerRequestContext[Any], running: _RunningCall, question: str) -> None:
    """Ask in mid-call. Returns early if the call ends, as when the person stops all agents instead."""
    answers = running.answers

    async def ask() -> None:
        try:
            answer = await context.session.elicit_form(question, _NO_FIELDS, context.request_id)
        except (MCPError, ValueError):
            answers.put(False)
        else:
            answers.put(answer.action == "accept")

    async with anyio.create_task_group() as group:
        group.start_soon(ask)
        event = await running.events.get()
        group.cancel_scope.cancel()
    running.events.put_nowait(event)
