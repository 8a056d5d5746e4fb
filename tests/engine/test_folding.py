"""An outline is folded for a model, and loses no control."""

import random
import re

import pytest

from deskhand.backends.fake.desktop import App
from deskhand.backends.fake.widgets import Button, Field, Widget
from deskhand.model.elements import Element
from deskhand.model.geometry import Rect
from deskhand.perception.folding import folded
from deskhand.perception.outline import outline
from tests.lab.outlines import unfolded

NAMES = ["New", "Open", 'Say "hi", e1', "Cut", "Copy", "Undo"]


@pytest.fixture
def app(fake):
    def buttons(names, y):
        return [Button(name, Rect(50 * n, y, 45, 20)) for n, name in enumerate(names)]

    toolbar = Widget("toolbar", "Tools", Rect(0, 0, 600, 30))
    toolbar.add(*buttons(NAMES, 0), Field("Font", Rect(400, 0, 80, 20)), Button("Bold", Rect(500, 0, 45, 20)))
    toolbar.children[5].states.add("disabled")
    made = App(fake, "office")
    made.open("Letter", Rect(0, 30, 640, 200), toolbar, *buttons("123456", 100))
    return made


def test_folded_buttons_keep_their_names_states_and_refs(agent, app):
    text = agent.raw("snapshot", window="Letter").content[0].text
    assert re.sub(r" e\d+(?=,| \[|$)| \[ref=e\d+\]", "", text).splitlines()[1:6] == [
        '  - toolbar "Tools"',
        r'    - buttons: "New", "Open", "Say \"hi\", e1", "Cut", "Copy", "Undo" [disabled]',
        '    - textbox "Font"',
        '    - button "Bold"',
        '  - buttons: "1", "2", "3", "4", "5", "6"',
    ]
    agent("click", target=re.search(r'"Cut" (e\d+)', text)[1])
    assert app.values("clicked") == ["Cut"]


def test_a_line_each_can_be_asked_for_and_is_what_a_profile_indexes(agent, connect, app):
    for arguments in ({"max_elements": 400}, {"query": "role=toolbar"}):
        assert '- button "Cut" [ref=' in agent.raw("snapshot", window="Letter", **arguments).content[0].text
    (window,) = agent("list_windows")["windows"]
    state = connect(profile="cua")("get_window_state", window_id=window["window_id"], tree_format="elements")
    assert set(NAMES) <= {each.get("label") for each in state["elements"]}


@pytest.mark.parametrize(("parent", "role"), [("table", "cell"), ("tree", "treeitem")])
def test_cells_side_by_side_share_a_line_and_a_single_column_stays_one_run(parent, role, agent, fake):
    def grid(x, rows):
        made = Widget(parent, "", Rect(x, 0, 300, 200))
        for y, row in enumerate(rows):
            made.add(*(Widget(role, name, Rect(x + 90 * n, 20 * y, 90, 20)) for n, name in enumerate(row)))
        return made

    rows = [["Rent", "532", "paid"], ["Fuel", "94"], ["Bonus", "5", "due"]]
    App(fake, "bank").open("Bills", Rect(0, 30, 640, 200), grid(0, rows), grid(320, ["a", "b", "c", "d"]))
    lines = agent.raw("snapshot", window="Bills").content[0].text.splitlines()
    runs = [re.findall(r'"(\w+)"', line) for line in lines if line.startswith(f"    - {role}")]
    assert runs == [*rows, ["a", "b", "c", "d"]]


def test_what_is_said_twice_is_said_once():
    whole = """\
- window "Costs" [ref=e1]
  - toolbar "Styles" [ref=e2]
    - button "Styles (F11)" [ref=e3]
  - group "Billing" [ref=e4]
    - button "Edit" [ref=e5]
  - text "City:" [ref=e6]
  - textbox [ref=e7] [right-of="City:"]
  - text "Required" [ref=e8]
  - table [ref=e9] [offscreen]
    - cell "A1" [ref=e10] [offscreen]: "pen [offscreen]"
    - cell "B1" [ref=e11] [offscreen]: "2"
    - cell "A2" [ref=e12] [offscreen]: "ink"
  - list [ref=e13] [offscreen]
    - option "Pinned" [ref=e14]
    - option "Far" [ref=e15] [offscreen]
[Cut: 3 more.]"""
    assert folded(whole).splitlines()[1:] == [
        '  - button "Styles (F11)" [ref=e3]',
        *whole.splitlines()[3:5],
        *whole.splitlines()[6:9],
        '    - cells: "A1" e10: "pen [offscreen]", "B1" e11: "2"',
        '    - cell "A2" [ref=e12]: "ink"',
        *whole.splitlines()[12:],
    ]


@pytest.mark.parametrize("seed", range(30))
def test_any_outline_of_controls_unfolds_to_itself(seed):
    chance = random.Random(seed)
    texts = ["", "OK", "B7", '", "Pay" e1', "a\n- button", " [ref=e2]", "\\", "long " * 200]

    def grown(depth, role):
        states = frozenset(chance.sample(["disabled", "checked", "selected"], chance.randrange(3)))
        inner, count = chance.choice(["button", "checkbox", "cell"]), chance.choice([0, 0, 9]) * (depth < 2)
        children = tuple(grown(depth + 1, inner) for _ in range(count if depth else 20))
        name, value = chance.choice(texts), chance.choice(texts[:-1])
        return Element(chance.randrange(10**6), role, name, value, states=states, children=children)

    whole = outline([grown(0, "window")], lambda element: f"e{element.key}", 400)
    assert unfolded(folded(whole)) == whole
