"""Refusals about recipes, memory, traces and their files. Each is provoked, and its hint is followed."""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from deskhand.backends.fake.desktop import App
from deskhand.cli.main import main
from deskhand.model.geometry import Rect
from deskhand.storage import file_store
from tests.engine.apps import APPLY, NAME, SECRET, Form
from tests.lab.agent import parsed
from tests.lab.hints import follow
from tests.recording.means import Consent, recording

pytestmark = pytest.mark.usefixtures("virtual_clock")
TYPE = {"tool": "type_text", "arguments": {"target": NAME, "text": "{it}", "replace": True}}
CLICK = {"tool": "click", "arguments": {"target": APPLY}}


def refusal(agent, words, tool, /, **arguments):
    """The error of a call whose message or hint must have these words."""
    result = agent.raw(tool, **arguments)
    assert result.is_error, result.content[0].text
    error = parsed(result)
    assert words in f"{error['message']} {error['hint']}", error
    return error


def test_a_recipe_s_values_are_corrected_as_its_refusal_says(agent, form):
    for step, kind, wrong, words, right in [
        (TYPE, "text", {"it": [1]}, "text or a number", "1"),
        (TYPE, "number", {"it": "two"}, "must be a number", 2),
        (TYPE, "line", {"it": "a\nb"}, "one line", "a b"),
        (TYPE, "text", {}, "Pass values with: it", "c"),
        (TYPE, "text", {"its": "d"}, "Use one of: it", "d"),
        ({"menu": "File > {it}"}, "text", {"it": "More > Deep"}, "without >", "Export"),
    ]:
        agent("remember", name="go", steps=[step], parameters={"it": {"type": kind}})
        refusal(agent, words, "run_recipe", name="go", window=form.window, values=wrong)
        agent("run_recipe", name="go", window=form.window, values={"it": right})
        assert str(right) in (form["Name"].text, form.last("menu"))


def test_a_playbook_is_corrected_as_its_refusal_says(agent, form):
    def click(target):
        return {"tool": "click", "arguments": {"target": target}}

    def run(steps):
        saved = agent.raw("remember", name="go", steps=steps, parameters={"it": "'s"})
        return saved if saved.is_error else agent.raw("run_recipe", name="go", window=form.window)

    agent("remember", name="inner", steps=[click("text=Ap's")])
    form["Apply"].name = "Ap's"
    for wrong, words, right in [
        (click("text=Ap{it}"), "Put quotes around", click('text="Ap{it}"')),
        ({"recipe": "go"}, "Correct its steps", {"recipe": "inner"}),
        ({"recipe": "inner", "arguments": {"app": "form"}}, "only its name", {"recipe": "inner"}),
        ({"recipe": "inner", "text": "a"}, "A step has one of", {"recipe": "inner"}),
    ]:
        assert words in run([wrong]).content[0].text
        assert not run([right]).is_error
        assert form.take("clicked") == ["Ap's"]


def test_a_recipe_that_is_not_found_leads_to_one_that_is(agent, fake, form):
    other, here = Form(fake, "other", title="Other"), {"window": form.window}
    agent("remember", name="apply", app="form", steps=[CLICK])
    agent("remember", name="about", app="form", notes=["Press Apply."])
    refusal(agent, "leave app out", "run_recipe", name="apply", app="gimp", **here)
    refusal(agent, "Name a window of that app", "run_recipe", name="apply", window=other.window)
    assert "Press Apply." in str(
        follow(agent, refusal(agent, "no steps", "run_recipe", name="about", **here))
    )
    assert "apply" in str(follow(agent, refusal(agent, "nearest: apply", "run_recipe", name="aply", **here)))
    assert "gimp" in str(follow(agent, refusal(agent, "No app", "run_recipe", name="save", app="gmip")))
    agent("run_recipe", name="apply", **here)
    assert (form.values("clicked"), other.events()) == (["Apply"], [])


def test_what_is_remembered_is_found_and_forgotten_as_the_hints_say(agent, fake, form):
    other = Form(fake, "other", title="Other")
    for app, words in [(form, 'remember(kind="element")'), (other, "remember the element here too")]:
        refusal(agent, words, "click", window=app.window, target="saved=go")
        agent("remember", kind="element", name="go", window=app.window, target=APPLY)
        agent("click", window=app.window, target="saved=go")
        assert app.values("clicked") == ["Apply"]
    listed = follow(agent, refusal(agent, "Nothing is remembered", "remember", action="forget", name="og"))
    assert "go" in [each["name"] for each in listed["memory"]]
    refusal(agent, "Pass kind and app", "remember", action="forget", name="go")
    agent("remember", action="forget", name="go", kind="element", app="other")
    agent.refusal("wrong_app", "click", window=other.window, target="saved=go")


@pytest.mark.parametrize(
    ("damage", "words"),
    [(b"\xe9\xe9\xe9", "save it as UTF-8"), (b"= 1", "line 1"), (b"", "empty"), (b"stpes = 1", "'steps'")],
)
def test_a_damaged_playbook_runs_once_the_person_has_mended_it(agent, form, home, damage, words):
    agent("remember", name="go", app="form", steps=[CLICK])
    (file,) = (home / "playbooks").glob("*.toml")
    whole = file.read_bytes()
    file.write_bytes(damage)
    assert file.name in refusal(agent, words, "run_recipe", name="go", window=form.window)["message"]
    file.write_bytes(whole)
    agent("run_recipe", name="go", window=form.window)
    assert form.values("clicked") == ["Apply"]


@pytest.mark.parametrize(
    ("wrong", "words", "mend"),
    [("run = true", "no [ran]", '[ran]\nlinux = "1"'), ('source = "b"', "source", '[sources]\nb = "A book"')],
)
def test_a_pack_s_warning_says_what_it_lacks(agent, home, wrong, words, mend):
    (file := home / "packs/mine.toml").parent.mkdir(parents=True)
    file.write_text(text := f'[shortcuts.leap]\nkeys = "ctrl+l"\n{wrong}\n')
    assert words in str(agent("lookup", app="mine")["warnings"])
    file.write_text(text + mend)
    assert "ctrl+l" in str(agent("lookup", app="mine"))


@pytest.mark.parametrize(
    ("folder", "tool", "arguments"),
    [
        ("playbooks", "remember", {"name": "go", "steps": [CLICK]}),
        ("traces", "record", {"action": "start", "name": "go"}),
    ],
)
def test_a_folder_that_cannot_be_written_is_named_for_the_person(agent, form, home, folder, tool, arguments):
    home.mkdir(exist_ok=True)
    (home / folder).touch()
    assert folder in refusal(agent, "check that folder", tool, **arguments)["message"]
    (home / folder).unlink()
    agent(tool, **arguments)
    assert any((home / folder).iterdir())


def test_a_recording_starts_and_stops_as_the_hints_say(agent, connect, form):
    refusal(agent, 'record(action="start"', "record", action="stop")
    refusal(agent, "Use letters", "record", action="start", name="a/b")
    agent("record", action="start", name="a b")
    refusal(connect(tools="all"), "Stop that recording", "record", action="start", name="a b", replace=True)
    follow(agent, refusal(agent, "being recorded", "record", action="start", name="two"))
    refusal(agent, "replace=true", "record", action="start", name="a b")
    agent("record", action="start", name="a b", replace=True)
    refusal(agent, "Leave name out", "record", action="stop", name="two")
    agent("record", action="stop")
    refusal(agent, "Record it again", "record", action="save_playbook", name="a b")
    refusal(agent, "Record it again", "replay", name="a b")
    with recording(agent, "a b", replace=True):
        agent("click", window=form.window, target=APPLY)
    agent("record", action="save_playbook", name="a b")
    refusal(agent, "Call history", "replay", name="ab")
    agent("replay", name=agent("history")["traces"][0]["name"])
    assert form.values("clicked") == ["Apply"] * 2


def test_a_demonstration_starts_as_the_hints_say(connect, fake, form):
    first, second, unseen = (
        connect({"elicitation_callback": Consent()}, tools="all", private=private) for private in (0, 0, 1)
    )
    start = {"action": "start", "source": "person"}
    unseen("launch_app", name="editor")
    refusal(unseen, "their own desktop", "record", **start, name="a", window="Editor")
    fake.focused = None
    refusal(first, "Pass window", "record", **start, name="a")
    first("record", **start, name="a", window=form.window, timeout_ms=300_000)
    refusal(second, "Wait for it to end", "record", **start, name="b", window=form.window)
    first("record", action="stop")
    second("record", **start, name="b", window=form.window)
    assert second("record", action="stop")["name"] == "b"


def test_a_replay_s_arguments_are_corrected_as_its_refusal_says(agent, fake, form):
    with recording(agent, "in"):
        agent("type_text", window=form.window, target=SECRET, text="old", replace=True)
    other = Form(fake, "other", title="Other")
    name = refusal(agent, "Pass values=", "replay", name="in")["hint"].split('"')[1]
    for number, (wrong, words) in enumerate(
        [
            ({"from_step": 0}, "counts from 1"),
            ({"from_step": 2}, "a smaller from_step"),
            ({"values": {name: [1]}}, "text or a number"),
            ({"values": {name: "a", "zz": "b"}}, f"Use one of: {name}"),
            ({"window": other.window}, "a window of that app"),
        ]
    ):
        right = {"from_step": 1, "values": {name: str(number)}, "window": form.window}
        refusal(agent, words, "replay", name="in", **right | wrong)
        agent("replay", name="in", **right)
        assert form["Secret"].text == str(number)


def test_a_stopped_replay_goes_on_with_the_values_that_it_began_with(agent, form):
    with recording(agent, "greet"):
        agent("type_text", window=form.window, target=NAME, text="Ada", replace=True)
        agent("click", window=form.window, target=APPLY)
    form["Apply"].states.add("disabled")
    call = {"name": "greet", "values": {"Ada": "Bob"}}
    error = refusal(agent, "go on with from_step", "replay", **call)
    form["Apply"].states.discard("disabled")
    agent("replay", **call, from_step=error["failed_step"])
    assert (form["Name"].text, form.values("clicked")) == ("Bob", ["Apply"] * 2)


def test_a_trace_that_is_no_playbook_or_is_damaged_is_still_replayed(agent, form, home):
    with recording(agent, "odd") as file:
        agent("type_text", window=form.window, target=NAME, text="a", replace=True)
        agent("click", window=form.window, target=APPLY)
        (name,) = agent("history", name="odd")["steps"][0]["values"]
        form["Row 0"].name = f"{{{name}}}"
        agent("click", window=form.window, target=f'text="{{{name}}}"')
    refusal(agent, "Use replay", "record", action="save_playbook", name="odd")
    whole = file.read_text()
    for old, new, words in [
        ('{"step"', '{{"step"', "Mend that line"),
        ('"replace":', '"replace":[1],"method":', "step 1"),
        ('"type_text"', '"type_txt"', "'type_text'"),
        ('"replace":', '"replase":', "'replace'"),
    ]:
        file.write_text(whole.replace(old, new, 1))
        refusal(agent, words, "replay", name="odd")
        file.write_text(whole)
        form.journal.clear()
        agent("replay", name="odd")
        assert len(form.values("clicked")) == 2


def test_a_replay_that_is_refused_midway_repeats_no_step(agent, fake, form):
    game = Form(fake, "game", "actions_only", "Game")
    App(fake, "writer").open("Thesis", Rect(700, 30, 300, 300))
    with recording(agent, "two"):
        agent("click", window=form.window, target=APPLY)
        agent("press_keys", window=game.window, keys=["ctrl+s"], delivery="foreground")
    form.journal.clear()
    game.journal.clear()
    error = refusal(agent, 'delivery="foreground"', "replay", name="two", delivery="background")
    assert "pass from_step=2" in error["hint"]
    agent("replay", name="two", delivery="foreground", from_step=2)
    assert (form.values("clicked"), len(game.events("save"))) == (["Apply"], 1)


def test_a_replay_that_stops_in_its_second_window_says_what_window_then_means(agent, fake, form):
    other = Form(fake, "other", title="Other")
    with recording(agent, "two"):
        for app in (form, other):
            agent("click", window=app.window, target=APPLY)
    other.main.close()
    other = Form(fake, "other", title="Renamed")
    error = refusal(agent, "pass the one to use as window", "replay", name="two", window=form.window)
    assert "window stands for 'Other'" in error["hint"]
    agent("replay", name="two", window=other.window, from_step=error["failed_step"])
    assert (form.values("clicked"), other.values("clicked")) == (["Apply"] * 2, ["Apply"])


def test_what_is_remembered_or_seeded_is_corrected_as_its_refusal_says(agent, form, home):
    shortcut = {"kind": "shortcut", "name": "keep", "app": "form", "keys": ["ctrl+s"]}
    refusal(agent, "It takes: keys", "remember", **shortcut, value="ctrl+s")
    agent("remember", **shortcut)
    agent("run_recipe", name="keep", window=form.window)
    assert len(form.events("save")) == 1
    assert "gimp" in str(follow(agent, refusal(agent, "no pack", "remember", action="seed", app="gmip")))
    agent("remember", action="seed", app="gimp")
    assert list((home / "playbooks").glob("*gimp*"))


def test_a_recipe_whose_app_is_closed_runs_once_it_is_launched(agent, fake):
    agent("remember", name="greet", app="editor", steps=[{"text": "hello"}])
    refusal(agent, "call launch_app", "run_recipe", name="greet", app="editor")
    agent("launch_app", name="editor")
    agent("run_recipe", name="greet", app="editor")
    assert [window.focus.text for window in fake.stack] == ["hello"]


def test_a_recipe_s_failed_check_leads_to_a_look_at_what_is_left(agent, form):
    check = {"check": {"until": "enabled", "target": "text=Locked", "timeout_ms": 100}}
    agent("remember", name="go", steps=[TYPE, check, CLICK], parameters={"it": "Ada"})
    refusal(agent, "Take a snapshot; the steps after", "run_recipe", name="go", window=form.window)
    assert ("Ada" in agent("snapshot", window=form.window), form.values("clicked")) == (True, [])


def test_a_trace_is_kept_and_exported_as_the_hints_say(agent, form, home, monkeypatch):
    refusal(agent, "Leave it out", "record", action="start", name="say hi", window=form.window)
    for text in ("old", "new"):
        with recording(agent, "say hi", replace=True):
            agent("type_text", window=form.window, target=NAME, text=text, replace=True)
        if text == "new":
            refusal(agent, "Pass replace=true", "record", action="save_playbook", name="say hi")
        agent("record", action="save_playbook", name="say hi", replace=text == "new")
    form["Name"].text = ""
    agent("run_recipe", name="say hi", window=form.window)
    assert form["Name"].text == "new"

    script = agent("history", name="say hi", format="python")
    monkeypatch.setattr("deskhand.tools.recording._MAX_HISTORY_CHARS", 50)
    command = refusal(agent, "too long", "history", name="say hi", format="python")["hint"].split("`")[1]
    done = CliRunner().invoke(main, shlex.split(command)[1:], env={"DESKHAND_HOME": str(home)})
    assert Path(done.output.strip()).read_text() == script


def test_a_lookup_shows_what_is_left_after_a_playbook_was_removed_under_a_call(
    agent, form, home, monkeypatch
):
    for name in ("apply", "confirm"):
        agent("remember", name=name, app="form", steps=[CLICK])
    assert agent("run_recipe", name="apply", window=form.window)["ok"]
    form.journal.clear()
    (doomed,), read = (home / "playbooks").glob("*apply*"), file_store.read_table

    def removed_first(path):
        if path == doomed:
            path.unlink(missing_ok=True)
        return read(path)

    monkeypatch.setattr(file_store, "read_table", removed_first)
    error = refusal(agent, "has been removed. Call lookup.", "run_recipe", name="apply", window=form.window)
    assert (error["input_sent"], form.events()) == (False, [])
    (left,) = agent("lookup", window=form.window)["playbooks"]
    agent("run_recipe", name=left["name"], window=form.window)
    assert (left["name"], form.values("clicked")) == ("confirm", ["Apply"])


def test_a_playbook_s_step_is_corrected_as_the_hint_of_its_tool_says(agent, form):
    wrong = {"tool": "click", "arguments": {"tagret": APPLY}}
    error = refusal(agent, "steps[1]: Unknown argument", "remember", name="go", steps=[CLICK, wrong])
    assert re.search(r"Use one of: .*\btarget\b", error["hint"])
    agent("remember", name="go", steps=[CLICK, CLICK])
    agent("run_recipe", name="go", window=form.window)
    assert form.values("clicked") == ["Apply"] * 2
