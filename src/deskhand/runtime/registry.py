"""The one place that picks a backend."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from typing import cast

from deskhand.model.errors import Code, DeskhandError
from deskhand.ports.backend import Backend

_SYSTEMS = {"linux": "linux", "win32": "windows", "darwin": "macos"}
# The backend for Wayland hands every other Linux desktop on to that for X11.
_BACKENDS = {"linux": "wayland", "windows": "windows", "macos": "macos"}

_overrides: list[Backend] = []


@contextmanager
def using_backend(chosen: Backend) -> Iterator[None]:
    """Open desktops through this backend instead of the system's. No setting or variable can do that."""
    _overrides.append(chosen)
    try:
        yield
    finally:
        _overrides.remove(chosen)


def system_name() -> str:
    """`linux`, `windows` or `macos`. Raises `unsupported_desktop` on any other system."""
    if sys.platform not in _SYSTEMS:
        message = f"Deskhand drives Windows, macOS and Linux, not {sys.platform}."
        raise DeskhandError(Code.UNSUPPORTED_DESKTOP, message, "Run it on one of those.")
    return _SYSTEMS[sys.platform]


def set_up_desktop(name: str, environment: Mapping[str, str], remove: bool) -> list[str]:
    """Install or remove what `gnome` or `kde` needs, and return what to tell the person."""
    if system_name() != "linux":
        raise DeskhandError(Code.UNSUPPORTED_DESKTOP, f"{name} is a desktop of Linux.", "Name a client.")
    backend()  # explains a library that is missing
    lines: list[str] = import_module("deskhand.backends.wayland.desktop_setup").set_up(
        name, environment, remove
    )
    return lines


def backend() -> Backend:
    """The backend of this system, unless `using_backend` has chosen another."""
    if _overrides:
        return _overrides[-1]
    try:
        return cast(Backend, import_module(f"deskhand.backends.{_BACKENDS[system_name()]}.backend"))
    except (ImportError, OSError) as error:
        lacks_xcb = sys.platform == "linux" and isinstance(error, OSError)
        fix = "run: sudo apt-get install libxcb1" if lacks_xcb else "install Deskhand again."
        raise DeskhandError(
            Code.MISSING_DEPENDENCY, f"A library cannot be loaded: {error}", f"Ask the person to {fix}"
        ) from None
