"""Qt's own Save dialog, whose field offers completions. The app ends with it."""

import importlib

from journal import OPTIONS, TITLE, note

core, widgets = (importlib.import_module(f"PyQt{OPTIONS[0]}.Qt{part}") for part in ("Core", "Widgets"))
app = widgets.QApplication(["qt-picker"])
dialog = widgets.QFileDialog(None, TITLE)
dialog.setOption(dialog.Option.DontUseNativeDialog)
dialog.setAcceptMode(dialog.AcceptMode.AcceptSave)
field = dialog.findChild(widgets.QLineEdit)
field.textEdited.connect(lambda text: field.hasFocus() or note("unfocused", text))
dialog.fileSelected.connect(lambda path: note("chosen", path))
dialog.show()
core.QTimer.singleShot(0, lambda: note("ready"))
app.exec()
