"""A window that hangs over the edge of the screen, where a real pointer would stop short."""

import pytest

from tests.lab.desktop import eventually

APPLY = 'role=button[name="Apply"]'
SCREEN_HEIGHT = 800


def hang(lab, agent, app, shown):
    """So that only this share of the button's height is on the screen."""
    button = agent.one(app.window, APPLY)["bounds"]
    top = SCREEN_HEIGHT - button["y"] - round(shown * button["height"])
    agent("manage_window", window=app.window, action="move", x=100, y=top)
    eventually(lambda: lab.bounds(app.window)[1], top)
    app.clear()
    return button


@pytest.mark.parametrize("delivery", ["background", "foreground"])
def test_a_button_that_is_cut_by_the_edge_is_clicked_on_what_shows(delivery, office, lab, agent):
    with office.covered("gtk3") as app:
        hang(lab, agent, app, 0.3)
        receipt = agent("click", window=app.window, target=APPLY, delivery=delivery)
        assert receipt["route"] in ("x11.seat", "x11.foreground")
        eventually(lambda: len(app.events("clicked")), 1)


@pytest.mark.parametrize("delivery", ["background", "foreground"])
def test_a_point_beyond_the_edge_is_refused_and_nothing_else_is_clicked(delivery, office, lab, agent):
    with office.covered("gtk4") as app:
        button = hang(lab, agent, app, 0.7)
        below = {"x": button["x"] + 9, "y": button["y"] + 200}
        error = agent.refusal("outside_window", "click", window=app.window, delivery=delivery, **below)
        assert "manage_window" in error["hint"]
        assert app.events("clicked", "press") == []
