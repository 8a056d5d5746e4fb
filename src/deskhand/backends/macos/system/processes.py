"""What kind of app a process is, judged by its bundle."""

import os
from contextlib import suppress
from ctypes import c_uint32, sizeof
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import psutil

from deskhand.backends.macos.system.frameworks import AppKit, pooled, text_of
from deskhand.backends.macos.system.symbols import function

TERMINALS = frozenset(
    {"com.apple.Terminal", "com.googlecode.iterm2", "com.mitchellh.ghostty", "com.github.wez.wezterm"}
    | {"dev.warp.Warp-Stable", "net.kovidgoyal.kitty", "org.alacritty"}
)
_HOSTS = frozenset({"com.apple.systempreferences"})
_WEBKIT_BROWSERS = ("com.apple.Safari", "com.kagi.kagimacOS", "com.duckduckgo.macos.browser")
DOCK, FINDER, NOTIFICATION_CENTRE = "com.apple.dock", "com.apple.finder", "com.apple.notificationcenterui"
KEEP_DRAWING = "--disable-backgrounding-occluded-windows"
"""With this switch, Chromium treats a covered window as a visible one."""
# A glob within a bundle's Contents, and the toolkit that it indicates.
_TOOLKIT_MARKERS = (
    ("Frameworks/* Framework.framework", "chromium"),
    ("Frameworks/ArcCore.framework", "chromium"),
    ("Frameworks/MSWebView2.framework", "chromium"),
    ("MacOS/XUL", "gecko"),
    ("Frameworks/QtCore.framework", "qt"),
    ("runtime/Contents/Home", "java"),
    ("jbr/Contents/Home", "java"),
    ("Frameworks/UnityPlayer.dylib", "canvas"),
    ("Frameworks/*SDL*", "canvas"),
    ("MacOS/Blender", "canvas"),
)
_ELECTRON = "Electron Framework.framework"
# From sys/proc_info.h. A proc_bsdshortinfo is 16 words long, and the ninth is its flags.
_SHORT_BSD_INFO, _INFO_WORDS, _FLAGS_WORD, _CONTROLLING_TERMINAL = 13, 16, 8, 0x80


class App(NamedTuple):
    """A process's bundle identifier and path. Both are empty if it has no bundle."""

    identifier: str = ""
    bundle: str = ""
    regular: bool = False
    """Its activation policy is regular: it appears in the Dock."""

    @property
    def is_view_service(self) -> bool:
        """Whether it is a service that draws in another app's window: a settings pane or a file panel."""
        return self.bundle.endswith((".xpc", ".appex"))

    def names(self, shown: str) -> tuple[str, tuple[str, ...]]:
        """The name that is the same in every language, and aliases. `shown` is the name in the menu bar."""
        return Path(self.bundle).stem or shown, tuple(filter(None, (self.identifier, shown)))

    @property
    def toolkit(self) -> str:
        """From the bundle's identifier or else the files in it; `appkit` if nothing is recognized."""
        if self.identifier in _HOSTS:
            return "hosted"
        if self.identifier.startswith(_WEBKIT_BROWSERS):
            return "webkit"
        return "terminal" if self.identifier in TERMINALS else _toolkit_in(self.bundle)

    @property
    def is_electron(self) -> bool:
        """Whether its Chromium is Electron's."""
        return bool(self.bundle) and Path(self.bundle, "Contents/Frameworks", _ELECTRON).exists()


@lru_cache(256)
def _toolkit_in(bundle: str) -> str:
    with suppress(OSError):
        for pattern, toolkit in _TOOLKIT_MARKERS if bundle else ():
            if any(Path(bundle, "Contents").glob(pattern)):
                return toolkit
    return "uikit" if bundle and _is_uikit(Path(bundle)) else "appkit"


def _is_uikit(bundle: Path) -> bool:
    """An iPad app has a `Wrapper` folder, and a Catalyst app has `UIDeviceFamily` in its Info.plist."""
    with suppress(OSError):
        # The key's name is stored as is in both forms of a property list.
        return b"UIDeviceFamily" in (bundle / "Contents/Info.plist").read_bytes()
    return bundle.parent.name == "Wrapper" or (bundle / "Wrapper").is_dir()


def same_bundle(first: str, second: str) -> bool:
    """Whether two paths lead to one bundle. Safari's in Applications is a link into a cryptex."""
    return bool(first and second) and Path(first).resolve() == Path(second).resolve()


def ignores_occlusion(pid: int) -> bool:
    """Whether the process was started with `KEEP_DRAWING`."""
    with suppress(OSError, psutil.Error):
        return KEEP_DRAWING in psutil.Process(pid).cmdline()
    return False


def _has_terminal(pid: int) -> bool:
    """psutil lists the terminals only once, and so misses any that is opened later."""
    info = (c_uint32 * _INFO_WORDS)()
    filled = function("proc_pidinfo")(pid, _SHORT_BSD_INFO, 0, info, sizeof(info))
    return bool(filled and info[_FLAGS_WORD] & _CONTROLLING_TERMINAL)


def hosts_terminal(pid: int) -> bool:
    """Whether a descendant of the process has a controlling terminal other than the process's own."""
    with suppress(OSError, psutil.Error):
        own = os.getsid(pid)  # a terminal controls one session
        for child in psutil.Process(pid).children(recursive=True):
            with suppress(OSError):
                if os.getsid(child.pid) != own and _has_terminal(child.pid):
                    return True
    return False


@pooled
def app_of(pid: int) -> App:
    """Look a process up in `NSRunningApplication`; an empty `App` if it is not there."""
    running = AppKit.NSRunningApplication.runningApplicationWithProcessIdentifier_(pid)
    if running is None:
        return App()
    bundle = running.bundleURL()
    return App(
        text_of(running.bundleIdentifier()),
        "" if bundle is None else text_of(bundle.path()),
        running.activationPolicy() == AppKit.NSApplicationActivationPolicyRegular,
    )
