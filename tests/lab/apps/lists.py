"""Tabs, a tree and a long list, on GTK 3 or on Qt 5."""

from journal import OPTIONS, TITLE, note

FILES = [f"file {n}" for n in range(2000)]


def gtk():
    import gi

    gi.require_versions({"Gdk": "3.0", "Gtk": "3.0"})
    from gi.repository import Gdk, GLib, Gtk

    def view(store):
        made = Gtk.TreeView(model=store)
        made.append_column(Gtk.TreeViewColumn("Name", Gtk.CellRendererText(), text=0))
        if "editable" in OPTIONS:
            made.append_column(Gtk.TreeViewColumn("Note", cells := Gtk.CellRendererText(editable=True)))
            cells.connect("edited", lambda _, __, text: note("edited", text))
        made.connect("cursor-changed", lambda _: note("chosen", store[made.get_cursor()[0]][0]))
        made.connect("row-expanded", lambda *_: note("expanded", True))
        made.connect("row-collapsed", lambda *_: note("expanded", False))
        made.set_enable_search(False)
        made.connect("key-press-event", lambda _, event: note("key", Gdk.keyval_name(event.keyval)))
        return Gtk.ScrolledWindow(child=made)

    tree, files, tabs = Gtk.TreeStore(str), Gtk.ListStore(str), Gtk.Notebook()
    tree.append(tree.append(None, ["Fruit"]), ["Apple"])
    for name in FILES:
        files.append([name])
    tabs.append_page(view(tree), Gtk.Label(label="Tree"))
    tabs.append_page(view(files), Gtk.Label(label="Files"))
    tabs.connect("switch-page", lambda _, __, number: note("tab", number))
    Gtk.Window(title=TITLE, default_width=400, default_height=300, child=tabs).show_all()
    GLib.idle_add(note, "ready")
    Gtk.main()


def qt():
    from PyQt5 import QtCore, QtWidgets

    app = QtWidgets.QApplication(["lists"])
    tree, files, tabs = QtWidgets.QTreeWidget(), QtWidgets.QListWidget(), QtWidgets.QTabWidget()
    QtWidgets.QTreeWidgetItem(QtWidgets.QTreeWidgetItem(tree, ["Fruit"]), ["Apple"])
    tree.currentItemChanged.connect(lambda item: note("chosen", item.text(0)))
    tree.expanded.connect(lambda: note("expanded", True))
    tree.collapsed.connect(lambda: note("expanded", False))
    files.addItems(FILES)
    files.currentTextChanged.connect(lambda text: note("chosen", text))
    tabs.addTab(tree, "Tree")
    tabs.addTab(files, "Files")
    tabs.currentChanged.connect(lambda number: note("tab", number))
    tabs.setWindowTitle(TITLE)
    tabs.resize(400, 300)
    tabs.show()
    QtCore.QTimer.singleShot(0, lambda: note("ready"))
    app.exec()


{"gtk": gtk, "qt": qt}[OPTIONS[0]]()
