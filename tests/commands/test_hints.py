"""A session's refusals, each followed."""

import io
import json
import re
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import filelock
import pytest
from click.testing import CliRunner

from deskhand.cli.main import main
from deskhand.runtime import registry
from deskhand.runtime.local import lifecycle
from deskhand.runtime.local.endpoint import Unresponsive
from tests.engine.apps import AGREE, NAME
from tests.lab.desktop import until


def test_a_command_passes_once_it_is_corrected_as_the_hint_says(shell, form, tmp_path, monkeypatch):
    def typing(data, *more):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return shell.attempt("type", NAME, "--stdin", *more)

    assert "Pass --window" in str(typing(b"a"))
    assert "Convert it" in str(typing("é".encode("cp1252"), "--window", form.title))
    monkeypatch.setenv("PWD", str(tmp_path / "gone"))
    assert "another folder" in str(typing("é".encode(), "--window", form.title))
    monkeypatch.setenv("PWD", str(tmp_path))
    assert (typing("é".encode(), "--window", form.title).status, form["Name"].text) == (0, "é")


def test_a_quit_that_fails_does_not_ask_for_a_quit(tmp_path, monkeypatch):
    def stuck(_):
        raise Unresponsive("does not answer, and this command has no right to end it")

    monkeypatch.setattr(lifecycle, "end", stuck)
    said = CliRunner().invoke(main, ["quit"], env={"DESKHAND_HOME": str(tmp_path)}).output
    assert ("another --session" in said, "deskhand quit" in said) == (True, False)


def test_a_session_that_cannot_start_does_once_the_hint_is_followed(terminal, monkeypatch):
    def said(*words):
        return CliRunner().invoke(main, words, env=terminal.env | {"DESKHAND_PRIVATE": "0"}).output

    folder = terminal.endpoint.folder
    folder.parent.mkdir()
    folder.touch()
    assert "ake it writable" in said("release")
    folder.unlink()
    folder.mkdir()
    terminal.endpoint.file("state").write_text("{")
    assert "Run `deskhand quit`" in said("release")
    said("quit")
    with monkeypatch.context() as hasty, filelock.FileLock(terminal.endpoint.file("starting")):
        hasty.setattr(lifecycle, "_START_S", 0)
        assert "End that command" in said("release")
    assert (
        "no_display" in terminal.attempt("release", DESKHAND_PRIVATE="0", DISPLAY="").err
    )  # the server's answer
    assert terminal.server.is_running()


def test_a_command_that_the_running_session_refuses_runs_in_another_or_after_a_quit(terminal):
    private = {"DESKHAND_PRIVATE": "1", "DISPLAY": ""}
    terminal("launch", "xterm", "--permission", "full_control", **private)
    stricter = private | {"DESKHAND_DENY_APPS": "xterm"}
    refusal = terminal.attempt("windows", **stricter).err
    assert "another --session" in refusal
    try:
        assert "xterm" not in terminal("windows", "--session", "other", **stricter).lower()
    finally:
        terminal("quit", "--session", "other")
    terminal(*refusal.split("`")[1].split()[1:])
    assert "xterm" not in terminal("windows", **stricter).lower()


def test_a_server_that_does_not_start_names_its_obstacle_and_no_earlier_one(terminal, tmp_path):
    (lock := terminal.endpoint.file("lock")).mkdir(parents=True)
    log = Path(re.search(r"Its log is (.*)\.$", terminal.attempt("lookup", "save").err)[1])
    assert str(lock) in log.read_text()
    lock.rmdir()

    (tmp_path / "sitecustomize.py").write_text(
        "import os, sys\nif 'deskhand.cli.short.server' in sys.orig_argv: os._exit(1)"
    )
    said = terminal.attempt("lookup", "save", PYTHONPATH=str(tmp_path)).err
    assert ("left no log" in said, str(lock) in said) == (True, False)

    log.mkdir()
    assert f"Check that {log} can be written" in terminal.attempt("lookup", "save").err
    log.rmdir()
    terminal("lookup", "save")
    assert terminal.server.is_running()


def test_after_a_session_has_ended_under_a_command_the_next_one_shows_how_far_it_came(shell, form):
    steps = [
        {"tool": "click", "arguments": {"target": AGREE}},
        {"tool": "wait", "arguments": {"until": "time", "timeout_ms": 60_000}},
        {"tool": "type_text", "arguments": {"target": NAME, "text": "late"}},
    ]
    shell("snapshot", "--window", form.title)
    with closing(shell.begin("steps", json.dumps(steps))) as channel:
        until(lambda: "checked" in form["Agree"].states, "the click")
        shell.served.server.end()
        while "exit" not in (answer := channel.receive(60)):
            pass
    assert "The session has ended.\nhint: Look before going on." in answer["err"]
    assert shell.has_ended()
    shell.start()
    assert re.search(r'"Agree".*checked', shell("snapshot", "--window", form.title))
    assert form["Name"].text == ""


def test_a_client_is_set_up_where_a_desktop_of_linux_is_not(tmp_path, monkeypatch):
    def set_up(*words):
        return CliRunner().invoke(main, ["setup", *words], env={"DESKHAND_HOME": str(tmp_path)}).output

    monkeypatch.setattr(registry, "sys", SimpleNamespace(platform="win32"))
    assert "Name a client." in set_up("gnome")
    set_up("cursor", "--file", str(config := tmp_path / "mcp.json"))
    assert "deskhand" in json.loads(config.read_text())["mcpServers"]


NO_XCB = "import ctypes.util\nctypes.util.find_library = lambda name: f'/missing/lib{name}.so'"
OTHER_SYSTEM = """import types, deskhand.runtime.registry as it
it.sys = types.SimpleNamespace(platform='freebsd14')"""


@pytest.mark.parametrize(
    ("obstacle", "words"),
    [
        (OTHER_SYSTEM, "Linux, not freebsd14. Run it on one of those."),
        (NO_XCB, "sudo apt-get install libxcb1"),
        ("import sys\nsys.modules['xcffib'] = None", "install Deskhand again"),
    ],
    ids=["system", "libxcb", "package"],
)
def test_a_desktop_opens_once_the_system_has_what_the_hint_names(terminal, tmp_path, obstacle, words):
    def launch():
        command = ("call", "launch_app", '{"name": "xterm"}', "--private", "--permission", "full_control")
        return json.loads(terminal.attempt(*command, PYTHONPATH=str(tmp_path)).out)

    (patch := tmp_path / "sitecustomize.py").write_text(obstacle)
    error = launch()
    assert words in f"{error['message']} {error['hint']}"
    patch.unlink()
    assert launch()["window_id"]
