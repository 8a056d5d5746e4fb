"""The server's side of the input process. It starts the process on demand, and cleans up if it dies."""

import itertools
import queue
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar, cast

from deskhand.input.pipe import UNASKED, Pipe
from deskhand.model import limits
from deskhand.model.calls import Call
from deskhand.model.errors import Code, DeskhandError
from deskhand.model.receipts import Disturbance, Held
from deskhand.model.timeline import Aim, Button, Played, Timeline
from deskhand.ports import Manner, Suspect

T = TypeVar("T")
_DIED = "The input process died; everything that it held has been released."
_STALLED = "The input process stopped answering, and was ended; everything that it held has been released."
_CHECK_S = 0.5


class _Request:
    def __init__(self, patience_s: float) -> None:
        self.answers = queue.SimpleQueue[tuple[str, Any]]()
        self._patience_s, self._heard = patience_s, time.monotonic()

    def hear(self, kind: str, value: Any = None) -> None:
        """Typing goes at the app's pace, so word of progress renews our patience."""
        self._heard = time.monotonic()
        self.answers.put((kind, value))

    @property
    def overdue(self) -> bool:
        return time.monotonic() > self._heard + self._patience_s


class _Process:
    def __init__(
        self, argv: Sequence[str], environment: Mapping[str, str], ended: Callable[[], None]
    ) -> None:
        # In a session or an unseen console of its own, it outlives the server and can undo its changes.
        self._process = subprocess.Popen(
            argv,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        assert self._process.stdin and self._process.stdout  # noqa: PT018
        self.pipe = Pipe(self._process.stdout, self._process.stdin)
        self._waiting: dict[int, _Request] = {}
        self._asked = threading.Event()
        self.alive, self.stalled, self.has_news = True, False, False
        self.orders: object = None
        self._reader = threading.Thread(target=self._read, args=(ended,), name="input reader", daemon=True)
        self._reader.start()
        threading.Thread(target=self._watch, name="input watchdog", daemon=True).start()

    @contextmanager
    def awaiting(self, number: int, patience_s: float) -> Iterator[queue.SimpleQueue[tuple[str, Any]]]:
        self._waiting[number] = request = _Request(patience_s)
        self._asked.set()
        if not self.alive:
            request.hear("died")
        try:
            yield request.answers
        finally:
            del self._waiting[number]

    def _watch(self) -> None:
        """A process that is stopped or deadlocked would keep its keys down, and every call waiting."""
        while self._asked.wait() and self.alive:
            time.sleep(_CHECK_S)
            self._asked.clear()
            if (requests := tuple(self._waiting.values())) or not self.alive:
                self._asked.set()
            if any(request.overdue for request in requests):
                self.stalled = True
                self._process.kill()

    def _read(self, ended: Callable[[], None]) -> None:
        for number, kind, value in self.pipe.messages():
            if number == UNASKED:
                self.has_news = True
            elif request := self._waiting.get(number):
                request.hear(kind, value)
        try:
            self.pipe.close()
            with self._process:  # closes its pipes and reaps it
                pass
            ended()
        finally:
            self.alive = False
            self._asked.set()
            for request in tuple(self._waiting.values()):
                request.hear("died")

    def close(self) -> None:
        self.pipe.close()
        self._reader.join(3)
        if self._reader.is_alive():
            self._process.kill()
            self._reader.join(3)


class RemoteInput:
    def __init__(
        self, argv: Sequence[str], environment: Mapping[str, str], recover: Callable[[], None]
    ) -> None:
        """`recover` undoes whatever the journals of dead input processes still list."""
        self._argv, self._environment, self._recover = argv, environment, recover
        self._process: _Process | None = None
        self._numbers = itertools.count(1)
        self._lock, self._fetching = threading.Lock(), threading.Lock()
        self._closed = False
        self._died = False
        self._orders: object = None

    def _ended(self) -> None:
        self._died = True
        with suppress(DeskhandError):
            self._recover()

    def _started(self) -> _Process:
        with self._lock:
            if self._closed:
                raise DeskhandError(Code.INPUT_FAILED, "This desktop has been closed.", "Open a new one.")
            if not (self._process and self._process.alive):
                self._process = _Process(self._argv, self._environment, self._ended)
            if self._process.orders != (orders := self._orders):
                self._ask(self._process, "arm", orders)
                self._process.orders = orders
            return self._process

    def _ask(
        self, process: _Process, request: str, *arguments: Any, call: Call | None = None, lasts_s: float = 0
    ) -> Any:
        number, call = next(self._numbers), call or Call()
        try:
            with process.awaiting(number, lasts_s + limits.INPUT_SILENCE_S.most) as answers:
                process.pipe.send(number, request, *arguments)
                with call.on_cancel(lambda: process.pipe.send(number, "cancel")):
                    kind, value = answers.get()
                    while kind == "progress":
                        call.report(*value)
                        kind, value = answers.get()
        except BaseException:  # such as Ctrl+C in a script: the input must not run on unattended
            process.pipe.send(number, "cancel")
            raise
        if kind == "died":
            cause = _STALLED if process.stalled else _DIED
            raise DeskhandError(Code.INPUT_FAILED, cause, "Take a snapshot, then go on.", request == "play")
        if kind == "error":
            raise value
        return value

    def _ask_if_running(self, otherwise: T, request: str, *arguments: Any) -> T:
        if (process := self._process) and process.alive:
            try:
                return cast(T, self._ask(process, request, *arguments))
            except DeskhandError as error:
                if error.code is not Code.INPUT_FAILED:
                    raise
        return otherwise

    def arm(self, orders: object) -> None:
        """Every input process gets the latest orders before any other request."""
        self._orders = orders
        self._started()

    def ask(self, request: str, *arguments: Any) -> Any:
        """For a platform's own requests, which its sink answers."""
        return self._ask(self._started(), request, *arguments)

    def play(self, aim: Aim, timeline: Timeline, manner: Manner, call: Call) -> Played:
        lasts_s = (timeline.duration_ms + max(manner.pause_ms, manner.pause_timeout_ms)) / 1000
        played = self._ask(self._started(), "play", aim, timeline, manner, call=call, lasts_s=lasts_s)
        return cast(Played, played)

    def release(self, keys: Sequence[str], buttons: Sequence[Button], agent: str = "") -> Held:
        return self._ask_if_running(Held(), "release", keys, buttons, agent)

    def held(self, agent: str = "") -> Held:
        return self._ask_if_running(Held(), "held", agent)

    def give_back(self) -> None:
        self._ask_if_running(None, "give_back")

    def begin_watch(self, suspect: Suspect, protect: bool) -> int:
        return cast(int, self._ask(self._started(), "begin_watch", suspect, protect))

    def end_watch(self, watch: int) -> Disturbance:
        return self._ask_if_running(Disturbance(None, None), "end_watch", watch)

    def late_notes(self, agent: str = "") -> list[str]:
        """Every call ends with this, so the input process is woken only if it has said that it has news."""
        notes: list[str] = []
        with self._fetching:
            if (process := self._process) and process.has_news:
                process.has_news = False
                notes = self._ask_if_running(notes, "late_notes", agent)
        died, self._died = self._died, False
        return [_DIED, *notes] if died else notes

    def statistics(self) -> dict[str, Any]:
        zero = {"events_sent": 0, "motion_merged": 0, "timelines": 0, "lateness_ms": None}
        return zero | self._ask_if_running(dict[str, Any](), "statistics")

    def close(self) -> None:
        with self._lock:
            self._closed = True
        if self._process:
            self._process.close()
