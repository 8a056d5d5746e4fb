import pytest

from tests.lab import sharing
from tests.lab.agent import Agent
from tests.recording.means import Consent

lab = sharing.lab(DESKHAND_PAUSE_MS="0")


@pytest.fixture(scope="package")
def consent():
    return Consent()


@pytest.fixture(scope="package")
def shared_agent(lab, consent):
    with Agent(lab.env, "--tools", "all", elicitation_callback=consent) as agent:
        yield agent


@pytest.fixture
def agent(shared_agent, consent):
    consent.answer, consent.questions[:] = "accept", []
    yield shared_agent
    shared_agent.raw("record", action="stop")
