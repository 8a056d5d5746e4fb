import contextlib
from pathlib import Path

import pytest

from tests.lab import fixtures, sharing

for script in Path(__file__).with_name("apps").glob("*.py"):
    fixtures.SCRIPTS[script.stem] = (script,)


office = sharing.office()


@pytest.fixture
def agent(office):
    return office.agent


@pytest.fixture
def covered(office):
    """Starts an app under the person's window, and waits until it has drawn a text."""
    with contextlib.ExitStack() as stack:

        def start(kind, text):
            app = stack.enter_context(office.covered(kind, env={"PYTHONPATH": str(fixtures.APPS)}))
            office.agent("wait", window=app.window, target=f"ocr={text}", timeout_ms=60_000)
            office.agent("wait", window=app.window, until="stable", timeout_ms=30_000)
            return app

        yield start


@pytest.fixture
def workshop(covered):
    return covered("workshop", "Export PNG")
