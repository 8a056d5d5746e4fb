import pytest

from tests.lab import sharing

office = sharing.office()


@pytest.fixture
def lab(office):
    return office.lab


@pytest.fixture
def person(office):
    office.person.come_back()
    return office.person


@pytest.fixture
def agent(office):
    yield office.agent
    office.agent("release")


@pytest.fixture
def form(office):
    with office.covered("gtk3") as app:
        yield app
