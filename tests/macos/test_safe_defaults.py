"""The person's clipboard, their window and their terminal, under default settings."""

import subprocess
import sys
import threading

from tests.lab.agent import Agent
from tests.macos.mac.server import TEXT
from tests.macos.scenes import Form

# After a line of input, it runs a program in a new terminal until its input ends.
EDITOR = """
import os, pty, sys
input()
child, terminal = pty.fork()
if not child:
    os.execvp("sh", ["sh", "-c", "echo; exec cat"])
os.read(terminal, 1)
print(flush=True)
sys.stdin.read()
"""


def test_a_background_copy_is_the_agents_and_the_persons_clipboard_stays(other_mac):
    mac, form = other_mac, Form(other_mac)

    def copy():
        mac.clear_pasteboard(0)
        mac.write_pasteboard(form.app.pid, [{TEXT: b"the agent's"}])

    mac.clear_pasteboard(0)
    mac.write_pasteboard(mac.mail.pid, [{TEXT: b"the person's"}])
    form.app.shortcut("c", copy, "Copy")
    form.window.responder = form.notes.number
    with Agent(mac.env) as agent:
        agent("press_keys", window=form.id, keys=["cmd+c"])
        assert mac.pasteboard == [{TEXT: b"the person's"}]
        agent("press_keys", window=form.id, keys=["cmd+v"])
    assert (form.notes.facts["AXValue"], mac.pasteboard) == ("the agent's", [{TEXT: b"the person's"}])


def test_the_window_that_the_person_types_in_and_a_terminal_take_no_keys(other_mac):
    mac, stop = other_mac, threading.Event()
    terminal = mac.app("Terminal", identifier="com.apple.Terminal").open("zsh")
    terminal.responder = terminal.add("AXTextArea", (0, 30, 400, 270)).number

    def keep_typing():
        while not stop.wait(0.05):
            mac.person("KeyDown", {9: 0})

    env = mac.env | {"DESKHAND_PAUSE_MS": "1000", "DESKHAND_PAUSE_TIMEOUT_MS": "300"}
    with Agent(env) as agent:
        agent.refusal("permission_denied", "type_text", window=terminal.number, text="ls")
        (typist := threading.Thread(target=keep_typing)).start()
        try:
            agent.refusal("person_active", "press_keys", window=mac.mail.key.number, keys=["cmd+a"])
        finally:
            stop.set()
            typist.join()
    assert mac.posted == []


def test_a_terminal_that_an_editor_opens_after_the_first_action_takes_no_keys(other_mac):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", EDITOR], bufsize=0, **pipes) as editor:
        form = Form(other_mac, "Editor", pid=editor.pid)
        with Agent(other_mac.env) as agent:
            agent("press_keys", window=form.id, keys=["x"])
            editor.stdin.write(b"\n")
            editor.stdout.readline()
            form.window.responder = form.window.add(
                "AXTextArea", (0, 30, 400, 99), AXTitle="Terminal 1"
            ).number
            agent.refusal("permission_denied", "press_keys", window=form.id, keys=["x"])
