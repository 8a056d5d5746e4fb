"""Hands rows to workers. Ray places the workers; a row goes to whichever has a desktop ready."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import ray

from deskhand.fleet.batch.job import Job
from deskhand.fleet.batch.ledger import Outcome
from deskhand.fleet.batch.worker import Finished, Item, Worker
from deskhand.fleet.operator_settings import OperatorSettings
from deskhand.model.errors import Code, DeskhandError

_RemoteWorker = ray.remote(max_concurrency=2)(Worker)  # the second thread answers `time_left_s`
_GRACE_S, _START_S, _STOP_S, _ANSWER_S, _POLL_S = 30, 300, 2, 5, 0.25
_MOST_FAILED_STARTS = 3


@dataclass
class _Turn:
    """A worker's call in flight: a row, or with none the start of a desktop."""

    worker: Any
    item: Item | None = None
    deadline: float = float("inf")
    failed_starts: int = 0


class Pool:
    """`starting` is called before a row is sent, and `record` when it has ended. No row is sent twice."""

    def __init__(
        self,
        job: Job,
        operator: OperatorSettings,
        timeout_s: float,
        placement: Mapping[str, Any],
        starting: Callable[[Item], None],
        record: Callable[[Item, Finished], None],
    ) -> None:
        self._arguments = ray.put(job), operator, timeout_s
        self._timeout_s, self._placement, self._record = timeout_s, placement, record
        self._starting = starting
        self._turns: dict[Any, _Turn] = {}
        self._waiting = deque[Item]()
        self.failure: DeskhandError | None = None
        """Why the last worker that was given up could not start."""

    def _prepare(self, worker: Any = None, failed_starts: int = 0) -> None:
        if self._waiting:
            worker = worker or _RemoteWorker.options(**self._placement).remote(*self._arguments)
            self._turns[worker.prepare.remote()] = _Turn(worker, failed_starts=failed_starts)

    def _lost(self, turn: _Turn, cause: str, refusal: DeskhandError | None = None) -> None:
        ray.kill(turn.worker)
        if turn.item:
            self._record(
                turn.item, Finished(Outcome("uncertain", f"{cause} Look whether it took effect."), {})
            )
            self._prepare()
        elif turn.failed_starts + 1 < _MOST_FAILED_STARTS:
            self._prepare(None, turn.failed_starts + 1)
        elif refusal:
            self.failure = refusal
        else:
            hint = "Check that each node has memory to spare, and this version of Deskhand."
            self.failure = DeskhandError(Code.LAUNCH_FAILED, f"No desktop could be started. {cause}", hint)

    def _answered(self, call: Any) -> None:
        turn = self._turns.pop(call)
        try:
            answer = ray.get(call)
        except ray.exceptions.RayTaskError as error:
            cause = error.cause
            refusal = cause if isinstance(cause, DeskhandError) else None
            if not turn.item and refusal and refusal.code is not Code.NO_DISPLAY:
                ray.kill(turn.worker)  # it would be refused again
                self.failure = refusal
            else:
                self._lost(turn, f"The worker failed: {cause}".rstrip(".") + ".", refusal)
        except ray.exceptions.RayError as error:
            self._lost(turn, f"The worker or its node died ({type(error).__name__}).")
        else:
            if turn.item:
                self._record(turn.item, answer)
                self._prepare(turn.worker)
            elif self._waiting:
                self._starting(item := self._waiting.popleft())
                deadline = time.monotonic() + self._timeout_s + _GRACE_S
                self._turns[turn.worker.run.remote(item.number, item.values)] = _Turn(
                    turn.worker, item, deadline
                )

    def _extend(self, turn: _Turn) -> bool:
        """Move a passed deadline by the time for which the person has had the desktop. False if none."""
        with suppress(ray.exceptions.RayError):
            left_s = ray.get(turn.worker.time_left_s.remote(), timeout=_ANSWER_S) + _GRACE_S
            turn.deadline = time.monotonic() + left_s
            return bool(left_s > 0)
        return False

    def _none_started(self) -> DeskhandError:
        """A desktop that asks for no CPU waits for none, and a Ray of our own has no `ray status`."""
        hint = (
            "Check `ray status`, or lower --cpus."
            if self._placement["num_cpus"]
            else "Check that the machine has memory to spare, or lower --desktops."
        )
        return DeskhandError(Code.TIMEOUT, f"Ray has started no desktop in {_START_S} s.", hint)

    def _running(self) -> bool:
        return any(turn.item for turn in self._turns.values())

    def run(
        self, items: Iterable[Item], desktops: int, halted: Callable[[], bool], stopped: Callable[[], bool]
    ) -> None:
        """Returns when all have ended, or once it is `halted`, when those that are running have.

        Once it is `stopped`, they get a moment to stop themselves: another node has no stop switch of ours.
        Raises if rows are left and no desktop starts.
        """
        self._waiting, last_active = deque(items), time.monotonic()
        try:
            for _ in range(min(desktops, len(self._waiting))):
                self._prepare()
            while self._running() or (self._waiting and self._turns):
                ready = ray.wait([*self._turns], timeout=_POLL_S)[0]
                if (is_stopped := stopped()) or halted():
                    self._waiting.clear()
                for turn in self._turns.values() if is_stopped else ():
                    turn.deadline = min(turn.deadline, time.monotonic() + _STOP_S)
                for call in ready:
                    self._answered(call)
                now = time.monotonic()
                for call in [call for call, turn in self._turns.items() if turn.deadline < now]:
                    extended = not is_stopped and self._extend(self._turns[call])
                    if not (extended or ray.wait([call], timeout=0)[0]):
                        self._lost(self._turns.pop(call), "The worker did not answer, and was ended.")
                last_active = now if ready or self._running() else last_active
                if now - last_active > _START_S:
                    raise self._none_started()
            if self._waiting and self.failure:
                raise self.failure
        finally:
            while self._turns:
                ray.kill(self._turns.popitem()[1].worker)
