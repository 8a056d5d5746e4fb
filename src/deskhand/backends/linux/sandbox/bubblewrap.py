"""Starts a sandbox, and asks its first process to start programs and open files."""

import errno
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from deskhand.backends.linux.memory_files import memory_file
from deskhand.backends.linux.pid_namespace import PidNamespace
from deskhand.backends.linux.sandbox import init
from deskhand.backends.linux.sandbox.mounts import SEED, Mounts
from deskhand.model.errors import Code, DeskhandError
from deskhand.model.settings.isolation import IsolationSettings

assert sys.platform == "linux"

RUNTIME = Path("/run/deskhand/session")

_TEMPORARY = "/run/deskhand/tmp"
_INIT, _PYTHON = "/run/deskhand/init.py", Path("/run/deskhand/python")
_NAMESPACES = ("--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try")
# All other variables stay outside: they hold API keys, and the addresses of the person's agents.
_PASSED_ON = re.compile(r"LANG|LANGUAGE|LC_\w+|TZ|SHELL|JAVA_HOME")
_PROXIES = re.compile(r"(?i)(https?|ftp|all|no)_proxy")
_NO_NAMESPACES = re.compile(r"(?i)namespace|uid map|RTM_NEWADDR|mount proc|make / slave|pivot_root")
# Two profiles for one program cancel each other. Only some kernels have the last key, and -e skips it.
_ALLOW_NAMESPACES = (
    "Ask the person to allow unprivileged user namespaces. Ubuntu 24.04 and later: give /usr/bin/bwrap an"
    " AppArmor profile with `userns,` unless it has one,"
    " or run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`."
    " Elsewhere: `sudo sysctl -e user.max_user_namespaces=15000 kernel.unprivileged_userns_clone=1`. Docker:"
    " --security-opt with seccomp=unconfined, apparmor=unconfined and systempaths=unconfined."
)
_DESKTOP_SOCKET = re.compile(r" 00010000 .* @(/tmp/\.X11-unix/X\d+|\S*dbus\S*)$", re.MULTILINE)
_TIMEOUT_S, _STAND_IN_ID = 60, 1000


def find_bubblewrap(environment: Mapping[str, str]) -> str:
    """The path of bwrap. Raises `missing_dependency`."""
    if program := shutil.which("bwrap", path=environment.get("PATH", os.defpath)):
        return program
    message = "An isolated desktop needs bubblewrap, which is not installed."
    raise DeskhandError(
        Code.MISSING_DEPENDENCY, message, "Ask the person to run: sudo apt-get install bubblewrap"
    )


def _refuse_reachable_desktop() -> None:
    if not init.can_scope_sockets() and (
        found := _DESKTOP_SOCKET.search(Path("/proc/net/unix").read_text(errors="replace"))
    ):
        raise DeskhandError(
            Code.UNSUPPORTED_DESKTOP,
            f"With this machine's network, apps could reach the display or bus at @{found[1]}.",
            "Leave --network out, or use Linux 6.12 or later with Landlock, or a machine with no desktop.",
        )


def _variables(environment: Mapping[str, str], mounts: Mounts, network: bool) -> dict[str, str]:
    kept = {
        name: value
        for name, value in environment.items()
        if _PASSED_ON.fullmatch(name) or (network and _PROXIES.fullmatch(name))
    }
    if not any(kept.get(name) for name in ("LC_ALL", "LC_CTYPE", "LANG")):
        kept["LANG"] = "C.UTF-8"
    if not mounts.shows(Path(kept.get("SHELL", ""))):
        kept["SHELL"] = "/bin/sh"
    kept["USER"] = kept["LOGNAME"] = (environment.get("USER") if os.geteuid() else None) or "user"
    folders = (*environment.get("PATH", "").split(os.pathsep), "/usr/bin", "/bin")
    path = os.pathsep.join(dict.fromkeys(each for each in folders if mounts.shows(Path(each))))
    # With apps' temporary files kept apart, one that is in /tmp was saved there. Java ignores TMPDIR.
    kept |= {"TMPDIR": _TEMPORARY, "JAVA_TOOL_OPTIONS": f"-Djava.io.tmpdir={_TEMPORARY}"}
    return kept | {"PATH": path, "HOME": str(mounts.home), "XDG_RUNTIME_DIR": str(RUNTIME)}


def _python(mounts: Mounts) -> tuple[list[str], Path]:
    """Options that bring our interpreter in, and its path there. One in the person's home is moved."""
    program, prefix = Path(getattr(sys, "_base_executable", sys.executable)).resolve(), Path(sys.base_prefix)
    if mounts.shows(program) and not program.is_relative_to(mounts.home):
        return [], program
    inside, libraries = _PYTHON / "bin/python", str(_PYTHON / sys.platlibdir)
    binds = ["--ro-bind", str(program), str(inside), "--ro-bind", str(prefix / sys.platlibdir), libraries]
    return [*binds, "--setenv", "LD_LIBRARY_PATH", libraries], inside


def _account(variables: Mapping[str, str], files: ExitStack) -> tuple[list[str], list[int]]:
    """Options for the user inside, and the descriptors that they name.

    A directory service is out of reach there, and D-Bus needs an entry. Root becomes an ordinary user,
    since xterm and others make calls as root that a user namespace refuses.
    """
    user, group = (os.geteuid(), os.getegid()) if os.geteuid() else (_STAND_IN_ID, _STAND_IN_ID)
    name, home, shell = (variables[each] for each in ("USER", "HOME", "SHELL"))
    tables = {
        "/etc/passwd": f"{name}:x:{user}:{group}::{home}:{shell}\nnobody:x:65534:65534::/:/bin/false\n",
        "/etc/group": f"{name}:x:{group}:\nnogroup:x:65534:\n",
    }
    words, descriptors = ["--uid", str(user), "--gid", str(group)], []
    for path, text in tables.items():
        descriptor = files.enter_context(memory_file()).fileno()
        os.pwrite(descriptor, os.fsencode(text), 0)
        words += ["--ro-bind-data", str(descriptor), path]
        descriptors.append(descriptor)
    return words, descriptors


def _receive(reply: socket.socket) -> tuple[dict[str, Any], list[int]]:
    packet, descriptors, _, _ = socket.recv_fds(reply, 1 << 16, 1, socket.MSG_CMSG_CLOEXEC)
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)  # before 3.13, recv_fds drops its flags
    if not packet:
        raise ConnectionError(errno.EPIPE, "The isolated desktop has ended")
    if "error" in (message := json.loads(packet)):
        raise OSError(message["errno"], message["error"])
    return message, descriptors


class _Child:
    """Implements `Child`."""

    def __init__(self, reply: socket.socket, pid: int) -> None:
        self._reply, self.pid = reply, pid
        self._status: int | None = None

    def wait(self, timeout: float | None = None) -> int:
        if self._status is None:
            self._reply.settimeout(timeout)
            try:
                self._status = int(_receive(self._reply)[0]["status"])
            except ConnectionError:
                self._status = -signal.SIGKILL
            self._reply.close()
        return self._status

    def __del__(self) -> None:
        self._reply.close()


class Bubblewrap:
    """Implements `Sandbox`. It ends on `close` or with this process, however that ends."""

    def __init__(
        self, settings: IsolationSettings, environment: Mapping[str, str], hidden: Iterable[Path]
    ) -> None:
        """Raises `unsupported_desktop` if the system allows no namespaces. `hidden` is as for `Mounts`."""
        program, mounts = find_bubblewrap(environment), Mounts(settings, environment, hidden)
        if settings.network:
            _refuse_reachable_desktop()
        self.environment = _variables(environment, mounts, settings.network)
        with_python, python = _python(mounts)
        self._current_folder = mounts.current_folder
        self._control, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        info, their_info = socket.socketpair()
        with theirs, info, their_info, tempfile.TemporaryFile() as errors, ExitStack() as files:
            as_user, tables = _account(self.environment, files)
            argv = [program, *_NAMESPACES, *["--unshare-net"] * (not settings.network)]
            argv += [
                "--cap-drop",
                "ALL",
                "--new-session",
                "--as-pid-1",
                "--info-fd",
                str(their_info.fileno()),
            ]
            argv += [*mounts.arguments(), "--ro-bind", init.__file__, _INIT, *with_python, *as_user]
            argv += [str(python), "-I", "-S", "-B", _INIT]
            self._process = subprocess.Popen(
                [*argv, str(theirs.fileno()), str(SEED), str(int(settings.network))],
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                pass_fds=(theirs.fileno(), their_info.fileno(), *tables),
                start_new_session=True,
            )
            theirs.close()
            their_info.close()
            try:
                self._await_ready(errors.fileno(), has_paths=bool(settings.share or settings.seed))
            except BaseException:
                self.close()
                raise
            with info.makefile("rb") as report:
                self._pids = PidNamespace(json.load(report)["child-pid"])

    def _await_ready(self, errors: int, has_paths: bool) -> None:
        self._control.settimeout(_TIMEOUT_S)
        with suppress(OSError):
            if self._control.recv(16):
                return
        cause = os.pread(errors, 600, 0).decode(errors="replace").strip()
        if _NO_NAMESPACES.search(cause):
            message = f"This system does not allow the namespaces that isolation needs ({cause})."
            raise DeskhandError(Code.UNSUPPORTED_DESKTOP, message, _ALLOW_NAMESPACES)
        message = f"The isolated desktop did not start: {cause or 'it did not answer.'}"
        blames_paths = has_paths and cause  # a path that cannot be used is always named
        hint = "Check the paths in share and home_from." if blames_paths else "Check that bubblewrap runs."
        raise DeskhandError(Code.NO_DISPLAY, message, hint)

    def _ask(self, *request: object, descriptors: Sequence[int] = ()) -> socket.socket:
        with ExitStack() as on_failure:
            reply, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
            on_failure.enter_context(reply).settimeout(_TIMEOUT_S)
            with theirs:
                socket.send_fds(
                    self._control,
                    [json.dumps([str(self._current_folder()), *request]).encode()],
                    [theirs.fileno(), *descriptors],
                )
            on_failure.pop_all()
        return reply

    def spawn(
        self, argv: Sequence[str], environment: Mapping[str, str], files: Mapping[int, int] | None = None
    ) -> _Child:
        """Start a program. `files` maps its descriptors to ours; its other standard streams are empty."""
        files = files or {}
        reply = self._ask("spawn", [*argv], dict(environment), [*files], descriptors=[*files.values()])
        with ExitStack() as on_failure:
            on_failure.enter_context(reply)
            if not (pid := self.outer_pid(_receive(reply)[0]["pid"])):
                raise ConnectionError(errno.EPIPE, "The isolated desktop has ended")
            reply.send(b"found")
            on_failure.pop_all()
        return _Child(reply, pid)

    def open(self, path: str, flags: int) -> int:
        """A descriptor, as from `os.open`. `~` is the sandbox's home. O_CREAT also makes the folders."""
        with self._ask("open", path, flags) as reply:
            return _receive(reply)[1][0]

    def which(self, program: str) -> str | None:
        """The path of a program, as from `shutil.which`."""
        with suppress(OSError), self._ask("which", program) as reply:
            path: str | None = _receive(reply)[0]["path"]
            return path
        return None

    def unshared(self) -> list[str]:
        """Up to 20 files that apps have written outside the shares, but for hidden and temporary ones."""
        with self._ask("unshared") as reply:
            return [*map(str, _receive(reply)[0]["paths"])]

    def outer_pid(self, pid: int) -> int:
        """The id outside of a process that has this id inside; 0 if there is none."""
        return self._pids.outer(pid)

    def close(self) -> None:
        """Kill everything in it, and wait until that is done."""
        with suppress(OSError), self._control:
            self._control.shutdown(socket.SHUT_RDWR)  # also if a forked child has a copy
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_TIMEOUT_S)
