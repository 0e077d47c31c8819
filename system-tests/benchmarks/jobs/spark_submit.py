"""Spark in one JVM with no cluster, which is its best case on one machine. It comes from conda-forge."""
import functools
import os
import shutil
import sys
import tempfile
from pathlib import Path

from rig.commands import output_of
from .workloads import DATA, examples

VERSION = "4.1.2"
HOME = DATA / f"spark-{VERSION}/pyspark"
ENVIRONMENT = os.environ | {"SPARK_HOME": str(HOME), "SPARK_LOCAL_IP": "127.0.0.1"}
SETTINGS = {
    "spark.ui.enabled": "false",
    "spark.serializer": "org.apache.spark.serializer.KryoSerializer",
    "spark.shuffle.compress": "false",
    "spark.hadoop.mapreduce.input.fileinputformat.split.minsize": 134217728,
}


@functools.cache
def command() -> list:
    """Takes JOB IN OUT."""
    if not HOME.exists():
        if not shutil.which("micromamba"):
            sys.exit("race: install micromamba, which fetches Spark, or choose other --peers.")
        output_of(["micromamba", "create", "--yes", "--prefix", HOME.parent, "--channel", "conda-forge", "--no-deps",
                   f"pyspark={VERSION}"])
    jar = DATA / "spark-jobs.jar"
    with tempfile.TemporaryDirectory() as classes:
        output_of(["javac", "-proc:none", "-nowarn", "-cp", f"{HOME}/jars/*:{examples()}", "-d", classes,
                   Path(__file__).parent / "spark/SparkJobs.java"])
        output_of(["jar", "--create", "--file", jar, "-C", classes, "."])
    return ["bash", HOME / "bin/spark-submit", "--master", f"local[{len(os.sched_getaffinity(0))}]",
            "--driver-memory", "6g", "--driver-java-options", "-XX:+UseParallelGC",
            *(word for name, value in SETTINGS.items() for word in ("--conf", f"{name}={value}")),
            "--jars", examples(), "--class", "SparkJobs", jar]
