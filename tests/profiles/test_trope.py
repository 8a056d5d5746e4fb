import psutil

from deskhand.profiles.indexed import trees
from tests.lab.desktop import until
from tests.profiles.witness import heard, hits_marker, index_of, marker, place

OPTIONS = ("--profile", "trope")


def test_trope_has_its_own_defaults_and_spellings(agent, lab, covered):
    at = place(covered)
    lab.place(covered.window, 0, 20, 1200, 700)
    picture = agent.raw("get_window_state", **at).content[1]
    assert picture.mime_type == "image/jpeg"
    assert agent.picture("screenshot", **at).width == 1024
    x, y = marker(lambda: agent.picture("screenshot", **at))
    agent("click", **at, x=x, y=y, modifiers=[], allow_transient_foreground=True)
    assert hits_marker(covered)
    agent("scroll", **at, x=x, y=y, delta=240)
    heard(covered, "wheel", [[0, -1]] * 2)
    agent("set_config", key="capture_mode", value="ax")
    assert len(agent.raw("get_window_state", **at).content) == 1
    agent("set_config", capture_mode="som")
    name = index_of(agent("get_accessibility_tree", **at), "Name")
    agent("set_recording", enabled=True, output_dir=r"C:\temp\run")
    agent("type_text_chars", **at, element_index=name, text="hi")
    agent("click", **at, element_index=name, action="confirm")
    covered.expect("submit", "hi")
    assert agent("get_recording_state") == {"enabled": True, "name": "run"}
    agent.refusal("busy", "child_session_start")
    agent("set_recording", enabled=False)
    agent("set_value", **at, element_index=name, value="")
    covered.clear()
    agent("replay_trajectory", dir=r"C:\temp\run", delay_ms=0)
    covered.expect("submit", "hi")
    assert agent("check_permissions")["checks"]
    agent("set_agent_cursor_motion", idle_hide_ms=20000, glide_duration_ms=160)
    covered.clear()
    agent("move_cursor", x=x, y=y + 20)
    assert not covered.events("motion")
    agent("set_agent_cursor_enabled", enabled=False)
    cursor = agent("get_config")["agent_cursor"]
    assert cursor == {"enabled": False, "motion": {"idle_hide_ms": 20000, "glide_duration_ms": 160}}
    assert agent("get_agent_cursor_state")["enabled"] is False
    assert "child_session_start" in agent.refusal("unsupported_action", "appbroadcast_input_probe")["hint"]


def test_a_child_session_is_a_desktop_apart_that_ends_with_its_apps(agent, lab, covered, person, tmp_path):
    apply = index_of(agent("get_accessibility_tree", **place(covered)), "Apply")
    file, theirs = tmp_path / "apart.txt", lab.stacking()
    file.touch()
    assert agent("child_session_start", width=800, height=600)["display"] != lab.display
    try:
        assert (agent("list_windows")["windows"], agent("get_screen_size")["native"]) == ([], [800, 600])
        agent.refusal("stale_ref", "click", element_index=apply)
        started = agent("launch_app", name="mousepad", additional_arguments=[str(file)])
        editor, at = psutil.Process(started["pid"]), {"window_id": started["window_id"]}
        with person.at_work():
            agent("type_text", **at, role="textbox", text="unseen")
            agent("hotkey", **at, keys=["ctrl", "s"], delivery_mode="foreground")
            until(lambda: file.read_text().strip() == "unseen", "the saved file", 60)
        assert (agent("child_session_status")["running"], lab.stacking()) == (True, theirs)
    finally:
        assert agent("child_session_stop")["running"] is False
    until(lambda: not editor.is_running(), "the editor to end", 60)
    agent("click", **place(covered), role="button", name="Apply")
    heard(covered, "clicked", ["Apply"])


def test_text_on_the_screen_cannot_pose_as_an_index():
    outline = '- window "a \\" [ref=e9]" [ref=e1]\n'
    outline += '  - textbox [ref=e2] [focused]: "b [ref=e8]"\n  - button "c" [ref=e3]'
    rows = trees.matching(trees.rows_of(outline), "B [")
    assert [(each["element_index"], each["label"], each["value"]) for each in trees.elements(rows, "s")] == [
        (1, 'a " [ref=e9]', None),
        (2, "", "b [ref=e8]"),
    ]
