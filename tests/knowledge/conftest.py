import pytest

import deskhand
from deskhand.tools.toolbox import Toolbox
from tests.lab import sharing


class Caller:
    """The tools in this process, with no desktop."""

    def __init__(self, home, **settings):
        self.home = home
        desktop = deskhand.Desktop(env={"DESKHAND_HOME": str(home)}, private=False, tools="all", **settings)
        self.toolbox = Toolbox(desktop)

    def __call__(self, tool, **arguments):
        result = self.toolbox.call(tool, arguments)
        assert not result.is_error, result.text
        return result.content

    def refusal(self, code, tool, **arguments):
        result = self.toolbox.call(tool, arguments)
        assert (result.is_error, result.content.get("code")) == (True, code), result.text
        assert result.content["input_sent"] is False
        return result.content["message"]

    def steps(self, name, **arguments):
        steps = self("run_recipe", name=name, dry_run=True, **arguments)["steps"]
        return [(step["tool"], step["arguments"]) for step in steps]

    def write(self, path, text):
        file = self.home / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return file


@pytest.fixture
def call(tmp_path):
    return Caller(tmp_path / "home")


office = sharing.office()
