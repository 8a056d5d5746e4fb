"""The guard's thread also receives ping replies, and replays the person's keys, so it must keep up."""

import gc
import signal
import struct
import time
import weakref
from contextlib import ExitStack, closing, contextmanager
from unittest import mock

import psutil
import pytest
import xcffib
from xcffib.xproto import CW, EventMask, GrabMode, GrabStatus, UnmapNotifyEvent

import deskhand
from deskhand.backends.linux import processes
from deskhand.backends.x11.client import protocol as x
from deskhand.backends.x11.client.display import Display, DisplayAddress
from deskhand.backends.x11.guarding.focus_guard import FocusGuard
from deskhand.backends.x11.guarding.person import Person
from deskhand.backends.x11.input.changes import Changes
from deskhand.backends.x11.input.sink import X11Sink
from deskhand.input.journal import FileJournal
from deskhand.ports.platform import WatchedApp
from tests.lab.desktop import Lab, eventually
from tests.lab.fixtures import APPS, SYSTEM_PYTHON, App


def test_a_burst_of_new_windows_is_inspected_once_however_many_events_report_it():
    with (
        closing(Lab()) as lab,
        App(lab, "tk") as theirs,
        closing(Display(DisplayAddress(lab.display))) as display,
        closing(Changes(display)) as changes,
        mock.patch.object(processes, "ancestors", return_value=[]) as asked,
    ):
        lab.activate(theirs.window)
        guard = FocusGuard(changes, Person(changes), print)
        guard.add_app(watched := WatchedApp(theirs.window, theirs.process.pid), protect=True)
        stacking = display.atom("_NET_CLIENT_LIST_STACKING")
        with App(lab, "crowd", "10", "1"):
            eventually(lambda: lab.stacking()[::-1].index(theirs.window), 10)
            for _ in range(50):
                guard.hear(struct.pack("=B3xII20x", x.PROPERTY_NOTIFY, display.root, stacking))
        guard.remove_app(watched)
    assert asked.call_count == 10


def test_a_listener_lasts_until_it_is_stopped_and_nothing_of_it_is_kept(lab, person, tmp_path):
    with (
        closing(Display(DisplayAddress(lab.display))) as display,
        closing(FileJournal(tmp_path, lab.display)) as journal,
        closing(X11Sink(display, journal, private=False)) as sink,
    ):
        heard = []
        sink.listen(heard.append, False)
        stop = sink.listen(print, False)
        stopped = weakref.ref(stop.__self__)
        stop()
        del stop
        gc.collect()
        lab.run("xdotool", "key", "F7")
        eventually(lambda: [each.event.down for each in heard], [True, False])
        assert stopped() is None


def test_a_key_is_not_lost_to_another_open_window_of_the_app_that_raises_itself(lab, person):
    app = lab.start(SYSTEM_PYTHON, APPS / "latecomer.py", "First document")
    with ExitStack() as stack:
        stack.callback(lab.stop, app)
        first = lab.window("First document")
        app.send_signal(signal.SIGUSR2)
        second = lab.window("Late window")
        eventually(lab.active, second)
        person.come_back()
        person.app.clear()
        earlier = psutil.Process().children(recursive=True)
        stack.enter_context(deskhand.Desktop(env=lab.env)).window(second).press("F7")
        started = set(psutil.Process().children()) - set(earlier)
        (guard,) = [each for each in started if "deskhand.backends.x11.input_process" in each.cmdline()]
        guard.suspend()  # as on a busy machine, the key comes before the guard can answer
        try:
            app.send_signal(signal.SIGHUP)
            eventually(lambda: person.view()["focus"] in (first, first + 1), True)
            person.tap(38)
        finally:
            guard.resume()
        eventually(person.received, "a", 10)
        eventually(lab.active, person.window)


@contextmanager
def successor_of(app, lab):
    """A client that has got the ended app's ids, with a new window."""
    with ExitStack() as stack:
        for _ in range(30):  # the server hands out its lowest free range
            stack.callback((connection := xcffib.connect(lab.display)).disconnect)
            setup = connection.get_setup()
            if setup.resource_id_base == app.window & ~setup.resource_id_mask:
                break
        else:
            pytest.fail("no connection got the app's ids")
        window = connection.generate_id()
        connection.core.CreateWindow(0, window, setup.roots[0].root, 0, 0, 50, 50, 0, 1, 0, 0, [])
        connection.flush()
        yield connection, window


def test_a_program_that_gets_the_ids_of_an_ended_app_is_left_alone(office, agent, lab):
    with office.covered("tk") as app:
        agent("press_keys", window=app.window, keys=["a"])
    with successor_of(app, lab) as (connection, window):
        time.sleep(0.2)  # the guard would act within milliseconds
        assert not list(connection.core.ListProperties(window).reply().atoms)


def test_a_menu_of_a_program_that_gets_the_ids_of_an_ended_app_keeps_its_grab(office, agent, lab):
    with office.covered("qt") as app:
        agent("hold", window=app.window, keys=["shift"])  # our devices stay with the app
    with successor_of(app, lab) as (connection, menu):
        core = connection.core
        core.ChangeWindowAttributes(menu, CW.OverrideRedirect | CW.EventMask, [1, EventMask.StructureNotify])
        core.MapWindow(menu)
        grab = core.GrabPointer(False, menu, 0, GrabMode.Async, GrabMode.Async, 0, 0, 0)
        assert grab.reply().status == GrabStatus.Success
        time.sleep(0.2)
        assert UnmapNotifyEvent not in map(type, iter(connection.poll_for_event, None))
