"""Refusals on the real compositors are provoked, and their hints are followed."""

import contextlib
import os
import shutil
import signal
import socket
import time

import pytest

from deskhand import DeskhandError, Desktop
from deskhand.demo import wayland as demo
from tests.lab.agent import Agent, box_of
from tests.lab.desktop import eventually
from tests.lab.refusals import FOREGROUND, listed, refused
from tests.recording.means import Consent
from tests.wayland.lab import LETTERS, NativeApp, WaylandLab
from tests.wayland.test_denied import PERSON
from tests.wayland.test_native import GREEN, NAME
from tests.wayland.test_xwayland import launched

FRONT = {"delivery": "foreground"}


@pytest.mark.on("sway")
@pytest.mark.parametrize(
    ("variable", "said"),
    [("WAYLAND_DISPLAY", "No compositor answers"), ("DBUS_SESSION_BUS_ADDRESS", "session bus cannot be")],
)
def test_the_desktop_opens_once_the_variable_that_the_hint_names_is_right(desk, variable, said):
    with socket.socket(socket.AF_UNIX) as of_an_old_login:
        of_an_old_login.bind(str(path := desk.lab.folder / "run" / variable.lower()))
    stale = path.name if variable == "WAYLAND_DISPLAY" else f"unix:path={path}"
    with Desktop(env=desk.lab.env | {variable: stale}) as desktop, pytest.raises(DeskhandError) as caught:
        desktop.windows()
    assert (said in caught.value.message, variable in caught.value.hint) == (True, True), caught.value
    with Desktop(env=desk.lab.env) as desktop:
        assert desk.person.app.title in [each.title for each in desktop.windows()]
    if "--private" in caught.value.hint:
        with Desktop(env=desk.lab.env | {variable: stale}, private=True) as desktop:
            assert desktop.windows() == []


@pytest.mark.on("sway")
def test_a_compositor_that_was_frozen_answers_the_next_try(desk):
    listed(desk.agent)
    desk.lab.server.send_signal(signal.SIGSTOP)
    try:
        time.sleep(0.1)  # the list of windows is kept for 15 ms, and would spare the call its first question
        refused(desk.agent, "not answering", "Try again", "screenshot")
    finally:
        desk.lab.server.send_signal(signal.SIGCONT)
    assert desk.agent.picture().getpixel((1200, 700)) == PERSON


@pytest.mark.on("sway")
def test_a_covered_window_is_seen_in_each_way_that_the_hint_names(desk):
    app, agent = desk.native("gtk3"), desk.agent
    refused(agent, "covers", "launch_app", "screenshot", window=app.title)
    assert 'button "Apply"' in agent("snapshot", window=app.title)
    with launched(desk, "gtk3") as (_, window):
        desk.person.come_back()
        assert box_of(agent.picture(window=window), GREEN)
    agent("manage_window", window=app.title, action="focus")
    assert box_of(agent.picture(window=app.title), GREEN)


@pytest.mark.on("gnome", "kde", "sway")
def test_a_native_menu_opens_in_the_foreground_and_the_person_has_their_keys_back(desk, compositor):
    app, agent, person = desk.native("gtk3"), desk.agent, desk.person
    file = {"window": app.title, "target": 'role=menuitem[name="File"]'}
    error = refused(agent, "cannot show a menu", FOREGROUND, "click", **file)
    agent("click", **file, **FRONT)
    if compositor == "sway":
        eventually(lambda: person.app.last("focus"), True)
        person.hands.press(LETTERS["a"])
        eventually(person.received, "a")
        assert 'manage_window(action="focus")' in error["message"]
        agent("manage_window", window=app.title, action="focus")
        agent("click", **file, **FRONT)
    agent("press_keys", window=app.title, keys=["down", "enter"], **FRONT)
    app.expect("menu", "Export")


def opened(desk, app, target, **options):
    desk.agent("click", window=app.title, target=target, **options, **FRONT)


@pytest.mark.on("gnome", "kde")
def test_a_click_in_a_native_menu_lands_on_its_item(desk):
    app = desk.native("gtk3")
    desk.agent("manage_window", window=app.title, action="focus")
    for target in ('role=menuitem[name="File"]', "text=More", "text=Deep"):
        opened(desk, app, target)
    app.expect("menu", "Deep")
    for colour in ("Green", "Blue", "Red", "Blue"):  # on KWin, scroll arrows then cover the first and last
        for target in ("role=combobox", f'role=option[name="{colour}"]'):
            opened(desk, app, target)
        app.expect("colour", colour)
    opened(desk, app, "text=Pad", button="right")
    assert desk.agent("snapshot", window=app.title).count("Inspect") == 1
    opened(desk, app, "text=Inspect")
    eventually(lambda: [each["value"] for each in app.events("menu")], ["Deep", "Inspect"])


@pytest.mark.on("sway")
def test_an_item_of_a_menu_whose_place_is_not_known_is_chosen_by_name(desk):
    app, agent = desk.native("gtk3"), desk.agent
    here, green = {"window": app.title}, 'role=option[name="Green"]'
    agent("manage_window", **here, action="focus")
    opened(desk, app, 'role=menuitem[name="File"]')
    refused(agent, "not say where", 'action="menu"', "click", **here, target="text=More", **FRONT)
    agent("element_action", **here, action="menu", value="File > More > Deep")
    app.expect("menu", "Deep")
    agent("press_keys", **here, keys="escape", repeat=2, **FRONT)
    opened(desk, app, "role=combobox")
    refused(agent, "not say where", 'action="select"', "click", **here, target=green, **FRONT)
    agent("element_action", **here, action="select", target=green)
    app.expect("colour", "Green")
    agent("press_keys", **here, keys="escape", **FRONT)


@pytest.mark.on("kde")
def test_what_the_persons_layout_lacks_is_pasted_or_pressed_in_a_launched_app(desk):
    app, agent = desk.native("gtk3"), desk.agent
    field = {"window": app.title, "target": NAME, **FRONT}
    typing = field | {"text": "я", "replace": True}
    refused(agent, "does not type", 'method="paste"', "type_text", **typing, method="keys")
    agent("type_text", **typing, method="paste")
    app.expect("name", "я")
    refused(
        agent,
        "layout has no",
        "another key, or open the app with launch_app",
        "press_keys",
        **field,
        keys="é",
    )
    agent("press_keys", **field, keys=["end", "e"])
    app.expect("name", "яe")
    with launched(desk, "gtk3") as (other, window):
        agent("press_keys", **field | {"window": window}, keys="é")
        other.expect("name", "é")


@pytest.fixture
def dark_sway(compositor):
    """One without a monitor. It is the test's own, since a second seat lasts until the next login."""
    lab = WaylandLab(compositor, env={"WLR_HEADLESS_OUTPUTS": "0"})
    with contextlib.closing(lab), Agent(lab.env, "--tools", "all") as agent:
        yield lab, agent


@pytest.mark.on("sway")
def test_a_monitor_is_switched_on_and_the_second_pointer_is_moved_back_from_the_edge(dark_sway):
    lab, agent = dark_sway
    refused(agent, "No monitor is on", "switch one on", "screenshot")
    lab.swaymsg("create_output")
    app = NativeApp(lab, "qt6")
    agent("wait", window=app.title, target=NAME, timeout_ms=30_000)
    assert box_of(agent.picture(), GREEN)
    pad = agent.one(app.title, '[name="Pad"]')["bounds"]
    here, start = {"window": app.title}, {"x": pad["x"] + 30, "y": pad["y"] + 30}
    agent("move_pointer", **here, **start)
    refused(agent, "window's edge", "Move it back", "move_pointer", **here, dx=-100)
    agent("move_pointer", **here, **start | {"x": pad["x"] + 130})
    assert agent("move_pointer", **here, dx=-100)["route"] == "wayland.seat"
    agent("click", **here)
    app.expect("press", 30, "x")


@pytest.mark.on("sway")
def test_the_demo_opens_the_editor_that_it_tells_to_install(desk, tmp_path, monkeypatch):
    installed = shutil.which("mousepad")
    monkeypatch.setattr(os, "environ", desk.lab.env | {"PATH": str(tmp_path)})
    with pytest.raises(DeskhandError, match="needs a text editor") as caught, demo.stage():
        pass
    (tmp_path / caught.value.hint.split()[-1]).symlink_to(installed)
    with demo.stage() as stage:
        editor = stage.desktop.launch(*stage.editor, tmp_path / "note.txt")
        assert "note.txt" in editor.title
        editor.close()


@pytest.mark.on("sway")
def test_a_demonstration_is_refused_and_leaves_the_name_to_a_recording_of_the_agent(desk):
    app, start = desk.native("gtk3"), {"action": "start", "name": "shown"}
    with Agent(desk.lab.env, "--tools", "all", elicitation_callback=Consent()) as agent:
        refused(
            agent, "cannot be recorded", "own actions", "record", **start, source="person", window=app.title
        )
        agent("record", **start)
        agent("click", window=app.title, target='role=button[name="Apply"]')
        assert agent("record", action="stop")["steps"] == 1
