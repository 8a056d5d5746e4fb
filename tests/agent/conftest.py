import contextlib
from pathlib import Path

import pytest

import deskhand
from deskhand.tools.toolbox import Toolbox
from tests.agent.endpoint import Endpoint
from tests.lab import sharing
from tests.lab.fixtures import APPS, SCRIPTS, App

lab = sharing.lab()


@pytest.fixture(scope="package")
def endpoint():
    with contextlib.closing(Endpoint()) as made:
        yield made


@pytest.fixture(autouse=True)
def _no_real_keys(monkeypatch):
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")


@pytest.fixture
def app(lab, monkeypatch):
    monkeypatch.setitem(SCRIPTS, "moody", (Path(__file__).parent / "apps" / "moody.py",))
    with App(lab, "moody", env={"PYTHONPATH": str(APPS)}) as made:
        made.release = made.journal.with_suffix(".go").touch
        made.clicks = lambda: [event["value"] for event in made.events("clicked")]
        yield made


@pytest.fixture
def tools(lab):
    """Opens a toolbox with the given settings, as a function that returns a result's content."""
    with contextlib.ExitStack() as stack:

        def opened(**settings):
            box = Toolbox(stack.enter_context(deskhand.Desktop(env=lab.env, tools="all", **settings)))
            return lambda tool, call=None, **arguments: box.call(tool, arguments, call).content

        yield opened
