package io.weft.mr.shuffle;

import io.weft.common.resources.Sizes;
import io.weft.mr.merge.Merger;
import io.weft.mr.records.ByteSink;
import io.weft.mr.records.DataPathContext;
import io.weft.mr.records.DataPathListener;
import io.weft.mr.records.EngineKeys;
import io.weft.mr.runs.Extent;
import io.weft.mr.runs.RunStorage;
import io.weft.mr.runs.ScratchException;
import io.weft.mr.runs.ScratchFile;
import io.weft.mr.runs.SortedRun;
import io.weft.mr.shuffle.OutputSource.Segment;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * Keeps what a reducer has fetched, checked block by block, until all of it is there.
 *
 * <p>Small segments go to memory, and are merged into one file whenever it is full. A large one
 * stays in its file if that is local, goes to memory if there is room, and else to a file of its
 * own. No thread waits for memory: one that needs room makes it.
 */
final class SegmentStore {
  /** The objects that describe a run and read it. */
  private static final int OVERHEAD_BYTES_PER_RUN = 512;

  private final RunStorage storage;
  private final Merger merger;
  private final DataPathListener listener;
  private final long budgetBytes;
  private final long smallBytes;
  private final long largestInMemoryBytes;

  // By map, so that the order of equal keys does not depend on the order of arrival.
  private final SortedMap<Integer, List<SortedRun>> inMemory = new TreeMap<>();
  private final SortedMap<Integer, List<SortedRun>> onDisk = new TreeMap<>();
  private final BitSet storedMaps = new BitSet();

  /** For segments in memory, and for those on their way there. */
  private long reservedBytes;

  SegmentStore(DataPathContext context, RunStorage storage, Merger merger, int fetchers) {
    this.storage = storage;
    this.merger = merger;
    this.listener = context.listener();
    this.budgetBytes =
        (long) ((double) context.heapBytes() * context.get(EngineKeys.SHUFFLE_HEAP_FRACTION));
    this.smallBytes = Math.min(Sizes.MEBIBYTE, budgetBytes / 4 / fetchers);
    this.largestInMemoryBytes = Math.min(256 * Sizes.MEBIBYTE, budgetBytes / 4);
  }

  /** Reads the segment whole. Returns false if another attempt's output was there first. */
  boolean add(int map, Segment segment) throws IOException {
    Optional<Path> localFile = segment.localFile();
    if (segment.length() > smallBytes && localFile.isPresent()) {
      // Damage that is found now costs a map attempt. Found later, it would cost the reducer's.
      copy(segment, OutputStream.nullOutputStream());
      return keep(
          map, onDisk, runs(segment.runs(), run -> new SortedRun.InFile(localFile.get(), run)));
    }
    return reserve(segment) ? addToMemory(map, segment) : addToDisk(map, segment);
  }

  synchronized int storedMapCount() {
    return storedMaps.cardinality();
  }

  /** Hands over all runs, once no more are being added. */
  synchronized List<SortedRun> takeAll() {
    onDisk.putAll(inMemory);
    List<SortedRun> runs = flatten(onDisk);
    inMemory.clear();
    onDisk.clear();
    return runs;
  }

  private boolean addToMemory(int map, Segment segment) throws IOException {
    boolean kept = false;
    try {
      ByteSink sink = new ByteSink((int) segment.length());
      List<Extent> extents = copy(segment, sink);
      kept = keep(map, inMemory, runs(extents, run -> new SortedRun.InMemory(sink.bytes(), run)));
      return kept;
    } finally {
      if (!kept) {
        release(memoryBytes(segment.runs()));
      }
    }
  }

  private boolean addToDisk(int map, Segment segment) throws IOException {
    boolean kept = false;
    ScratchFile file = storage.createFile();
    try (file) {
      kept =
          keep(
              map,
              onDisk,
              runs(copy(segment, file), run -> new SortedRun.InFile(file.path(), run)));
      return kept;
    } finally {
      if (!kept) {
        storage.delete(file.path());
      }
    }
  }

  /** Returns where the runs lie in the copy. */
  private List<Extent> copy(Segment segment, OutputStream target) throws IOException {
    List<Extent> extents = new ArrayList<>();
    long offset = 0;
    for (Extent run : segment.runs()) {
      segment.opener().open(run).copyTo(target, listener::progress);
      extents.add(new Extent(offset, run.length(), run.largestBlockBytes(), run.records()));
      offset += run.length();
    }
    return extents;
  }

  private synchronized boolean keep(
      int map, SortedMap<Integer, List<SortedRun>> place, List<SortedRun> runs) {
    if (storedMaps.get(map)) {
      return false;
    }
    storedMaps.set(map);
    if (!runs.isEmpty()) {
      place.put(map, runs);
    }
    return true;
  }

  private synchronized boolean reserve(Segment segment) throws ScratchException {
    long bytes = memoryBytes(segment.runs());
    if (segment.length() > smallBytes) {
      // The last quarter is left to small segments, which have nowhere else to go.
      if (bytes > largestInMemoryBytes || reservedBytes + bytes > budgetBytes / 4 * 3) {
        return false;
      }
    } else if (reservedBytes + bytes > budgetBytes && !inMemory.isEmpty()) {
      mergeMemoryToDisk();
    }
    reservedBytes += bytes;
    return true;
  }

  private synchronized void release(long bytes) {
    reservedBytes -= bytes;
  }

  private void mergeMemoryToDisk() throws ScratchException {
    List<SortedRun> runs = flatten(inMemory);
    try {
      onDisk.put(inMemory.firstKey(), List.of(merger.toFile(runs)));
    } catch (IOException e) {
      throw new ScratchException("Cannot merge map output to disk", e);
    }
    inMemory.clear();
    release(memoryBytes(runs.stream().map(SortedRun::extent).toList()));
  }

  private static long memoryBytes(List<Extent> runs) {
    return runs.stream().mapToLong(run -> run.length() + OVERHEAD_BYTES_PER_RUN).sum();
  }

  private static List<SortedRun> runs(List<Extent> extents, Function<Extent, SortedRun> at) {
    return extents.stream().map(at).toList();
  }

  private static List<SortedRun> flatten(SortedMap<Integer, List<SortedRun>> runsByMap) {
    return runsByMap.values().stream().flatMap(List::stream).toList();
  }
}
