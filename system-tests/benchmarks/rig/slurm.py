"""Debian's Slurm on loopback: a controller and one node of 8 CPUs, tuned for short jobs.

It tracks processes by descent and uses no cgroups, so it does less for each task than weft.
"""
import contextlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Iterator

from .clusters import wait_until

CONFIGURATION = """\
ClusterName=benchmark
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort=19217
SlurmdPort=19218
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket={home}/munge.socket
SlurmUser=root
StateSaveLocation={home}
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_min_interval=0,batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MaxArraySize=100000
MaxJobCount=100000
NodeName={host} NodeAddr=127.0.0.1 CPUs=8
PartitionName=all Nodes=ALL Default=YES
"""


def require_installed() -> None:
    if os.geteuid() != 0 or not all(map(shutil.which, ["slurmctld", "slurmd", "srun", "munged"])):
        sys.exit("Slurm needs root, and the Debian packages slurmctld, slurmd, slurm-client and munge.")


@contextlib.contextmanager
def start() -> Iterator[dict[str, str]]:
    """Gives the environment in which Slurm's commands find it."""
    with tempfile.TemporaryDirectory(prefix="benchmark-slurm-") as folder, contextlib.ExitStack() as running:
        home = Path(folder)
        (home / "spool").mkdir()
        (home / "munge.key").write_bytes(os.urandom(128))
        (home / "slurm.conf").write_text(CONFIGURATION.format(home=home, host=socket.gethostname().split(".")[0]))
        environment = os.environ | {"SLURM_CONF": str(home / "slurm.conf")}

        def daemon(*command: str) -> None:
            process = running.enter_context(subprocess.Popen(
                command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL, start_new_session=True))
            running.callback(process.terminate)

        def is_idle() -> bool:
            return subprocess.run(["sinfo", "-h", "-o", "%t"], env=environment, capture_output=True).stdout == b"idle\n"

        daemon("munged", "--foreground", "--force", f"--key-file={home}/munge.key", f"--socket={home}/munge.socket",
               f"--pid-file={home}/munged.pid", f"--seed-file={home}/munged.seed")
        wait_until((home / "munge.socket").exists, "munged did not start")
        daemon("slurmctld", "-D")
        daemon("slurmd", "-D")
        wait_until(is_idle, "Slurm's node was not idle")
        yield environment
