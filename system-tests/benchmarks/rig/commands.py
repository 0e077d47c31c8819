"""Runs other programs, and ends the benchmark with their last words if they fail."""
import shlex
import signal
import statistics
import subprocess
import sys
import time
from pathlib import Path

BENCHMARKS = Path(__file__).resolve().parents[1]
HADOOP = str(BENCHMARKS / "hadoop")


def output_of(command: list, environment: dict[str, str] | None = None) -> str:
    """What it wrote to stdout and stderr."""
    words = [str(word) for word in command]
    done = subprocess.run(words, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, errors="replace")
    if done.returncode:
        sys.exit(f"{done.stdout[-3000:]}\nThis failed: {shlex.join(words)}")
    return done.stdout


def median_seconds(command: list, runs: int, environment: dict[str, str] | None = None) -> float:
    times = []
    for _ in range(runs):
        start = time.monotonic()
        output_of(command, environment)
        times.append(time.monotonic() - start)
    return statistics.median(times)


def ask_hadoop(*question: str) -> str:
    """The first use downloads Hadoop, which prints before the answer."""
    return output_of([HADOOP, *question]).splitlines()[-1].replace("\x1b[0m", "")


def stop_cleanly_on_signals() -> None:
    """Both then stop the clusters. And daemons must not inherit a shell's way of ignoring SIGINT in the background."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda number, _: sys.exit(128 + number))
