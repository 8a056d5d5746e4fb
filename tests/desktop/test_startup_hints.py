"""A desktop that cannot be used is refused with a hint, and doing what that says makes it usable."""

import contextlib
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from deskhand import DeskhandError, Desktop
from deskhand.backends.x11 import discovery
from deskhand.backends.x11.private import authority
from deskhand.model.actions import LaunchApp
from tests.lab.desktop import until
from tests.lab.fixtures import App

BUS = "DBUS_SESSION_BUS_ADDRESS"


@contextlib.contextmanager
def refused(said, hint):
    with pytest.raises(DeskhandError) as caught:
        yield
    assert (said in caught.value.message, hint in caught.value.hint) == (True, True), caught.value


@contextlib.contextmanager
def bare_server(lab, *options):
    """The variables for an X server with nothing on it, and its process."""
    server = lab.start("Xvfb", "-displayfd", "1", "-noreset", *options, stdout=subprocess.PIPE)
    with server.stdout:
        number = int(server.stdout.readline())
    try:
        yield lab.env | {"DISPLAY": f":{number}"}, server
    finally:
        lab.stop(server)


def path_without(folder, program):
    for each in Path("/usr/bin").iterdir():
        if each.name != program:
            (folder / each.name).symlink_to(each)
    return str(folder)


def test_a_server_that_refuses_us_opens_with_xauthority(lab, tmp_path):
    (key := tmp_path / "key").write_bytes(authority(b"0123456789abcdef"))
    with bare_server(lab, "-auth", key) as (env, _):
        with Desktop(env=env) as desktop, refused("refused us", "XAUTHORITY"):
            desktop.windows()
        with Desktop(env=env | {"XAUTHORITY": str(key)}) as desktop:
            assert desktop.windows() == []


def test_a_private_desktop_gives_the_picture_that_the_persons_cannot(lab):
    with bare_server(lab, "-screen", "0", "640x480x8") as (env, _):
        with Desktop(env=env) as desktop, refused("depth 8", "--private"):
            desktop.screenshot()
        with Desktop(env=env, private=True) as desktop:
            assert desktop.screenshot().width == 1280


def test_a_private_desktop_starts_once_its_programs_are_there(lab, tmp_path):
    with Desktop(env=lab.env | {"PATH": path_without(tmp_path, "Xvfb")}, private=True) as desktop:
        for program, said, hint in (
            ("false", "needs Xvfb", "apt-get install xvfb"),
            ("Xvfb", "did not start", "Xvfb and Openbox"),
        ):
            with refused(said, hint):
                desktop.windows()
            (tmp_path / "Xvfb").unlink(missing_ok=True)
            (tmp_path / "Xvfb").symlink_to(shutil.which(program))
        assert desktop.windows() == []


def test_a_window_on_a_bare_display_is_pictured_and_is_managed_once_a_manager_runs(lab):
    with bare_server(lab) as (bare, _):
        env = bare | dict.fromkeys(("DBUS_SESSION_BUS_ADDRESS", "AT_SPI_BUS_ADDRESS"), "unix:path=/nowhere")

        def state():
            return subprocess.check_output(["xprop", "-name", title, "WM_STATE"], env=env)

        started = [lab.start("mousepad", lab.folder / "bare", env=env)]
        try:
            with Desktop(env=env) as desktop:
                (window,) = until(desktop.windows, "the editor")
                title = window.title
                with refused("No accessibility bus", "use screenshot"):
                    window.snapshot(source="tree")
                assert window.screenshot().width > 100
                with refused("No window manager", "start one"):
                    window.minimize()
                started.append(lab.start("openbox", env=env))
                until(lambda: b"Normal" in state(), "the manager")
                until(desktop.windows, "the manager to list it")
                window.minimize()
                until(lambda: b"Iconic" in state(), "the window to be minimised")
        finally:
            for each in started:
                lab.stop(each)


def test_a_window_has_a_tree_once_the_session_bus_is_passed_on(lab):
    with bare_server(lab) as (env, _):
        editor = lab.start("mousepad", "--disable-server", lab.folder / "busless", env=env)
        stripped = {name: env[name] for name in ("DISPLAY", "PATH", "HOME", "DESKHAND_HOME")}
        try:
            with Desktop(env=stripped) as desktop:
                (window,) = until(desktop.windows, "the editor")
                with refused("No accessibility bus", "DBUS_SESSION_BUS_ADDRESS"):
                    window.snapshot(source="tree")
            with Desktop(env=stripped | {BUS: env[BUS]}) as desktop:
                desktop.window("busless").locator("source=tree >> role=textbox").wait(timeout_ms=30_000)
        finally:
            lab.stop(editor)


def test_without_a_display_an_app_is_launched_or_the_persons_variables_are_passed_on(
    lab, person, monkeypatch
):
    monkeypatch.setattr(discovery, "inherited_variable", lambda _: None)
    env = {name: lab.env[name] for name in ("PATH", "HOME", "DESKHAND_HOME", "GSETTINGS_BACKEND")}
    with Desktop(env=env) as desktop:
        with refused("no window yet", "Call launch_app"):
            desktop.windows()
        editor = desktop.launch("mousepad")
        assert [each.id for each in desktop.windows()] == [editor.id]
    with Desktop(env=env | {name: lab.env[name] for name in ("DISPLAY", BUS)}) as desktop:
        assert lab.title(person.window) in [each.title for each in desktop.windows()]


def test_a_wayland_desktop_that_cannot_be_found_gives_way_to_a_private_one(tmp_path, lab):
    env = {"PATH": lab.env["PATH"], "DESKHAND_HOME": str(tmp_path), "XDG_SESSION_TYPE": "wayland"}
    with Desktop(env=env) as desktop, refused("no compositor", "--private"):
        desktop.windows()
    with Desktop(env=env, private=True) as desktop:
        assert desktop.windows() == []


def test_a_script_is_launched_once_the_temporary_folder_takes_files(lab, tmp_path, monkeypatch):
    (script := tmp_path / "script").write_text(f"#!/bin/sh\ntouch {tmp_path}/ran")
    script.chmod(0o755)
    with Desktop(env=lab.env, permission="full_control") as desktop:
        desktop.windows()
        monkeypatch.setattr(tempfile, "tempdir", str(folder := tmp_path / "temporary"))
        with refused("temporary folder", "make it writable, or to set TMPDIR"):
            desktop.execute(launch := LaunchApp(name=str(script), timeout_ms=100))
        folder.mkdir()
        with contextlib.suppress(DeskhandError):  # it opens no window
            desktop.execute(launch)
        until((tmp_path / "ran").exists)


def test_a_window_whose_process_is_unknown_is_closed_instead(lab):
    with bare_server(lab, "-extension", "X-Resource") as (env, _):
        script = "import tkinter; tkinter.Tk(className='nameless').mainloop()"
        started = [app := lab.start("/usr/bin/python3", "-c", script, env=env)]
        try:
            shown = ["xdotool", "search", "--onlyvisible", "--name", "nameless"]
            until(lambda: subprocess.run(shown, env=env, capture_output=True).stdout, "the app's window")
            started.append(lab.start("openbox", env=env))  # it would lose a window that maps as it starts
            with Desktop(env=env, permission="full_control") as desktop:
                state = ["xprop", "-name", "nameless", "WM_STATE"]
                until(lambda: b"Normal" in subprocess.run(state, env=env, capture_output=True).stdout)
                (window,) = until(desktop.windows, "the window")
                with refused("process is unknown", 'manage_window(action="close")'):
                    window.kill()
                window.close()
                assert app.wait(30) == 0
        finally:
            for each in started:
                lab.stop(each)


def test_input_that_comes_after_a_desktop_s_end_is_sent_by_a_new_one(lab):
    with App(lab, "tk") as app:
        with Desktop(env=lab.env) as desktop:
            hands = desktop.session.platform.input  # as a call on another thread holds it
        with refused("has been closed", "Open a new one"):
            hands.ask("statistics")
        with Desktop(env=lab.env) as desktop:
            desktop.window(app.window).press("x")
        app.expect("keydown", "x")
