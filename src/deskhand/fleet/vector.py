"""Many desktop environments, each in a Ray actor of its own."""

import inspect
import os
import time
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import ray
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space, concatenate, create_empty_array
from numpy.typing import NDArray

from deskhand.fleet.cluster import connected
from deskhand.fleet.countdown import Countdown
from deskhand.fleet.environment import DesktopEnv, Observation, Step
from deskhand.fleet.operator_settings import OperatorSettings
from deskhand.fleet.spaces import Action
from deskhand.model.errors import Code, DeskhandError, invalid
from deskhand.model.limits.fleet import DESKTOPS, TIMEOUT_S

_MOST_FAILED_STARTS = 3
_CLOSE_S, _ANSWER_S, _ASK_AGAIN_S = 10, 2, 0.25


class _Actor:
    def __init__(self, options: dict[str, Any], operator: OperatorSettings) -> None:
        self._options, self._operator = options, operator
        self._env: DesktopEnv | None = None
        self._countdown = Countdown(0)

    def _timed(self, timeout_s: float) -> AbstractContextManager[None]:
        self._countdown = Countdown(timeout_s)
        return self._countdown.running(lambda: bool(self._env and self._env.desktop.taken_over))

    def time_left_s(self) -> float:
        return self._countdown.left_s

    def reset(self, seed: int | None, options: dict[str, Any] | None, timeout_s: float) -> Step:
        with self._timed(timeout_s):
            self._operator.enter_folder()
            self._env = self._env or DesktopEnv(**self._options, **self._operator.arguments())
            observation, info = self._env.reset(seed=seed, options=options)
        return observation, 0.0, False, False, info | {"pid": os.getpid()}

    def step(self, action: Action, timeout_s: float) -> Step:
        assert self._env
        with self._timed(timeout_s):
            return self._env.step(action)

    def close(self) -> None:
        if self._env:
            self._env.close()


_RemoteActor = ray.remote(concurrency_groups={"clock": 1})(_Actor)


@dataclass
class _Slot:
    actor: Any
    call: Any = None
    """The reset or step whose result has not been handed out."""
    deadline: float = 0
    reset: tuple[int | None, dict[str, Any] | None] | None = None
    """The seed and options, if the call is a reset."""
    replacing: bool = False
    failed_starts: int = 0
    last: Observation | None = None


class DesktopVectorEnv(VectorEnv[Observation, Any, Any]):
    """`num_envs` of `DesktopEnv`, which takes the other keyword arguments.

    They run on this machine, or on the Ray cluster at `address`, where each asks for `cpus`. One that dies,
    or takes longer than `step_timeout_s` or `reset_timeout_s`, is replaced. An episode that has ended is
    reset at once, and the next step ignores its action and returns its first observation.
    """

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int = 1,
        *,
        address: str | None = None,
        cpus: float = 0.25,
        step_timeout_s: float = 60,
        reset_timeout_s: float = 300,
        **given: Any,
    ) -> None:
        self._stack, self._slots = ExitStack(), list[_Slot]()
        DESKTOPS.check(num_envs, 1)
        for seconds in (step_timeout_s, reset_timeout_s):
            TIMEOUT_S.check(seconds, 0.001)
        own = inspect.signature(DesktopEnv).parameters
        self._options = {name: value for name, value in given.items() if name in own}
        settings = {name: value for name, value in given.items() if name not in (*own, "env")}
        self._operator = OperatorSettings.of(given.get("env") or os.environ, **settings)
        model = DesktopEnv(**given)
        model.close()
        self.num_envs, self._timeouts = num_envs, (step_timeout_s, reset_timeout_s)
        self.single_observation_space, self.single_action_space = model.observation_space, model.action_space
        self.observation_space = batch_space(model.observation_space, num_envs)
        self.action_space = batch_space(model.action_space, num_envs)
        self._placement = self._stack.enter_context(connected(address, num_envs, cpus))
        self._slots = [_Slot(self._new_actor()) for _ in range(num_envs)]

    def _new_actor(self) -> Any:
        return _RemoteActor.options(**self._placement).remote(self._options, self._operator)

    def _begin_reset(
        self, slot: _Slot, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> None:
        slot.call, slot.reset = slot.actor.reset.remote(seed, options, self._timeouts[1]), (seed, options)
        slot.deadline = time.monotonic() + self._timeouts[1]

    def _replace(self, slot: _Slot, cause: str) -> None:
        ray.kill(slot.actor)
        slot.actor, slot.replacing = self._new_actor(), True
        slot.failed_starts += slot.reset is not None
        seed, options = slot.reset or (None, None)
        self._begin_reset(slot, int(self.np_random.integers(2**31)) if seed is None else seed, options)
        if slot.failed_starts >= _MOST_FAILED_STARTS:
            message = f"An environment failed to start {slot.failed_starts} times running. {cause}"
            hint = (
                "Check the cluster's memory and CPUs, and that its nodes can import the task."
                " For a slow set-up, raise reset_timeout_s."
            )
            slot.failed_starts = 0  # the next reset has all its tries: the new actor may fail before any mend
            raise DeskhandError(Code.LAUNCH_FAILED, message, hint)

    def _finish(self, slot: _Slot, answered: bool) -> Step | None:
        """The call's result. None if a reset must be made again, which is no episode's end."""
        call, slot.call, was_reset = slot.call, None, slot.reset is not None
        try:
            if answered:
                step: Step = ray.get(call)
                if (
                    slot.last is None
                ):  # actors start a few at a time, and one that waits its turn has not hung
                    for other in (each for each in self._slots if each.last is None):
                        other.deadline = time.monotonic() + self._timeouts[1]
                slot.last, slot.reset, slot.replacing, slot.failed_starts = step[0], None, False, 0
                if step[2] or step[3]:
                    self._begin_reset(slot)
                return step
            cause = f"It gave no answer in {self._timeouts[was_reset]:g} s."
        except ray.exceptions.RayTaskError as error:
            if not (isinstance(error.cause, DeskhandError) and error.cause.code is Code.DISPLAY_LOST):
                raise error.cause from error  # a fault in the task or the settings, which would recur
            cause = error.cause.message
        except ray.exceptions.RayError as error:
            cause = f"Its process or its node has died ({type(error).__name__})."
        self._replace(slot, cause)
        return None if was_reset else self._absent(slot, lost=cause)

    @staticmethod
    def _absent(slot: _Slot, **info: Any) -> Step:
        assert slot.last is not None
        return slot.last, 0.0, False, True, info

    def send(self, actions: Mapping[int, Action]) -> None:
        """Start a step in each of these environments, without waiting. One that is resetting ignores it."""
        for index in actions:
            if self._slots[index].last is None:
                raise ResetNeeded("Call reset before step.")
            if self._slots[index].call and not self._slots[index].reset:
                raise invalid(f"Environment {index} is in a step.", "Call receive first.")
        for index, action in actions.items():
            if not (slot := self._slots[index]).call:
                slot.call, slot.reset = slot.actor.step.remote(action, self._timeouts[0]), None
                slot.deadline = time.monotonic() + self._timeouts[0]

    def receive(self, timeout_s: float | None = None) -> dict[int, Step]:
        """The results that are ready, by index. Waits for the first, so a slow one holds up no other."""
        return self._receive(range(self.num_envs), timeout_s)

    @staticmethod
    def _extend(slots: Sequence[_Slot]) -> None:
        """Move passed deadlines by the time for which the person has had those desktops."""
        asked = {slot.actor.time_left_s.options(concurrency_group="clock").remote(): slot for slot in slots}
        for answer in ray.wait([*asked], num_returns=len(asked), timeout=_ANSWER_S)[0]:
            with suppress(ray.exceptions.RayError):
                if (left_s := ray.get(answer)) > 0:
                    asked[answer].deadline = time.monotonic() + max(left_s, _ASK_AGAIN_S)

    def _receive(self, indices: Sequence[int], timeout_s: float | None = None) -> dict[int, Step]:
        end = time.monotonic() + (float("inf") if timeout_s is None else timeout_s)
        while busy := {index: self._slots[index] for index in indices if self._slots[index].call}:
            calls, until = (
                [slot.call for slot in busy.values()],
                min(end, *(s.deadline for s in busy.values())),
            )
            ray.wait(calls, timeout=max(0, until - time.monotonic()), fetch_local=False)
            now = time.monotonic()
            if late := [slot for slot in busy.values() if slot.deadline <= now]:
                self._extend(late)
            ready = set(ray.wait(calls, num_returns=len(calls), timeout=0, fetch_local=False)[0])
            due = [(n, slot) for n, slot in busy.items() if slot.call in ready or slot.deadline <= now]
            steps = {n: step for n, slot in due if (step := self._finish(slot, slot.call in ready))}
            if steps or time.monotonic() >= end:
                return steps
        return {}

    def _batched(self, steps: Mapping[int, Step]) -> tuple[Observation, Any, Any, Any, dict[str, Any]]:
        observations, rewards, ended, truncated, infos = zip(*(steps[n] for n in sorted(steps)), strict=True)
        space, merged = self.single_observation_space, dict[str, Any]()
        for index, info in enumerate(infos):
            merged = self._add_info(merged, {k: v for k, v in info.items() if k != "result"}, index)
        # Gymnasium would take each result apart, and fail on a field that has two types.
        results = np.array([info.get("result") for info in infos], object)
        merged |= {"result": results, "_result": np.array(["result" in info for info in infos])}
        empty: Any = create_empty_array(space, self.num_envs, np.empty)
        batch: Any = concatenate(space, observations, empty)
        return batch, np.array(rewards, np.float64), np.array(ended), np.array(truncated), merged

    def reset(
        self, *, seed: int | list[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Reset all. A number seeds them with itself, the next number, and so on."""
        seeds = (
            seed
            if isinstance(seed, list)
            else [None if seed is None else seed + n for n in range(self.num_envs)]
        )
        if len(seeds) != self.num_envs:
            raise invalid(f"There are {len(seeds)} seeds for {self.num_envs} environments.")
        super().reset(seed=seeds[0])
        for slot, own in zip(self._slots, seeds, strict=True):
            self._begin_reset(slot, own, options)
        steps: dict[int, Step] = {}
        while len(steps) < self.num_envs:
            steps |= self.receive()
        observations, *_, infos = self._batched(steps)
        return observations, infos

    def step(
        self, actions: Sequence[Action]
    ) -> tuple[Observation, NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_], dict[str, Any]]:
        """One step in each. One that is lost comes back truncated, with the cause in `info["lost"]`.

        Its replacement is not waited for: until it is ready, it stays truncated, with `info["starting"]`.
        """
        if len(actions) != self.num_envs:
            raise invalid(f"There are {len(actions)} actions for {self.num_envs} environments.")
        self.send(dict(enumerate(actions)))
        steps: dict[int, Step] = {}
        others = [*range(self.num_envs)]
        while waiting := [n for n in others if not self._slots[n].replacing]:
            steps |= self._receive(waiting, 1)
            others = [n for n in others if n not in steps]
        steps |= self._receive(others, 0 if steps else None)
        absent = {n: self._absent(self._slots[n], starting=True) for n in others if n not in steps}
        return self._batched(steps | absent)

    def close_extras(self, **_: Any) -> None:
        """End the desktops, their actors, and a Ray that was started for them."""
        slots, self._slots = self._slots, []
        with self._stack:
            if slots and ray.is_initialized():
                if calls := [slot.actor.close.remote() for slot in slots if not slot.call]:
                    ray.wait(calls, num_returns=len(calls), timeout=_CLOSE_S)
                for slot in slots:
                    ray.kill(slot.actor)
