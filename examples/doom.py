"""Walks, turns and fires at once in Chocolate Doom, on a private desktop.

    sudo apt-get install chocolate-doom freedoom
    uv run examples/doom.py [PICTURE.png]

The game records a demo, which holds the input that it acted on in each tic (1/35 s). That is the proof.
"""

import struct
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import deskhand

GAME = "/usr/games/chocolate-doom"
LEVELS = "/usr/share/games/doom/freedoom1.wad"

STEPS = [
    {"action": "hold", "keys": ["up"], "duration_ms": 2000},
    {"action": "move_by", "at_ms": 200, "duration_ms": 700, "dx": 420},
    {"action": "move_by", "at_ms": 1000, "duration_ms": 900, "dx": -600},
    {"action": "hold", "button": "left", "at_ms": 400, "duration_ms": 400},
    {"action": "click", "at_ms": 1200, "count": 3, "duration_ms": 120},
]


class Tic(NamedTuple):
    forward: int
    sideways: int
    turn: int
    buttons: int

    @property
    def does_all_three(self) -> bool:
        return bool(self.forward > 0 and self.turn and self.buttons & 1)


def read_demo(demo: bytes) -> list[Tic]:
    """Thirteen bytes of header, four for each tic, and an end mark."""
    return [Tic(*tic) for tic in struct.iter_unpack("bbbB", demo[13:-1])]


def running_game(desktop: deskhand.Desktop) -> deskhand.Window:
    """The first window may close as the game sets up its drawing, and another take its place."""
    while True:
        try:
            game = desktop.window("doom", timeout_ms=30_000)
            game.wait("changed", timeout_ms=30_000)
            game.wait("time", timeout_ms=2500)  # the level melts into view, and takes no input meanwhile
            return desktop.window(game.id)
        except deskhand.DeskhandError as error:
            if error.code not in (deskhand.Code.WINDOW_CLOSED, deskhand.Code.WINDOW_NOT_FOUND):
                raise


def play(picture: Path | None = None) -> list[Tic]:
    # Starting a program by its path ranks above the standard permission level.
    with (
        tempfile.TemporaryDirectory() as name,
        deskhand.Desktop(private=True, permission="full_control") as desktop,
    ):
        folder = Path(name)
        own_settings = [
            "-config",
            folder / "doom.cfg",
            "-extraconfig",
            folder / "extra.cfg",
            "-savedir",
            folder,
        ]
        options = ["-warp", "1", "1", "-nomonsters", "-nosound", "-nogui", "-window", "-geometry", "640x480"]
        desktop.launch(GAME, "-iwad", LEVELS, *options, *own_settings, "-record", folder / "run")
        game = running_game(desktop)
        print(game.run_timeline(STEPS).to_dict())
        if picture:
            picture.write_bytes(game.screenshot().data)
        game.wait("time", timeout_ms=300)
        game.press("q", hold_ms=200)  # ends the recording, and the game
        game.wait("gone")
        return read_demo((folder / "run.lmp").read_bytes())


if __name__ == "__main__":
    tics = play(Path(sys.argv[1]) if sys.argv[1:] else None)
    together = sum(tic.does_all_three for tic in tics)
    print(f"The game recorded {len(tics)} tics. In {together} of them it moved, turned and fired at once.")
    sys.exit(not together)
