"""Starts and stops the contestants. weft has its default settings, and a new WEFT_HOME each time."""
import contextlib
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable, Iterator, NamedTuple, Sequence

from .commands import BENCHMARKS, HADOOP, output_of

CHECKOUT = BENCHMARKS.parents[1]
DISTRIBUTION = CHECKOUT / "client-cli/target/dist"
WEFT = str(DISTRIBUTION / "bin/weft")
PATIENCE_SECONDS = 120
# Uber mode is Hadoop's best for little input, however many tasks it makes. It runs them one at a time, so larger jobs go without.
UBER_MODE = {"enable": "true", "maxmaps": 1000, "maxreduces": 1000, "maxbytes": 50_000_000}
HADOOP_SETTINGS = {"stock": [], "tuned": [f"mapreduce.job.ubertask.{key}={value}" for key, value in UBER_MODE.items()]}


class Cluster(NamedTuple):
    # Takes JAR ARGS...
    command: list[str]
    environment: dict[str, str] | None = None


def start(contestant: str, distributed: bool) -> contextlib.AbstractContextManager[Cluster]:
    if contestant == "weft":
        return weft(distributed)
    if contestant == "local":
        return contextlib.nullcontext(Cluster([HADOOP, "local"]))
    return hadoop(contestant, distributed)


@contextlib.contextmanager
def hadoop(profile: str, distributed: bool) -> Iterator[Cluster]:
    try:
        output_of([HADOOP, "pair-up" if distributed else "up", profile, *HADOOP_SETTINGS[profile]])
        yield Cluster([HADOOP, "jar"])
    finally:
        output_of([HADOOP, "down"])


@contextlib.contextmanager
def weft(distributed: bool, options: Sequence[str] = ()) -> Iterator[Cluster]:
    with weft_home() as environment, contextlib.ExitStack() as running:
        for command in set_up_two_nodes(environment) if distributed else [["dev"]]:
            running.enter_context(daemon([WEFT, *command, *options], environment))
        await_class_archive(environment)
        yield Cluster([WEFT, "jar"], environment)


@contextlib.contextmanager
def weft_home() -> Iterator[dict[str, str]]:
    """Builds weft if need be, and gives an environment with a new WEFT_HOME."""
    output_of([CHECKOUT / "bin/weft", "--version"])
    with tempfile.TemporaryDirectory(prefix="benchmark-weft-") as home:
        environment = {name: value for name, value in os.environ.items() if not name.startswith(("WEFT_", "HADOOP_"))}
        yield environment | {"WEFT_HOME": home}


def await_class_archive(environment: dict[str, str]) -> None:
    home = Path(environment["WEFT_HOME"])
    wait_until(lambda: any(home.glob("class-archives/*.jsa")), "weft built no class-data archive")


def set_up_two_nodes(environment: dict[str, str]) -> list[list[str]]:
    """Returns the daemons' commands. They go by this machine's name, since only loopback's are served without TLS."""
    host = socket.gethostname()
    if host.lower() == "localhost":
        sys.exit("weft uses no TLS on a host called localhost. Give this machine another name.")
    output_of([WEFT, "init"], environment)
    output_of([WEFT, "credentials", "resourcemanager", host, "--install"], environment)
    with socket.create_server((host, 0)) as probe:
        interface, port = probe.getsockname()
    output_of([WEFT, "credentials", "node", host, "--install", f"--resourcemanagers={host}:{port}"], environment)
    resource_manager = ["resourcemanager", f"-Dyarn.resourcemanager.address={host}:{port}",
                        f"-Dyarn.resourcemanager.bind-host={interface}"]
    node = ["nodemanager", f"-Dyarn.nodemanager.bind-host={interface}", "-Dweft.nodemanager.allow-root=true"]
    # Each has as much room left as the other once the ApplicationMaster runs, so that both get workers.
    return [resource_manager, *([*node, f"-Dyarn.nodemanager.resource.memory-mb={mb}"] for mb in (4608, 3072))]


@contextlib.contextmanager
def daemon(command: list[str], environment: dict[str, str]) -> Iterator[subprocess.Popen]:
    with tempfile.NamedTemporaryFile() as log, subprocess.Popen(
            command, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
            start_new_session=True) as process:

        def is_ready() -> bool:
            printed = Path(log.name).read_text(errors="replace")
            if process.poll() is not None:
                sys.exit(f"{printed[-3000:]}\nweft {command[1]} did not start")
            return "is ready at" in printed

        try:
            wait_until(is_ready, f"weft {command[1]} was not ready")
            yield process
        finally:
            process.send_signal(signal.SIGINT)  # Unlike SIGTERM, it ends a node's containers too.


def wait_until(condition: Callable[[], bool], complaint: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            sys.exit(f"{complaint} in {PATIENCE_SECONDS} seconds")
        time.sleep(0.1)
