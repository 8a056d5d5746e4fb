"""Tabs, trees, long lists, context menus, and drags between elements."""

import pytest

from deskhand import Desktop
from tests.lab.desktop import eventually, until
from tests.lab.fixtures import READY
from tests.lab.refusals import refused

PAYEE, MEMO = 'role=textbox[name="Payee"]', 'role=textbox[name="Memo"]'
BROWSERS = ["chromium", "firefox"]
DRAG_AND_DROP = """<title>TITLE</title>
<button draggable="true" ondragstart="event.dataTransfer.setData('text', 'parcel')">Parcel</button>
<div role="region" aria-label="Tray" style="margin: 80px; height: 150px" ondragover="return false"
     ondrop="fetch('/', {method: 'POST', body: JSON.stringify({event: 'dropped', value: 1}) + '\\n'})"></div>
"""
TELL_OF_DRAGS = """<script>addEventListener("drag",
    () => fetch('/', {method: 'POST', body: JSON.stringify({event: 'dragging', value: 1}) + '\\n'}),
    {once: true})</script>"""


@pytest.mark.parametrize("kind", ["gtk3-lists", "qt-lists"])
def test_a_tree_opens_a_tab_is_chosen_and_a_far_row_is_reached(kind, office, agent, person):
    with office.covered(kind) as app, person.at_work():

        def act(action, target):
            return agent("element_action", window=app.window, target=target, action=action)["effect"]

        assert act("expand", 'role=treeitem[name="Fruit"]') == "confirmed"
        app.expect("expanded", True)
        assert act("select", "text=Apple") == "confirmed"
        app.expect("chosen", "Apple")
        assert act("collapse", "text=Fruit") == "confirmed"
        app.expect("expanded", False)
        assert act("select", 'role=tab[name="Files"]') == "confirmed"
        app.expect("tab", 1)
        outline = agent("snapshot", window=app.window)
        assert '"file 3"' in outline
        assert "rows in view of 2000 were read" in outline
        agent("click", window=app.window, target='text="file 1500"')
        app.expect("chosen", "file 1500")


@pytest.mark.parametrize("kind", ["gtk3-menus", "qt-menus"])
def test_items_beyond_a_menus_end_or_under_its_scroll_arrows_are_clicked(kind, office, agent):
    with office.covered(kind) as app:
        agent("element_action", window=app.window, action="menu", value="Sizes > Size 100")
        app.expect("menu", "Size 100")
        for number in (*range(26, 33), 119, 0):  # one of the first is under the lower arrow
            agent("click", window=app.window, target="text=Sizes")
            receipt = agent("click", window=app.window, target=f'text="Size {number}"')
            app.expect("menu", f"Size {number}")
            assert receipt["route"].startswith("x11.seat")
        for number in (60, 119, 118, 0):
            agent("click", window=app.window, target="role=combobox")
            agent("click", window=app.window, target=f'role=option[name="Town {number}"]')
            app.expect("town", f"Town {number}")


def test_a_menu_that_ignores_the_wheel_is_refused_and_then_followed_by_keys(office, agent):
    with office.covered("gtk3-menus", "no-wheel") as app:
        path = {"window": app.window, "action": "menu", "value": "Sizes > Size 40"}
        refused(agent, "does not scroll", "arrow keys", "element_action", **path)
        agent("click", window=app.window, target="text=Sizes")
        agent("press_keys", window=app.window, keys=["home", *["down"] * 40, "enter"])
        eventually(lambda: [each["value"] for each in app.events("menu")], ["Size 40"])


@pytest.mark.parametrize("kind", ["gtk3-suggesting", "qt-suggesting"])
def test_a_list_of_suggestions_takes_only_the_clicks_that_are_meant_for_it(kind, office, agent):
    with office.covered(kind) as app:
        here, add = {"window": app.window}, 'role=button[name="Add"]'

        def suggest():
            agent("type_text", **here, target=PAYEE, text="Corner", replace=True, method="keys")
            agent("wait", window=app.window, target="text=Corner Garage")

        suggest()
        agent("click", **here, target=add)
        app.expect("added", ["Corner", ""])
        suggest()
        agent("type_text", **here, target=MEMO, text="bread")
        agent("click", **here, target=add)
        app.expect("added", ["Corner", "bread"])
        suggest()
        agent("click", **here, target="text=Corner Garage")
        agent("click", **here, target=add)
        app.expect("added", ["Corner Garage", "bread"])


@pytest.mark.parametrize(
    ("kind", "box"), [("gtk3-suggesting", "text=Town"), ("qt-suggesting", "role=combobox")]
)
def test_a_drop_down_that_keys_have_opened_stays_open_for_its_option(kind, box, office, agent):
    with office.covered(kind) as app:
        agent("press_keys", window=app.window, target=box, keys="alt+down")
        agent("click", window=app.window, target='role=option[name="Leeds"]')
        app.expect("town", "Leeds")


def test_a_suggestion_is_clicked_by_its_pixels_in_an_app_that_has_no_tree(office, agent):
    no_tree = {"DBUS_SESSION_BUS_ADDRESS": "unix:path=/nonexistent"}
    with office.covered("qt-suggesting", env=no_tree) as app:
        refused(agent, "no accessibility tree", "screenshot", "snapshot", window=app.window, source="tree")
        agent("type_text", window=app.window, text="Corner")
        agent("click", window=app.window, target="ocr=Corner Garage")
        agent("click", window=app.window, target="ocr=Add")
        app.expect("added", ["Corner Garage", ""])


def test_a_field_under_suggestions_that_stay_open_is_refused_until_escape(office, agent):
    with office.covered("qt-suggesting", "stubborn") as app:
        agent("type_text", window=app.window, target=PAYEE, text="Corner")
        agent("wait", window=app.window, target="text=Corner Garage")
        memo = {"window": app.window, "target": MEMO, "text": "bread"}
        refused(agent, "stays open", "Escape", "type_text", **memo)
        agent("press_keys", window=app.window, keys="escape")
        agent("type_text", **memo, submit=True)
        app.expect("added", ["Corner", "bread"])


def test_text_that_waits_in_a_cells_editor_is_told_of(office, agent):
    with office.covered("gtk3-lists", "editable") as app:
        agent("click", window=app.window, target="text=Fruit")
        empty_cell = agent.one(app.window, "role=treeitem >> nth=1")["ref"]
        receipt = agent("type_text", target=empty_cell, text="Nuts")
        assert ("Enter commits" in receipt["warnings"][0], app.events("edited")) == (True, [])
        agent("press_keys", window=app.window, keys="enter")
        app.expect("edited", "Nuts")


def test_a_context_menu_is_followed_and_a_menu_is_opened_and_closed(agent, form, person):
    with person.at_work():
        agent("element_action", window=form.window, target="text=Pad", action="menu", value="Inspect")
        form.expect("menu", "Inspect")
        for action, shown in (("expand", True), ("collapse", False)):
            assert (
                agent("element_action", window=form.window, target="text=File", action=action)["effect"]
                == "confirmed"
            )
            assert ('"Export"' in agent("snapshot", window=form.window)) == shown


@pytest.mark.parametrize("browser", BROWSERS)
def test_a_page_opens_details_and_its_context_menu(browser, office, agent, person):
    with office.covered(browser) as app, person.at_work():
        agent("wait", window=app.window, target="text=Advanced", timeout_ms=20_000)
        assert (
            agent("element_action", window=app.window, target="text=Advanced", action="expand")["effect"]
            == "confirmed"
        )
        app.expect("details", True)
        agent("type_text", window=app.window, target="text=Notes", text="all of it")
        app.expect("text", "all of it")
        agent("element_action", window=app.window, target="text=Notes", action="menu", value="Select all")
        app.expect("selection", "all of it")


def test_a_wide_page_that_is_not_in_chromiums_cache_is_read_whole_and_in_order(office, monkeypatch):
    monkeypatch.setattr("deskhand.backends.linux.atspi.walk.cached_items", lambda _: {})
    names = [f"Item {n}" for n in range(1200)]
    page = "<title>TITLE</title>" + "".join(f"<button>{name}</button>" for name in names) + READY
    with office.covered("chromium", page=page) as app, Desktop(env=office.lab.env) as desktop:
        window = desktop.window(app.window)
        window.locator("text=Item 1199").wait(timeout_ms=60_000)
        assert [each.name for each in window.find('role=button[name^="Item "]', limit=2000)] == names


@pytest.mark.parametrize("browser", BROWSERS)
def test_an_element_is_dropped_on_another_in_a_covered_page(browser, office, agent, person):
    with office.covered(browser, page=DRAG_AND_DROP + READY) as app, person.at_work(may_blink=True):
        agent("wait", window=app.window, target="text=Tray", timeout_ms=20_000)
        agent("drag", window=app.window, target="text=Parcel", to="text=Tray", duration_ms=3000)
        app.expect("dropped", 1)


@pytest.mark.parametrize("browser", BROWSERS)
def test_the_person_keeps_their_click_during_a_drag_in_a_page(browser, office, agent, person):
    page = DRAG_AND_DROP + TELL_OF_DRAGS + READY
    with office.covered(browser, page=page) as app, person.pointing((1100, 600, 170, 190)):
        agent("wait", window=app.window, target="text=Tray", timeout_ms=20_000)
        person.app.clear()
        drag = agent.start("drag", window=app.window, target="text=Parcel", to="text=Tray", duration_ms=3000)
        app.expect("dragging", 1)
        office.lab.run("xdotool", "click", 1)
        drag.result()
        until(lambda: len(person.app.events("press", "release")) == 2, "their click")


def test_a_drag_passes_through_each_point_and_a_slider_is_read_back(agent, form):
    path = [{"x": 50, "y": 300}, {"x": 250, "y": 300}, {"x": 250, "y": 420}]
    agent("drag", window=form.window, path=path)
    until(lambda: form.events("release"), "the release")
    (press,) = form.events("press")
    assert (press["x"] + 200, press["y"]) in [(event["x"], event["y"]) for event in form.events("motion")]
    receipt = agent("drag", window=form.window, target="role=slider", to_x=630, to_y=170)
    assert (receipt["effect"], receipt["value"]) == ("confirmed", "100")
    form.expect("volume", 100)


def test_a_self_resetting_button_and_a_constantly_changing_field_get_accurate_receipts(office, agent):
    with office.covered("gtk3", "restless") as app:
        assert agent("click", window=app.window, target="text=Seven")["effect"] == "unverified"
        app.expect("clicked", "Seven")
        assert agent("type_text", window=app.window, target="text=Clock", text="x")["effect"] != "confirmed"


def test_a_click_that_falls_back_on_another_route_arrives_once(agent, form, person):
    agent("manage_window", window=form.window, action="move", x=-300, y=100)  # no pointer reaches Apply now
    with person.at_work():
        assert agent("click", window=form.window, target="text=Apply")["route"] == "atspi.action"
        agent("click", window=form.window, target="text=Row 1")
        form.expect("clicked", "Row 1")
    assert [event["value"] for event in form.events("clicked")] == ["Apply", "Row 1"]
