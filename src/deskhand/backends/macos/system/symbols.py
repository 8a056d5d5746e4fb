"""C functions that pyobjc does not wrap, most of them private. Any may be missing from a later macOS."""

import ctypes
from ctypes import (
    POINTER,
    c_char_p,
    c_double,
    c_int16,
    c_int32,
    c_uint8,
    c_uint16,
    c_uint32,
    c_uint64,
    c_ulong,
    c_void_p,
)
from functools import cache
from typing import Any


class Serial(ctypes.Structure):
    """ProcessSerialNumber."""

    _fields_ = (("high", c_uint32), ("low", c_uint32))


_SKYLIGHT = "/System/Library/PrivateFrameworks/SkyLight.framework/SkyLight"
_SERVICES = "/System/Library/Frameworks/ApplicationServices.framework/ApplicationServices"
_CARBON = "/System/Library/Frameworks/Carbon.framework/Carbon"
_FOUNDATION = "/System/Library/Frameworks/CoreFoundation.framework/CoreFoundation"
_SYSTEM = "/usr/lib/libSystem.B.dylib"

# The library, the result, and the arguments.
PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "SLEventPostToPid": (_SKYLIGHT, None, c_int32, c_void_p),
    "SLPSPostEventRecordTo": (_SKYLIGHT, c_int32, POINTER(Serial), POINTER(c_uint8)),
    "_SLPSGetFrontProcess": (_SKYLIGHT, c_int32, POINTER(Serial)),
    "_SLPSSetFrontProcessWithOptions": (_SKYLIGHT, c_int32, POINTER(Serial), c_uint32, c_uint32),
    "SLSMainConnectionID": (_SKYLIGHT, c_int32),
    "SLSCopySpacesForWindows": (_SKYLIGHT, c_void_p, c_int32, c_int32, c_void_p),
    "SLSCopyManagedDisplayForWindow": (_SKYLIGHT, c_void_p, c_int32, c_uint32),
    "SLSManagedDisplayGetCurrentSpace": (_SKYLIGHT, c_uint64, c_int32, c_void_p),
    "SLSHWCaptureWindowList": (_SKYLIGHT, c_void_p, c_int32, POINTER(c_uint32), c_uint32, c_uint32),
    "SLSPackagesEnableWindowOcclusionNotifications": (
        *(_SKYLIGHT, c_int32),
        *(c_int32, c_uint32, c_uint8, POINTER(c_uint8)),
    ),
    # A CGPoint goes in the same two registers as two doubles, on both architectures.
    "CGEventSetWindowLocation": (_SERVICES, None, c_void_p, c_double, c_double),
    "_AXUIElementGetWindow": (_SERVICES, c_int32, c_void_p, POINTER(c_uint32)),
    "_AXUIElementCreateWithRemoteToken": (_SERVICES, c_void_p, c_void_p),
    "GetFrontProcess": (_SERVICES, c_int16, POINTER(Serial)),
    "GetProcessForPID": (_SERVICES, c_int32, c_int32, POINTER(Serial)),
    "GetProcessPID": (_SERVICES, c_int32, POINTER(Serial), POINTER(c_int32)),
    "TISCopyCurrentKeyboardInputSource": (_CARBON, c_void_p),
    "TISCopyCurrentKeyboardLayoutInputSource": (_CARBON, c_void_p),
    "TISGetInputSourceProperty": (_CARBON, c_void_p, c_void_p, c_void_p),
    "LMGetKbdType": (_CARBON, c_uint8),
    "UCKeyTranslate": (
        *(_CARBON, c_int32, c_char_p, c_uint16, c_uint16, c_uint32, c_uint32, c_uint32),
        *(POINTER(c_uint32), c_ulong, POINTER(c_ulong), POINTER(c_uint16)),
    ),
    "CFBooleanGetValue": (_FOUNDATION, c_uint8, c_void_p),
    "CFRelease": (_FOUNDATION, None, c_void_p),
    "proc_pidinfo": (_SYSTEM, c_int32, c_int32, c_int32, c_uint64, c_void_p, c_int32),
    "responsibility_get_pid_responsible_for_pid": (_SYSTEM, c_int32, c_int32),
}


@cache
def function(name: str) -> Any:
    """The C function with its prototype set; None if this system lacks it."""
    library, result, *arguments = PROTOTYPES[name]
    try:
        found = ctypes.CDLL(library)[name]
    except (OSError, AttributeError):
        return None
    found.restype, found.argtypes = result, arguments
    return found


def have(*names: str) -> bool:
    """Whether this system has all of these functions."""
    return all(function(name) is not None for name in names)


def carbon_string(name: str) -> int | None:
    """The address of a `CFString` constant that Carbon exports; None if it is missing."""
    try:
        variable = ctypes.CDLL(_CARBON)[name]
    except (OSError, AttributeError):
        return None
    return ctypes.cast(variable, POINTER(c_void_p)).contents.value
