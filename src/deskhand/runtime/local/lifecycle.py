"""Starts a background server once, however many commands want it together; and ends one."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

import filelock
import psutil

from deskhand.model.errors import Code, DeskhandError
from deskhand.model.storage_errors import storage_failed
from deskhand.runtime.local.endpoint import Channel, Endpoint, StuckStart, Unresponsive
from deskhand.storage.files import private_folder

_START_S = 180
"""A first start compiles all code, under a virus scanner. A server that dies is noticed at once."""
_END_S = 30


@contextmanager
def _one_at_a_time(endpoint: Endpoint) -> Iterator[None]:
    lock = filelock.FileLock(endpoint.file("starting"), 2 * _START_S, mode=0o600)
    try:
        private_folder(endpoint.folder)
        lock.acquire()
    except filelock.Timeout:
        raise StuckStart("is being started by another command, which is stuck") from None
    except OSError as error:
        raise storage_failed(error, endpoint.folder) from None
    try:
        yield
    finally:
        lock.release()


def _not_started(endpoint: Endpoint) -> DeskhandError:
    log = endpoint.file("log")
    try:
        lines = log.read_text("utf-8", "replace").splitlines()
    except OSError:
        message = "The background server did not start, and left no log."
        hint = f"Check that {log} can be written, and try again."
    else:
        message = "The background server did not start." + (f" It said: {lines[-1][:300]}" if lines else "")
        hint = f"Its log is {log}."
    return DeskhandError(Code.SERVER_UNREACHABLE, message, hint)


def connect_or_start(endpoint: Endpoint, start: Callable[[], Callable[[], bool]]) -> Channel:
    """A channel to the server. If none runs, `start` starts it, and returns a test for its having failed."""
    if channel := endpoint.connect():
        return channel
    with _one_at_a_time(endpoint):
        if channel := endpoint.connect():
            return channel
        with suppress(OSError):
            endpoint.file("log").unlink()  # an earlier server's last words would be taken for this one's
        failed, deadline = start(), time.monotonic() + _START_S
        while not (channel := endpoint.connect()):
            if failed() or time.monotonic() > deadline:
                raise _not_started(endpoint)
            time.sleep(0.02)
        return channel


def _process(endpoint: Endpoint) -> psutil.Process | None:
    """The process that the address names, and never a later one with its id."""
    if address := endpoint.address():
        with suppress(psutil.Error, OverflowError, ValueError, TypeError):
            if abs((process := psutil.Process(address.pid)).create_time() - address.started) < 2:
                return process
    return None


def _has_ended(endpoint: Endpoint) -> bool:
    try:
        with filelock.FileLock(endpoint.file("lock"), _END_S, mode=0o600):
            return True
    except filelock.Timeout:
        return False


def end(endpoint: Endpoint) -> bool:
    """End the server and wait for that; one that is stuck is killed. Returns whether one was running."""
    if not endpoint.address():
        return False
    with _one_at_a_time(endpoint):
        process = _process(endpoint)
        with suppress(Unresponsive):
            if not (channel := endpoint.connect()):
                return False
            with closing(channel):
                channel.send(quit=True)
                if _has_ended(endpoint):
                    return True
        try:
            if not process:
                raise Unresponsive("does not answer, and its process is not to be found")
            with suppress(psutil.NoSuchProcess):
                process.kill()  # its input process then lets go of all keys
        except psutil.AccessDenied:
            raise Unresponsive("does not answer, and this command has no right to end it") from None
        return _has_ended(endpoint)
