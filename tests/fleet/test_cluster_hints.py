"""Refusals that come from a Ray cluster, each followed. The cluster is one node on the loopback address."""

import itertools
import secrets
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.fleet.conftest import person_in

pytestmark = pytest.mark.timeout(400)

PLAYBOOK = """
parameters = { text = {} }
steps = [
    { tool = "launch_app", arguments = { name = "mousepad", arguments = ["work/{text}"] } },
    { tool = "type_text", arguments = { target = "role=textbox", text = "{text}" } },
    { keys = ["ctrl+s"] },
]
"""
# Each script runs after this, in a process of its own, which keeps Ray out of the test runner.
ON_LOOPBACK = """
import contextlib, sys, types
from deskhand.fleet import cluster
cluster._TOKEN = sys.argv.pop(1)
(stack := contextlib.ExitStack()).enter_context(cluster.loopback_only())
"""
NODE = """
with cluster.connected(None, 1, 0):
    print("address", cluster.ray.get_runtime_context().gcs_address, flush=True)
    sys.stdin.read()
"""
BATCH = """
from deskhand.cli import batch, main
from deskhand.fleet.batch import pool
{}
main.main()
"""
# While the file is there, the node has a Deskhand from before there were batches.
OLD_VERSION = """
import os, sys
class Finder:
    def find_spec(name, *_):
        if name.startswith("deskhand.fleet.batch") and os.path.exists(os.path.dirname(__file__) + "/old"):
            raise ModuleNotFoundError(f"No module named {name!r}")
sys.meta_path.insert(0, Finder)
"""
TASK = """
from deskhand.fleet import Task
def task(random):
    return Task(instruction="Wait.", score=lambda desktop: 0.5)
"""
VECTOR = """
import pathlib, shutil, pytest
from deskhand import DeskhandError
from deskhand.fleet.vector import DesktopVectorEnv
address, own, nodes = sys.argv[1:]
sys.path.append(own)
from own_task import task

def vector(**more):
    return contextlib.closing(DesktopVectorEnv(address=address, task=task, observe="outline", **more))

with vector(cpus=64, reset_timeout_s=0.1) as envs:
    for _ in range(2):  # each reset has all its tries
        with pytest.raises(DeskhandError, match="3 times running.*CPUs.*raise reset_timeout_s"):
            envs.reset()
with vector() as envs:
    with pytest.raises(DeskhandError, match="nodes can import the task"):
        envs.reset()
    shutil.copy(pathlib.Path(own, "own_task.py"), nodes)
    print(envs.reset()[0]["instruction"][0], envs.step([{"tool": "done"}])[1][0])
"""


class Node:
    def __init__(self, folder):
        self.env, self.home, self._token = person_in(folder), folder / "me", secrets.token_hex(32)
        self.files, self._texts = folder / "node", map("row{}".format, itertools.count())
        self.files.mkdir()
        (self.files / "sitecustomize.py").write_text(OLD_VERSION)
        (books := Path(self.env["DESKHAND_HOME"], "playbooks")).mkdir(parents=True)
        (books / "note.toml").write_text(PLAYBOOK)
        self.address = None

    def start(self, script, *words, token=None, **variables):
        command = [sys.executable, "-c", ON_LOOPBACK + script, token or self._token, *map(str, words)]
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.Popen(command, env=self.env | variables, cwd=self.home, text=True, **streams)

    def batch(self, *words, patch="", token=None):
        """What the command said, and whether the row's file was saved."""
        (self.home / "rows.csv").write_text(f"text\n{(text := next(self._texts))}\n")
        options = ("--share", "work", "--results", f"{text}.csv", "--address", self.address, *words)
        with self.start(BATCH.format(patch), "batch", "note", "rows.csv", *options, token=token) as process:
            said = process.communicate()[0]
        return said, (file := self.home / "work" / text).exists() and file.read_text() == text

    def refuses(self, *words, **options):
        said, saved = self.batch(*words, **options)
        assert not saved
        return said.strip()

    def runs(self, *words):
        said, saved = self.batch(*words)
        assert saved, said


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    made = Node(tmp_path_factory.mktemp("cluster"))
    with made.start(NODE, PYTHONPATH=str(made.files), PATH=f"{made.files}:{made.env['PATH']}") as process:
        made.address = next(line for line in process.stdout if line.startswith("address ")).split()[1]
        yield made
        process.communicate()


def test_a_batch_runs_on_linux_and_at_the_address_of_the_cluster(node):
    elsewhere = "batch.sys = types.SimpleNamespace(platform='darwin')"
    assert node.refuses(patch=elsewhere).endswith("Run it on a Linux machine.")
    with socket.socket() as reserved:  # bound and not listening, so nothing else can answer there
        reserved.bind(("127.0.0.1", 0))
        said = node.refuses("--address", f"127.0.0.1:{reserved.getsockname()[1]}")
    assert said.endswith("pass the address that `ray start --head` printed.")
    assert node.refuses(token=secrets.token_hex(32)).endswith("RAY_AUTH_TOKEN as the cluster has them.")
    node.runs()


def test_a_batch_that_waits_for_a_desktop_runs_once_it_asks_for_less(node):
    assert node.refuses("--cpus", 64, patch="pool._START_S = 0").endswith("or lower --cpus.")
    assert node.refuses("--cpus", 0, patch="pool._START_S = -1").endswith("or lower --desktops.")
    node.runs("--cpus", 1, "--desktops", 1)


def test_a_batch_runs_once_the_node_has_what_the_hint_names(node):
    (old := node.files / "old").touch()
    try:
        assert node.refuses().endswith("and this version of Deskhand.")
    finally:
        old.unlink()
    (broken := node.files / "bwrap").symlink_to("/bin/false")
    try:
        assert node.refuses().endswith("Check that bubblewrap runs.")
    finally:
        broken.unlink()
    node.runs()


def test_a_vector_starts_once_it_fits_and_the_node_can_import_its_task(node, tmp_path):
    (tmp_path / "own_task.py").write_text(TASK)
    with node.start(VECTOR, node.address, tmp_path, node.files) as process:
        said = process.communicate()[0]
    assert "Wait. 0.5\n" in said, said
