"""A sandbox that is refused starts, and shows the job's file, once its hint is followed."""

import os
import re
import shutil
import socket
from pathlib import Path

import pytest

from deskhand import DeskhandError
from deskhand.backends.linux.sandbox import init
from tests.desktop.test_startup_hints import refused
from tests.fleet.test_sandbox import home, start  # noqa: F401


@pytest.fixture
def job(home):  # noqa: F811
    (folder := home / "job").mkdir()
    (folder / "task").write_text("done")
    return folder


def test_paths_are_corrected_as_their_refusal_says(start, env, home, job):  # noqa: F811
    (link := home / "work/link").symlink_to(job)
    shared, seeded = {"share": [job]}, {"home_from": job}
    for wrong, said, hint, right in [
        ({"share": [home / "jbo"]}, "No such file", "correct the path", shared),
        ({"share": ["/tmp"]}, "display or buses", "only the files for the job", shared),
        ({"share": [env["DESKHAND_HOME"]]}, "own data", "another folder", shared),
        ({"home_from": job / "task"}, "no folder", "Name a folder", seeded),
        (seeded | {"share": [home]}, "both shared and seeded", "folders within it", seeded | shared),
        ({"share": [home / "work", link]}, "a link", f"Name {job}", {"share": [home / "work", job]}),
    ]:
        with refused(said, hint):
            start(**wrong)
        assert start(**right)(f"cat {job if 'share' in right else '~'}/task") == ["done"]


def test_a_seed_that_cannot_be_copied_is_named_and_serves_once_it_can(start, job):  # noqa: F811
    (job / "task").chmod(0)
    with refused("task", "home_from"):
        start(home_from=job)
    (job / "task").chmod(0o600)
    assert start(home_from=job)("cat ~/task") == ["done"]


def test_it_starts_once_a_bubblewrap_that_runs_is_there(start, env, job, tmp_path):  # noqa: F811
    env["PATH"], program = f"{tmp_path}/bin", Path(tmp_path, "bin/bwrap")
    with refused("needs bubblewrap", "apt-get install bubblewrap"):
        start()
    program.parent.mkdir()
    program.symlink_to(shutil.which("false"))
    with refused("did not start", "bubblewrap runs"):
        start()
    program.unlink()
    program.symlink_to(shutil.which("bwrap"))
    assert start(share=[job])(f'read -r line < {job}/task; echo "$line"') == ["done"]


def test_beside_a_desktop_an_old_kernel_starts_it_without_the_network(start, job, monkeypatch):  # noqa: F811
    monkeypatch.setattr(init, "can_scope_sockets", lambda: False)
    with socket.socket(socket.AF_UNIX) as bus:
        bus.bind(f"\0/tmp/dbus-{os.urandom(8).hex()}")
        bus.listen()
        with refused("could reach", "Leave --network out"):
            start(share=[job], network=True)
        assert start(share=[job])(f"cat {job}/task") == ["done"]


@pytest.mark.parametrize(
    ("system", "key", "forbidding", "said"),
    [
        (
            "Ubuntu",
            "kernel.apparmor_restrict_unprivileged_userns",
            1,
            "setting up uid map: Permission denied",
        ),
        ("Ubuntu", "kernel.apparmor_restrict_unprivileged_userns", 1, "loopback: Failed RTM_NEWADDR"),
        (
            "Elsewhere",
            "user.max_user_namespaces",
            0,
            "Creating new namespace failed: No space left on device",
        ),
        ("Elsewhere", "kernel.unprivileged_userns_clone", 0, "No permissions to create new namespace"),
    ],
)
def test_it_starts_once_the_kernel_has_the_setting_in_the_hint(
    start,  # noqa: F811
    env,
    job,
    tmp_path,
    system,
    key,
    forbidding,
    said,
):
    """A file stands in for the kernel's setting, and a script for a bubblewrap that is subject to it."""
    (setting := tmp_path / key).write_text(str(forbidding))
    (program := tmp_path / "bwrap").write_text(
        f'#!/bin/sh\n[ "$(cat {setting})" = {forbidding} ] && echo "bwrap: {said}" >&2 && exit 1\n'
        f'exec {shutil.which("bwrap")} "$@"\n'
    )
    program.chmod(0o755)
    env["PATH"] = f"{tmp_path}:{env['PATH']}"
    with pytest.raises(DeskhandError, match="does not allow the namespaces") as caught:
        start()
    words = re.search(rf"{system}.*?`sudo sysctl (.*?)`", caught.value.hint)[1].split()
    values = dict(word.split("=") for word in words if word != "-e")
    assert "-e" in words or values.keys() == {key}  # or else sysctl fails on a key that this kernel lacks
    setting.write_text(values[key])
    assert start(share=[job])(f"cat {job}/task") == ["done"]
