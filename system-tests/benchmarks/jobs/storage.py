"""Where a job reads and writes: local files, or an HDFS on this machine."""
import contextlib
import hashlib
import io
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import BinaryIO, Iterator

from rig.commands import HADOOP, output_of
from .workloads import DATA


def digest(stream: BinaryIO) -> str:
    total = hashlib.sha256()
    while block := stream.read(1 << 20):
        total.update(block)
    return total.hexdigest()[:16]


def digest_of_stdout(command: list, folder: str) -> str:
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as reader:
        result = digest(reader.stdout)
    if reader.returncode:
        sys.exit(f"race: no committed output in {folder}")
    return result


class LocalFiles:
    output = str(DATA / "out")

    def holding(self, folder: Path) -> str:
        return str(folder)

    def clear_output(self) -> None:
        shutil.rmtree(self.output, ignore_errors=True)
        os.sync()

    def digest_output(self) -> str:
        folder = Path(self.output)
        return digest_of_stdout(["cat", folder / "_SUCCESS", *sorted(folder.glob("part-*"))], self.output)

    def digest_sorted_lines(self) -> str:
        """Hadoop's word count replaces the bytes that are not UTF-8, and Spark's SQL keeps them."""
        lines = (line for part in Path(self.output).glob("part-*")
                 for line in part.read_bytes().decode(errors="replace").split("\n") if line)
        return digest(io.BytesIO("\n".join(sorted(lines)).encode()))


class Hdfs:
    root = "hdfs://127.0.0.1:19000/race"
    output = f"{root}/out"

    def holding(self, folder: Path) -> str:
        """Copies the folder in."""
        output_of([HADOOP, "fs", "-put", "-f", folder, self.root])
        return f"{self.root}/{folder.name}"

    def clear_output(self) -> None:
        output_of([HADOOP, "fs", "-rm", "-r", "-f", self.output])
        os.sync()

    def digest_output(self) -> str:
        return digest_of_stdout([HADOOP, "fs", "-cat", f"{self.output}/_SUCCESS", f"{self.output}/part-*"], self.output)


Storage = LocalFiles | Hdfs


@contextlib.contextmanager
def start(distributed: bool) -> Iterator[Storage]:
    if not distributed:
        yield LocalFiles()
        return
    try:
        output_of([HADOOP, "hdfs-up"])
        output_of([HADOOP, "fs", "-mkdir", "-p", Hdfs.root])
        yield Hdfs()
    finally:
        output_of([HADOOP, "down"])
