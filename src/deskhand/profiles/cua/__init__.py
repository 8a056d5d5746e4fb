"""cua-driver: the snapshot and act loop, by element_index or element_token."""

from dataclasses import replace

from deskhand.profiles import hints, indexed
from deskhand.profiles.cua import batching, browsing, checking, desktop, holding, sessions
from deskhand.profiles.indexed.aiming import ProfileState
from deskhand.tools.toolbox import Vocabulary

# The rest take the person's focus, lose work, or are seldom needed.
_CORE = """
list_apps list_windows launch_app get_window_state get_desktop_state zoom verify_state get_screen_size
get_cursor_position click double_click right_click drag scroll type_text press_key hotkey set_value
invoke_menu set_window_frame run_steps check_permissions
"""
_ABSENT = {
    "screenshot": 'Call get_window_state with capture_mode="vision".',
    "run_script": "No script is run here. Call run_steps, with wait_for and expect.",
    "parallel_mouse_drag": "An agent has one pointer. Call drag for each stroke.",
    "browser_download": "Call browser_click on the link; the browser saves the file as it always does.",
    "set_agent_cursor_theme": "The person chooses it with the settings cursor_color and cursor_size.",
    "escalate_session": 'Pass scope="desktop" or delivery_mode="foreground" with the action.',
    "get_session_state": "Call get_session.",
    "install_extension": "parse_visual_regions needs none.",
    "install_ffmpeg": "A recording has pictures and no video, so none is needed.",
}
_HINTS = {
    r'element_action\(window=(\d+), action="menu", value=(".*")\)': r"invoke_menu(window_id=\1, path=[\2])",
    r'element_action\(action="menu".*?\)(; find lists the items)?': "invoke_menu",
    r'browser\(action="open"\)': "browser_prepare(allow_launch=true)",
    r'browser\(action="attach"\)': "browser_prepare()",
    r'browser\(action="attach", port=': "browser_prepare(cdp_port=",
    "pass its window in place of profile.*": "go on in its window, or use another name.",
    r'browser\(action="dialog".*?\)': "browser_dialog",
    r'browser\(action="navigate"\)': "browser_navigate",
    r'record\(action="stop"\)': "stop_recording",
    r'record\(action="start".*': "start_recording first.",
    r'browser\(action="upload", files=.*?\)': "browser_set_input_files",
    r'browser\(action="tabs"\)': "get_browser_state",
    hints.FOCUS: "bring_to_front",
    r"with manage_window\.": "with set_window_frame.",
    "call release": "call mouse_button_up",
}


def vocabulary() -> Vocabulary:
    """cua-driver's tools, with fresh per-agent state. Those outside the core are in the `extra` group."""
    memory, modules = ProfileState("[{}]", "png"), (desktop, checking, batching, holding, browsing, sessions)
    tools = (*indexed.shared_tools(memory), *(tool for each in modules for tool in each.table.tools(memory)))
    grouped = tuple(tool if tool.name in _CORE.split() else replace(tool, group="extra") for tool in tools)
    reword = hints.rewording(tools, _HINTS | indexed.HINTS, indexed.HINTS_BY_ARGUMENT)
    return Vocabulary(grouped, indexed.INSTRUCTIONS, _ABSENT, reword)
