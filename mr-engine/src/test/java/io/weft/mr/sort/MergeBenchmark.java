package io.weft.mr.sort;

import io.weft.mr.merge.Merger;
import io.weft.mr.records.DataPathContext;
import io.weft.mr.runs.RunStorage;
import io.weft.mr.runs.RunWriter;
import io.weft.mr.runs.ScratchFile;
import io.weft.mr.runs.SortedRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.fs.FileUtil;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** What a record costs a reducer that merges 64 runs from the page cache, checksums included. */
@State(Scope.Thread)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 500, timeUnit = TimeUnit.MILLISECONDS)
public class MergeBenchmark {
  private static final int RUNS = 64;

  @Param public SampleRecords.Keys keys;

  private final List<SortedRun> runs = new ArrayList<>();
  private Path folder;
  private RunStorage storage;
  private Merger merger;

  @Setup
  public void writeRuns() throws IOException {
    SampleRecords records = new SampleRecords(keys);
    folder = Files.createTempDirectory("weft-merge");
    DataPathContext context = records.context(folder);
    storage = new RunStorage(context);
    merger = new Merger(records.types.order(), storage, context.heapBytes());
    try (ScratchFile file = storage.createFile()) {
      RunWriter writer = storage.writer(file);
      for (int run = 0; run < RUNS; run++) {
        writer.appendAll(records.sort(records.collect(run, RUNS)));
        runs.add(new SortedRun.InFile(file.path(), writer.endRun()));
      }
    }
  }

  @Benchmark
  @OperationsPerInvocation(SampleRecords.COUNT)
  public long merge() throws IOException {
    return SampleRecords.read(merger.open(runs));
  }

  @TearDown
  public void deleteRuns() throws IOException {
    storage.close();
    FileUtil.fullyDelete(folder.toFile());
  }
}
