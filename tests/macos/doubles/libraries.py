"""The C functions that pyobjc lacks. Calls go through real ctypes, with the backend's own prototypes."""

import ctypes
import itertools
import struct
from pathlib import Path

from tests.macos.doubles import core, pictures
from tests.macos.doubles.bridge import insist, mac
from tests.macos.doubles.cocoa import NSArray, NSData, on_main_thread

_addresses, _objects, _owned = itertools.count(0x7F00_0000_0000, 16), {}, set()


def address_of(thing):
    """Above 32 bits, so that a pointer that is declared as an int does not survive."""
    _objects[address := next(_addresses)] = thing
    return address


def object_at(*, c_void_p):
    return _objects[c_void_p.value]


def _copy(thing):
    _owned.add(address := address_of(thing))
    return address


def CFRelease(address):
    insist(address in _owned, "released what was not ours")
    _owned.remove(address)


def GetProcessForPID(pid, serial):
    serial.contents.low = pid
    return 0 if mac("running", pid) else -600


def GetProcessPID(serial, pid):
    pid[0] = serial.contents.low
    return 0


def GetFrontProcess(serial):
    serial.contents.low = mac("get", "front")
    return 0


_SLPSGetFrontProcess = GetFrontProcess


def _SLPSSetFrontProcessWithOptions(serial, window, _options):
    mac("activate", serial.contents.low, window)
    return 0


def SLPSPostEventRecordTo(serial, record):
    data = bytes(record[:0xF8])
    pid, (window,) = serial.contents.low, struct.unpack_from("<I", data, 0x3C)
    if data[8] == 0x0D:
        insist(data[4] == 0xF8 and data[0x8A] in (1, 2), "no activation record")
        mac("tell_active", pid, window, data[0x8A] == 1)
    else:
        insist((data[4], data[0x3A]) == (0xF8, 0x10) and data[8] in (1, 2), "no key-window record")
        mac("tell_key", pid, window, data[8] == 1, struct.unpack_from("<dd", data, 0x20))
    return 0


def SLEventPostToPid(pid, event):
    core.post(_objects[event], "skylight", pid)


def CGEventSetWindowLocation(event, x, y):
    _objects[event].local = (x, y)


def _AXUIElementGetWindow(element, number):
    error, found = core.ask(_objects[element], "window")
    number[0] = found or 0
    return error


def SLSMainConnectionID():
    return 7


def SLSCopySpacesForWindows(_connection, _mask, windows):
    return _copy(NSArray._of([mac("window_fact", *_objects[windows], "space")]))


def SLSCopyManagedDisplayForWindow(_connection, _window):
    return _copy("Main")


def SLSManagedDisplayGetCurrentSpace(_connection, display):
    insist(display in _owned, "the display was released")
    return 1


def SLSHWCaptureWindowList(_connection, windows, count, _options):
    insist(count == 1, "one picture for each window")
    broken = "backing store" in mac("get", "broken")
    return None if broken else _copy(NSArray._of([pictures.image_of(pictures.picture("window", windows[0]))]))


def SLSPackagesEnableWindowOcclusionNotifications(_connection, window, enable, previous):
    insist(mac("get", "version") == 27, "its arguments are known for macOS 27 only")
    previous[0] = mac("report_occlusion", window, bool(enable))
    return 0


def _AXUIElementCreateWithRemoteToken(token):
    pid, zero, magic, number = struct.unpack("<iiIQ", bytes(_objects[token]))
    insist((zero, magic) == (0, 0x636F636F), "no token of a Cocoa element")
    return _copy(core.Element(number=mac("element_numbered", pid, number), deadline=None))


def responsibility_get_pid_responsible_for_pid(_pid):
    return mac("get", "responsible")


def proc_pidinfo(pid, flavour, _argument, buffer, size):
    insist((flavour, size) == (13, 64), "no proc_bsdshortinfo")
    try:
        terminal = int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[4])
    except OSError:
        return 0
    ctypes.memmove(buffer, struct.pack("<I28xI28x", pid, 0x90 if terminal else 0x10), size)
    return size


def TISCopyCurrentKeyboardLayoutInputSource():
    on_main_thread("Text Input Sources")
    return _copy(mac("get", "layout"))


def TISCopyCurrentKeyboardInputSource():
    on_main_thread("Text Input Sources")
    return _copy(mac("get", "input_method") or mac("get", "layout"))


def TISGetInputSourceProperty(source, key):
    insist(source in _owned, "the source was released")
    name = _objects[source]
    return {
        "kTISPropertyUnicodeKeyLayoutData": None if "." in name else address_of(NSData._of(name.encode())),
        "kTISPropertyInputSourceIsASCIICapable": address_of(name not in ("russian", "SCIM.ITABC")),
    }[_objects[key]]


def CFBooleanGetValue(value):
    return _objects[value]


def LMGetKbdType():
    return 40


def UCKeyTranslate(layout, code, _action, modifiers, _keyboard, _options, _dead, _most, length, text):
    from tests.macos.mac.keyboards import typed

    found = typed(layout.decode(), code, shift=bool(modifiers & 2), command=bool(modifiers & 1))
    length[0], text[0] = len(found), ord(found or "\0")
    return 0


class _Function:
    def __init__(self, body):
        self._body, self._call = body, None

    def __call__(self, *arguments):
        self._call = self._call or ctypes.CFUNCTYPE(self.restype, *self.argtypes)(self._body)
        insist(len(arguments) == self._body.__code__.co_argcount, f"the arguments of {self._body.__name__}")
        return self._call(*arguments)


class Library:
    def __getitem__(self, name):
        if name in mac("get", "lacks"):
            raise AttributeError(name)
        if name.startswith("kTIS"):
            return ctypes.pointer(ctypes.c_void_p(address_of(name)))
        return _Function(globals()[name])
