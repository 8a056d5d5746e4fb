"""Starts the fixture apps and reads their journals, which tests trust instead of receipts."""

import contextlib
import http.server
import itertools
import json
import os
import subprocess
import threading
import time
from pathlib import Path

import psutil

from tests.lab.desktop import eventually, until

APPS = Path(__file__).parent / "apps"
SYSTEM_PYTHON = "/usr/bin/python3"
SCRIPTS = {
    "gtk3": ("gtk_form.py", "3"),
    "gtk4": ("gtk_form.py", "4"),
    "qt": ("qt_form.py", "5"),
    "qt6": ("qt_form.py", "6"),
    "qt-picker": ("qt_picker.py", "5"),
    "qt6-picker": ("qt_picker.py", "6"),
    "tk": ("tk_form.py",),
    "person": ("person.py",),
    "gtk3-lists": ("lists.py", "gtk"),
    "qt-lists": ("lists.py", "qt"),
    "gtk3-menus": ("long_menus.py", "gtk"),
    "qt-menus": ("long_menus.py", "qt"),
    "gtk3-suggesting": ("suggesting.py", "gtk"),
    "qt-suggesting": ("suggesting.py", "qt"),
    **{f"{kit}-floaters": ("floaters.py", kit) for kit in ("gtk3", "gtk4", "qt5", "qt6")},
    "qt-dates": ("dates.py", "qt", "5"),
    "qt6-dates": ("dates.py", "qt", "6"),
    "gtk3-dates": ("dates.py", "gtk", "3"),
    "gtk4-dates": ("dates.py", "gtk", "4"),
    "qt-table": ("qt_table.py",),
    "gtk3-prose": ("prose.py", "gtk", "3"),
    "gtk4-prose": ("prose.py", "gtk", "4"),
    "qt-prose": ("prose.py", "qt", "5"),
    "qt6-prose": ("prose.py", "qt", "6"),
    "crowd": ("crowd.py",),
    "handlers": ("handlers.py",),
}
READY = """<script>
requestAnimationFrame(() => fetch("/", {method: "POST", body: '{"event": "ready"}\\n'}));
</script>"""
"""Append this to a test's own page, so that it reports when it is ready."""
_numbers = itertools.count(1)


def chromium_command(profile, url):
    quiet = [
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]
    quiet += ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    root = ["--no-sandbox", "--test-type"] if os.geteuid() == 0 else []
    return ["chromium", *quiet, *root, "--force-renderer-accessibility", f"--user-data-dir={profile}", url]


def firefox_command(profile, url):
    settings = {
        "network.dns.disabled": True,
        "browser.aboutwelcome.enabled": False,
        "browser.preonboarding.enabled": False,
        "browser.shell.checkDefaultBrowser": False,
        "datareporting.policy.dataSubmissionEnabled": False,
        "toolkit.telemetry.reportingpolicy.firstRun": False,
    }
    profile.mkdir()
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in settings.items())
    (profile / "user.js").write_text("".join(lines))
    return ["firefox-esr", "--no-remote", "--profile", profile, "--width", "800", "--height", "640", url]


def gtk4_minor():
    code = (
        "import gi; gi.require_version('Gtk', '4.0'); from gi.repository import Gtk; print(Gtk.MINOR_VERSION)"
    )
    return int(subprocess.check_output([SYSTEM_PYTHON, "-c", code], env={}))


class App:
    """Each fixture has a text field, a few controls and a pad, and logs every event that they get."""

    def __init__(self, lab, kind, *options, env=None, page=None):
        self.lab, self.kind = lab, kind
        self.title = f"{kind} fixture {next(_numbers)}."
        self.journal = lab.folder / f"{self.title}jsonl"
        self.journal.touch()
        self._server = None
        if kind == "chromium":
            url = self._serve(page)
            command = [*chromium_command(lab.folder / self.title, f"--app={url}"), "--window-size=700,560"]
        elif kind == "firefox":
            command = firefox_command(lab.folder / self.title, self._serve(page))
        elif kind == "xterm":
            inner = [SYSTEM_PYTHON, APPS / "terminal.py", self.title, self.journal]
            command = ["xterm", "-u8", "-T", self.title, "-geometry", "90x36", "-e", *inner]
        else:
            command = self.command(kind, self.title, self.journal)
        self.process = lab.start(*command, *options, env=env)
        self.window = lab.window(self.title)
        self.version = until(lambda: self.events("ready"), f"{self.title} to be ready", 60)[0].get("value")

    @staticmethod
    def command(kind, title, journal):
        script, *version = SCRIPTS[kind]
        return [SYSTEM_PYTHON, str(APPS / script), title, str(journal), *version]

    def _serve(self, page):
        app, page = self, page or (APPS / "form.html").read_text()

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(200)
                self.send_header("Content-Type", "text/html; charset=utf-8")
                self.end_headers()
                self.wfile.write(page.replace("TITLE", app.title).encode())

            def do_POST(self):
                with app.journal.open("ab") as journal:
                    journal.write(self.rfile.read(int(self.headers["Content-Length"])))
                self.send_response(204)
                self.end_headers()

            def log_message(self, *_):
                pass

        self._server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return f"http://127.0.0.1:{self._server.server_port}/"

    def events(self, *kinds):
        lines = self.journal.read_text().split("\n")[:-1]
        return [event for event in map(json.loads, lines) if not kinds or event["event"] in kinds]

    def last(self, kind, field="value"):
        events = self.events(kind)
        return events[-1][field] if events else None

    def expect(self, kind, value, field="value"):
        eventually(lambda: self.last(kind, field), value)

    def _busy(self):
        """Whether a thread of the app, or of the X server, which may have events for it, is runnable."""
        with contextlib.suppress(psutil.Error, OSError):
            family = psutil.Process(self.process.pid).children(recursive=True)
            return any(
                (thread / "stat").read_text().rpartition(") ")[2][0] in "RD"
                for process in (self.lab.server, self.process, *family)
                for thread in Path(f"/proc/{process.pid}/task").iterdir()
            )
        return False

    def clear(self):
        """Empties the journal once the app is idle, so that a late event is not counted for the next step."""
        idle_polls, deadline = 0, time.monotonic() + 3
        while idle_polls < 2 and time.monotonic() < deadline:
            idle_polls = 0 if self._busy() else idle_polls + 1
            time.sleep(0.003)
        self.journal.write_text("")

    def close(self):
        self.lab.stop(self.process)
        if self._server:
            self._server.shutdown()
            self._server.server_close()
        with contextlib.suppress(AssertionError):
            until(lambda: self.window not in self.lab.stacking(), timeout=3)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
