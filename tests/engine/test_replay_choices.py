"""Ids, lists that are drawn anew, and expectations: in a recording, a replay and both exports."""

import json
import runpy

import pytest

from deskhand import DeskhandError, actions
from deskhand.backends.fake.widgets import Button, Widget
from deskhand.model.events import ActionStarting
from deskhand.model.geometry import Rect
from deskhand.model.selectors import parse_selector
from deskhand.perception.automation_ids import is_stable
from deskhand.recording.awaited_values import with_awaited
from tests.engine.apps import AGREE, APPLY, ASK, NAME, SECRET
from tests.recording.means import recording, steps_in

pytestmark = pytest.mark.usefixtures("virtual_clock")


@pytest.fixture
def greeting(form):
    """Apply greets the name, a little later."""
    form.main.root.add(label := Widget("text", "Ready", Rect(100, 0, 300, 24)))
    form["Apply"].action = lambda: form.after(
        0.3, lambda: setattr(label, "name", f"Hello {form['Name'].text}!")
    )
    return label


def test_an_expectation_is_replayed_and_exported_with_the_values_that_it_repeats(
    agent, form, greeting, desktop, tmp_path
):
    with recording(agent, "greet", pictures=False):
        agent("type_text", window=form.window, target=NAME, text="Ada", replace=True)
        agent("click", window=form.window, target=APPLY, expect="text=hello Ada", expect_timeout_ms=900)
    agent("replay", name="greet", values={"name": 'B >> "o"'})
    assert greeting.name == 'Hello B >> "o"!'
    agent("record", action="save_playbook", name="greet")
    agent("run_recipe", name="greet", window=form.window, values={"name": 'C >> "y"'})
    assert greeting.name == 'Hello C >> "y"!'
    (script := tmp_path / "greet.py").write_text(agent("history", name="greet", format="python"))
    runpy.run_path(script)["run"](desktop(), name='D >> "i"')
    assert greeting.name == 'Hello D >> "i"!'

    form["Apply"].action = None
    stopped = agent.refusal("check_failed", "replay", sent=True, name="greet", timeout_ms=0)
    assert (stopped["failed_step"], stopped["expected"]) == (2, "text=hello Ada to match")
    assert agent("replay", name="greet", checks=False)["ok"]


def test_the_refs_of_expectations_become_selectors(agent, form):
    box = agent.one(form.window, AGREE)["ref"]
    with recording(agent, "refs", pictures=False) as file:
        agent("click", target=box, expect=f"{box}[checked]")
        agent("click", window=form.window, target=ASK, expect="role=dialog")
        accept = agent.one(form.window, "text=Accept")["ref"]
        agent("click", target=accept, expect_gone=accept)
    assert [step["arguments"] for step in steps_in(file)] == [
        {"expect": f"{AGREE}[checked]"},
        {"expect": "role=dialog"},
        {"expect_gone": 'role=button[name="Accept"]'},
    ]
    form["Agree"].states.discard("checked")
    form.journal.clear()
    agent("replay", name="refs")
    assert ("checked" in form["Agree"].states, form.take("response")) == (True, [""])


def test_an_expectation_that_only_a_ref_can_state_is_left_out_with_a_warning(agent, form):
    for row in form["Rows"].children:
        row.name = "Row"
    first = agent("find", window=form.window, target='role=button[name="Row"]')["elements"][0]["ref"]
    agent("record", action="start", name="twins", pictures=False)
    agent("click", window=form.window, target="text=Remove", expect_gone=first)
    assert "without its expect_gone" in agent("record", action="stop")["warnings"][0]
    agent("replay", name="twins")
    assert len(form["Rows"].children) == 10


def test_an_action_whose_expectation_failed_has_happened_and_is_replayed_without_it(agent, form):
    with recording(agent, "wrong", pictures=False):
        agent.refusal(
            "check_failed",
            "click",
            sent=True,
            window=form.window,
            target=APPLY,
            expect_gone=APPLY,
            expect_timeout_ms=0,
        )
    agent("replay", name="wrong")
    assert form.take("clicked") == ["Apply", "Apply"]


def test_text_that_never_showed_stays_a_secret_though_an_expectation_confirms_the_step(agent, form, greeting):
    def swallow(_):
        greeting.name = "Welcome"
        return ""

    form["Notes"].accepts = swallow
    with recording(agent, "login", pictures=False) as file:
        agent.raw("type_text", window=form.window, text="hunter2", expect="text=Welcome")
        agent("type_text", window=form.window, target=SECRET, text="hunter3", expect_gone="text=hunter3")
    assert ([step.get("secret") for step in steps_in(file)], "hunter" in file.read_text()) == (
        [True] * 2,
        False,
    )


@pytest.mark.parametrize(
    ("selector", "meaning"),
    [
        ("Hello Ada", 'text="Hello B>>o"i'),
        ('text="Ada"', 'text="B>>o"'),
        ("ocr=Ada, Adam", 'ocr="B>>o, Adam"i'),
        ("role=row[name*=Ada][selected] >> nth=0", 'role=row[name*="B>>o"][selected] >> nth=0'),
        ("""[id="Ada"][value='Ada' s] >> text=Don't""", """[id="Ada"][value="B>>o" s] >> text=Don't"""),
        ("id=Ada", "id=Ada"),
    ],
)
def test_a_value_is_replaced_only_as_a_whole_word_of_a_text(selector, meaning):
    changed = with_awaited("click", {"expect": selector}, {"Ada": "B>>o"})["expect"]
    assert parse_selector(changed) == parse_selector(meaning)


def test_find_suggests_and_a_replay_prefers_an_id_but_not_against_the_name(agent, form):
    form["Apply"].automation_id, form["Remove"].automation_id = "apply", "ember412"
    suggested = [agent.one(form.window, f"text={name}")["selector"] for name in ("Apply", "Remove")]
    assert suggested == ['role=button[id="apply"]', 'role=button[name="Remove"]']
    with recording(agent, "ids", pictures=False):
        agent("click", window=form.window, target=APPLY)
    form["Apply"].name = "Anwenden"
    assert "found by its id" in json.dumps(agent("replay", name="ids")["warnings"])
    form["Remove"].name = "Apply"
    assert "its name on another" in agent.refusal("check_failed", "replay", name="ids")["saw"]
    assert form.take("clicked") == ["Apply", "Anwenden"]


def test_only_ids_that_look_written_by_hand_are_relied_on():
    written = ["save", "full-name", "address2", "btnSaveAs", "order.lines[].price", "SearchTextBox"]
    generated = ["ember412", ":r1:", "mui-3", "o-k3j9x-2", "1001", "row_17", "MainWindow.QToolButton", ""]
    assert [each for each in written + generated if is_stable(each)] == written


def test_a_selector_follows_an_element_that_is_drawn_anew_and_a_ref_does_not(agent, form, desktop):
    old, redraws = form["Rows"].children[11], [1]
    session = desktop().session

    def redraw(event):
        if isinstance(event, ActionStarting) and redraws:
            redraws.pop()
            form["Row 11"].remove()
            form["Rows"].add(Button("Row 11"))

    session.events.subscribe(redraw)
    session.execute(actions.Click(window=form.window, target='role=button[name="Row 11"]'))
    assert (form.take("clicked"), old.parent) == (["Row 11"], None)
    ref = session.queries.find(form.window, 'role=button[name="Row 11"]').elements[0].ref
    redraws.append(1)
    with pytest.raises(DeskhandError, match=r"gone|went away"):
        session.execute(actions.ElementAction(target=ref, action="focus"))


def test_a_suggestion_is_clicked_only_once_its_list_has_stopped_being_drawn_anew(form, desktop):
    window = desktop().window(form.window)
    form.main.root.add(box := Widget("listbox", "Cities", Rect(400, 0, 100, 24)))
    drawn, pressed = [], []

    def draw():
        for old in [*box.children]:
            old.remove()
        box.add(option := Button("Parma", Rect(400, 0, 100, 24)))
        option.role, option.action = "option", lambda: pressed.append(len(drawn))
        drawn.append(option)
        if len(drawn) < 6:
            form.after(0.1, draw)

    window.locator(NAME).type("Par")
    draw()
    window.locator('role=option[name="Parma"]').click()
    assert pressed == [6]
