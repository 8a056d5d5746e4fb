"""Joins a Ray cluster, or starts one on this machine that talks to nothing else."""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from unittest import mock
from urllib.parse import urlsplit

import psutil
import ray

from deskhand.model.errors import Code, DeskhandError, brief
from deskhand.storage.removal import removing

_LOCAL_VARIABLES = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on Linux too, this keeps every port on the loopback address
    "RAY_USAGE_STATS_ENABLED": "0",
    # Ray runs what it is sent. Other users, and apps with --network, can reach its ports.
    "RAY_AUTH_MODE": "token",
    "RAY_worker_niceness": "0",  # at Ray's 15, a busy machine starves the apps until steps time out
}
_TOKEN = secrets.token_hex(32)  # Ray reads it once in a process
_STORE_BYTES, _CONNECT_S = 1 << 30, 10
_QUIET = {"logging_level": "error", "log_to_driver": False}

_KILL_AT_EOF = """
import contextlib, psutil, sys
processes = []
for pid in sys.argv[1:]:
    with contextlib.suppress(psutil.Error):
        processes.append(psutil.Process(int(pid)))
sys.stdin.readline()
for process in processes:
    with contextlib.suppress(psutil.Error):
        process.kill()  # psutil spares a later process with that id
"""

_lock = threading.Lock()
_users, _own = 0, ExitStack()
_address: str | None = None


@contextmanager
def loopback_only() -> Iterator[None]:
    """Ray nodes that are started in the block listen on the loopback address, and contact no other.

    Ray's API server is left out: even with no dashboard and no usage statistics, it asks three clouds'
    metadata services where it is. So is the autoscaler. A Ray that lacks these names raises here.
    """
    with (
        mock.patch.dict(os.environ, _LOCAL_VARIABLES | {"RAY_AUTH_TOKEN": _TOKEN}),
        mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        # Under `uv run`, Ray would copy the current folder, and build an environment for each worker.
        mock.patch("ray._private.ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV", False),
        mock.patch("ray._private.node.Node.start_api_server"),
        mock.patch("ray._private.node.Node.start_monitor"),
    ):
        ray._raylet.Config.initialize("")  # it has read its variables at import
        yield


def _end_with_us(stack: ExitStack, processes: Iterable[psutil.Process]) -> None:
    """After a SIGKILL, Ray's agents would try for a minute to report it to the server that died with us."""
    argv = [sys.executable, "-P", "-c", _KILL_AT_EOF, *(str(each.pid) for each in processes)]
    killer = subprocess.Popen(argv, stdin=subprocess.PIPE, start_new_session=True)
    stack.callback(killer.communicate, b"\n")


def _start_local(stack: ExitStack, desktops: int) -> None:
    # Not in TMPDIR, since the paths of Ray's sockets must be short.
    folder = Path(tempfile.mkdtemp(prefix="deskhand-ray-", dir="/tmp"))
    stack.enter_context(removing(folder))
    afterwards = stack.enter_context(ExitStack())
    stack.callback(ray.shutdown)
    with loopback_only():
        ray.init(
            "local",
            num_cpus=min(desktops, os.cpu_count() or 1),  # so many workers start at once
            num_gpus=0,
            resources={"TPU": 0},  # or Ray would ask Google's metadata service about them
            object_store_memory=_STORE_BYTES,
            include_dashboard=False,
            _temp_dir=str(folder),
            _system_config={"enable_metrics_collection": False, "worker_register_timeout_seconds": 300},
            **_QUIET,
        )
    raylet = ray._private.worker.global_worker.node.all_processes["raylet"][0].process
    _end_with_us(afterwards, psutil.Process(raylet.pid).children())


def _join(stack: ExitStack, address: str) -> None:
    stack.callback(ray.shutdown)
    try:
        if ":" in address and "://" not in address:  # Ray would try for minutes
            place = urlsplit(f"//{address}")
            socket.create_connection((place.hostname, place.port or 0), _CONNECT_S).close()
        ray.init(address, **_QUIET)
    except (OSError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
        message = f"Cannot join a Ray cluster at {brief(address)}: {error}"
        hint = (
            "Set RAY_AUTH_MODE and RAY_AUTH_TOKEN as the cluster has them."
            if isinstance(error, ray.exceptions.AuthenticationError)
            else "Run this on one of its nodes, and pass the address that `ray start --head` printed."
        )
        raise DeskhandError(Code.SERVER_UNREACHABLE, message, hint) from None


@contextmanager
def connected(address: str | None, desktops: int, cpus: float) -> Iterator[dict[str, Any]]:
    """Use the cluster at `address`, or the one that this process has joined, or else a new local one.

    Yields Ray's options for a desktop's actor. The last block to end leaves what the first has joined.
    """
    global _users, _address
    with _lock:
        if not ray.is_initialized():
            with ExitStack() as stack:
                _join(stack, address) if address else _start_local(stack, desktops)
                _own.push(stack.pop_all())
            _address = address or "local"
        elif address and address not in ("auto", _address, ray.get_runtime_context().gcs_address):
            message = f"This process uses another Ray cluster than {brief(address)}."
            raise DeskhandError(Code.BUSY, message, "Close what uses that one, or leave address out.")
        _users += 1
    try:
        yield {"num_cpus": 0 if _address == "local" else cpus, "scheduling_strategy": "SPREAD"}
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _address = None
                _own.close()
