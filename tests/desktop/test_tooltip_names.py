"""A control with only an icon is named by its tooltip."""

from tests.lab.fixtures import SYSTEM_PYTHON

BUTTONS = """
import sys
from PyQt5 import QtWidgets
app, window = QtWidgets.QApplication(["icons"]), QtWidgets.QWidget(windowTitle="Icons")
layout = QtWidgets.QHBoxLayout(window)
for tip in sys.argv[1:]:
    layout.addWidget(QtWidgets.QToolButton(toolTip=tip))
window.show()
app.exec()
"""
NAMES = {
    "<html><head><style>p {margin: 0}</style></head><body><p>Zoom <b>in</b></p></body></html>": "Zoom in",
    "<b>Cut</b> &amp; keep<br/>Ctrl+X": "Cut & keep Ctrl+X",
    "Insert <name> if a < b": "Insert <name> if a < b",
}


def test_qt_buttons_are_named_by_the_words_of_their_tooltips(lab, agent):
    process = lab.start(SYSTEM_PYTHON, "-c", BUTTONS, *NAMES)
    try:
        window = lab.window("Icons")
        agent("wait", window=window, target="role=button")
        found = agent("find", window=window, target="role=button")["elements"]
        assert [each["name"] for each in found] == [*NAMES.values()]
    finally:
        lab.stop(process)
