"""Under a profile, a hint names that profile's tools, and doing what it says gets the work done."""

import re
from types import SimpleNamespace

import pytest

from deskhand.backends.fake.desktop import App
from deskhand.model.geometry import Rect
from deskhand.profiles import trope
from deskhand.profiles.choice import vocabulary_of
from deskhand.profiles.hints import reworded
from tests.engine.apps import Form, open_editor
from tests.engine.profiles.results import index_of, marker, place
from tests.lab.agent import parsed
from tests.lab.desktop import until
from tests.lab.hints import follow
from tests.perception.test_detectors import picture, red_finder

pytestmark = pytest.mark.usefixtures("virtual_clock")
PAD, APPLY = {"x": 40, "y": 320}, {"role": "button", "name": "Apply"}
TAP = {"type": "press", "keys": ["a"]}
NOWHERE = {"pid": None, "window_id": None}


def refusal(agent, words, tool, /, **arguments):
    """The error of a call whose message or hint must have these words."""
    result = agent.raw(tool, **{name: value for name, value in arguments.items() if value is not None})
    assert result.is_error, (tool, result.content[0].text)
    error = parsed(result)
    assert words in f"{error['message']} {error['hint']}", error
    return error


def steps(*each):
    return {"steps": list(each)}


# A call, words of its refusal, and the change to the arguments that those words ask for. None leaves one out.
CORRECTIONS = {
    "cua": [
        ("click", PAD | {"modifier": ["ctrl"], "modifiers": ["alt"]}, "given twice", {"modifiers": None}),
        ("click", {}, "or x and y", PAD),
        ("click", APPLY | {"debug_image_out": "a.png"}, "needs x and y", PAD | dict.fromkeys(APPLY)),
        ("click", APPLY | {"element_index": 1}, "not both", {"element_index": None}),
        ("click", {"role": "button", "name": "Row 1"}, "add nth=0", {"nth": 0}),
        ("run_steps", steps({}), "needs a tool", steps({"click": PAD})),
        ("run_steps", steps({"tool": "tap"}), "one of: click", steps({"tool": "click", "args": PAD})),
        ("run_steps", steps({"wait_for": {"enabled": True}}), "role or name", steps({"wait_for": APPLY})),
        ("verify_state", {"expect": [{}]}, "element or window", {"expect": [{"window": {}}]}),
        ("zoom", {"x1": 90, "y1": 0, "x2": 0, "y2": 90}, "top left", {"x1": 0, "x2": 90}),
        ("type_text", {"name": "Name", "text": "a\tb"}, "delay_ms=1", {"delay_ms": 1}),
        (
            "get_window_state",
            {"include_screenshot": False, "include_accessibility_tree": False},
            "Neither",
            {"include_screenshot": True},
        ),
        *(
            ("get_window_state", {"screenshot_out_file": name}, words, {"screenshot_out_file": f"{n}.png"})
            for n, (name, words) in enumerate(
                {
                    "a\0.png": "path",
                    "a.gif": ".png",
                    "theirs.png": "name",
                    "theirs.png/a.png": "folder",
                }.items()
            )
        ),
        ("launch_app", NOWHERE, "Give name", {"name": "editor"}),
        ("launch_app", NOWHERE | {"name": "editor", "arguments": '"a'}, "not closed", {"arguments": '"a"'}),
        ("set_config", NOWHERE | {"key": "capture_mode"}, "key and value", {"value": "ax"}),
        ("set_config", NOWHERE | {"key": "mode", "value": "ax"}, "capture_mode", {"key": "capture_mode"}),
        ("clipboard_write", NOWHERE | {"file_path": "a"}, "Only text", {"file_path": None, "text": "a"}),
        ("health_report", NOWHERE | {"include": ["a"]}, "session_active", {"include": ["session_active"]}),
    ],
    "parallel": [
        ("run_script", steps({"x": 1}), "needs an action", steps({"action": "click"} | PAD)),
        ("run_script", steps({"action": "run_script"}), "in one call", steps({"action": "click"} | PAD)),
        ("parallel", {"streams": [[TAP | {"x": 1}]]}, "It takes keys", {"streams": [[TAP]]}),
        ("click_element", {"name": "Row"}, "add index=0", {"index": 0}),
        ("apply_shortcut", {"name": "save", "app_id": "gimp"}, "leave app_id out", {"app_id": None}),
    ],
    "winpilot": [
        ("click", {}, "x and y, or query", PAD),
        ("click", {"query": {}}, '"type": "button"', {"query": {"text": "Apply", "type": "button"}}),
        ("click", {"query": {"text": "Row 1", "type": "button"}}, "use x and y", PAD | {"query": None}),
        (
            "run_app_shortcut",
            {"application": "gimp", "action": "save"},
            'application="common"',
            {"application": "common"},
        ),
    ],
}


@pytest.mark.parametrize("profile", CORRECTIONS)
def test_the_correction_that_a_refusal_asks_for_is_accepted(connect, form, profile, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "theirs.png").touch()
    agent = connect(profile=profile, tools="all")
    at = place(form) if profile == "cua" else {"window": form.title}
    for tool, wrong, words, change in CORRECTIONS[profile]:
        form.journal.clear()
        refusal(agent, words, tool, **at | wrong)
        assert form.events() == []
        agent(tool, **{name: value for name, value in (at | wrong | change).items() if value is not None})
        assert form.events() or "click" not in tool


def test_cua_s_hints_lead_to_the_window_and_to_the_element(connect, fake, form):
    agent, other = connect(profile="cua", tools="all"), Form(fake, "other", title="Other")
    open_editor(other)
    for tool, wrong, words in [
        ("click", PAD, "list_windows for both"),
        ("click", PAD | {"pid": 99999}, "Call list_windows"),
        ("click", PAD | place(form) | {"pid": other.pid}, "Call list_windows"),
        ("click", PAD | {"pid": other.pid}, "Pass a window_id"),
        ("run_steps", steps({"wait_for": APPLY}), "needs pid and window_id"),
    ]:
        refusal(agent, words, tool, **wrong)
        listed = next(each for each in agent("list_windows")["windows"] if each["title"] == form.title)
        agent(tool, **wrong | {"pid": listed["pid"], "window_id": listed["window_id"]})
    assert len(form.take("release")) == 4
    at = place(form)
    for wrong in ({}, {"element_token": "x"}, {"element_index": -1}, {"element_index": 9999}, {"name": "Zz"}):
        refusal(agent, "all get_window_state", "click", **at, **wrong)
        apply = index_of(agent("get_window_state", **at), "Apply")
        agent("click", **at, element_index=apply)
    refusal(agent, "different elements", "click", **at, element_index=0, element_token=str(apply))
    agent("click", **at, element_token=str(apply))
    near = refusal(agent, "ref as element_index", "click", **at, role="button", name="Aply")
    agent("click", **at, element_index=int(re.search(r"ref=e(\d+)", near["message"])[1]))
    assert form.take("clicked") == ["Apply"] * 7


def test_cua_s_hints_name_the_call_that_must_come_first(connect, form):
    agent, at = connect(profile="cua", tools="all"), place(form)
    corners = {"x1": 0, "y1": 290, "x2": 90, "y2": 380}
    for tool, arguments, first, its in [
        ("click", at | {"x": 60, "y": 60, "from_zoom": True}, "zoom", at | corners),
        ("mouse_drag", at | PAD, "mouse_button_down", at | PAD),
    ]:
        refusal(agent, f"Call {first}", tool, **arguments)
        agent(first, **its)
        agent(tool, **arguments)
    agent("mouse_button_up")
    assert len(form.take("release")) == 2
    refusal(agent, "Call get_window_state", "run_steps", **at, **steps({"expect": [{"name": "Zz"}]}))
    refusal(agent, "Call get_window_state", "page", **at, action="get_text")
    refusal(agent, "list_windows", "page", action="insert_text", text="a")
    agent("click", **at, name="Notes")
    agent("page", **at, action="insert_text", text="a")
    assert form["Notes"].text == "a"
    refusal(agent, "Call start_recording", "stop_recording")
    agent("start_recording", output_dir="one")
    refusal(agent, "Call stop_recording", "start_recording", output_dir="two")
    agent("stop_recording")
    agent("start_recording", output_dir="two")


def test_what_cua_lacks_or_has_switched_off_has_a_way_round(connect, form):
    agent, at = connect(profile="cua", tools="-get_window_state"), place(form)
    refusal(agent, "Leave observe out", "run_steps", **at, **steps({"click": APPLY}), observe={})
    agent("run_steps", **at, **steps({"click": APPLY}))
    assert form.take("clicked") == ["Apply"]
    refusal(agent, "must first add get_session to", "get_session_state")
    connect(profile="cua", tools="default,get_session")("get_session")


def test_a_second_refusal_does_not_follow_from_the_hint_to_launch_a_browser(connect):
    agent = connect(profile="cua", tools="all")
    refusal(
        agent, "and no strategy", "browser_prepare", allow_launch=True, strategy={"kind": "existing_profile"}
    )


# The tool that clicks an element, and its arguments for a name.
CLICKS = {
    "cua": ("click", lambda name: {"name": name}),
    "trope": ("click", lambda name: {"name": name}),
    "parallel": ("click_element", lambda name: {"name": name}),
    "winpilot": ("click", lambda name: {"query": {"text": name}}),
}


def clicking(connect, form, profile, **settings):
    """The agent, and the arguments of its click on an element of the form."""
    tool, named = CLICKS[profile]
    return connect(profile=profile, **settings), tool, lambda name: {"window": form.title} | named(name)


@pytest.mark.parametrize("profile", CLICKS)
def test_a_dialog_that_is_in_the_way_is_shown_by_the_call_in_the_hint(connect, form, profile):
    agent, tool, on = clicking(connect, form, profile)
    form.ask()
    assert "Accept" in str(follow(agent, refusal(agent, "dialog first", tool, **on("Apply"))))


@pytest.mark.parametrize("profile", ["cua", "trope", "parallel"])
def test_an_option_of_a_closed_list_is_chosen_by_the_call_in_the_hint(connect, form, profile):
    agent, tool, on = clicking(connect, form, profile)
    follow(agent, refusal(agent, "Blue", tool, **on("Blue")))
    assert form.last("colour") == "Blue"


@pytest.mark.parametrize("profile", CLICKS)
def test_an_item_of_a_closed_menu_is_reached_as_the_hint_says(connect, form, profile):
    agent, tool, on = clicking(connect, form, profile)
    error = refusal(agent, '"File > Export"', tool, **on("Export"))
    if profile == "cua":
        follow(agent, error)
    else:
        assert "Click each item" in error["hint"]
        agent(tool, **on("File"))
        agent(tool, **on("Export"))
    assert form.values("menu") == ["Export"]


@pytest.mark.parametrize("profile", CLICKS)
def test_a_minimised_window_is_restored_by_the_agent_or_else_by_the_person(connect, fake, form, profile):
    agent, tool, on = clicking(connect, form, profile)
    fake.minimize(form.main)
    if profile in ("cua", "trope"):
        refusal(agent, "Ask the person to bring the window back", tool, **on("Apply"))
        fake.activate(form.main)
    else:
        follow(agent, refusal(agent, "Call ", tool, **on("Apply")))
    agent(tool, **on("Apply"))
    assert form.values("clicked") == ["Apply"]


@pytest.mark.parametrize(
    ("profile", "argument"),
    [
        ("cua", "delivery_mode"),
        ("trope", "delivery_mode"),
        ("parallel", "delivery"),
        ("winpilot", "delivery"),
    ],
)
def test_the_foreground_is_asked_for_by_the_argument_in_the_hint(connect, fake, profile, argument):
    game = Form(fake, toolkit="actions_only")
    App(fake, "writer").open("Thesis", Rect(700, 30, 300, 300))
    agent, at = connect(profile=profile), PAD | {"window": game.title}
    refusal(agent, f'with {argument}="foreground"', "click", **at)
    agent("click", **at, **{argument: "foreground"})
    assert len(game.take("release")) == 1


def test_vela_s_hints_keep_to_its_eight_tools(connect, fake, form):
    agent = connect(profile="vela")
    refusal(agent, "velacu_list, then velacu_bind", "velacu_capture")
    refusal(agent, "ask the person to open", "velacu_bind", query="Nonesuch")
    agent("velacu_bind", window_id=agent("velacu_list")["windows"][0]["window_id"])
    form.ask()
    follow(agent, refusal(agent, "velacu_bind(", "velacu_click", x=1, y=9))
    agent("velacu_key", key="enter")
    assert form.values("response") == [""]
    agent("velacu_bind", query=Form(fake, "game", "actions_only", "Game").title)
    fake.activate(form.main)
    refusal(agent, "private desktop", "velacu_click", x=1, y=9)


def test_trope_s_hints_lead_to_a_child_session(connect):
    agent = connect(profile="trope")
    agent("set_recording", enabled=True, output_dir="run")
    follow(agent, refusal(agent, "Call ", "set_recording", enabled=True, output_dir="other"))
    agent("set_recording", enabled=True, output_dir="other")
    refusal(agent, "set_recording with enabled=false", "child_session_start")
    agent("set_recording", enabled=False)
    refusal(agent, 'child_session_start on Linux, or use delivery_mode="', "appbroadcast_input_probe")
    assert agent("child_session_start")["running"]


def test_with_no_focus_a_listed_window_is_named(connect, fake, form):
    agent, fake.focused = connect(profile="parallel"), None
    refusal(agent, "from list_windows", "click_element", name="Apply")
    agent("click_element", name="Apply", window=agent("list_windows")["windows"][0]["window_id"])
    assert form.values("clicked") == ["Apply"]


@pytest.mark.parametrize(
    ("profile", "start", "tool", "trace"),
    [("cua", "output_dir", "replay_trajectory", "dir"), ("winpilot", "name", "replay_workflow", "path")],
)
def test_a_replay_that_stopped_goes_on_from_the_step(connect, form, profile, start, tool, trace):
    agent, click, on = clicking(connect, form, profile, tools="all")
    agent("start_recording", **{start: "run"})
    agent(click, **on("Apply"))
    agent(click, **on("Row 2"))
    agent("stop_recording")
    form["Row 2"].states.add("disabled")
    form.journal.clear()
    error = refusal(agent, "go on with from_step", tool, **{trace: "run"})
    form["Row 2"].states.discard("disabled")
    agent(tool, **{trace: "run"}, from_step=error["failed_step"])
    assert form.values("clicked") == ["Apply", "Row 2"]


@pytest.mark.parametrize(
    ("hint", "left"),
    [
        ('Try again, or type with method="paste".', "Try again."),
        ('Fill each field with its own call. Or pass method="paste".', "Fill each field with its own call."),
        ('Pass method="paste".', "These tools have no other way. Ask the person to do this step."),
    ],
)
def test_advice_to_pass_what_the_tool_does_not_take_is_left_out(hint, left):
    vela = vocabulary_of("vela")
    assert vela.reword(hint, vela.offered["velacu_type"]) == left


def test_a_full_stop_in_a_quoted_name_ends_no_sentence():
    hint = 'Call pick(value="St. Ives"). Then go on.'
    assert reworded(hint, {r"pick\(.*\)": "choose"}) == "Call choose. Then go on."


def test_a_picture_that_is_gone_or_cannot_be_kept_is_taken_again(connect, form, home):
    cua, winpilot = connect(profile="cua", tools="all"), connect(profile="winpilot")
    refusal(cua, "Call get_window_state", "parse_visual_regions", capture_id="old")
    assert cua("parse_visual_regions", capture_id=cua("get_window_state", **place(form))["capture_id"])[
        "regions"
    ]
    home.mkdir(exist_ok=True)
    (home / "captures").touch()
    refusal(winpilot, "make it writable", "capture_screen")
    (home / "captures").unlink()
    assert not winpilot.raw("capture_screen").is_error
    assert any((home / "captures").iterdir())


def test_a_native_tool_that_a_hint_names_is_added_as_the_hint_says(connect, form):
    agent, here = connect(profile="vela", tools="default,click"), {"window": form.window}
    refusal(agent, "must first add element_action", "click", **here, target="text=Blue")
    agent = connect(profile="vela", tools="default,click,element_action")
    follow(agent, refusal(agent, "element_action(", "click", **here, target="text=Blue"))
    assert form.last("colour") == "Blue"


def test_with_no_child_session_a_game_is_clicked_in_the_foreground(connect, fake, monkeypatch):
    monkeypatch.setattr(trope, "sys", SimpleNamespace(platform="win32"))
    game, agent = Form(fake, toolkit="actions_only"), connect(profile="trope")
    App(fake, "writer").open("Thesis", Rect(700, 30, 300, 300))
    refusal(agent, 'Use delivery_mode="foreground"', "child_session_start")
    agent("click", **PAD, window=game.title, delivery_mode="foreground")
    assert len(game.take("release")) == 1


def test_a_model_is_loaded_once_the_person_has_written_the_entry_in_the_hint(connect, tmp_path):
    red_finder(model := tmp_path / "red.onnx", "v8")
    picture().save(tmp_path / "a.png")
    call = {"provider": "YOLO", "model_path": str(model), "image_path": str(tmp_path / "a.png")}
    hint = refusal(connect(profile="winpilot"), "detector_models", "detect_objects", **call)["hint"]
    agent = connect(profile="winpilot", detector_models=re.search(r"(\w+=)PATH", hint)[1] + str(model))
    assert "stop sign" in str(agent("detect_objects", **call)["objects"])


def test_the_work_of_a_tool_that_cua_s_profile_lacks_is_done_as_its_hint_says(connect, fake, form, cover):
    agent, at = connect(profile="cua", tools="all"), place(form)
    refusal(agent, 'get_window_state with capture_mode="vision"', "screenshot")
    x, y = marker(agent.picture("get_window_state", **at, capture_mode="vision"))
    agent("click", **at, x=x, y=y)
    assert form.hit_marker()

    refusal(agent, "run_steps, with wait_for and expect", "run_script")
    locked = {"role": "button", "name": "Locked"}
    unlock = {"click": {"role": "button", "name": "Unlock"}, "expect": APPLY}
    agent("run_steps", **at, **steps(unlock, {"wait_for": locked | {"enabled": True}}, {"click": locked}))
    assert form.take("clicked") == ["Unlock", "Locked"]

    refusal(agent, "drag for each stroke", "parallel_mouse_drag")
    for across in (100, 200):
        agent("drag", **at, from_x=across, from_y=300, to_x=across, to_y=400)
    assert form.take("release", "x", "y") == [(100, 120), (200, 120)]

    refusal(agent, 'scope="desktop" or delivery_mode="foreground"', "escalate_session")
    agent("click", **at, x=x, y=y, delivery_mode="foreground")
    assert form.hit_marker()
    agent("press_key", key="a", scope="desktop")
    assert cover["Text"].text == "a"

    refusal(agent, "Call get_session.", "get_session_state")
    refusal(agent, "none is needed", "install_ffmpeg")
    agent("start_recording", output_dir="take", record_video=True)
    assert agent("get_session")["recording"] == "take"
    agent("click", **at, **APPLY)
    agent("stop_recording")
    agent("replay_trajectory", dir="take")
    assert form.take("clicked") == ["Apply"] * 2


def test_the_cursor_has_the_colour_that_the_person_has_set(connect, fake):
    refusal(connect(profile="cua"), "cursor_color and cursor_size", "set_agent_cursor_theme")
    agent = connect(profile="cua", tools="all", cursor="always", cursor_color="#123456", cursor_size=60)
    agent("move_cursor", x=600, y=500)
    ((drawn, _),) = until(lambda: list(fake.overlays.values()), "the cursor")
    assert (0x12, 0x34, 0x56, 255) in {colour for _, colour in drawn.getcolors(10**6)}
    assert drawn.height >= 60


def test_trope_finds_an_element_in_the_window_s_state(connect, form):
    agent, here = connect(profile="trope"), {"window": form.title}
    refusal(agent, "get_window_state with query", "find_element")
    agent("click", **here, element_index=index_of(agent("get_window_state", **here, query="Apply"), "Apply"))
    assert form.values("clicked") == ["Apply"]
