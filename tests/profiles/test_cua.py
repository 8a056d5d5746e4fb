import re

from PIL import Image

from tests.lab.agent import Agent
from tests.lab.desktop import eventually, until
from tests.lab.fixtures import APPS, App
from tests.profiles.witness import heard, hits_marker, index_of, marker, place

OPTIONS = ("--profile", "cua", "--tools", "all", "--permission", "full_control")


def test_cuas_loop_acts_by_index_and_by_token_behind_a_working_person(agent, covered, person):
    at = place(covered)
    assert [window["window_id"] for window in agent("list_windows", pid=at["pid"])["windows"]] == [
        covered.window
    ]
    assert any(app["pid"] == at["pid"] and app["running"] for app in agent("list_apps")["apps"])
    with person.at_work():
        state = agent("get_window_state", **at)
        receipt = agent("click", **at, element_index=index_of(state, "Apply"))
        assert [receipt[flag] for flag in ("background_safe", "cursor_moved", "foreground_changed")] == [
            True,
            False,
            False,
        ]
        covered.expect("clicked", "Apply")
        agent("type_text", element_token=f"{state['snapshot_id']}:{index_of(state, 'Name')}", text="Ada")
        agent("press_key", pid=at["pid"], key="return")
        covered.expect("submit", "Ada")
        agent("set_value", **at, element_index=index_of(state, "Volume"), value=30)
        covered.expect("volume", 30)
        agent("hotkey", **at, keys=["ctrl", "s"], session="mine")
        until(lambda: covered.events("save"))
        agent("invoke_menu", **at, path=["File", "Export"])
        covered.expect("menu", "Export")
    changes = agent("get_window_state", **at, since="latest", capture_mode="ax")["tree_markdown"]
    assert re.search(r'~ \[\d+\] textbox "Name".*"Ada"', changes)
    assert "Apply" not in changes

    def verdict(value):
        element = {"selector": {"role": "textbox", "label_contains": "name"}, "value_equals": value}
        return agent("verify_state", **at, expect=[{"element": element}, {"window": {}}], timeout_ms=0)[
            "status"
        ]

    assert (verdict("Ada"), verdict("Bob")) == ("satisfied", "unsatisfied")
    row = index_of(state, "Row 0")
    agent("click", **at, element_index=index_of(state, "Remove"))
    covered.expect("clicked", "Remove")
    agent("get_window_state", **at)
    assert "get_window_state" in agent.refusal("stale_ref", "click", **at, element_index=row)["hint"]
    agent.refusal("target_not_found", "page", **at, action="get_text")
    agent.refusal("invalid_argument", "click", pid=1, window_id=covered.window, x=5, y=5)
    agent.refusal("invalid_argument", "type_text", text="into the person's window")


def test_points_are_pixels_of_the_last_picture_or_zoom(agent, lab, covered, tmp_path):
    at = place(covered)
    x, y = marker(lambda: agent.picture("get_window_state", **at, capture_mode="vision"))
    small = agent.picture("get_window_state", **at, max_image_dimension=450)
    assert max(small.size) == 450
    ratio = small.width / lab.bounds(covered.window)[2]
    agent("click", **at, x=x * ratio, y=y * ratio)
    assert hits_marker(covered)
    (pad,) = agent("get_window_state", **at, query="pad", tree_format="elements", capture_mode="ax")[
        "elements"
    ][-1:]
    assert abs(pad["frame"]["y"] - (y - 43) * ratio) <= 1
    corners = {"x1": (x - 20) * ratio, "y1": (y - 30) * ratio, "x2": (x + 90) * ratio, "y2": (y + 40) * ratio}
    zoomed = agent.picture("zoom", **at, **corners)
    assert abs(zoomed.width - 110 * 1.4) <= 1
    agent("click", **at, x=20 + 22, y=30 + 14, from_zoom=True)
    assert hits_marker(covered)
    agent("get_window_state", **at, screenshot_out_file=str(tmp_path / "new.png"))
    assert marker(lambda: Image.open(tmp_path / "new.png")) == (x, y)
    (tmp_path / "photo.png").write_text("mine")
    agent.refusal(
        "invalid_argument", "get_window_state", **at, screenshot_out_file=str(tmp_path / "photo.png")
    )
    assert (tmp_path / "photo.png").read_text() == "mine"
    left, top, *_ = lab.bounds(covered.window)
    agent("click", **at, x=left + x, y=top + y, coordinate_frame="desktop")
    assert hits_marker(covered)
    agent("drag", **at, from_x=x, from_y=y, to_x=x + 100, to_y=y + 20, modifier=["ctrl"], duration_ms=50)
    covered.expect("release", 143, "x")
    assert covered.last("press", "modifiers") == ["ctrl"]
    agent("scroll", **at, direction="down", amount=2, x=x, y=y)
    heard(covered, "wheel", [[0, 1]] * 2)
    agent("double_click", **at, x=x, y=y)
    heard(covered, "release", [1, 1])
    agent("mouse_button_down", **at, x=x, y=y)
    agent("mouse_drag", x=x + 50, y=y, duration_ms=20)
    covered.expect("motion", 93, "x")
    assert (lab.down(), agent("get_session")["held"]["buttons"]) == (["button[1]"], ["left"])
    agent("mouse_button_up", x=x + 70, y=y)
    heard(covered, "release", [113], "x")
    agent.refusal("invalid_argument", "mouse_drag", x=x, y=y)
    seen = agent("get_window_state", **at, capture_mode="vision")["capture_id"]
    regions = agent("parse_visual_regions", capture_id=seen, options={"kinds": ["text"]})["regions"]
    box = next(each["bounds"] for each in regions if each["text"] == "Unlock")
    agent("click", **at, x=box["x"] + box["width"] / 2, y=box["y"] + box["height"] / 2)
    covered.expect("clicked", "Unlock")
    agent("set_window_frame", **at, x=30, y=40, width=900, height=600)
    eventually(lambda: lab.bounds(covered.window), (30, 40, 900, 600))
    agent("kill_app", pid=at["pid"])
    until(lambda: covered.process.poll() is not None)
    assert agent("verify_state", **at, expect=[{"window": {"exists": False}}])["status"] == "satisfied"


def test_a_batch_names_its_targets_checks_each_step_and_says_what_changed(agent, covered):
    at, name = place(covered), {"role": "AXTextField", "name": "Name"}
    agent("get_window_state", **at, capture_mode="ax")
    agent.refusal("invalid_argument", "run_steps", **at, steps=[{"click": {"name": "Apply"}}, {"clik": {}}])
    locked = {"role": "button", "name": "Locked", "nth": 0}
    steps = [
        {"tool": "type_text", "args": name | {"text": "Ada"}, "expect": [name | {"value": "Ada"}]},
        {"click": {"role": "button", "name": "Unlock"}},
        {"click": locked, "wait_for": {"name": "Locked", "enabled": True, "timeout_ms": 60_000}},
    ]
    done = agent("run_steps", window=covered.title, steps=steps, observe={})
    heard(covered, "clicked", ["Unlock", "Locked"])
    assert re.search(r'~ \[\d+\] textbox "Name".*"Ada"', done["observation"]["tree_markdown"])
    never = [name | {"value_contains": "Bob", "timeout_ms": 0}]
    steps = [{"click": {"name": "Apply"}, "expect": never}, {"click": {"name": "Remove"}}]
    assert agent.refusal("check_failed", "run_steps", sent=True, **at, steps=steps)["failed_step"] == 0
    heard(covered, "clicked", ["Apply"])


def test_a_session_ends_what_it_began_and_the_desktop_is_the_persons(agent, lab, covered, person):
    at = place(covered)
    x, y = marker(lambda: agent.picture("get_window_state", **at, capture_mode="vision"))
    assert agent("start_session", session="mine")["session"] == "mine"
    agent("start_recording", output_dir="/tmp/first")
    agent("stop_recording")
    agent("start_recording", output_dir="/tmp/second")
    agent("mouse_button_down", **at, x=x, y=y)
    assert agent("list_sessions")["sessions"][0]["recording"] == "second"
    assert agent("end_session")["recording"] is None
    heard(covered, "release", [1])
    agent("clipboard_write", text="导出")
    agent("hotkey", **at, keys=["ctrl", "v"])
    covered.expect("text", "导出")
    assert ("text" in agent("clipboard_read"), agent("clipboard_read", include_text=True)["text"]) == (
        False,
        "导出",
    )
    assert agent("get_screen_size")["native"] == list(agent.picture("get_desktop_state").size) == [1280, 800]
    assert [each["window_id"] for each in agent("get_accessibility_tree")["windows"]] == lab.stacking()[::-1]
    agent("move_cursor", x=700, y=600, scope="desktop")
    assert (lab.pointer(), agent("get_cursor_position")) == ((700, 600), {"x": 700, "y": 600})
    agent("set_agent_cursor_motion", idle_hide_ms=0)
    agent("move_cursor", x=600, y=500)
    until(lambda: "IsViewable" in lab.run("xwininfo", "-name", "Deskhand cursor"), "the drawn cursor")
    agent("end_session")
    until(lambda: "IsViewable" not in lab.run("xwininfo", "-name", "Deskhand cursor"), "the cursor to go")
    agent("bring_to_front", **at)
    eventually(lab.active, covered.window)
    agent("right_click", **at, x=x, y=y)
    covered.expect("press", 3)
    agent("press_key", **at, key="escape")
    report = agent("health_report", include=["session_active"])
    assert (report["overall"], report["checks"][0]["message"][-9:]) == ("ok", "1280x800.")
    assert "get_window_state" in agent("get_guide", topic="overview")
    assert "upgrade" in agent.refusal("unsupported_action", "check_for_update")["hint"]
    assert "capture_mode" in agent.refusal("unknown_tool", "screenshot")["hint"]


MORE = """<a href="/b" title='"b"'>More</a>
<input type="file" aria-label="File" onchange="note('file', files[0].name)">
<button ondblclick="note('answer', prompt('How many?'))">Order</button>"""


def test_a_page_is_read_and_driven_through_an_allowed_port(lab, agent, tmp_path):
    page = (APPS / "form.html").read_text().replace("<details", f"{MORE}<details")
    with App(lab, "chromium", "--remote-debugging-port=0", page=page) as app:
        port = int((lab.folder / app.title / "DevToolsActivePort").read_text().split()[0])
        agent.refusal("permission_denied", "page", action="get_text", cdp_port=port)
        agent.refusal("permission_denied", "browser_prepare", **place(app))
        with Agent(lab.env | {"DESKHAND_BROWSER_PORTS": str(port)}, *OPTIONS) as cua:
            target = cua("browser_prepare", strategy={"kind": "existing_profile"})["target_id"]
            state = cua("get_browser_state", window_id=app.window)
            at, tab = {"window_id": app.window}, {"target_id": target, "tab_id": state["tabs"][0]["tab_id"]}

            def ref(name):
                return tab | {"ref": re.search(rf'"{name}" \[ref=(e\d+)', state["outline"])[1]}

            assert cua("browser_eval", cdp_port=port, expression="document.title")["value"] == app.title
            assert "Locked\nMore" in cua("page", **at, action="get_text")["text"]
            links = cua(
                "page", **at, action="query_dom", css_selector="a[title='\"b\"']", attributes=["href"]
            )
            assert links["value"] == [{"tag": "a", "text": "More", "href": "/b"}]
            assert cua("browser_type", **ref("Name"), text="2")["route"].startswith("devtools.")
            cua("page", **at, action="insert_text", text="0")
            app.expect("name", "20")
            cua("browser_select", **ref("Colour"), label="Blue")
            app.expect("colour", "Blue")
            x, y = marker(lambda: cua.picture("get_browser_state", **tab, include_screenshot=True))
            cua("browser_click", **tab, x=x, y=y)
            assert hits_marker(app)
            cua("browser_pointer", **tab, action="drag", x=x, y=y, to_x=x + 60, to_y=y)
            until(lambda: abs((app.last("release", "x") or 0) - 103) <= 1)
            cua("browser_pointer", **tab, action="scroll", x=x, y=y, delta_y=200)
            heard(app, "wheel", [[0, 1]] * 2)
            (tmp_path / "tea.txt").touch()
            cua("browser_set_input_files", **ref("File"), files=[str(tmp_path / "tea.txt")])
            app.expect("file", "tea.txt")
            cua("browser_pointer", **ref("Order"), action="double_click")
            until(lambda: "How many?" in cua("browser_dialog", **tab, action="inspect")["outline"])
            cua("browser_dialog", **tab, action="accept", prompt_text="3")
            app.expect("answer", "3")
            app.clear()
            cua("browser_navigate", **tab, url=state["tabs"][0]["url"] + "again")
            until(lambda: app.events("ready"), "the page to load again", 60)
