"""A list or menu that takes our keyboard leaves the app with the focus that it had."""

import time

import pytest

from tests.lab.desktop import until


@pytest.mark.parametrize("in_front", [False, True], ids=["covered", "in front"])
@pytest.mark.parametrize("kind", ["qt-picker", "qt6-picker"])
def test_a_path_is_typed_past_the_completions_of_a_file_dialog(kind, in_front, office, agent, tmp_path):
    folder = tmp_path.joinpath(*(f"folder {n}" for n in range(12)))
    folder.mkdir(parents=True)
    with office.covered(kind) as picker:
        if in_front:
            office.lab.activate(picker.window)
        agent("type_text", window=picker.window, text=f"{folder}/plate.dxf\n")
        picker.expect("chosen", f"{folder}/plate.dxf")
        assert not picker.events("unfocused")


@pytest.mark.parametrize("kind", ["qt", "qt6", "gtk3", "gtk4"])
def test_the_person_keeps_their_shortcuts_after_our_menu_in_their_window(kind, office, agent):
    with office.covered(kind) as app:
        office.lab.activate(app.window)
        agent("click", window=app.window, target="text=Pad", button="right")
        agent("click", window=app.window, target='role=menuitem[name="Inspect"]')
        app.expect("menu", "Inspect")
        time.sleep(0.3)  # Qt gives up its focus 100 ms after the menu has gone

        def saved():
            office.lab.run("xdotool", "key", "ctrl+s")
            return app.events("save")

        until(saved, "the person's shortcut", timeout=5)
