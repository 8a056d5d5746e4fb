import contextlib

import pytest

from tests.browser.site import OFFLINE, Site
from tests.browser.tab import Tab
from tests.lab import sharing
from tests.lab.agent import Agent
from tests.lab.office import EVERYTHING

lab = sharing.lab(DESKHAND_BROWSER_ARGUMENTS=OFFLINE, DESKHAND_TARGET_TIMEOUT_MS="500")
_person = sharing.person()


@pytest.fixture
def person(_person):
    _person.come_back()
    return _person


@pytest.fixture(scope="package")
def _site():
    with contextlib.closing(Site()) as shared:
        yield shared


@pytest.fixture
def site(_site):
    _site.clear()
    return _site


@pytest.fixture(scope="package")
def _tab(lab, _site, _person):
    with Agent(lab.env, *EVERYTHING) as agent:
        yield Tab.opened(agent, _site, "first")


@pytest.fixture
def tab(_tab, site, person):
    """A browser of the agent's own, under the person's window."""
    yield _tab
    _tab.agent("release")
