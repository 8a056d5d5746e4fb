"""Terminals run what they are given, and the agent's own client would take its "y" for the person's."""

import json
import sys
from contextlib import nullcontext

import pytest

from deskhand.concurrency.calls import Call
from deskhand.model.actions import PressKeys, TypeText
from tests.lab.desktop import until
from tests.lab.fixtures import SYSTEM_PYTHON, App
from tests.policy.witness import nothing_reached, refused


@pytest.fixture(scope="module")
def shared_terminal(lab):
    with App(lab, "xterm") as app:
        yield app


@pytest.fixture
def terminal(lab, shared_terminal):
    lab.activate(shared_terminal.window)
    return shared_terminal


def arrives_alone(terminal, send):
    before = terminal.last("text") or ""
    send("ok")
    terminal.expect("text", before + "ok")


def test_a_terminal_takes_no_input_at_the_standard_level(desktop, lab, terminal):
    whole = desktop()
    window, (x, y, _, _) = whole.window(terminal.window), lab.bounds(terminal.window)
    for act in (
        lambda: window.type("no"),
        lambda: window.press("n"),
        lambda: window.hold("n"),
        lambda: window.click(50, 50, button="middle"),
        lambda: window.run_timeline([{"action": "type", "text": "no"}]),
        lambda: whole.type("no"),
        lambda: whole.click(x + 50, y + 50, button="middle"),
    ):
        with refused("permission_denied") as raised:
            act()
        assert "allow_terminals" in raised.value.hint
    arrives_alone(terminal, lambda text: lab.run("xdotool", "type", text))
    assert not terminal.events("press")


def test_keys_cannot_switch_to_a_terminal_and_go_on(desktop, terminal, form):
    with refused("app_denied"):
        desktop().press("alt+tab", "n")
    nothing_reached(form)


@pytest.mark.parametrize(
    "settings", [{"permission": "full_control"}, {"allow_terminals": ["xterm"]}, {"allow_apps": ["xterm"]}]
)
def test_the_operator_can_allow_it(settings, desktop, terminal):
    arrives_alone(terminal, desktop(**settings).window(terminal.window).type)


def test_the_person_can_allow_it(desktop, terminal):
    whole, asked = desktop(), []

    def send(text, agrees=True):
        call = Call(ask=lambda question: asked.append(question) or agrees)
        whole.execute(TypeText(window=terminal.window, text=text), call)

    def refused_then_allowed(text):
        with refused("not_confirmed"):
            send("no", agrees=False)
        send(text)

    arrives_alone(terminal, refused_then_allowed)
    assert ["terminal" in question for question in asked] == [True, True]


def test_a_terminal_is_known_by_what_it_does_whatever_its_name(desktop, lab):
    script = "import os, tkinter; os.openpty(); root = tkinter.Tk(); root.title('Homemade'); root.mainloop()"
    process = lab.start(SYSTEM_PYTHON, "-c", script)
    try:
        with refused("permission_denied"):
            desktop().window(lab.window("Homemade")).type("no")
    finally:
        lab.stop(process)


SELF_DRAWN = """
import os, sys, gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
os.openpty()
box, bar = Gtk.VBox(), Gtk.MenuBar()
bar.append(Gtk.MenuItem(label="File"))
pane = Gtk.Entry() if sys.argv[1] == "field" else Gtk.DrawingArea(can_focus=True, height_request=300)
pane.get_accessible().set_name("Pane")
pane.connect("key-press-event", lambda *_: window.set_title("Pressed"))
for child in (bar, Gtk.Button(label="Close", can_focus=False), pane):
    box.add(child)
(window := Gtk.Window(title="Drawn", default_width=400, child=box)).show_all()
Gtk.main()
"""


@pytest.mark.parametrize("pane", ["drawing", "field"])
def test_an_app_that_runs_a_terminal_is_one_if_its_tree_shows_only_bars_and_buttons(pane, desktop, lab):
    process = lab.start(SYSTEM_PYTHON, "-c", SELF_DRAWN, pane)
    try:
        whole, window = desktop(), lab.window("Drawn")
        for target in (None, '[name="Pane"]'):
            with refused("permission_denied") if pane == "drawing" else nullcontext():
                whole.execute(PressKeys(window=window, target=target, keys=["n"]))
        if pane == "field":
            lab.window("Pressed")
    finally:
        lab.stop(process)


CLIENT = """
import subprocess, sys
python, folder = sys.argv[1:]
def call(text, *setting):
    arguments = '{"window": "Permission prompt", "text": "%s", "submit": true}' % text
    command = ["env", *setting, python, "-m", "deskhand", "call", "--permission", "dangerous"]
    return subprocess.run([*command, "type_text", arguments], capture_output=True, text=True).stdout
input()
open(folder + "/refusal", "w").write(call("y"))
call("allowed", "DESKHAND_ALLOW_CLIENT=xterm")
open(folder + "/answer", "w").write(input())
"""


def test_the_client_that_started_us_takes_no_input_unless_it_is_named(env, lab, tmp_path):
    inner = [SYSTEM_PYTHON, "-c", CLIENT, sys.executable, tmp_path]
    process = lab.start("xterm", "-T", "Permission prompt", "-e", *inner, env=env)
    try:
        lab.activate(lab.window("Permission prompt"))
        lab.run("xdotool", "key", "Return")
        answer = tmp_path / "answer"
        assert until(lambda: answer.exists() and answer.read_text(), "the prompt's answer", 90) == "allowed"
        refusal = json.loads((tmp_path / "refusal").read_text())
        assert (refusal["code"], refusal["input_sent"]) == ("app_denied", False)
    finally:
        lab.stop(process)
