"""The C functions that pyobjc lacks. Calls go through real ctypes, with the backend's own prototypes."""

import ctypes
import itertools
import struct

from tests.macos.doubles import core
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
    insist((data[4], data[8]) == (0xF8, 0x0D) and data[0x8A] in (1, 2), "no activation record")
    mac("tell_active", serial.contents.low, struct.unpack_from("<I", data, 0x3C)[0], data[0x8A] == 1)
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


def objc_getClass(name):
    return address_of(name)


sel_registerName = objc_getClass


def class_getClassMethod(_owner, _selector):
    return 1 if mac("get", "version") >= 15 else None


def SLEventRecordPointer(event):
    return event


def objc_msgSend(_owner, _selector, _record, pid, _version):
    insist(mac("get", "version") >= 15, "an unrecognised selector ends the process")
    return address_of(pid)


def SLEventSetAuthenticationMessage(event, message):
    _objects[event].authenticated = _objects[message]


def responsibility_get_pid_responsible_for_pid(_pid):
    return mac("get", "responsible")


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
