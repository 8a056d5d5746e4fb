"""Each refusal to read pixels is provoked, and its hint is followed until the app gets its click."""

import base64
import io
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import onnx
import pytest
from PIL import Image

from deskhand.backends.fake import capture
from deskhand.backends.fake.desktop import Program
from deskhand.backends.fake.widgets import Button
from deskhand.model.errors import Code, DeskhandError
from deskhand.model.geometry import Rect
from deskhand.perception.ocr import networks, rapid, tesseract
from tests.engine.apps import MARKER, OneWindow, open_editor
from tests.lab.hints import calls_in
from tests.lab.refusals import refused
from tests.perception.drawing import font, sheet, sight
from tests.perception.test_detectors import red_finder

pytestmark = pytest.mark.usefixtures("virtual_clock")


@pytest.fixture
def small(fake):
    """A window with one button, which is quickly read."""
    app = OneWindow(fake, "small")
    app.main = app.open("Small", Rect(700, 100, 200, 80), Button("Export", Rect(0, 0, 200, 80)))
    return app


def unread(agent, app, said, hint, text="Export"):
    return refused(agent, said, hint, "click", window=app.window, target=f"ocr={text}")


def is_clicked(agent, app, text="Export"):
    agent("click", window=app.window, target=f"ocr={text}")
    return app.take("clicked") == [text]


@pytest.fixture
def install_data(tmp_path, monkeypatch):
    """Tesseract has no language until this installs it."""
    listing = subprocess.run(["tesseract", "--list-langs"], capture_output=True, text=True, check=True)
    installed = Path(listing.stdout.split('"')[1])
    (folder := tmp_path / "tessdata").mkdir()
    (folder / "configs").symlink_to(installed / "configs")
    monkeypatch.setenv("TESSDATA_PREFIX", str(folder))
    return lambda code: (folder / f"{code}.traineddata").symlink_to(installed / f"{code}.traineddata")


def test_tesseract_and_then_its_data_are_installed_with_no_restart(
    connect, small, install_data, tmp_path, monkeypatch
):
    agent, program = connect(ocr_engine="tesseract"), shutil.which("tesseract")
    monkeypatch.setenv("PATH", str(tmp_path))
    unread(agent, small, "Tesseract is not installed", "put it on PATH")
    (tmp_path / "tesseract").symlink_to(program)
    unread(agent, small, "Tesseract failed", "each language in tesseract_languages")
    install_data("eng")
    assert is_clicked(agent, small)


def test_a_script_is_clicked_by_its_place_and_then_read_with_the_named_data(
    connect, small, install_data, monkeypatch
):
    monkeypatch.setattr(capture, "_font", lambda: font(16))
    agent, word = connect(), "Настройки"
    small["Export"].name = word
    hint = unread(agent, small, "reads Cyrillic", "screenshot, with x and y", word)["hint"]
    agent.picture(window=small.window)
    agent("click", window=small.window, x=100, y=38)
    assert small.take("clicked") == [word]
    install_data(re.search(r"tesseract-ocr-(\w+)", hint)[1])
    agent("wait", timeout_ms=3000)  # an install takes longer than the list of languages is kept
    assert is_clicked(agent, small, word)


def test_a_smaller_window_is_read_in_time(connect, form, small, monkeypatch):
    def run(command, **options):
        if len(options["input"]) > 1_000_000:
            raise subprocess.TimeoutExpired(command, options["timeout"])
        return subprocess.run(command, **options)

    monkeypatch.setattr(tesseract, "subprocess", SimpleNamespace(**vars(subprocess) | {"run": run}))
    agent = connect(ocr_engine="tesseract")
    unread(agent, form, "took over", "smaller window", "Apply")
    assert is_clicked(agent, small)


@pytest.mark.parametrize(("engine", "said"), [("system", "no OCR engine"), ("rapidocr", "not installed")])
def test_the_engine_that_the_person_is_to_set_reads(engine, said, connect, small, monkeypatch):
    if engine == "rapidocr":
        monkeypatch.setattr(networks, "find_spec", lambda _: None)  # the package has lost its files
        monkeypatch.setattr(rapid, "_networks", networks.Networks)
    hint = unread(connect(ocr_engine=engine), small, said, "Ask the person")["hint"]
    assert is_clicked(connect(ocr_engine=re.search(r"ocr_engine to (\w+)", hint)[1]), small)


def test_rapidocr_reads_with_no_restart_once_its_files_are_there(monkeypatch):
    def read(_):
        raise DeskhandError(Code.MISSING_DEPENDENCY, "No language is installed.", "Add one.")

    reader, (picture, _) = sight(SimpleNamespace(read=read)), sheet(["Export"])
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "rapidocr", None)
        with pytest.raises(DeskhandError, match=f"--python .{re.escape(sys.executable)}. rapidocr"):
            reader.lines(picture)
    assert [line.text for line in reader.lines(picture)] == ["Export"]


def test_with_pixels_only_an_app_is_launched_and_worked_from_its_picture(connect, fake):
    agent, started = connect(pixels_only=True, tools="all"), []
    fake.installed["chromium"] = Program(lambda app, *_: started.append(app) or open_editor(app))
    refused(agent, "pixels_only", "Call launch_app", "browser", action="open")
    window = agent("launch_app", name="chromium")["window_id"]
    width, height = agent.picture(window=window).size
    agent("click", window=window, x=width // 2, y=height // 2)
    agent("press_keys", window=window, keys=["a", "ctrl+s"])
    assert started[0].values("saved") == ["a"]


def data_uri(picture):
    picture.save(data := io.BytesIO(), "png")
    return f"data:image/png;base64,{base64.b64encode(data.getvalue()).decode()}"


def test_a_template_is_given_in_a_form_that_the_hint_names(connect, form, tmp_path):
    agent, here = connect(), {"window": form.window}
    piece = agent.picture(**here).crop((0, 242, 85, 272))
    (tmp_path / "a.svg").write_text("<svg/>")
    for source in (tmp_path / "gone.png", tmp_path, tmp_path / "a.svg", "data:image/png,%89PNG"):
        hint = refused(agent, "Cannot read", "base64 data URI", "click", **here, target=f"image={source}")[
            "hint"
        ]
    files = [tmp_path / f"a.{kind}" for kind in re.findall(r"\b(?!URI)[A-Z]\w*[A-Z]\b", hint)]
    for file in files:
        piece.save(file, **{"quality": 95} if file.suffix in (".JPEG", ".WebP") else {})
    for source in (*files, data_uri(piece)):
        agent("click", **here, target=f"image={source}")
    assert form.take("clicked") == ["Apply"] * 7


def test_a_plain_template_gives_way_to_a_larger_one_or_to_its_colour(connect, form):
    agent, here = connect(), {"window": form.window}
    plain = data_uri(Image.new("RGB", (6, 6), MARKER))
    refused(agent, "too plain", "color=#rrggbb", "click", **here, target=f"image={plain}")
    for target in ("color=#ff0000", f"image={data_uri(agent.picture(**here).crop((33, 313, 53, 333)))}"):
        agent("click", **here, target=target)
        assert form.hit_marker()


@pytest.fixture
def sign(form):
    """The form, with a red square that is one cell of `red_finder`'s grid."""
    form["Pad"].marks.append((Rect(160, 40, 160, 160), MARKER))
    return form


def finds_the_sign(agent, app):
    (found,) = agent("analyze", window=app.window, objects="*")["objects"]
    agent("click", target=found["ref"])
    return app.take("release", "x", "y") == [(240, 120)]


def test_a_detector_is_set_up_as_the_hints_and_the_status_say(connect, sign, tmp_path):
    agent, call = connect(tools="all"), {"window": sign.window, "objects": "*"}
    hint = refused(agent, "No detector", "Call status", "analyze", **call)["hint"]
    ((tool, arguments),) = calls_in(hint)
    assert "Apply" in agent(tool, **arguments, window=sign.window)
    entry = "set detector_models to yolo=PATH"
    assert entry in str(agent("status"))
    refused(agent, "not set up", entry, "analyze", **call, detector="yolo")
    lost = connect(tools="all", detector_models=f"yolo={tmp_path / 'gone.onnx'}")
    refused(lost, "cannot load", entry, "analyze", **call)
    assert finds_the_sign(connect(tools="all", detector_models=red_finder(tmp_path / "red.onnx", "v8")), sign)


def test_a_model_s_file_is_replaced_with_no_restart(connect, sign, tmp_path):
    (file := tmp_path / "red.onnx").write_text("no model")
    agent, call = (
        connect(tools="all", detector_models=f"yolo={file}"),
        {"window": sign.window, "objects": "*"},
    )
    refused(agent, "not an ONNX model", "Replace the file", "analyze", **call)
    red_finder(file, "v8")
    onnx.helper.set_model_props(other := onnx.load(file), {"names": "{0: 'cat', 1: 'dog'}"})
    onnx.save(other, file)
    refused(agent, "not that of a YOLO detector", "replace the file", "analyze", **call)
    red_finder(file, "v8")
    assert finds_the_sign(agent, sign)


def test_cua_s_regions_are_read_with_no_extension(connect, small):
    agent, at = connect(profile="cua", tools="all"), {"pid": small.pid, "window_id": small.window}
    refused(agent, "has no install_extension", "parse_visual_regions needs none", "install_extension")
    seen = agent("get_window_state", **at, capture_mode="vision")["capture_id"]
    (region,) = agent("parse_visual_regions", capture_id=seen, options={"kinds": ["text"]})["regions"]
    agent("click", **at, x=region["bounds"]["x"] + 2, y=region["bounds"]["y"] + 2)
    assert small.take("clicked") == [region["text"]]


def test_a_snapshot_that_cannot_read_pixels_says_what_to_install_for_the_next(
    connect, fake, tmp_path, monkeypatch
):
    game = OneWindow(fake, "game", "treeless")
    game.main = game.open("Game", Rect(700, 100, 200, 80), Button("Export", Rect(0, 0, 200, 80)))
    agent, program = connect(ocr_engine="tesseract"), shutil.which("tesseract")
    monkeypatch.setenv("PATH", str(tmp_path))
    text, picture = agent.raw("snapshot", window=game.window).content
    assert ("put it on PATH" in text.text, picture.type) == (True, "image")
    (tmp_path / "tesseract").symlink_to(program)
    assert "Export" in agent("snapshot", window=game.window)
    assert is_clicked(agent, game)
