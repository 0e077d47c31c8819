"""The jobs of the race: Hadoop's own examples and streaming, and the plain Hadoop programs in this folder."""
import functools
import os
import shlex
import shutil
import tempfile
from pathlib import Path
from typing import Callable, NamedTuple

from . import inputs
from rig.commands import ask_hadoop, output_of

DATA = Path(os.environ.get("RACE_DATA", Path(tempfile.gettempdir()) / "race-data")).resolve()
# Local files would be split every 32 MiB. This is what HDFS gives.
LARGE_SPLITS = "-Dmapreduce.input.fileinputformat.split.minsize=134217728"


def examples() -> str:
    return ask_hadoop("path", "mapreduce-examples")


def streaming() -> str:
    return ask_hadoop("path", "streaming")


@functools.cache
def programs() -> str:
    jar = DATA / "programs.jar"
    with tempfile.TemporaryDirectory() as classes:
        output_of(["javac", "-proc:none", "-cp", ask_hadoop("classpath"), "-d", classes,
                   *Path(__file__).parent.glob("*.java")])
        output_of(["jar", "--create", "--file", jar, "-C", classes, "."])
    return str(jar)


class Workload(NamedTuple):
    name: str
    description: str
    make_input: inputs.Maker
    jar: Callable[[], str]
    words: str
    peers: tuple[str, ...] = ("tuned",)
    # On HDFS and two NodeManagers that shuffle over TLS, and not on local files and one.
    distributed: bool = False
    spark_writes_lines_in_any_order: bool = False

    def input(self, scale: float) -> Path:
        """Makes it unless an earlier race has."""
        folder = DATA / (self.name if scale == 1 else f"{self.name}-{scale}")
        if not folder.exists():
            partial = DATA / "partial"
            DATA.mkdir(parents=True, exist_ok=True)
            shutil.rmtree(partial, ignore_errors=True)
            self.make_input(partial, scale)
            partial.rename(folder)
        return folder

    def arguments(self, source: str, target: str) -> list[str]:
        return [self.jar(), *(word.format(i=source, o=target) for word in shlex.split(self.words))]


WORKLOADS = {workload.name: workload for workload in [
    Workload("tiny", "word count of 40 KB",
             inputs.slices(1, 40_000), examples, "wordcount {i} {o}"),
    Workload("many", "word count of 100 files of 40 KB",
             inputs.slices(100, 40_000), examples, "wordcount {i} {o}", peers=("tuned", "local")),
    Workload("wordcount", "word count of 400 MB",
             inputs.copies(10), examples, f"wordcount -Dmapreduce.job.reduces=2 {LARGE_SPLITS} {{i}} {{o}}",
             peers=("tuned", "spark"), spark_writes_lines_in_any_order=True),
    Workload("terasort", "TeraSort of 2 GB",
             inputs.teragen(20_000_000), examples, f"terasort -Dmapreduce.job.reduces=4 {LARGE_SPLITS} {{i}} {{o}}",
             peers=("tuned", "spark")),
    Workload("streaming", "grep and uniq over 80 MB",
             inputs.copies(2), streaming,
             f"{LARGE_SPLITS} -input {{i}} -output {{o}} -mapper 'grep -aoE [A-Za-z]+' -reducer 'uniq -c'"),
    Workload("rawkey", "secondary sort of 12 million keys that have a comparator of their own",
             inputs.number_pairs, examples, f"secondarysort -Dmapreduce.job.reduces=2 {LARGE_SPLITS} {{i}} {{o}}"),
    Workload("objectkey", "secondary sort of 6 million keys that have only compareTo",
             inputs.visits, programs, f"Visits -Dmapreduce.job.reduces=2 {LARGE_SPLITS} {{i}} {{o}}"),
    Workload("join", "reduce-side join of a million customers with 15 million orders, half of them under one key",
             inputs.customers_and_orders, programs,
             f"OrdersJoin -Dmapreduce.job.reduces=4 {LARGE_SPLITS} {{i}}/customers {{i}}/orders {{o}}"),
    Workload("reducers", "word count of 40 MB into 100 reducers",
             inputs.slices(4, 10_000_000), examples, "wordcount -Dmapreduce.job.reduces=100 {i} {o}",
             peers=("tuned", "local")),
    Workload("hdfs-tls", "TeraSort of 800 MB on HDFS, across two NodeManagers that shuffle over TLS",
             inputs.teragen(8_000_000), examples, "terasort -Dmapreduce.job.reduces=4 {i} {o}", distributed=True),
]}
