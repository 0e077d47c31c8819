package io.weft.mr.runs;

import io.weft.mr.records.DataPathContext;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One task attempt's intermediate files, spread over the node's disks and deleted on closing. Any
 * thread may create and delete files, but only one at a time may use the readers and writers.
 */
public final class RunStorage implements Closeable {
  private final DataPathContext context;
  private final @Nullable BlockCodec codec;
  private final @Nullable BlockCipher cipher;
  private final Set<Path> files = ConcurrentHashMap.newKeySet();
  private final AtomicInteger created = new AtomicInteger();

  public RunStorage(DataPathContext context) {
    this.context = context;
    this.codec = BlockCodec.of(context.configuration());
    this.cipher = context.key().map(BlockCipher::new).orElse(null);
  }

  public ScratchFile createFile() throws ScratchException {
    int number = created.getAndIncrement();
    List<Path> folders = context.localFolders();
    // Another attempt of the task starts on another disk, in case this one is full or failing.
    int turn = context.attempt().task().index() + context.attempt().number() + number;
    String name = MapOutputFile.relativePath(context.attempt() + "." + number);
    ScratchFile file = new ScratchFile(folders.get(turn % folders.size()).resolve(name));
    files.add(file.path());
    return file;
  }

  public RunWriter writer(ScratchFile file) {
    return new RunWriter(file, codec, cipher, context.listener());
  }

  public RunReader reader(SortedRun run) throws IOException {
    return new RunReader(run, codec, cipher);
  }

  /** The most heap that reading this run takes, beyond what the run itself does. */
  public long readerBytes(SortedRun run) {
    int buffers = (run instanceof SortedRun.InFile ? 1 : 0) + (codec == null ? 0 : 1);
    return (long) buffers * run.extent().largestBlockBytes();
  }

  /** Makes the file this attempt's map output, which outlasts the task. */
  public void publish(ScratchFile file) throws IOException {
    Files.move(file.path(), file.path().resolveSibling(context.attempt().toString()));
    files.remove(file.path());
  }

  /** Deletes the file if it is one of these. */
  public void delete(Path file) throws IOException {
    if (files.remove(file)) {
      Files.deleteIfExists(file);
    }
  }

  @Override
  public void close() throws IOException {
    if (codec != null) {
      codec.close();
    }
    for (Path file : files) {
      delete(file);
    }
  }
}
