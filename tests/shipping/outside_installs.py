"""Deskhand as a user installs it. `scripts/test-install` runs this; pytest does not find it by itself."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PYTHONS = ("3.11", "3.12", "3.13")
pytestmark = pytest.mark.timeout(900)

USERS_CODE = """\
import deskhand

with deskhand.Desktop() as desktop:
    editor: deskhand.Window = desktop.launch("mousepad", "notes.txt")
    receipt: deskhand.Receipt = editor.locator("role=textbox").type("hello", replace=True)
    desktop.execute(deskhand.actions.PressKeys(keys=("ctrl+s",)), deskhand.Call())
    number: int = editor.title  # type: ignore[assignment]
    editor.press("ctrl+s", delivry="foreground")  # type: ignore[call-arg]
    deskhand.Desktp()  # type: ignore[attr-defined]
"""


def run(*command, **options):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the source archive, which checks that the archive is complete too."""
    run("uv", "build", "--out-dir", folder := tmp_path_factory.mktemp("dist"), ROOT)
    (path,) = folder.glob("*.whl")
    return path


class Installed:
    def __init__(self, home, version, source):
        self.home, self.python = home, home / "tools/deskhand/bin/python"
        places = {"UV_TOOL_DIR": str(home / "tools"), "UV_TOOL_BIN_DIR": str(home / "bin")}
        self.for_uv = os.environ | places
        run("uv", "tool", "install", "--python", version, source, env=self.for_uv, cwd=home)
        assert run(self.python, "--version").startswith(f"Python {version}.")

    def __call__(self, *words):
        env = {"PATH": os.defpath, "HOME": str(self.home), "LANG": "C.UTF-8"}
        return run(self.home / "bin/deskhand", *words, env=env, cwd=self.home)


@pytest.fixture(scope="module", params=[f"{way}-{one}" for one in PYTHONS for way in ("wheel", "git")])
def deskhand(request, tmp_path_factory):
    way, version = request.param.split("-")
    source = request.getfixturevalue("wheel") if way == "wheel" else f"git+{ROOT.as_uri()}"
    yield Installed(home := tmp_path_factory.mktemp("a user"), version, source)
    shutil.rmtree(home)


@pytest.mark.parametrize("version", PYTHONS)
def test_the_fleet_extra_runs_a_batch_and_the_example(wheel, version, tmp_path):
    deskhand = Installed(tmp_path, version, f"{wheel}[fleet]")
    (out := tmp_path / "out").mkdir()
    task = "open mousepad with out/first.txt, type hello, press ctrl+s"
    deskhand("run", task, "--isolated", "--share", "out", "--save-as", "note")
    (tmp_path / "rows.csv").write_text("Argument;Text\nout/a.txt;007\nout/b.txt;世界\n", encoding="utf-8-sig")
    deskhand("batch", "note", "rows.csv", "--share", "out")
    assert [(out / name).read_text() for name in ("a.txt", "b.txt")] == ["007", "世界"]
    env = {"PATH": os.defpath, "HOME": str(tmp_path)}
    scores = run(deskhand.python, ROOT / "examples/desktop_gym.py", env=env, cwd=tmp_path).splitlines()
    assert {line.split()[0] for line in scores} == {"1.0"}
    shutil.rmtree(tmp_path / "tools")


def test_without_the_extra_a_batch_says_what_to_install(deskhand):
    with pytest.raises(AssertionError, match=r"uv tool install --python 3\.13 '\.\[fleet\]'"):
        deskhand("batch", "note", "rows.csv")


def test_the_demo_runs(deskhand):
    deskhand("demo")
    assert (deskhand.home / "deskhand-demo/agent.txt").read_text() == "héllo 世界"


def test_a_client_is_set_up_with_the_skill_and_all_checks_out(deskhand):
    deskhand("setup", "claude-code", "--skill", "--private")
    assert "list_windows" in (deskhand.home / ".claude/skills/deskhand/SKILL.md").read_text()
    checks = {
        each["name"]: each for each in json.loads(deskhand("doctor", "claude-code", "--json"))["checks"]
    }
    assert {checks[name]["state"] for name in ("server", "display", "capture", "ocr")} == {"ok"}
    assert checks["server"]["detail"].startswith(str(deskhand.home))


def test_only_the_build_of_opencv_that_needs_no_libgl_is_installed(deskhand):
    assert [path.name.partition("-")[0] for path in deskhand.home.glob("tools/*/lib/*/*/opencv*-info")] == [
        "opencv_python_headless"
    ]


def test_the_packs_are_there(deskhand):
    asked = {"name": "draw_line", "app": "autocad", "dry_run": True}
    assert "press_keys" in deskhand("call", "run_recipe", json.dumps(asked))


def test_a_run_is_shown_in_the_viewer(deskhand):
    task = "open mousepad with notes.txt, type hello, press ctrl+s"
    trace = json.loads(deskhand("run", task, "--private", "--json"))["trace"]
    assert (deskhand.home / "notes.txt").read_text() == "hello"
    page = Path(deskhand("trace", trace).strip()).read_text()
    assert all(part in page for part in ("<style", "<script", "type_text", "base64"))


def test_a_strict_type_check_passes_correct_code_and_finds_each_mistake(deskhand):
    """In strict mode, a `type: ignore` that hides nothing is an error."""
    (deskhand.home / "mine.py").write_text(USERS_CODE)
    mypy = [sys.executable, "-m", "mypy", "--strict", "--python-executable", deskhand.python]
    version = run(deskhand.python, "--version").split()[1].rpartition(".")[0]
    run(*mypy, "--python-version", version, "mine.py", cwd=deskhand.home)


def test_an_installed_checkout_is_updated_as_the_hint_says(tmp_path):
    origin, checkout = tmp_path / "origin", tmp_path / "checkout"
    run("git", "clone", ROOT, origin)
    run("git", "clone", origin, checkout)
    deskhand = Installed(tmp_path, "3.11", checkout)
    (origin / "src/deskhand/novelty.py").write_text("print('new')")
    run("git", "add", ".", cwd=origin)
    run("git", "-c", "user.name=A", "-c", "user.email=a@example.org", "commit", "-m", "Add it", cwd=origin)
    with pytest.raises(AssertionError) as refusal:
        deskhand("call", "check_for_update", "--profile", "cua", "--tools", "all")
    for command in re.search(r"run there: (.*?)\"", str(refusal.value))[1].split("; "):
        run(*command.split(), env=deskhand.for_uv, cwd=checkout)
    assert run(deskhand.python, "-m", "deskhand.novelty", cwd=tmp_path) == "new\n"
    shutil.rmtree(tmp_path / "tools")
