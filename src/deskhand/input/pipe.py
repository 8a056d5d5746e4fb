"""Messages between the server and its own input process."""

import pickle
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

UNASKED = 0
"""The number of a message that answers no request: the input process has late notes, or keys down."""


class Pipe:
    """Pickle is safe here: both ends are this package, on pipes that nothing else holds."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._lock = threading.Lock()

    def send(self, *message: Any) -> None:
        """A dead peer is not reported here, but by the end of `messages`."""
        data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
        with self._lock, suppress(OSError, ValueError):
            self._outgoing.write(data)
            self._outgoing.flush()

    def messages(self) -> Iterator[tuple[Any, ...]]:
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                yield pickle.load(self._incoming)

    def close(self) -> None:
        with self._lock, suppress(OSError):
            self._outgoing.close()
