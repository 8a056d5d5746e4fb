"""Core Graphics, Core Foundation and the accessibility calls."""

import threading
import time

from tests.macos.doubles.bridge import Opaque, Struct, constants, insist, mac, plain, point, rect
from tests.macos.doubles.cocoa import NSArray, NSAttributedString, NSData, NSDictionary, bridged

CG, AX = constants("Quartz.CoreGraphics"), constants("HIServices")
KINDS = {value: name[8:] for name, value in vars(CG).items() if name.startswith("kCGEvent") and (
    name.endswith(("Down", "Up", "Moved", "Dragged", "FlagsChanged", "ScrollWheel", "ByTimeout"))
)}  # fmt: skip
_state = Struct(connected=False, deadline=6.0, loop=threading.local())


def _kind(name):
    return type(name, (Opaque,), {"encoding": name})


Event, Source, Mode, Port = map(_kind, ("__CGEvent", "__CGEventSource", "CGDisplayMode", "__CFMachPort"))
Picture, Provider, Loop, LoopSource = map(
    _kind, ("CGImage", "CGDataProvider", "__CFRunLoop", "__CFRunLoopSource")
)
Element, Value, ColourSpace = map(_kind, ("__AXUIElement", "__AXValue", "CGColorSpace"))
TextMarker, TextMarkerRange = map(_kind, ("__AXTextMarker", "__AXTextMarkerRange"))


def CGMainDisplayID():
    _state.connected = True
    return 1


def CGGetActiveDisplayList(most, _displays, _count):
    numbers = tuple(range(1, len(mac("get", "displays")) + 1))[:most]
    return 0, numbers, len(numbers)


def CGDisplayBounds(number):
    return rect(*mac("get", "displays")[number - 1][:4])


def CGDisplayCopyDisplayMode(number):
    return Mode(display=mac("get", "displays")[number - 1])


def CGDisplayModeGetPixelWidth(mode):
    return mode.display[2] * mode.display[4]


def CGSessionCopyCurrentDictionary():
    return mac("get", "session")


def CGWindowListCopyWindowInfo(options, _relative_to):
    rows = mac("window_list", bool(options & CG.kCGWindowListOptionOnScreenOnly))
    return NSArray._of(rows)


def CGPreflightScreenCaptureAccess():
    return "Screen Recording" in mac("get", "grants")


def CGPreflightListenEventAccess():
    return "Input Monitoring" in mac("get", "grants")


def CGRequestScreenCaptureAccess():
    return mac("prompt", "Screen Recording")


def CGImageGetBitmapInfo(_):
    return CG.kCGImageAlphaPremultipliedFirst | CG.kCGBitmapByteOrder32Little


def CGImageGetBitsPerPixel(_):
    return 32


def CGImageGetWidth(image):
    return image.size[0]


def CGImageGetHeight(image):
    return image.size[1]


def CGImageGetBytesPerRow(image):
    return image.stride


def CGImageGetDataProvider(image):
    return Provider(data=image.data)


def CGImageGetColorSpace(_):
    return ColourSpace()


def CGColorSpaceCopyICCData(_):
    from PIL import ImageCms

    return NSData._of(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())


def CGDataProviderCopyData(provider):
    return NSData._of(provider.data)


def CGEventSourceCreate(_state_id):
    return Source(suppression=0.25)


def CGEventSourceSetLocalEventsSuppressionInterval(source, seconds):
    source.suppression = seconds


def CGEventSourceSecondsSinceLastEventType(_state_id, _kind):
    return time.monotonic() - mac("get", "last_input")


def CGEventSourceFlagsState(_state_id):
    return mac("get", "flags")


def CGEventSourceButtonState(_state_id, number):
    return number in mac("get", "buttons")


def _event(source, kind, **facts):
    insist(source is None or source.suppression == 0, "the source mutes the person's devices")
    fresh = {"at": mac("get", "pointer"), "flags": mac("get", "flags"), "fields": {}, "text": None}
    return Event(**fresh | {"kind": kind} | facts)


def CGEventCreate(source):
    return _event(source, "Null")


def CGEventCreateKeyboardEvent(source, code, down):
    return _event(source, "KeyDown" if down else "KeyUp", fields={CG.kCGKeyboardEventKeycode: code})


def CGEventCreateMouseEvent(source, kind, at, button):
    insist("Mouse" in KINDS[kind], f"{KINDS[kind]} is no mouse event")
    return _event(source, KINDS[kind], at=plain(at), fields={CG.kCGMouseEventButtonNumber: button})


def CGEventCreateScrollWheelEvent2(source, unit, count, first, second, _third):
    insist(count == 2, "two wheels")
    fields = {CG.kCGScrollWheelEventDeltaAxis1: first, CG.kCGScrollWheelEventDeltaAxis2: second}
    return _event(source, "ScrollWheel", fields=fields, in_lines=unit == CG.kCGScrollEventUnitLine)


def CGEventKeyboardSetUnicodeString(event, length, text):
    insist(length * 2 == len(text.encode("utf-16-le")) <= 40, "the length is in UTF-16 units, up to 20")
    event.text = text


def CGEventKeyboardGetUnicodeString(event, _most, _length, _text):
    return len(event.text or ""), event.text or ""


def CGEventSetType(event, kind):
    event.kind = KINDS[kind]


def CGEventGetType(event):
    return getattr(CG, f"kCGEvent{event.kind}")


def CGEventSetFlags(event, flags):
    event.flags = flags


def CGEventGetFlags(event):
    return event.flags


def CGEventSetLocation(event, at):
    event.at = plain(at)


def CGEventGetLocation(event):
    return point(*event.at)


def CGEventSetIntegerValueField(event, field, value):
    event.fields[field] = value


def CGEventGetIntegerValueField(event, field):
    return event.fields.get(field, 0)


def post(event, route, pid):
    insist(not hasattr(event, "route"), "an event was posted twice")
    event.route = route
    mac("post", pid, vars(event))


def CGEventPost(tap, event):
    insist(tap == CG.kCGHIDEventTap, "only the HID tap moves the pointer")
    post(event, "hid", None)


def CGEventPostToPid(pid, event):
    post(event, "public", pid)


def CGWarpMouseCursorPosition(at):
    mac("set", "pointer", plain(at))
    return 0


def CGAssociateMouseAndMouseCursorPosition(_connected):
    return 0


def CGEventTapCreate(_place, _order, options, mask, callback, context):
    insist(options == CG.kCGEventTapOptionListenOnly, "an active tap can swallow and delay input")
    return Port(mask=mask, callback=callback, context=context) if mac("tap", True) else None


def CGEventTapEnable(_tap, enabled):
    mac("tap", enabled)


def CFMachPortCreateRunLoopSource(_allocator, port, _order):
    return LoopSource(port=port)


def CFRunLoopGetCurrent():
    return Loop(thread=threading.current_thread())


def CFRunLoopAddSource(loop, source, _mode):
    insist(loop.thread is threading.current_thread(), "another thread's run loop")
    _state.loop.port = source.port


def CFRunLoopRunInMode(_mode, _seconds, _once):
    return 1


def CFRunLoopRun():
    port = _state.loop.port
    while True:
        event = Event(**mac("next_message", "tap"))
        kind = CGEventGetType(event)
        if event.kind == "TapDisabledByTimeout" or port.mask >> kind & 1:
            returned = port.callback(None, kind, event, port.context)
            insist(returned is None, "pyobjc 11 and 12 never release what a tap's callback returns")


def CFHash(element):
    return hash(element.number) & 0xFFFF


def CFEqual(first, second):
    return first.number == second.number


def CFGetTypeID(value):
    return {Element: 1, Value: 2, TextMarker: 4, TextMarkerRange: 5}.get(type(value), 3)


def AXUIElementGetTypeID():
    return 1


def AXValueGetTypeID():
    return 2


def AXTextMarkerGetTypeID():
    return 4


def AXTextMarkerRangeGetTypeID():
    return 5


def AXTextMarkerRangeCopyStartMarker(markers):
    return TextMarker(place=markers.place[0])


def AXTextMarkerRangeCopyEndMarker(markers):
    return TextMarker(place=markers.place[1])


def AXIsProcessTrusted():
    return "Accessibility" in mac("get", "grants")


def AXIsProcessTrustedWithOptions(options):
    insist(options == {AX.kAXTrustedCheckOptionPrompt: True}, "the only option is the prompt")
    return mac("prompt", "Accessibility")


def AXUIElementCreateSystemWide():
    return Element(number=0, deadline=None)


def AXUIElementCreateApplication(pid):
    return Element(number=-pid, deadline=None)


def AXUIElementSetMessagingTimeout(element, seconds):
    (element if element.number else _state).deadline = seconds
    return 0


_VALUES = {"point": AX.kAXValueTypeCGPoint, "size": AX.kAXValueTypeCGSize, "range": AX.kAXValueTypeCFRange}
_VALUES["rect"] = AX.kAXValueTypeCGRect


def AXValueCreate(kind, pair):
    whole = kind != AX.kAXValueTypeCFRange or all(isinstance(n, int) for n in pair)
    insist(len(pair) == 2 and whole, f"{pair} is no value of type {kind}")
    return Value(kind=kind, pair=tuple(pair))


def AXValueGetType(value):
    return value.kind


def AXValueGetValue(value, kind, _result):
    if kind != value.kind:
        return False, None
    if kind == _VALUES["rect"]:
        return True, rect(*value.pair)
    a, b = value.pair
    return True, {_VALUES["point"]: point(a, b), _VALUES["size"]: Struct(width=a, height=b)}.get(kind, (a, b))


def _value(sent):
    """The Mac sends any value but a number or string as a tuple that begins with its kind."""
    if sent is None:
        return Value(kind=AX.kAXValueTypeAXError)
    if isinstance(sent, list):
        return NSArray._of(map(_value, sent))
    if isinstance(sent, dict):
        return NSDictionary._of({name: _value(each) for name, each in sent.items()})
    if not isinstance(sent, tuple):
        return bridged(sent)
    if sent[0] == "styled":
        return NSAttributedString._of([(text, _value(style)) for text, style in sent[1]])
    if sent[0] in ("marker", "markers"):
        return TextMarker(place=sent[1]) if sent[0] == "marker" else TextMarkerRange(place=sent[1:])
    return (
        Element(number=sent[1], deadline=None)
        if sent[0] == "element"
        else Value(kind=_VALUES[sent[0]], pair=sent[1:])
    )


def ask(element, request, *arguments):
    error, answer = mac("ax", element.number, request, *arguments)
    if error == "Frozen":
        time.sleep(element.deadline or _state.deadline)
        error = "CannotComplete"
    return getattr(AX, f"kAXError{error}"), answer


def AXUIElementCopyMultipleAttributeValues(element, names, options, _values):
    insist(options == 0, "the first missing attribute would end the read")
    error, values = ask(element, "read", names)
    return error, None if error else _value(values)


def _plain(value):
    if isinstance(value, list):
        return [_plain(each) for each in value]
    field = {Value: "pair", Element: "number", TextMarker: "place", TextMarkerRange: "place"}.get(type(value))
    insist(field or isinstance(value, str | int | float), f"{value!r} is no Core Foundation object")
    return getattr(value, field) if field else value


def AXUIElementSetAttributeValue(element, name, value):
    return ask(element, "write", name, _plain(value))[0]


def AXUIElementCopyParameterizedAttributeValue(element, name, parameter, _result):
    error, answer = ask(element, "answer", name, _plain(parameter))
    if not error and answer is None:
        error = AX.kAXErrorParameterizedAttributeUnsupported
    return error, None if error else _value(answer)


def AXUIElementIsAttributeSettable(element, name, _settable):
    return ask(element, "writable", name)


def AXUIElementCopyActionNames(element, _names):
    error, names = ask(element, "actions")
    return error, None if error else _value(names)


def AXUIElementPerformAction(element, action):
    return ask(element, "perform", action)[0]


def AXUIElementCopyElementAtPosition(element, x, y, _found):
    error, found = ask(element, "hit", x, y)
    return error, None if error else _value(found)


def AXUIElementGetPid(element, _pid):
    return 0, mac("pid_of", element.number)
