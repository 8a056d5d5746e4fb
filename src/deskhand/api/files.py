"""Reads text as people save it, and writes files that are whole and private."""

import codecs
import os
import re
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO, Literal

from deskhand.model.limits import Limit

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_READER_S = 2.0


def decode_text(data: bytes, errors: Literal["strict", "replace"] = "strict") -> str:
    encoding = next((name for mark, name in _MARKS.items() if data.startswith(mark)), "utf-8-sig")
    if encoding == "utf-8-sig" and b"\0" in data[:2]:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    return re.sub(r"\r\n?", "\n", data.decode(encoding, errors)).lstrip("\ufeff").removesuffix("\x1a")


def read_within(path: Path, limit: Limit) -> bytes:
    with path.open("rb") as file:
        data = file.read(limit.most + 1)
    limit.check(len(data))
    return data


def private_folder(path: Path) -> None:
    """Make the folder, for its owner alone, unless it is there."""
    if sys.platform == "win32" and not path.is_dir():
        from deskhand.platforms.windows.privacy import make_folder

        path.parent.mkdir(parents=True, exist_ok=True)
        make_folder(path)
    path.mkdir(mode=0o700, parents=True, exist_ok=True)


def open_private(path: Path) -> BinaryIO:
    """For appending, unbuffered. Other processes may append to the file and rename it meanwhile."""
    private_folder(path.parent)
    if sys.platform == "win32":
        from deskhand.platforms.windows.privacy import open_to_append

        handle = open_to_append(path)
    else:
        handle = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    return os.fdopen(handle, "ab", buffering=0)


def replace_file(draft: Path, path: Path) -> None:
    """Windows refuses to replace a file while anybody reads it, as a virus scanner does after each write."""
    deadline = time.monotonic() + (_READER_S if sys.platform == "win32" else 0)
    while True:
        try:
            draft.replace(path)
            return
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(0.01)


def write_all(file: BinaryIO, data: bytes) -> None:
    """An unbuffered file may take only a part."""
    rest = memoryview(data)
    while rest:
        rest = rest[file.write(rest) :]


def write_private(path: Path, data: bytes | Iterable[bytes]) -> None:
    """Whole or not at all. What comes in pieces is never all in memory."""
    draft = path.with_name(f".{path.name}.{os.urandom(6).hex()}")
    try:
        with open_private(draft) as file:
            for piece in [data] if isinstance(data, bytes) else data:
                write_all(file, piece)
            os.fsync(file.fileno())
        replace_file(draft, path)
    finally:
        draft.unlink(missing_ok=True)
