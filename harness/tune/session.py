"""Starts a private Ray that talks only to loopback, or joins a cluster. Ray is imported late,
since it reads its settings from the environment as it loads."""

import logging
import os
import secrets
import shutil
import signal
import socket
import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from unittest import mock

import filelock

from augbench.harness.errors import StudyError
from augbench.harness.tune import machine
from augbench.harness.tune.sweeper import sweeping

LOCAL = "local"
SECONDS_TO_CONNECT = 3
SCRATCH_PREFIX = "augbench-"
# Ray puts sockets 70 characters below its folder, and a socket's path may have 103.
LONGEST_TEMP_PATH = 14

SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_CHDIR_TO_TRIAL_DIR": "0",
    "RAY_AIR_NEW_OUTPUT": "0",
    "TUNE_DISABLE_AUTO_INIT": "1",
    "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1",
    "TUNE_DISABLE_SIGINT_HANDLER": "1",
    "TUNE_DISABLE_STRICT_METRIC_CHECKING": "1",
    "TUNE_PRINT_ALL_TRIAL_ERRORS": "0",
    # The store is the only record, so Tune need take no snapshots.
    "TUNE_GLOBAL_CHECKPOINT_S": "1000000000",
    # The searcher decides how many trials are out.
    "TUNE_MAX_PENDING_TRIALS_PG": "100000",
}

# One short try, where Ray would go on for many minutes with something that is not Ray.
JOINING = {"RAY_gcs_server_port_wait_time_s": "1", "RAY_py_gcs_connect_timeout_s": "5"}


@contextmanager
def ray_session(address: str | None, workers: int | None) -> Iterator[Path]:
    """Ray, running, and a scratch folder that goes when it does."""
    address = address or _default_address()
    if "://" in address:
        raise StudyError("give --address as HOST:PORT, on a machine that is part of the cluster")
    settings = SETTINGS | (_private_settings() if address == LOCAL else JOINING)
    with ExitStack() as stack:
        stack.enter_context(mock.patch.dict(os.environ, settings))
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", module="ray")
        scratch = stack.enter_context(_scratch_folder())
        import ray

        # A Python caller who has started Ray has chosen the cluster.
        if not ray.is_initialized():
            stack.callback(ray.shutdown)
            on_termination = signal.getsignal(signal.SIGTERM)
            if address == LOCAL:
                _start(scratch, workers)
            else:
                _join(address)
            # Ray's own handler prints a stack trace. Only the main thread may set one.
            with suppress(ValueError):
                signal.signal(signal.SIGTERM, on_termination)
        yield scratch


def _default_address() -> str:
    if launch := machine.launch():
        return launch.address
    if Path(machine.LAUNCH_FILE).expanduser().is_file():
        print("No `ray up` cluster is running here; using this machine alone.", file=sys.stderr)
    return LOCAL


@cache
def _private_settings() -> dict[str, str]:
    # One token for the process, since Ray keeps the first that it reads.
    return {
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_AUTH_MODE": "token",
        "RAY_enable_worker_prestart": "1",  # the mailbox's process, while Tune loads
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
    }


def _start(scratch: Path, workers: int | None) -> None:
    import ray

    with (
        # The dashboard process asks cloud metadata addresses who it is, even when switched off,
        # and no setting stops it from starting.
        mock.patch("ray._private.services.start_api_server", return_value=(None, None)),
        # Nothing here is scaled or relays logs, and each of these loads all of Ray to do so.
        mock.patch("ray._private.node.Node.start_monitor"),
        mock.patch("ray._private.node.Node.start_log_monitor"),
        # In case the caller imported Ray before its settings were in place.
        mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
    ):
        ray.init(
            address=LOCAL,
            num_cpus=workers,
            include_dashboard=False,
            # Counting TPUs would ask a metadata address too.
            resources={"TPU": 0},
            log_to_driver=False,
            logging_level=logging.CRITICAL,
            _node_ip_address="127.0.0.1",
            _temp_dir=str(scratch),
        )


def _join(address: str) -> None:
    import ray
    from ray._private import services

    try:
        if address == "auto":
            address = services.canonicalize_bootstrap_address_or_die(address)
        host, _, port = address.rpartition(":")
        if not (host and port.isdecimal() and int(port) < 2**16):
            raise ValueError("give HOST:PORT, as `ray start` prints it")
        socket.create_connection((host.strip("[]"), int(port)), SECONDS_TO_CONNECT).close()
        clusters = sorted(services.find_gcs_addresses())  # those with a node on this machine
        if not clusters:
            raise ValueError("this machine is none of its nodes; run the command on the head")
        if not any(cluster.endswith(f":{port}") for cluster in clusters):
            raise ValueError(f"this machine is a node only of {', '.join(clusters)}")
        ray.init(address=address, log_to_driver=False, logging_level=logging.CRITICAL)
    except (OSError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        reason = " ".join(str(error).split())
        if isinstance(error, ray.exceptions.AuthenticationError):
            reason = "its token is needed; copy the head's ~/.ray/auth_token to this machine"
        raise StudyError(f"cannot join the Ray cluster at {address}: {reason}") from error


@contextmanager
def _scratch_folder() -> Iterator[Path]:
    temp = tempfile.gettempdir()
    parent = Path(temp if len(temp) <= LONGEST_TEMP_PATH or os.name == "nt" else "/tmp")
    # A run that was killed along with its sweeper left its folder. Its lock went with it.
    for mark in parent.glob(f"{SCRATCH_PREFIX}*/in-use"):
        with suppress(OSError), filelock.FileLock(mark.with_name("lock"), blocking=False):
            shutil.rmtree(mark.parent)
    with (
        tempfile.TemporaryDirectory("", SCRATCH_PREFIX, parent, ignore_cleanup_errors=True) as name,
        filelock.FileLock(Path(name, "lock")),
        sweeping(Path(name)),
    ):
        Path(name, "in-use").touch()
        yield Path(name)
