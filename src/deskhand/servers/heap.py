"""Keeps a long-running server's memory flat."""

import asyncio
import ctypes
import gc
import itertools
import sys
from contextlib import suppress

_M_ARENA_MAX = -8
_CALLS_BETWEEN_SWEEPS = 200
_AFTER_THE_ANSWER_S = 0.05
_calls = itertools.count(1)


def _tell_glibc(function: str, *arguments: int) -> None:
    if sys.platform == "linux":
        with suppress(AttributeError):  # musl has one heap anyway, and gives back what is free
            getattr(ctypes.CDLL(None), function)(*arguments)


def prepare() -> None:
    """Call this once all is imported."""
    # Each thread would get a heap that keeps the room for the pictures that it once held: 17 MB in all.
    _tell_glibc("mallopt", _M_ARENA_MAX, 1)
    # What is imported lives for good. Collecting it over and over slows every large tree.
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()


def count_call() -> None:
    """On the event loop, as a call ends.

    Each request leaves cycles in the MCP SDK, and Python would collect the older ones only after thousands.
    """
    if next(_calls) % _CALLS_BETWEEN_SWEEPS == 0:
        asyncio.get_running_loop().call_later(_AFTER_THE_ANSWER_S, _sweep)


def _sweep() -> None:
    gc.collect()
    _tell_glibc("malloc_trim", 0)
