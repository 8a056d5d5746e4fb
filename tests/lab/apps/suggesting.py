"""A dialog whose first field suggests names in a list that covers the second, on GTK 3 or on Qt 5."""

from journal import OPTIONS, TITLE, note

PAYEES = ["Corner Bakery", "Corner Garage", "Corner Pharmacy"]
TOWNS = ["Bath", "Leeds", "York"]


def gtk():
    import gi

    gi.require_version("Gtk", "3.0")
    from gi.repository import GLib, Gtk

    dialog, store = Gtk.Dialog(title=TITLE, default_width=400), Gtk.ListStore(str)
    for name in PAYEES:
        store.append([name])
    payee, memo = Gtk.Entry(completion=Gtk.EntryCompletion(model=store)), Gtk.Entry()
    payee.get_completion().set_text_column(0)
    for name, field in (("Payee", payee), ("Memo", memo)):
        field.get_accessible().set_name(name)
        dialog.get_content_area().add(field)
    dialog.get_content_area().add(town := Gtk.ComboBoxText.new_with_entry())
    town.get_child().get_accessible().set_name("Town")
    for name in TOWNS:
        town.append_text(name)
    town.connect("changed", lambda _: note("town", town.get_active_text()))
    dialog.get_content_area().add(Gtk.Label(height_request=200))
    dialog.add_button("Add", Gtk.ResponseType.OK)
    dialog.connect("response", lambda *_: note("added", [payee.get_text(), memo.get_text()]))
    dialog.show_all()
    GLib.idle_add(note, "ready")
    Gtk.main()


def qt():
    from PyQt5 import QtCore, QtWidgets

    app = QtWidgets.QApplication(["suggesting"])
    dialog = QtWidgets.QDialog(windowTitle=TITLE)
    payee, memo = (QtWidgets.QLineEdit(accessibleName=name) for name in ("Payee", "Memo"))
    payee.setCompleter(QtWidgets.QCompleter(PAYEES, payee))

    class Stubborn(QtCore.QObject):
        def eventFilter(self, _, event):
            return event.type() == event.MouseButtonPress and "stubborn" in OPTIONS

    payee.completer().popup().installEventFilter(Stubborn(app))
    add = QtWidgets.QPushButton("Add", clicked=lambda: note("added", [payee.text(), memo.text()]))
    layout = QtWidgets.QVBoxLayout(dialog)
    town = QtWidgets.QComboBox(editable=True)
    town.addItems(TOWNS)
    town.activated.connect(lambda _: note("town", town.currentText()))
    for widget in (payee, memo, town, QtWidgets.QLabel(minimumHeight=200), add):
        layout.addWidget(widget)
    dialog.show()
    QtCore.QTimer.singleShot(0, lambda: note("ready"))
    app.exec()


{"gtk": gtk, "qt": qt}[OPTIONS[0]]()
