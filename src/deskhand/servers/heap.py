"""Keeps a long-running server's memory flat."""

import ctypes
import sys
from contextlib import suppress

_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """glibc gives each thread a heap, and each heap keeps the room for the pictures that it once held.

    Calls run on whichever thread is free, so that added up to 17 MB, and went on rising and falling.
    """
    if sys.platform == "linux":
        with suppress(AttributeError):  # musl has one heap anyway
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
