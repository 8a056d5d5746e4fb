"""A task's refusals, to its caller and to its model, each followed. The model's replies are scripted."""

import sys

import pytest

from deskhand.backends.fake.widgets import Button, Field, Widget
from deskhand.model.geometry import Rect
from tests.agent.endpoint import Raw, Says, calls
from tests.engine.apps import Form

GREET = calls("click", target="text=Greet")
HELLO = {"until": "visible", "target": "text=Hello"}
STEP = {"tool": "click", "arguments": {"target": "text=Greet"}}


def finish(*evidence):
    return calls("finish", summary="Done.", evidence=list(evidence))


def refused(result, words):
    assert result.get("ok") is False, result
    assert words in f"{result['message']} {result['hint']}", result
    return result


def test_the_correction_that_a_task_asks_for_is_accepted(tools, fake, app):
    run, here = tools(), {"window": app.window}
    for wrong, words, right in [
        ({"task": "click Flip"}, "Pass window", {"task": "click Flip"} | here),
        ({"task": "click Flip"}, "switch to TITLE", {"task": "switch to Moody, click Flip"}),
        ({"task": "?"} | here, "Say what", {"task": "click Flip"} | here),
        ({"task": "toss a coin"} | here, "click Save", {"task": "click Flip"} | here),
        ({"task": "click Flip", "values": {"a": 1}} | here, "in the task", {"task": "click Flip"} | here),
    ]:
        app.clear()
        refused(run("run_task", **wrong), words)
        assert (run("run_task", **right)["status"], app.clicks()) == ("done", ["Flip"])
    fake.focused = None
    refused(run("run_task", mode="recover"), "Pass window")
    assert run("run_task", mode="recover", **here)["ok"]


@pytest.mark.parametrize(
    ("task", "limit", "words"),
    [
        ("click Flip, click Greet", {"max_steps": 1}, "run the rest as another task"),
        ("click Flip, wait 100 s, click Greet", {"timeout_ms": 1500}, "how far it came"),
    ],
)
def test_a_task_at_its_limit_is_finished_by_another(tools, app, task, limit, words):
    run = tools()
    refused(run("run_task", task=task, window=app.window, **limit), words)
    assert "Heads" in run("snapshot", window=app.window)
    run("run_task", task="click Greet", window=app.window)
    assert app.clicks() == ["Flip", "Greet"]


@pytest.mark.usefixtures("virtual_clock")
def test_a_failed_step_is_done_with_its_own_tool_which_takes_what_the_hint_passes(tools, fake, app):
    run, game = tools(), Form(fake, "game", "actions_only", "Game")
    fake.activate(app.main)
    error = refused(run("run_task", task="press ctrl+s", window=game.window), 'delivery="foreground"')
    assert error["hint"].startswith("Do this step with press_keys.")
    run("press_keys", window=game.window, keys=["ctrl+s"], delivery="foreground")
    assert len(game.events("save")) == 1


@pytest.mark.usefixtures("virtual_clock")
def test_the_rest_of_a_task_runs_once_its_obstacle_is_gone(tools, fake, form):
    run, here = tools(), {"window": form.window}

    def answer():
        assert "Accept" in run("snapshot", **here)
        run("click", window="Question", target="text=Accept")

    def sign_in():
        dialog = {"kind": "dialog", "owner": form.main, "modal": True}
        fields = Field("User name", Rect(0, 0, 99, 30)), Field("Password", Rect(0, 40, 99, 30), ["password"])
        form.open(
            "Sign in", Rect(50, 90, 200, 200), *fields, Button("Sign in", Rect(0, 80, 99, 30)), **dialog
        )

    for obstruct, words, clear in [
        (form.ask, "put that right", answer),
        (form.freeze, "Wait for the app", form.thaw),
        (sign_in, "person to sign in", lambda: form.main.attached()[-1].close()),
    ]:
        obstruct()
        refused(run("run_task", task="click Apply", **here), words)
        clear()
        form.journal.clear()
        run("run_task", task="click Apply", **here)
        assert form.values("clicked") == ["Apply"]

    form["Name"].accepts = lambda text: text[:2]
    refused(run("run_task", task='type "Ada" into Name, click Apply', **here), "partial")
    assert '"Ad"' in run("snapshot", **here)
    form["Name"].accepts = str
    run("type_text", target="text=Name", text="a", **here)
    run("run_task", task="click Apply", **here)
    assert (form["Name"].text, form.values("clicked")) == ("Ada", ["Apply"] * 2)

    refused(run("run_task", task="close the window, type hi", **here), '"open APP"')
    assert run("run_task", task="open editor, type hi")["status"] == "done"


@pytest.mark.usefixtures("virtual_clock")
def test_a_model_that_does_as_it_is_told_gets_on(tools, app, endpoint):
    run = tools(**endpoint.settings("openai"))
    for mode, wrong, words, right in [
        ("plan", calls("plan"), "a list of steps", calls("plan", steps=[STEP])),
        ("plan", calls("plan", steps=["click"]), "object of arguments", calls("plan", steps=[STEP])),
        ("plan", GREET, "Call plan", calls("plan", steps=[STEP])),
        ("next", Says((("click", "{"),)), "no JSON object", GREET),
        ("next", GREET, "Name a window", calls("click", target="text=Greet", window=app.title)),
    ]:
        endpoint.play(wrong, right)
        window = None if words == "Name a window" else app.window
        assert "Greet" in str(run("run_task", task="Greet", mode=mode, window=window)[mode])
        assert words in endpoint.told(-1)
    for script, words in [
        ((GREET, finish()), "Name what shows"),
        ((GREET, finish({"until": "there"})), "visible, gone or value"),
        ((GREET, finish({"until": "visible", "target": "text=Send"})), "your work changed"),
    ]:
        endpoint.play(*script, finish(HELLO))
        assert run("run_task", task="Greet", window=app.window)["status"] == "done"
        assert words in endpoint.told(-1)
        run("click", window=app.window, target="text=Flip")


@pytest.mark.usefixtures("virtual_clock")
def test_a_model_that_finishes_too_early_goes_on(tools, app, endpoint):
    run = tools(**endpoint.settings("openai"))
    endpoint.play(finish(HELLO), GREET, finish(HELLO))
    assert run("run_task", task="Greet", window=app.window)["status"] == "done"
    assert "Go on with the task" in endpoint.told(-1)
    words = Widget("text", "Error: the file could not be saved", Rect(0, 0, 200, 30))
    app.open(
        "Error",
        Rect(60, 60, 220, 99),
        words,
        Button("OK", Rect(0, 40, 60, 30)),
        kind="dialog",
        owner=app.main,
        modal=True,
    )
    endpoint.play(*[finish({"until": "visible", "window": "Error"})] * 2)
    assert run("run_task", task="Greet", window=app.window)["warnings"]
    assert "or finish again" in endpoint.told(-1)


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ([Raw(503)] * 5, "Try again later"),
        ([Raw(404)], "model and model_url"),
        ([Says(text="Hm.")] * 4, "a model that can call tools"),
        ([calls("give_up", reason="No.")], "history shows its steps"),
    ],
)
def test_a_model_s_failure_has_advice_about_its_cause(tools, app, endpoint, script, words):
    run = tools(**endpoint.settings("openai"))
    endpoint.play(*script)
    error = refused(run("run_task", task="Greet", window=app.window), words)
    assert run("history", name=error["trace"])["task"] == "Greet"
    endpoint.play(GREET, finish(HELLO))
    assert (run("run_task", task="Greet", window=app.window)["status"], app.clicks()) == ("done", ["Greet"])


def test_a_model_s_settings_are_corrected_as_the_hints_say(tools, app, endpoint, monkeypatch):
    def advice(**changes):
        run = tools(**endpoint.settings("openai") | changes)
        return run("run_task", task="Greet", window=app.window, mode="next")

    refused(advice(model="mock"), "openai:NAME, with model_url")
    refused(advice(model_url=endpoint.url.removeprefix("http://")), "http://localhost")
    with monkeypatch.context() as without:
        without.setitem(sys.modules, "openai", None)
        refused(advice(), "uv tool install --python 3.13 '.[openai]'")
    endpoint.play(GREET)
    assert advice()["next"]["tool"] == "click"


def test_a_model_s_refusal_has_what_the_person_is_to_be_told_and_is_not_asked_again(tools, app, endpoint):
    run = tools(**endpoint.settings("openai"))
    endpoint.play(GREET._replace(refusal="That is not my greeting."), GREET, finish(HELLO))
    error = refused(run("run_task", task="Greet", window=app.window), "Tell the person")
    assert "That is not my greeting." in error["message"]
    assert (len(endpoint.requests), app.clicks()) == (1, [])
