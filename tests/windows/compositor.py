"""A double of winrt's capture classes, as on Windows 10 in a virtual machine with no graphics card."""

import sys
from contextlib import contextmanager
from types import SimpleNamespace as Thing

from tests.windows.machine import BORDER


class _Buffer(bytearray):
    capacity = property(len)


class _Session:
    __slots__ = ("is_cursor_capture_enabled", "start_capture")  # the border cannot be turned off


class Compositor:
    def __init__(self, machine, monkeypatch):
        self._machine, self.works, self.open = machine, True, set()
        modules = {
            "graphics.capture": {"Direct3D11CaptureFramePool": Thing(create_free_threaded=self._pool)},
            "graphics.capture.interop": {"create_for_window": self._item},
            "graphics.directx": {"DirectXPixelFormat": Thing(B8_G8_R8_A8_UINT_NORMALIZED=87)},
            "graphics.directx.direct3d11.interop": {
                "D3dDriverType": Thing(WARP=5),
                "create_direct3d11_device": self._device,
            },
            "graphics.imaging": {"SoftwareBitmap": Thing(create_copy_from_surface_async=self._bitmap)},
            "storage.streams": {"Buffer": _Buffer},
        }
        for name, members in modules.items():
            monkeypatch.setitem(sys.modules, f"winrt.windows.{name}", Thing(**members))

    @contextmanager
    def _closable(self, name, thing):
        self.open.add(name)
        yield thing
        self.open.remove(name)

    def _device(self, *, driver_type=1):
        if driver_type != 5:
            raise OSError("The specified device interface or feature level is not supported.")

    def _item(self, window):
        if not self.works:
            raise OSError("The parameter is incorrect.")
        whole = self._machine.windows[window].picture()
        picture = whole.crop((BORDER, 0, whole.width - BORDER, whole.height - BORDER))
        return Thing(size=picture.size, picture=picture)

    def _pool(self, _device, layout, count, size):
        frames = [None]

        def session_of(item):
            assert (layout, count, size) == (87, 1, item.size)
            session, frame = _Session(), self._closable("frame", None)
            session.start_capture = lambda: frames.append(_Frame(frame, item.picture))
            return self._closable("session", session)

        pool = Thing(create_capture_session=session_of, try_get_next_frame=lambda: frames.pop(0))
        return self._closable("pool", pool)

    def _bitmap(self, surface):
        def copy(buffer):
            assert "frame" in self.open
            memoryview(buffer)[:] = surface.tobytes("raw", "BGRX")

        bitmap = Thing(pixel_width=surface.width, pixel_height=surface.height, copy_to_buffer=copy)
        return Thing(get=lambda: self._closable("bitmap", bitmap))


class _Frame:
    def __init__(self, lifetime, surface):
        self._lifetime, self.surface = lifetime, surface

    def __enter__(self):
        self._lifetime.__enter__()

    def __exit__(self, *failure):
        return self._lifetime.__exit__(*failure)
