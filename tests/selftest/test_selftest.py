"""The suite passes on a desktop that works, and fails on each kind of fault that is put into Deskhand."""

import json
import subprocess
import sys
from dataclasses import replace
from unittest import mock

import pytest

from deskhand import Desktop
from deskhand.input.remote import RemoteInput
from deskhand.model.timeline import ButtonEvent, KeyEvent, MoveEvent, WheelEvent
from deskhand.platforms.x11.capture import X11Capture
from deskhand.selftest import bench, contract, suite, witness
from deskhand.selftest.contract import CHECKS
from tests.lab import sharing

lab = sharing.lab("module")


def selftest(env, *options):
    command = [sys.executable, "-m", "deskhand", "selftest", *options]
    return subprocess.run(command, env=env, capture_output=True, text=True, check=False)


def test_every_check_passes_and_nothing_is_left_behind(lab):
    done = selftest(lab.env, "--json")
    report = json.loads(done.stdout)
    failed = [check for check in report["checks"] if check["state"] != "passed"]
    assert not failed, json.dumps(failed, indent=1)
    assert [check["name"] for check in report["checks"]] == [check.name for check in CHECKS]
    assert (done.returncode, report["ok"], report["platform"], report["private"]) == (0, True, "x11", False)
    assert lab.down() == []


def test_a_desktop_that_cannot_be_opened_is_a_row_of_the_table_and_a_failing_status(lab):
    env = {name: value for name, value in lab.env.items() if name != "DISPLAY"}
    done = selftest(env, "--no-private")
    assert done.returncode == 1
    assert done.stdout.split()[:2] == ["start", "failed"]
    assert "[no_display]" in done.stdout


def test_an_unknown_check_is_refused_with_the_nearest(lab):
    done = selftest(lab.env, "--only", "scrol")
    assert (done.returncode, done.stdout) == (1, "")
    assert "'scroll'" in done.stderr


FAULTS = {
    "click.pixel": lambda events: [
        e._replace(to=e.to._replace(x=e.to.x + 6)) if isinstance(e, MoveEvent) else e for e in events
    ],
    "click.element": lambda events: [
        *events,
        *(e._replace(at_ms=events[-1].at_ms) for e in events if isinstance(e, ButtonEvent)),
    ],
    "scroll": lambda events: [e._replace(dy=-e.dy) if isinstance(e, WheelEvent) else e for e in events],
    "keys.chord": lambda events: [e for e in events if not (isinstance(e, KeyEvent) and e.key == "Shift_L")],
}


def outcome(lab, name, awaited):
    """What the fault keeps from ever coming is not waited for long. All else is."""

    def expect(what, *rest):
        with mock.patch.object(witness, "PATIENCE_S", 1 if awaited in what else 60):
            return witness.expect(what, *rest)

    with (
        mock.patch.object(contract, "expect", expect),
        mock.patch.object(bench, "expect", expect),
        Desktop(env=lab.env) as desktop,
    ):
        report = suite.run(desktop, [name], lambda _: None)
    (check,) = report["checks"]
    assert not report["ok"]
    assert check["state"] == "failed"
    return check["detail"]


@pytest.mark.parametrize(
    ("name", "detail"),
    [
        ("click.pixel", "60,50 into the pad"),
        ("click.element", "2 events arrived instead of 1"),
        ("scroll", "the wheel to turn down"),
        ("keys.chord", "with ctrl and shift"),
    ],
)
def test_input_that_goes_wrong_under_a_good_receipt_fails(lab, monkeypatch, name, detail):
    play = RemoteInput.play

    def faulty(self, aim, timeline, *rest):
        return play(self, aim, replace(timeline, events=tuple(FAULTS[name](timeline.events))), *rest)

    monkeypatch.setattr(RemoteInput, "play", faulty)
    assert detail in outcome(lab, name, detail)


def test_a_click_that_arrives_and_disturbs_the_person_fails(lab, monkeypatch):
    play = RemoteInput.play

    def faulty(*arguments):
        lab.run("xdotool", "mousemove_relative", 9, 9)
        return play(*arguments)

    monkeypatch.setattr(RemoteInput, "play", faulty)
    assert "the pointer still at" in outcome(lab, "click.pixel", "the pointer still at")


def test_a_picture_of_the_cover_fails(lab, monkeypatch):
    def from_the_screen(self, window):
        area = window.bounds
        return self.desktop().crop((area.x, area.y, area.right, area.bottom))

    monkeypatch.setattr(X11Capture, "window", from_the_screen)
    assert "the pad's new colour" in outcome(lab, "capture", "the pad's new colour")
