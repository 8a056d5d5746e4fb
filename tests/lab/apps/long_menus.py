"""A menu and a drop-down that are taller than the screen, on GTK 3 or on Qt 5."""

from journal import OPTIONS, TITLE, note

SIZES = [f"Size {n}" for n in range(120)]
TOWNS = [f"Town {n}" for n in range(120)]


def gtk():
    import gi

    gi.require_version("Gtk", "3.0")
    from gi.repository import GLib, Gtk

    bar, menu, towns = Gtk.MenuBar(), Gtk.Menu(), Gtk.ComboBoxText()
    bar.append(Gtk.MenuItem(label="Sizes", submenu=menu))
    for name in SIZES:
        menu.append(item := Gtk.MenuItem(label=name))
        item.connect("activate", lambda chosen: note("menu", chosen.get_label()))
    menu.connect("scroll-event", lambda *_: "no-wheel" in OPTIONS)
    for name in TOWNS:
        towns.append_text(name)
    towns.set_active(0)
    towns.connect("changed", lambda _: note("town", towns.get_active_text()))
    box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
    box.add(bar)
    box.add(towns)
    Gtk.Window(title=TITLE, default_width=400, default_height=300, child=box).show_all()
    GLib.idle_add(note, "ready")
    Gtk.main()


def qt():
    from PyQt5 import QtCore, QtWidgets

    app = QtWidgets.QApplication(["menus"])
    window, towns = QtWidgets.QMainWindow(), QtWidgets.QComboBox()
    menu = window.menuBar().addMenu("Sizes")
    menu.setStyleSheet("menu-scrollable: 1")
    for name in SIZES:
        menu.addAction(name)
    menu.triggered.connect(lambda action: note("menu", action.text()))
    towns.addItems(TOWNS)
    towns.currentTextChanged.connect(lambda text: note("town", text))
    window.addToolBar("Towns").addWidget(towns)
    window.setWindowTitle(TITLE)
    window.resize(400, 300)
    window.show()
    QtCore.QTimer.singleShot(0, lambda: note("ready"))
    app.exec()


{"gtk": gtk, "qt": qt}[OPTIONS[0]]()
