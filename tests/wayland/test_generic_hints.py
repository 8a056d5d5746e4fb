"""Refusals on a compositor that has no adapter are provoked, and their hints are followed."""

from contextlib import closing
from io import BytesIO

import pytest
from PIL import Image

from deskhand import DeskhandError, Desktop
from deskhand.backends.wayland.compositors import sway_ipc
from tests.lab.agent import box_of
from tests.lab.desktop import until
from tests.wayland.lab import NativeApp, WaylandLab
from tests.wayland.test_native import GREEN


def test_a_native_window_is_seen_on_the_desktop_and_closed_by_the_person(monkeypatch):
    monkeypatch.setattr(sway_ipc, "find_socket", lambda *_: None)
    with (
        closing(WaylandLab("sway")) as lab,
        closing(NativeApp(lab, "gtk3")) as app,
        Desktop(env=lab.env, permission="full_control") as desktop,
    ):
        window = desktop.window(app.title, 30_000)
        with pytest.raises(DeskhandError, match="whole desktop"):
            window.screenshot()
        until(lambda: box_of(Image.open(BytesIO(desktop.screenshot().data)).convert("RGB"), GREEN), "its pad")
        with pytest.raises(DeskhandError, match="Ask the person to do this step"):
            window.close()
        lab.swaymsg(f'[title="{app.title}"]', "kill")
        until(lambda: not desktop.windows(), "the window to go")
