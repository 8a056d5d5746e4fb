"""Each refusal to open or attach to a browser is provoked, and its hint is followed until a page loads."""

import contextlib
import json
import re
import socket
from pathlib import Path

import pytest

import deskhand
from deskhand.backends.devtools.connection import DevToolsConnection
from deskhand.backends.devtools.relay import Relay
from deskhand.backends.devtools.user_data import announced
from deskhand.profiles.choice import toolbox_for
from deskhand.servers.mcp_server import build_server
from tests.engine.fixtures import InProcess
from tests.lab.agent import parsed
from tests.lab.desktop import until
from tests.lab.fixtures import chromium_command
from tests.lab.hints import calls_in
from tests.lab.refusals import refusal_in, refused

PATIENT = {"timeout_ms": 90_000}


@pytest.fixture
def connect(lab):
    """An agent with these settings, in this process."""
    with contextlib.ExitStack() as stack:

        def connected(env=(), **settings):
            desktop = stack.enter_context(deskhand.Desktop(env=lab.env | dict(env), tools="all", **settings))
            return stack.enter_context(InProcess(build_server(toolbox_for(desktop))))

        yield connected


def loads(agent, site, name, **arguments):
    receipt = agent("browser", **{"action": "open"} | arguments | PATIENT, url=site.url + name)
    site.heard("shown", page=name)
    return receipt["window_id"]


@pytest.fixture
def site(site):
    """Its numbered pages report that they are shown."""
    site.pages |= {f"n{number}": "<h1>Page</h1><script>report('shown')</script>" for number in range(4)}
    return site


def test_what_keeps_the_browser_from_starting_is_what_the_hint_names(connect, lab, site, tmp_path):
    (tmp_path / "text").write_text("no program")
    (tmp_path / "text").chmod(0o700)
    for settings, said, hint in [
        ({"browser_path": "no-such-browser"}, "browser_path", "correct it, or to unset it"),
        ({"browser_path": str(tmp_path / "text")}, "Cannot start", "check browser_path"),
        ({"browser_path": "false"}, "ended", "Ask the person to check browser_path"),
        ({"browser_arguments": "--version"}, "ended", "browser_arguments"),
    ]:
        refused(connect(**settings), said, hint, "browser", action="open", **PATIENT)
    (programs := tmp_path / "bin").mkdir()
    agent = connect({"PATH": str(programs), "DESKHAND_HOME": str(tmp_path)})
    refused(agent, "Neither", "install one", "browser", action="open")
    (programs / "chromium").write_text(f'#!/bin/sh\nPATH="{lab.env["PATH"]}" exec chromium "$@"\n')
    (programs / "chromium").chmod(0o700)
    (tmp_path / "browsers").touch()
    refused(agent, "browsers", "make it writable", "browser", action="open")
    (tmp_path / "browsers").unlink()
    refused(agent, "in time", "Raise timeout_ms", "browser", action="open", timeout_ms=1)
    loads(agent, site, "n0")


def test_a_profile_that_is_in_use_gets_a_tab_or_is_closed_first(connect, site):
    agent, named = connect(), {"action": "open", "profile": "hinted"}
    refused(agent, "No browser is open", 'browser(action="open").', "browser", action="tabs")
    window = loads(agent, site, "n0", **named)
    refused(agent, "open here", "window in place of profile", "browser", **named)
    refused(agent, "profile of its window", "Leave window or profile out", "browser", **named, window=window)
    assert loads(agent, site, "n1", window=window) == window
    cua = connect(profile="cua", permission="full_control")
    own = {"profile": {"mode": "isolated_named", "name": "hinted"}}
    refused(cua, "of your own", "allow_launch=true", "browser_prepare", **own)
    own |= {"allow_launch": True, **PATIENT}
    refused(cua, "is using", "ask the person to close that browser", "browser_prepare", **own)
    agent("browser", action="close")
    target = cua("browser_prepare", **own)["target_id"]
    refused(cua, "open here", "Go on in its window", "browser_prepare", **own)
    cua("browser_navigate", target_id=target, url=site.url + "n2", **PATIENT)
    site.heard("shown", page="n2")
    slow = {"window_id": target, "expression": "new Promise((done) => setTimeout(done, 300, 2))"}
    refused(cua, "in time", "Raise timeout_ms", "browser_eval", **slow, timeout_ms=1)
    assert cua("browser_eval", **slow, **PATIENT)["value"] == 2


def test_a_port_is_allowed_opened_and_attached_to(connect, lab, site, person, tmp_path, monkeypatch):
    with socket.socket() as reserved:  # bound and not listening, so nothing else can answer there
        reserved.bind(("127.0.0.1", 0))
        attach = {"action": "attach", "port": (port := reserved.getsockname()[1]), **PATIENT}
        refused(connect(), "not allowed", "browser_ports", "browser", **attach)
        agent = connect(browser_ports=str(port), permission="full_control")
        hint = refused(agent, "No browser answers", "Ask the person to start it", "browser", **attach)["hint"]
    command = chromium_command(tmp_path, site.url + "n0")
    process = lab.start(*command[:-1], "--no-startup-window", re.search(r"--remote\S+", hint)[0])
    try:
        until(lambda: is_listening(port), "its port", 90)
        refused(agent, "No browser answers", "Raise timeout_ms", "browser", **attach | {"timeout_ms": 1})
        refused(agent, "shows no page", "Ask the person to open one", "browser", **attach)
        lab.run(*command)
        theirs = lab.window("n0 page")
        cua = connect(profile="cua", browser_ports=str(port))
        refused(cua, "no page", f"browser_prepare(cdp_port={port})", "get_browser_state", window_id=theirs)
        hint = refused(agent, "no page", "attach", "browser", action="tabs", window=theirs)["hint"]
        *_, (tool, arguments) = calls_in(hint)
        agent(tool, **arguments)
        refused(agent, "no page", "Leave window out", "browser", action="tabs", window=person.window)
        agent("browser", action="navigate", url=site.url + "n1", **PATIENT)
        script = {"action": "evaluate", "expression": "(each) => report('ran', {tag: each.tagName})"}
        ref = agent.one(person.window, "role=window")["ref"]
        refused(agent, "no page", "a ref from it", "browser", **script, target=ref)
        ref = re.search(r'heading "Page" .*?ref=(e\d+)', agent("snapshot", window=theirs))[1]
        agent("browser", **script, target=ref)
        site.heard("ran", tag="H1")
        site.heard("shown", page="n1")

        send = DevToolsConnection.send
        monkeypatch.setattr(  # as an Electron app, which has no such command
            DevToolsConnection,
            "send",
            lambda self, method, *rest, **params: send(
                self, method.replace("createTarget", "no"), *rest, **params
            ),
        )
        refused(agent, "refuses", "app's own controls", "browser", action="open", window=theirs)
        agent("click", window=theirs, target='role=button[name="New Tab"]')
        lab.window("New Tab")
    finally:
        lab.stop(process)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def start_theirs(lab, site, tmp_path):
    """Starts a browser of the person's, with remote debugging on as at chrome://inspect."""
    with contextlib.ExitStack() as stack:

        def start(name):
            (folder := tmp_path / name).mkdir()
            switch = {"devtools": {"remote_debugging": {"user-enabled": True}}}
            (folder / "Local State").write_text(json.dumps(switch))
            (folder / "DevToolsActivePort").write_text("0\n")  # it tries its last port first
            stack.callback(lab.stop, lab.start(*chromium_command(folder, site.url + name)))
            until(lambda: announced(folder), "the person's browser", 120)
            return lab.window(f"{name} page")

        yield start


def test_the_hints_lead_to_one_of_the_person_s_browsers_and_through_its_prompt(
    connect, lab, site, person, start_theirs, tmp_path, monkeypatch
):
    attach, eyes = {"action": "attach"}, connect()
    refused(eyes, "not allowed", "browser_attach to their browser", "browser", **attach)
    agent = connect(browser_attach=f"{tmp_path / 'n0'}, {tmp_path / 'n1'}", pause_ms=0)
    refused(agent, "No allowed browser", "switch it on", "browser", **attach)
    start_theirs("n0")
    theirs = start_theirs("n1")
    refused(connect(browser_attach="chrome"), "No allowed", "add the browser", "browser", **attach)
    refused(agent, "no such window", "one of its windows or none", "browser", **attach, window=person.window)
    denying = connect(browser_attach=str(tmp_path / "n1"), deny_apps=["chromium"])
    refused(denying, "no such window", "allow the browser", "browser", **attach)
    listing = refused(agent, "2 of", "one of these window_ids", "browser", **attach)["message"]
    attach["window"] = int(re.search(r"(\d+) .n1 page", listing)[1])

    def shown(button):
        target = f"source=tree >> role=button[name={button}][hidden=false]"
        eyes("wait", window=theirs, target=target, **PATIENT)
        return target

    def press(button):
        target = shown(button)

        def gone():
            """The prompt moves while it opens, and ignores a click that comes at once."""
            for each in (found := eyes("find", window=theirs, target=target)["elements"][:1]):
                lab.activate(theirs)
                box, (left, top, *_) = each["bounds"], lab.bounds(theirs)
                lab.run(
                    "xdotool",
                    "mousemove",
                    left + box["x"] + 20,
                    top + box["y"] + 15,
                    "click",
                    1,
                    "sleep",
                    0.7,
                )
            return not found

        until(gone, "the prompt to close", 90)

    failure = Relay.failure
    with monkeypatch.context() as patch:  # the time runs out only once the prompt is up
        patch.setattr(Relay, "failure", lambda *given: shown("Cancel") and failure(*given))
        refused(agent, "not answered", "dismiss that prompt", "browser", **attach, timeout_ms=1)
    press("Cancel")
    asked = agent.start("browser", **attach, **PATIENT)
    press("Allow")
    assert parsed(asked.result())["ok"]
    agent("browser", action="navigate", url=site.url + "n2", **PATIENT)
    site.heard("shown", page="n2")
    agent("browser", action="close")
    asked = agent.start("browser", **attach, **PATIENT)
    press("Cancel")
    ((_, arguments),) = calls_in(refusal_in(asked.result(), "did not allow", "Do not ask again")["hint"])
    loads(agent, site, "n3", **arguments)


def test_a_file_is_downloaded_by_a_click_on_its_link(connect, site):
    cua = connect(profile="cua", permission="full_control")
    site.pages["files"] = '<a href="HOME/attachment">Sent</a>'
    target = cua("browser_prepare", allow_launch=True, **PATIENT)["target_id"]
    cua("browser_navigate", target_id=target, url=site.url + "files", **PATIENT)
    refused(cua, "has no browser_download", "browser_click on the link", "browser_download")
    link = until(
        lambda: re.search(r'"Sent" \[ref=(e\d+)', cua("get_browser_state", target_id=target)["outline"])
    )
    said = [cua("browser_click", target_id=target, ref=link[1])]

    def finished():
        said.append(cua("list_windows").get("warnings"))
        return re.search(r"'file': '(.*?)', 'state': 'finished'|finished: '(.*?)'", str(said))

    found = until(finished, "the download")
    assert "Page attachment" in Path(found[1] or found[2]).read_text()
