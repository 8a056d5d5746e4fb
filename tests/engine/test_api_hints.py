"""A Python program that is refused gets on by doing what the hint says."""

from dataclasses import replace

import pytest

import deskhand
from deskhand.backends.fake.backend import FakeBackend
from deskhand.backends.fake.desktop import Program
from deskhand.model.errors import Code
from deskhand.model.steps import Step
from tests.engine.apps import APPLY, open_editor

pytestmark = pytest.mark.usefixtures("virtual_clock")


def advising(words):
    return pytest.raises(deskhand.DeskhandError, check=lambda error: words in error.hint)


def test_an_app_whose_window_is_late_is_waited_for_and_not_launched_twice(desktop, fake):
    fake.installed["slow"] = Program(lambda app, _: app.after(5, lambda: open_editor(app)))
    opened = desktop()
    with advising("desktop.window(title, timeout_ms)") as raised:
        opened.launch("slow", timeout_ms=100)
    assert raised.value.input_sent
    opened.window("Slow", 30_000).locator("role=textbox").type("a")
    assert [window.title for window in fake.stack] == ["*Untitled - Slow"]


def test_a_timeline_s_step_is_corrected_as_its_refusal_says(desktop, form):
    for wrong, words in [({}, "click"), ({"action": "click", "keys": "a"}, "It takes")]:
        with advising(words) as raised:
            Step.from_dict(wrong | {"x": 40, "y": 255})
        assert "keys" not in raised.value.hint
    window = desktop().window(form.window)
    window.run_timeline([{"action": "click", "x": 40, "y": 255}])
    with advising("above 0"):
        window.locator(f"region=0,240,0,40 >> {APPLY}").click()
    window.locator(f"region=0,240,90,40 >> {APPLY}").click()
    assert form.values("clicked") == ["Apply"] * 2


def test_a_lost_display_has_the_hint_of_what_keeps_it_from_coming_back(desktop, form, monkeypatch):
    obstacles, connect = [], FakeBackend.connect

    def connect_if_it_can(*arguments):
        if obstacles:
            raise obstacles[0]
        return replace(connect(*arguments), lost=lambda: bool(obstacles))

    monkeypatch.setattr(FakeBackend, "connect", connect_if_it_can)
    (opened := desktop()).windows()
    obstacles.append(deskhand.DeskhandError(Code.NO_DISPLAY, "No server answers.", "Start it."))
    with advising("to reconnect"):
        opened.windows()
    with advising("Start it.") as raised:
        opened.windows()
    assert raised.value.code is Code.DISPLAY_LOST
    obstacles.clear()
    opened.window(form.title).locator(APPLY).click()
    assert form.values("clicked") == ["Apply"]
