"""The route table's cells: each toolkit under each window manager, covered, beside a typing person."""

import pytest

from tests.lab.agent import box_of
from tests.lab.desktop import eventually, until
from tests.lab.office import COVER, PAD, Office

MANAGERS = ["openbox", "metacity", "mutter", "xfwm4", "kwin"]
TOOLKITS = ["gtk3", "gtk4", "qt", "qt6", "chromium", "tk", "xterm", "firefox"]
UNDISTURBED = {"ok": True, "background_safe": True, "cursor_moved": False, "foreground_changed": False}


@pytest.fixture(scope="module", params=MANAGERS)
def office(request):
    with Office(request.param) as made:
        yield made


@pytest.fixture(scope="class", params=TOOLKITS)
def app(request, office):
    with office.covered(request.param) as made:
        yield made


def undisturbed(receipt):
    assert receipt.items() >= UNDISTURBED.items(), receipt
    return receipt


def pad_point(agent, app):
    """A point on the pad, found from its colour as an agent would: with the pad's own coordinates for it."""
    left, top, *_ = box_of(agent.picture(window=app.window), PAD)
    inset = 2 if app.kind == "xterm" else 0  # its inner border, which it paints and does not count
    return left + 100, top + 60, (100 - inset, 60 - inset)


def place(event):
    return round(event["x"]), round(event["y"])


class TestEveryCell:
    def test_the_screenshot_shows_the_window_and_none_of_its_cover(self, office, app):
        with office.person.at_work():
            image = office.agent.picture(window=app.window)
        assert image.size == office.lab.bounds(app.window)[2:]
        assert box_of(image, COVER) is None
        left, top, right, bottom = box_of(image, PAD)
        assert (right - left) * (bottom - top) > 50_000

    def test_keystrokes_arrive_exactly_and_a_chord_saves(self, office, app):
        keymap = office.lab.keymap()
        with office.person.at_work():
            undisturbed(office.agent("type_text", window=app.window, text="Hi, héllo 世界!", method="keys"))
            undisturbed(office.agent("press_keys", window=app.window, keys=["ctrl+s"]))
            app.expect("text", "Hi, héllo 世界!")
            eventually(lambda: len(app.events("save")), 1)
        assert office.lab.keymap() == keymap

    def test_a_click_arrives_once_and_at_its_point(self, office, app):
        x, y, expected = pad_point(office.agent, app)
        app.clear()
        with office.person.at_work():
            undisturbed(office.agent("click", window=app.window, x=x, y=y))
            until(lambda: app.events("release"), "the release")
        (press, release) = app.events("press", "release")
        assert (press["event"], press["value"], release["value"]) == ("press", 1, 1)
        assert place(press) == place(release) == pytest.approx(expected, abs=app.kind == "xterm" and 3)

    def test_a_drag_brings_its_start_motion_end_and_modifier(self, office, app):
        x, y, (start_x, start_y) = pad_point(office.agent, app)
        modifiers = [] if app.kind == "xterm" else ["ctrl"]  # xterm keeps Ctrl for its own menus
        app.clear()
        with office.person.at_work():
            arguments = {"x": x + 20, "y": y, "to_x": x + 140, "to_y": y + 50, "modifiers": modifiers}
            undisturbed(office.agent("drag", window=app.window, duration_ms=100, **arguments))
            until(lambda: app.events("release"), "the release")
        (press, release) = app.events("press", "release")
        slack = app.kind == "xterm" and 3
        assert place(press) == pytest.approx((start_x + 20, start_y), abs=slack)
        assert place(release) == pytest.approx((start_x + 140, start_y + 50), abs=slack)
        assert press["modifiers"] == modifiers
        assert any(event["x"] > start_x + 25 for event in app.events("motion"))  # a busy app merges them

    def test_the_wheel_turns_by_the_amount(self, office, app):
        x, y, _ = pad_point(office.agent, app)
        app.clear()
        with office.person.at_work():
            undisturbed(office.agent("scroll", window=app.window, x=x, y=y, direction="down", amount=3))
            eventually(lambda: sum(event["value"][1] for event in app.events("wheel")), 3)

    def test_a_key_stays_down_while_another_call_clicks(self, office, app):
        if app.kind == "xterm":  # a terminal reports no key-up, only the repeats of a key that is down
            with office.person.at_work():
                undisturbed(office.agent("hold", window=app.window, keys=["w"]))
                until(
                    lambda: app.last("text", "value") and app.last("text").endswith("www"),
                    "the key to repeat",
                )
                office.agent("release")
            assert not office.lab.down()
            return
        x, y, _ = pad_point(office.agent, app)
        app.clear()
        with office.person.at_work():
            undisturbed(office.agent("hold", window=app.window, keys=["shift"]))
            assert office.agent("click", window=app.window, x=x - 30, y=y)["held"]["keys"] == ["shift"]
            until(lambda: app.events("release"), "the click")
            assert not app.events("keyup")
            office.agent("release")
            until(lambda: app.events("keyup"), "the key-up")
        assert app.last("press", "modifiers") == ["shift"]


@pytest.mark.parametrize("app", ["gtk3", "gtk4", "qt", "qt6"], indirect=True)
class TestMenusAndDialogs:
    def test_a_menu_path_is_followed_without_taking_the_keyboard(self, office, app):
        # KWin takes the grab of a GTK 3 menu bar for a change of focus. The keyboard never moves.
        blinks = (office.lab.manager, app.kind) == ("kwin", "gtk3")
        with office.person.at_work(may_blink=blinks) as seen:
            receipt = office.agent(
                "element_action", window=app.window, action="menu", value="File > More > Deep"
            )
            app.expect("menu", "Deep")
        assert blinks or undisturbed(receipt)
        assert receipt["foreground_changed"] or not seen

    def test_a_context_menu_opens_in_the_tree_and_leaves_the_keyboard(self, office, app):
        x, y, _ = pad_point(office.agent, app)
        with office.person.at_work():
            undisturbed(office.agent("click", window=app.window, x=x, y=y, button="right"))
            undisturbed(office.agent("click", window=app.window, target='role=menuitem[name="Inspect"]'))
            app.expect("menu", "Inspect")

    def test_a_dialog_costs_the_person_no_key_and_can_be_answered(self, office, app):
        with office.person.at_work(may_blink=True) as seen:
            opened = office.agent("click", window=app.window, target='role=button[name="Ask"]')
            office.lab.window("Question")
            typed = office.agent(
                "type_text", window=app.window, target='role=textbox[name="Answer"]', text="yes"
            )
            closed = office.agent("click", window=app.window, target="text=Accept")
            app.expect("answer", "yes")
            app.expect("response", 1)
        assert "Question" in str([opened.get("new_windows"), typed.get("warnings")])
        if any("focus" in change for change in seen):
            assert "handed straight back" in str([opened, typed, closed, office.agent("list_windows")])
