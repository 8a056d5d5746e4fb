"""The exact events that each gesture posts, and what the apps make of them."""

import pytest

from tests.lab.agent import Agent
from tests.lab.desktop import eventually, until
from tests.lab.process import Server
from tests.macos.scenes import COMMAND, CONTROL, EVERYTHING, OPTION, SHIFT, Form, bundle, keys

LEFT_SHIFT, LEFT_COMMAND = SHIFT | 0x2, COMMAND | 0x8
CLICK_STATE, BUTTON = 1, 3


def pointer_events(mac):
    return [(e["kind"], e["at"], e["fields"].get(CLICK_STATE)) for e in mac.posted if "Mouse" in e["kind"]]


def assert_undisturbed(mac, receipt):
    assert (receipt["background_safe"], receipt["cursor_moved"], receipt["foreground_changed"]) == (
        True,
        False,
        False,
    )
    assert (mac.fronts, mac.pointer, mac.mail.journal) == ([], (700, 700), [])


def test_a_triple_click_is_counted_addressed_and_posted_once(mac, agent, form):
    receipt = agent("click", window=form.id, x=41, y=100, count=3, button="right")
    at = (120.5, 150)
    assert pointer_events(mac) == [
        ("MouseMoved", at, 0),
        *((f"RightMouse{way}", at, count) for count in (1, 2, 3) for way in ("Down", "Up")),
    ]
    for event in mac.posted[1:]:
        fields = event["fields"]
        assert (event["route"], event["pid"], event["local"]) == ("skylight", form.app.pid, (20.5, 50))
        assert [fields[n] for n in (BUTTON, 7, 40, 51, 91, 92)] == [1, 3, form.app.pid, *[form.id] * 3]
    assert len({event["fields"][58] for event in mac.posted}) == 1
    assert len(form.app.heard("RightMouseDown")) == 3
    assert_undisturbed(mac, receipt)


def test_only_the_target_is_told_that_it_is_active_and_then_that_it_is_not(mac, agent, form):
    agent("click", window=form.id, x=40, y=100)
    until(lambda: not form.app.awake)
    told = [record for record in mac.records if record[0] in mac.apps]
    assert told == [(form.app.pid, form.id, True), (form.app.pid, form.id, False)]


def test_a_chord_has_its_modifiers_as_events_and_as_flags_whatever_the_person_holds(mac, agent, form):
    mac.flags = OPTION
    agent("press_keys", window=form.id, keys=["cmd+shift+k", "left"])
    both, arrow = LEFT_COMMAND | LEFT_SHIFT, 1 << 21 | 1 << 23
    assert keys(mac) == [
        ("FlagsChanged", 55, LEFT_COMMAND, None),
        ("FlagsChanged", 56, both, None),
        ("KeyDown", 40, both, None),
        ("KeyUp", 40, both, None),
        ("FlagsChanged", 56, LEFT_COMMAND, None),
        ("FlagsChanged", 55, 0, None),
        ("KeyDown", 123, arrow, None),
        ("KeyUp", 123, arrow, None),
    ]


def test_text_has_real_key_codes_and_a_surrogate_pair_stays_whole(mac, agent, form):
    receipt = agent(
        "type_text", window=form.id, target='role=textbox[name="Name"]', text="qA🙂", method="keys"
    )
    assert [event for event in keys(mac) if event[0] == "KeyDown"] == [
        ("KeyDown", 12, 0, "q"),
        ("KeyDown", 0, LEFT_SHIFT, "A"),
        ("KeyDown", 0, 0, "🙂"),
    ]
    assert (form.field.facts["AXValue"], receipt["effect"]) == ("qA🙂", "confirmed")
    assert_undisturbed(mac, receipt)


@pytest.mark.parametrize(
    ("layout", "chord", "codes"),
    [
        ("french", "cmd+a", [55, 12]),
        ("french", "1", [56, 18]),
        ("french", "KeyQ", [12]),
        ("russian", "cmd+c", [55, 8]),
        ("russian", "ctrl+c", [59, 8]),
        ("russian", "ф", [0]),
    ],
)
def test_keys_follow_a_layout_that_was_chosen_after_the_start(mac, agent, form, layout, chord, codes):
    mac.layout, form.app.edit_menu.children = layout, []
    agent("press_keys", window=form.id, keys=[chord])
    assert [event[1] for event in keys(mac)] == codes + codes[::-1]


def test_a_key_that_a_mac_lacks_is_refused_before_any_is_sent(mac, agent, form):
    agent.refusal("unsupported_action", "press_keys", window=form.id, keys=["a", "printscreen"])
    assert mac.posted == []


def test_the_wheel_turns_three_lines_a_notch_at_the_point(mac, agent, form):
    agent("scroll", window=form.id, x=40, y=100, direction="down", amount=2)
    agent("scroll", window=form.id, x=40, y=100, direction="left", amount=1)
    turns = [(facts["lines"], facts["at"]) for _, facts in form.app.heard("ScrollWheel")]
    assert turns == [((0, -3), (20, 50)), ((0, -3), (20, 50)), ((3, 0), (20, 50))]


def test_keys_go_to_the_named_window_of_an_app_that_has_two(mac, agent, form):
    other = form.app.open("Other")
    other.responder = other.add("AXTextArea", (0, 30, 100, 100)).number
    agent("press_keys", window=form.id, keys=["x"])
    assert [(what, element) for what, element, _ in form.app.journal] == [
        ("KeyDown", form.pad),
        ("KeyUp", form.pad),
    ]


def test_in_the_app_that_the_person_is_using_only_actions_are_sent(mac, agent, form):
    form.app.open("Theirs")
    mac.front = form.app.pid
    agent.refusal("background_unavailable", "press_keys", window=form.id, keys=["x"])
    assert agent("click", window=form.id, target="text=Go")["route"] == "ax.action"
    typing = {"window": form.id, "target": 'role=textbox[name="Name"]', "text": "hi"}
    agent.refusal("background_unavailable", "type_text", **typing)  # the app would not hear of the write
    form.window.responder = form.field.number
    assert agent("type_text", **typing)["route"] == "ax.edit"
    assert (mac.posted, form.field.facts["AXValue"], len(form.app.heard("pressed"))) == ([], "hi", 1)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("drag", {"x": 20, "y": 100, "to_x": 90, "to_y": 100}),
        ("move_pointer", {"dx": 30, "dy": 0}),
        (
            "run_timeline",
            {
                "steps": [
                    {"action": "down", "button": "left"},
                    {"action": "move", "at_ms": 5, "x": 9, "y": 99},
                ]
            },
        ),
    ],
)
def test_input_that_would_be_dropped_in_the_background_is_refused(mac, agent, form, tool, arguments):
    agent.refusal("background_unavailable", tool, window=form.id, **arguments)
    assert mac.posted == []


def test_a_hosted_pane_takes_only_foreground_input_and_all_is_given_back(mac, agent, form):
    pane = mac.app("Pane", bundle="/System/Library/ExtensionKit/Extensions/Sound.appex", policy=2).open("")
    pane.click_through = True
    assert (
        "Another process"
        in agent.refusal("background_unavailable", "click", window=form.id, x=40, y=100)["message"]
    )
    receipt = agent("click", window=form.id, x=40, y=100, delivery="foreground")
    assert [(event["route"], event["kind"]) for event in mac.posted] == [
        ("hid", kind) for kind in ("MouseMoved", "LeftMouseDown", "LeftMouseUp")
    ]
    assert (len(form.app.heard("LeftMouseDown")), mac.fronts) == (1, [form.app.pid, mac.mail.pid])
    assert (mac.pointer, mac.windows[0].title) == ((700, 700), "Inbox")
    assert (receipt["background_safe"], receipt["cursor_moved"], receipt["foreground_changed"]) == (
        False,
        True,
        True,
    )
    assert "gets their app and pointer back" in receipt["warnings"][0]


def test_relative_motion_keeps_its_deltas_at_the_edge_while_a_key_is_held(mac, agent, form):
    mac.pointer = (1430.0, 10.0)
    steps = [
        {"action": "hold", "keys": ["shift"], "duration_ms": 60},
        {"action": "move_by", "at_ms": 10, "dx": 300, "dy": 40, "duration_ms": 30},
    ]
    agent("run_timeline", steps=steps)
    moves = [event for event in mac.posted if event["kind"] == "MouseMoved"]
    assert [sum(event["fields"][axis] for event in moves) for axis in (4, 5)] == [300, 40]
    assert {event["flags"] for event in moves} == {LEFT_SHIFT}
    assert (mac.pointer[0] < 1440, mac.pointer[1], mac.flags) == (True, 30, 0)


def test_a_foreground_drag_posts_dragged_events(mac, agent, form):
    agent("drag", window=form.id, x=20, y=100, to_x=300, to_y=100, delivery="foreground")
    kinds = [kind for kind, _, _ in pointer_events(mac)]
    assert (kinds[:2], set(kinds[2:-1]), kinds[-1]) == (
        ["MouseMoved", "LeftMouseDown"],
        {"LeftMouseDragged"},
        "LeftMouseUp",
    )


def test_a_foreground_click_under_a_floating_window_is_not_sent(mac, agent, form):
    mac.app("Notes").open("Sticky", (110, 140, 60, 60), level=3)
    agent.refusal("focus_lost", "click", True, window=form.id, x=40, y=100, delivery="foreground")
    assert ([event["kind"] for event in mac.posted], mac.front) == (["MouseMoved"], mac.mail.pid)


def test_foreground_input_waits_for_the_person_and_stops_when_they_resume(mac, agent, form):
    mac.flags = SHIFT
    agent("configure", pause_timeout_ms=50)
    agent.refusal("person_active", "press_keys", window=form.id, keys=["w"], delivery="foreground")
    agent("configure", pause_timeout_ms=5000)
    mac.flags = 0
    agent("hold", window=form.id, keys=["w"], delivery="foreground", lease_ms=120_000)
    mac.person("KeyDown", {9: 7})
    eventually(lambda: [event[:2] for event in keys(mac)], [("KeyDown", 13), ("KeyUp", 13)])
    eventually(lambda: mac.front, mac.mail.pid)


def test_a_front_app_without_a_window_gets_the_front_back(mac, agent, form):
    mac.front = (finder := mac.app("Finder")).pid
    agent("click", window=form.id, x=40, y=100, delivery="foreground")
    assert mac.fronts == [form.app.pid, finder.pid]


def test_an_app_whose_last_window_has_gone_is_told_that_it_is_not_active(mac, agent, form):
    agent("hold", window=form.id, keys=["shift"], lease_ms=120_000)
    with mac.lock:
        mac.windows.remove(form.window)
    agent("release")
    until(lambda: not form.app.awake)


def test_a_release_leaves_the_pointer_where_the_person_has_moved_it(mac, agent, form):
    agent("hold", window=form.id, buttons=["left"], x=40, y=100, delivery="foreground", lease_ms=120_000)
    mac.person("LeftMouseDragged", at=(600.0, 400.0))
    eventually(lambda: (mac.buttons, mac.front), (set(), mac.mail.pid))
    assert mac.pointer == (600, 400)


def test_an_app_that_takes_the_front_is_sent_back_and_the_receipt_says_so(mac, agent, form):
    form.button.does = lambda: mac.activate(0, form.app.pid, 0)
    receipt = agent("click", window=form.id, target="text=Go")
    assert (mac.front, receipt["foreground_changed"], receipt["background_safe"]) == (
        mac.mail.pid,
        True,
        False,
    )


def test_pasting_keeps_every_item_and_type_of_the_clipboard(mac, agent, form):
    before = [
        {"public.png": b"\x89PNG", "NSPasteboardTypeString": b"mine"},
        {"public.file-url": b"file:///a"},
    ]
    mac.pasteboard = [dict(item) for item in before]
    receipt = agent(
        "type_text", window=form.id, target='role=textbox[name="Notes"]', text="粘贴", method="paste"
    )
    assert (form.notes.facts["AXValue"], receipt["effect"], mac.pasteboard) == ("粘贴", "confirmed", before)


def test_what_the_person_copies_during_a_paste_wins(mac, agent, form):
    def copy():
        mac.pasted()
        mac.clear_pasteboard(0)
        mac.pasteboard = [{"NSPasteboardTypeString": b"newer"}]

    form.app.shortcuts["v", 0].does = copy
    agent("type_text", window=form.id, text="x", method="paste")
    assert mac.pasteboard == [{"NSPasteboardTypeString": b"newer"}]


def test_nothing_is_typed_at_a_locked_screen(mac, agent, form):
    mac.session["CGSSessionScreenIsLocked"] = True
    agent.refusal("desktop_locked", "type_text", text="secret", method="keys")
    agent.refusal("desktop_locked", "screenshot")
    assert mac.posted == []


def test_public_apis_are_the_fallback_when_private_ones_are_missing(other_mac):
    mac, form = other_mac, Form(other_mac)
    mac.lacks = (
        *(
            "SLEventPostToPid",
            "SLPSPostEventRecordTo",
            "_SLPSGetFrontProcess",
            "_SLPSSetFrontProcessWithOptions",
        ),
        *(
            "CGEventSetWindowLocation",
            "_AXUIElementGetWindow",
            "SLSMainConnectionID",
            "SLSHWCaptureWindowList",
        ),
        "responsibility_get_pid_responsible_for_pid",
    )
    with Agent(mac.env, *EVERYTHING) as agent:
        assert agent("press_keys", window=form.id, keys=["x"])["route"] == "macos.process"
        assert [event["route"] for event in mac.posted] == ["public", "public"]
        agent.refusal("background_unavailable", "click", window=form.id, x=40, y=100)
        assert 'button "Go"' in agent("snapshot", window=form.id)
        agent("click", window=form.id, x=40, y=100, delivery="foreground")
    assert (len(form.app.heard("LeftMouseDown")), mac.front) == (1, mac.mail.pid)


@pytest.mark.parametrize("how", ["SIGKILL", "input"])
def test_keys_buttons_focus_and_pointer_come_back_when_a_process_is_killed(other_mac, how):
    mac, form = other_mac, Form(other_mac)
    with Server(mac.env) as server:
        hold = {"keys": ["shift"], "buttons": ["left"], "x": 40, "y": 100, "lease_ms": 120_000}
        assert server("hold", window=form.id, delivery="foreground", **hold)["ok"]
        assert (mac.flags, mac.buttons, mac.front) == (LEFT_SHIFT, {0}, form.app.pid)
        (hands,) = [
            each for each in server.family() if "deskhand.backends.macos.input_process" in each.cmdline()
        ]
        (hands if how == "input" else server.process).kill()
        eventually(
            lambda: (mac.flags, mac.buttons, mac.front, mac.pointer), (0, set(), mac.mail.pid, (700, 700))
        )


def test_the_persons_chord_stops_the_agent_even_after_macos_switched_the_tap_off(other_mac):
    mac, form = other_mac, Form(other_mac)
    with Agent(mac.env, *EVERYTHING) as agent:
        agent("hold", window=form.id, keys=["w"], lease_ms=120_000)
        with mac.lock:
            ((listener, _),) = mac.tapping.items()
            mac.tapping[listener] = False
            mac.send(listener, "tap", {"kind": "TapDisabledByTimeout"})
        until(lambda: mac.tapping[listener])
        flags = 0
        for code, bits in ((59, CONTROL | 0x1), (58, OPTION | 0x20), (56, LEFT_SHIFT)):
            mac.person("FlagsChanged", {9: code}, flags := flags | bits)
        mac.person("KeyDown", {9: 53}, flags)
        until(lambda: form.app.heard("KeyUp"))
        agent.refusal("stopped", "press_keys", window=form.id, keys=["x"])


def test_app_lists_match_an_app_in_any_language_under_an_overlay_and_in_the_menu_bar(other_mac):
    mac = other_mac
    for shown, name, identifier in (
        ("钥匙串访问", "Renamed", "com.apple.keychainaccess"),
        ("备忘录", "Notes", "com.apple.Notes"),
        ("日历", "Calendar", "com.apple.iCal"),
        ("文本编辑", "TextEdit", "com.apple.TextEdit"),
    ):
        Form(mac, shown, identifier=identifier, bundle=bundle(mac, name, identifier))
    with Agent(mac.env | {"DESKHAND_DENY_APPS": "Mail,备忘录,com.apple.iCal"}) as agent:
        assert {window["app"] for window in agent("list_windows")["windows"]} == {"TextEdit"}
        agent.refusal("app_denied", "launch_app", name="Calendar")
        mac.app("Dimmer").open("Veil", (0, 0, 1440, 900), level=3).click_through = True
        agent.refusal("app_denied", "click", x=300, y=300)
        mac.windows = []
        mac.app("1Password", policy=1).open("Quick Access", (200, 200, 400, 400), level=25)
        picture = agent.picture()
        inside, outside = ((round(picture.width * at / 1440),) * 2 for at in (400, 100))
        assert picture.getpixel(inside) == (0, 0, 0) != picture.getpixel(outside)
        agent.refusal("app_denied", "click", x=300, y=300)
        agent.refusal("app_denied", "drag", x=50, y=50, to_x=300, to_y=300)
        steps = [{"action": "click", "x": spot, "y": spot, "at_ms": spot} for spot in (50, 300)]
        agent.refusal("app_denied", "run_timeline", steps=steps)
    assert (mac.posted, mac.launches) == ([], [])


@pytest.mark.parametrize(
    ("layout", "method", "arrives"),
    [("us", "SCIM.ITABC", False), ("us", "Kotoeri.Roman", True), ("russian", None, True)],
)
def test_text_that_an_input_method_would_take_is_refused(mac, agent, form, layout, method, arrives):
    mac.layout, mac.input_method = layout, method
    typing = {"window": form.id, "text": "ni", "method": "keys"}
    if arrives:
        agent("type_text", **typing)
    else:
        assert 'method="paste"' in agent.refusal("unsupported_action", "type_text", **typing)["hint"]
    assert [facts["text"] for _, facts in form.app.heard("KeyDown")] == (["n", "i"] if arrives else [])


@pytest.mark.parametrize("delivery", ["background", "foreground"])
def test_typing_stops_when_another_window_of_the_app_takes_the_keys(mac, agent, form, delivery):
    def open_another(facts):
        if facts["kind"] == "KeyUp":
            form.app.open("Alert")

    form.pad.take_key = open_another
    error = agent.refusal("focus_lost", "type_text", True, window=form.id, text="a" * 200, delivery=delivery)
    assert error["characters_sent"] < 50


@pytest.mark.parametrize("delivery", ["background", "foreground"])
def test_a_choice_whose_menu_closes_as_the_pointer_comes_is_not_clicked(
    mac, agent, form, monkeypatch, delivery
):
    box = form.window.add("AXPopUpButton", (20, 20, 100, 20), AXTitle="Size")
    menu = form.app.open("", (120, 150, 100, 60), role="AXMenu", parent=box, level=101)
    menu.add("AXMenuItem", (0, 5, 100, 50), AXTitle="Large")

    def post(*arguments, post=mac.post):
        if menu.shown:
            menu.close()
            form.app.key = form.window
        return post(*arguments)

    monkeypatch.setattr(mac, "post", post)
    choice = {"window": form.id, "target": "text=Large", "count": 2, "delivery": delivery}
    agent.refusal("stale_ref", "click", True, **choice)
    assert [event["kind"] for event in mac.posted] == ["MouseMoved"]


def test_a_button_that_goes_before_it_is_pressed_gets_no_click_on_what_was_beneath(mac, agent, form):
    def vanish():
        del mac.elements[form.button.number]
        return []

    ref = agent.one(form.id, "text=Go")["ref"]
    form.button.actions = vanish
    agent.refusal("stale_ref", "click", window=form.id, target=ref)
    assert mac.posted == []


def test_a_catalyst_field_gets_keys_since_it_ignores_a_write(mac, agent):
    form = Form(mac, bundle=bundle(mac, "Chat", "com.example.Chat", UIDeviceFamily=[2, 6]))
    typing = {"window": form.id, "target": 'role=textbox[name="Notes"]', "text": "hi"}
    assert agent("type_text", dry_run=True, **typing)["route"] == "macos.skylight"
    agent("type_text", **typing)
    assert form.notes.facts["AXValue"] == "hi"


def test_a_clipboard_that_macos_would_ask_about_is_left_unread_and_unchanged(mac, agent, form):
    mac.pasteboard, mac.pasteboard_access = [{"NSPasteboardTypeString": b"mine"}], 1
    mac.copies += 1
    agent("click", window=form.id, x=40, y=100)
    form.window.responder = form.notes.number
    error = agent.raw("type_text", window=form.id, text="x", method="paste").content[0].text
    assert ("Paste from Other Apps" in error, mac.pasteboard) == (True, [{"NSPasteboardTypeString": b"mine"}])
