"""After a refusal about the tools, the server or a fault of its own, the hint leads on."""

import re
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial

import mcp_types as types
import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

from deskhand import DeskhandError
from deskhand.backends.fake.desktop import Program
from deskhand.model import limits
from deskhand.servers.agents import Agents
from deskhand.servers.gateway import Gateway
from deskhand.servers.idempotency import Idempotency
from deskhand.tools import toolbox
from tests.engine.apps import AGREE
from tests.engine.profiles.results import place
from tests.engine.test_hints import hint_of
from tests.lab.agent import parsed
from tests.recording.means import Consent


def test_a_result_that_is_too_large_fits_when_less_is_asked_for(agent, form, monkeypatch):
    monkeypatch.setattr(limits, "RESULT_BYTES", replace(limits.RESULT_BYTES, most=2500))
    hint_of(agent, "Ask for less", "snapshot", window=form.window)
    assert "Apply" in agent("snapshot", window=form.window, query="Apply")


def test_after_a_fault_a_snapshot_shows_what_happened(agent, fake, form):
    def fail(*_):
        form["Agree"].states.add("checked")
        raise KeyError("a fault")

    fake.installed["faulty"] = Program(fail)
    assert hint_of(agent, "Take a snapshot", "launch_app", name="faulty")["input_sent"]
    assert re.search(r'"Agree".*checked', agent("snapshot", window=form.window))


def test_an_answer_that_came_too_late_is_asked_for_again(connect, form):
    agent = connect({"elicitation_callback": (consent := Consent())}, confirm="standard")
    click, yes = {"window": form.window, "target": AGREE}, types.ElicitResult(action="accept")

    def call(**state):
        session = agent.client.session
        return agent.portal.call(
            lambda: session.call_tool("click", click, allow_input_required=True, **state)
        )

    asked = call()
    state = {"request_state": asked.request_state}
    call(**state, input_responses=dict.fromkeys(asked.input_requests, types.ElicitResult(action="decline")))
    late = call(**state, input_responses=dict.fromkeys(asked.input_requests, yes))
    assert ("call again" in parsed(late)["hint"], "checked" in form["Agree"].states) == (True, False)
    agent("click", **click)
    assert (len(consent.questions), "checked" in form["Agree"].states) == (1, True)


def fail_once_after_the_tool(monkeypatch):
    """A fault in the part of a call that the toolbox does not guard."""
    real = toolbox._within_limit

    def fail(_):
        monkeypatch.setattr(toolbox, "_within_limit", real)
        raise KeyError("a fault")

    monkeypatch.setattr(toolbox, "_within_limit", fail)


@contextmanager
def gateway(desktop, keys):
    with closing(Agents(desktop)) as agents:
        routes = Gateway(toolbox.Toolbox(desktop), agents, keys).routes()
        with TestClient(Starlette(routes=routes)) as client:
            yield lambda tool, headers=None, **arguments: client.post(
                "/tools/call", json={"name": tool, "arguments": arguments}, headers=headers
            ).json()


def test_after_a_fault_of_the_mcp_server_a_look_shows_that_the_click_arrived(
    agent, form, monkeypatch, capsys
):
    fail_once_after_the_tool(monkeypatch)
    assert hint_of(agent, "Look at the window", "click", window=form.window, target=AGREE)["input_sent"]
    assert re.search(r'"Agree".*checked', agent("snapshot", window=form.window))
    assert "KeyError: 'a fault'" in capsys.readouterr().err  # what there is to report


def test_after_a_fault_of_the_gateway_a_look_shows_that_the_click_arrived(desktop, form, monkeypatch, capsys):
    with gateway(desktop(), Idempotency()) as call:
        fail_once_after_the_tool(monkeypatch)
        error = call("click", window=form.window, target=AGREE)
        assert ("Look at the window" in error["hint"], error["input_sent"]) == (True, True)
        assert re.search(r'"Agree".*checked', call("snapshot", window=form.window)["result"])
    assert "KeyError: 'a fault'" in capsys.readouterr().err


def test_a_look_shows_what_a_request_did_whose_answer_is_no_longer_kept(desktop, form):
    with gateway(desktop(), Idempotency(size=1)) as call:
        click = partial(call, "click", {"Idempotency-Key": "once"}, window=form.window, target=AGREE)
        assert click()["ok"]
        assert "Look at the window" in click()["hint"]
        assert re.search(r'"Agree".*checked', call("snapshot", window=form.window)["result"])
    assert "checked" in form["Agree"].states  # a second click would have cleared it


def test_a_tool_that_a_profile_lacks_is_left_out_of_the_choice(connect, form):
    with pytest.raises(DeskhandError, match=r"has no run_script\. Leave it out of --tools"):
        connect(profile="cua", tools="click,run_script")
    connect(profile="cua", tools="click")("click", **place(form), role="button", name="Apply")
    assert form.values("clicked") == ["Apply"]
