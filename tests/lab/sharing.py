"""Makes the fixtures that several packages have. Each package gets a desktop of its own."""

import contextlib

import pytest

from tests.lab.desktop import Lab
from tests.lab.office import Office
from tests.lab.person import Person


def lab(scope="package", **variables):
    @pytest.fixture(scope=scope)
    def fixture():
        with contextlib.closing(Lab()) as made:
            made.env |= variables
            yield made

    return fixture


def person(scope="package"):
    """At the fixture named `lab`."""

    @pytest.fixture(scope=scope)
    def fixture(lab):
        with contextlib.closing(Person(lab)) as made:
            yield made

    return fixture


def office(scope="package"):
    @pytest.fixture(scope=scope)
    def fixture():
        with Office() as made:
            yield made

    return fixture
