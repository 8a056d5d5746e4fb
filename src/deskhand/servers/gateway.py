"""The HTTP side of the gateway: reads a request, runs its handler on a thread, and responds in JSON."""

import asyncio
from collections.abc import Callable
from functools import partial

import anyio
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from deskhand.concurrency.calls import Call
from deskhand.model.errors import Code, DeskhandError, brief, invalid
from deskhand.servers import chat, handlers, heap, idempotency, openapi
from deskhand.servers.agents import UNNAMED, Agent, Agents
from deskhand.servers.bodies import read_json
from deskhand.servers.faults import report_fault
from deskhand.servers.handlers import Body
from deskhand.servers.instances import AGENT_HEADER, checked_name
from deskhand.servers.middleware import reply
from deskhand.tools.tool import Result
from deskhand.tools.toolbox import Toolbox

Handler = Callable[[Agent, Body, Call], Result]

HANDLERS: dict[str, dict[str, Handler]] = {
    "/health": {"GET": handlers.health},
    "/tools": {"GET": handlers.list_tools},
    "/tools/call": {"POST": handlers.call_tool},
    "/computer": {"GET": handlers.declare_computer, "POST": handlers.operate_computer},
    "/v1/chat/completions": {"POST": chat.complete},
    "/openapi.json": {"GET": openapi.document},
}
_MOST_CALLS_AT_ONCE = 64
_STATUS = {Code.INVALID_ARGUMENT: 400, Code.LIMIT_EXCEEDED: 400}


def agent_name(request: Request) -> str:
    """The validated name in the `Deskhand-Agent` header, or the default name."""
    return checked_name("agent", request.headers.get(AGENT_HEADER) or UNNAMED)


async def _body(request: Request) -> Body:
    if request.method != "POST":
        return dict(request.query_params)
    if request.query_params:
        raise invalid(f"POST takes no query; got {brief(request.url.query)}.", "Put it in the body.")
    body = read_json(await request.body(), "The body is", '{"name": "list_windows", "arguments": {}}')
    if not isinstance(body, dict):
        raise invalid(f"The body should be a JSON object; got {brief(body)}.")
    return body


async def _cancel_on_disconnect(request: Request, call: Call) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
    call.cancel()


async def refuse(request: Request, error: Exception) -> Response:
    """The exception handler for an unknown path or method. Its hint lists the routes."""
    assert isinstance(error, HTTPException)
    routes = ", ".join(f"{method} {path}" for path, methods in HANDLERS.items() for method in methods)
    message = f"There is no {request.method} {brief(request.url.path)}."
    failure = invalid(message, f"Use one of: {routes}; or MCP, at /mcp and /sse.")
    return reply(Result.failure(failure), error.status_code, error.headers)


class Gateway:
    """The JSON routes of `deskhand serve`."""

    def __init__(self, toolbox: Toolbox, agents: Agents, keys: idempotency.Idempotency) -> None:
        self._toolbox, self._agents, self._keys = toolbox, agents, keys
        # Releases and health checks must not queue behind other calls.
        self._workers, self._urgent = (anyio.CapacityLimiter(_MOST_CALLS_AT_ONCE) for _ in range(2))

    def routes(self) -> list[Route]:
        """One Starlette route for each path in `HANDLERS`."""
        return [Route(path, partial(self._handle, path), methods=list(HANDLERS[path])) for path in HANDLERS]

    async def _handle(self, path: str, request: Request) -> Response:
        try:
            return reply(await self._run(path, request))
        except DeskhandError as error:
            return reply(Result.failure(error), _STATUS.get(error.code, 200))
        except Exception as error:  # noqa: BLE001 - the client gets a code, and stderr the traceback
            return reply(report_fault(error), 500)

    async def _run(self, path: str, request: Request) -> Result:
        posted = request.method == "POST"
        handler, name = HANDLERS[path]["POST" if posted else "GET"], agent_name(request)
        body, call = await _body(request), Call()
        key = request.headers.get(idempotency.HEADER) if posted else None

        def work() -> Result:
            with self._agents.calling(name, call) as agent:
                return self._keys.once(name, key, [path, body], partial(handler, agent, body, call), call)

        urgent = not posted or self._toolbox.lets_go(str(body.get("name")))
        # A disconnect cancels the call, unless an idempotency key shows that the client will retry.
        watch = (
            asyncio.create_task(_cancel_on_disconnect(request, call)) if key is None and not urgent else None
        )
        try:
            limiter = self._urgent if urgent else self._workers
            return await anyio.to_thread.run_sync(work, abandon_on_cancel=True, limiter=limiter)
        except asyncio.CancelledError:
            call.cancel()
            raise
        finally:
            heap.count_call()
            if watch:
                watch.cancel()
