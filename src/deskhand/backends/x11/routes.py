"""Routes, quirks and capabilities on X11. `tests/desktop/test_routes.py` runs the cells."""

from dataclasses import replace

from deskhand.ports.capabilities import POWER_CHORDS, Capabilities, Quirks
from deskhand.ports.routes import ANY, IN_BACKGROUND, POINTER_AND_KEYS, Route, Row

SEAT = Route("x11.seat", "devices")
SEAT_AND_SENT = Route("x11.seat+sent", "devices")
SENT = Route("x11.sent", "devices")
FOREGROUND = Route("x11.foreground", "devices", background=False)
PRIVATE = Route("x11.private", "devices", background=False)
ACTION = Route("atspi.action", "action")
EDIT = Route("atspi.edit", "edit")

MANAGERS = "openbox metacity mutter xfwm4 kwin"

_ROWS = (
    Row(ANY, ANY, "status-item", "invoke menu", (Route("dbus.tray", "action"),)),
    Row(ANY, ANY, ANY, "value", (Route("atspi.value", "value"),)),
    Row(ANY, ANY, ANY, "caret", (Route("atspi.caret", "select"),)),
    Row(ANY, ANY, ANY, "reveal", (Route("atspi.scroll", "reveal"),)),
    Row(ANY, ANY, "gtk3 gtk4 chromium libreoffice", "select", (Route("atspi.select", "select"),)),
    # Editing needs no key codes, so it leaves the keymap alone, and no input method can swallow it.
    Row(f"{IN_BACKGROUND} private", ANY, "gtk3 gtk4 qt java", "text", (EDIT,)),
    # A web page may lay something over a control, which a real click would hit.
    Row(IN_BACKGROUND, ANY, "chromium", "invoke", (ACTION,)),
    Row("private", ANY, ANY, POINTER_AND_KEYS, (PRIVATE,)),
    Row("foreground", ANY, ANY, POINTER_AND_KEYS, (FOREGROUND,)),
    Row(
        "background",
        MANAGERS,
        "gtk2 gtk3 gtk4 chromium firefox libreoffice tk xterm athena java",
        POINTER_AND_KEYS,
        (SEAT,),
    ),
    Row("background", MANAGERS, "qt", POINTER_AND_KEYS, (SEAT_AND_SENT,)),
    # These keep the focus apart for each window. Qt and Tk would send the person's keys to ours.
    Row("shared", MANAGERS, "gtk3 gtk4", POINTER_AND_KEYS, (SEAT,)),
    # Sent events never reach a window manager, so they are safe under one that we do not know.
    Row("background", ANY, "gtk3 tk", "click drag wheel keys text", (SENT,)),
    Row("background", ANY, "qt", "click drag keys text", (SENT,)),
    Row("background", ANY, "chromium", "click keys text", (SENT,)),
    # Last, because a GTK 3 dialog that an action opens leaves the app's tree unreadable until it closes.
    Row(ANY, ANY, ANY, "invoke", (ACTION,)),
    Row(IN_BACKGROUND, ANY, ANY, "text", (EDIT,)),
)
_CONSOLES = " ".join(f"ctrl+alt+f{n} XF86Switch_VT_{n}" for n in range(1, 13))

_QUIRKS = Quirks(
    treeless=("gtk2", "tk", "xterm", "athena", "unknown"),
    dormant=("chromium", "firefox"),
    late_buttons=("gtk2", "gtk3", "gtk4", "libreoffice", "chromium", "firefox"),  # all have GTK's dialogs
    refusals=(("status-item", 'This tray icon takes a plain click, and element_action(action="menu").'),),
    silent_line_edits=("qt",),  # QLineEdit emits textChanged, but not textEdited
    silent_numbers=("chromium", "firefox"),
    blind_paste=("chromium", "firefox", "qt", "tk", "java"),
    explicit_cell_editors=("gtk3",),
    word_processors=("libreoffice",),
    unmarked_groups=("libreoffice",),
    spreadsheets=("gnumeric",),
    copied_sheets=("gnumeric",),
    unmarked_multiple_choice=("gtk3", "gtk4", "qt"),
    terminals=("xterm",),
    no_paste_key=("xterm",),
    inner_menus=("java",),
    scrolling_menus=("gtk3", "qt", "libreoffice"),
    menu_drop_downs=("gtk3",),
    modal_suggestions=("gtk3", "qt"),
    bmp_keys=("java",),
    select_all={"tk": ("Control_L", "slash")},  # its Ctrl+A means Home
)

CAPABILITIES = Capabilities(
    _ROWS,
    quirks=_QUIRKS,
    system_chords={
        "dangerous": f"{POWER_CHORDS} {_CONSOLES} ctrl+alt+backspace Terminate_Server alt+print Sys_Req"
        " super+l",
        "full_control": "ctrl+alt+escape ctrl+super+escape",
    },
    private_desktops=True,
)

# XTEST does not reach the compositor's devices.
XWAYLAND = replace(
    CAPABILITIES, partial_view="A Wayland desktop takes no foreground input from an X11 client."
)
