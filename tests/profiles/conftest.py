import pytest

from tests.lab import sharing
from tests.lab.agent import Agent
from tests.lab.fixtures import App

# For the session, because a worker gets these files in between those of other packages.
lab = sharing.lab("session")
person = sharing.person("session")


@pytest.fixture(scope="module")
def agent(lab, request):
    """A client of a server with the module's OPTIONS."""
    with Agent(lab.env | {"DESKHAND_PAUSE_MS": "0"}, *request.module.OPTIONS) as shared:
        yield shared


@pytest.fixture
def covered(lab, person):
    with App(lab, "gtk3") as app:
        person.come_back()
        yield app


@pytest.fixture
def front(lab):
    with App(lab, "gtk3") as app:
        lab.activate(app.window)
        yield app
