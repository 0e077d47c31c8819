package io.weft.mr.shuffle;

import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.common.ids.Endpoint;
import io.weft.common.ids.NodeId;
import io.weft.common.tls.Trust;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.mr.merge.LoserTree;
import io.weft.mr.merge.Merger;
import io.weft.mr.records.DataPathContext;
import io.weft.mr.records.DataPathListener;
import io.weft.mr.records.EngineKeys;
import io.weft.mr.records.RecordTypes;
import io.weft.mr.records.SortedRecords;
import io.weft.mr.runs.DamagedDataException;
import io.weft.mr.runs.RunStorage;
import io.weft.mr.runs.ScratchException;
import io.weft.mr.runs.SortedRun;
import io.weft.mr.shuffle.FetchQueue.Assignment;
import io.weft.mr.shuffle.OutputSource.LostException;
import io.weft.mr.shuffle.OutputSource.Segment;
import io.weft.proto.mr.FetchFailure;
import io.weft.proto.mr.MapOutputChange;
import io.weft.proto.mr.MapOutputs;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gathers one reducer's partition of every map's output, and merges it. The task's thread calls
 * {@link #awaitRecords}, while any other tells it where the outputs are.
 */
public final class ReduceInput implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(ReduceInput.class);

  private final DataPathContext context;
  private final RunStorage storage;
  private final Merger merger;
  private final SegmentStore store;
  private final FetchQueue queue;
  private final RemoteSource.Client client;
  private final Consumer<FetchFailure> failures;
  private final List<Fetcher> fetchers = new ArrayList<>();

  /** Held while files may be created, so that closing leaves none behind. */
  private final Object gathering = new Object();

  private volatile @Nullable LoserTree records;
  private volatile long recordCount;

  /**
   * Fetches nothing yet.
   *
   * @param failures hears of an output whose map should run again, once brief troubles have been
   *     waited out, and again until that output is obsolete. It is called from the fetching
   *     threads, and must not block for long
   */
  public ReduceInput(
      DataPathContext context,
      int maps,
      ShuffleSecret secret,
      Trust trust,
      Consumer<FetchFailure> failures) {
    int parallelFetches = Math.min(Math.max(1, maps), context.get(EngineKeys.PARALLEL_FETCHES));
    this.context = context;
    this.failures = failures;
    this.storage = new RunStorage(context);
    this.merger =
        new Merger(RecordTypes.of(context.configuration()).order(), storage, context.heapBytes());
    this.store = new SegmentStore(context, storage, merger, parallelFetches);
    this.queue =
        new FetchQueue(
            maps, context.get(EngineKeys.RETRY_INTERVAL), context.get(EngineKeys.RETRY_TIMEOUT));
    this.client = RemoteSource.Client.of(context, secret, trust);
    for (int i = 0; i < parallelFetches; i++) {
      fetchers.add(new Fetcher());
    }
  }

  /**
   * A revoked host's certificate is refused from now on, if it was issued before the revocation.
   */
  public void update(MapOutputs news) {
    client.nodesRevokedAtMs().putAll(news.getNodesRevokedAtMsMap());
    for (MapOutputChange change : news.getChangesList()) {
      TaskAttemptId map = TaskAttemptId.from(change.getMap());
      switch (change.getKind()) {
        case AVAILABLE -> {
          NodeId node = NodeId.from(change.getNode());
          Endpoint service = new Endpoint(node.host(), change.getShufflePort());
          available(new MapOutputLocation(map, node, service));
        }
        case LOST -> obsolete(map);
        case ABANDONED -> skipped(map.task().index());
        case UNRECOGNIZED -> throw new IllegalArgumentException("Unknown news of " + map);
      }
    }
  }

  void available(MapOutputLocation output) {
    queue.available(output);
    fetchers.forEach(Fetcher::hangUpIfSuperseded);
  }

  /** Stops asking for this attempt's output. If it has been fetched, it is as good as any. */
  void obsolete(TaskAttemptId mapAttempt) {
    queue.obsolete(mapAttempt);
    fetchers.forEach(Fetcher::hangUpIfSuperseded);
  }

  /** Does without a map that has failed for good, in a job that allows it. */
  void skipped(int mapIndex) {
    queue.settle(mapIndex);
  }

  public boolean isWaitingForMaps() {
    return queue.isWaitingForMaps();
  }

  public float fetchedFraction() {
    return queue.settledFraction();
  }

  /** How many records there are to read. Zero until every map's output is here. */
  public long recordCount() {
    return recordCount;
  }

  /** Fetches until it has every map's output. Call it once. */
  public SortedRecords awaitRecords() throws IOException, InterruptedException {
    synchronized (gathering) {
      fetchAll();
      List<SortedRun> runs = store.takeAll();
      recordCount = runs.stream().mapToLong(run -> run.extent().records()).sum();
      LoserTree merged = merger.open(runs);
      records = merged;
      context.listener().count(TaskCounter.MERGED_MAP_OUTPUTS, store.storedMapCount());
      return merged;
    }
  }

  private void fetchAll() throws IOException, InterruptedException {
    List<Thread> threads = new ArrayList<>();
    try {
      for (Fetcher fetcher : fetchers) {
        Thread thread = context.newThread("fetch", fetcher);
        thread.start();
        threads.add(thread);
      }
      queue.awaitEnd();
    } finally {
      abort();
      fetchers.forEach(Fetcher::hangUp);
      threads.forEach(Uninterruptibles::joinUninterruptibly);
    }
    Optional<Throwable> failure = queue.failure();
    if (failure.isPresent()) {
      throw DataPathContext.rethrow(failure.get());
    }
  }

  /** Has no effect on a shuffle that is complete. */
  private void abort() {
    queue.fail(new InterruptedIOException("The reducer was stopped during its shuffle."));
  }

  /** Ends any fetching, closes the records and deletes the reducer's files. */
  @Override
  public void close() throws IOException {
    abort();
    synchronized (gathering) {
      try (storage;
          LoserTree merged = records) {
        store.takeAll();
      }
    }
  }

  /** One of a reducer's threads that move map outputs into its store, a node at a time. */
  private final class Fetcher implements Runnable {
    private record Fetch(OutputSource source, MapOutputLocation output) {}

    private final DataPathListener listener = context.listener();
    private volatile @Nullable Fetch current;

    @Override
    public void run() {
      try {
        for (Optional<Assignment> next = queue.take(); next.isPresent(); next = queue.take()) {
          work(next.get());
        }
      } catch (Throwable failure) {
        queue.fail(failure);
      }
    }

    /** Breaks off the fetch in progress. Call it once the queue is over. */
    void hangUp() {
      Fetch fetch = current;
      if (fetch != null) {
        IOUtils.closeStream(fetch.source());
      }
    }

    /** The output's node may be dead, and would then hold this fetcher until its time-out. */
    void hangUpIfSuperseded() {
      Fetch fetch = current;
      if (fetch != null
          && fetch.source() instanceof RemoteSource
          && queue.isSuperseded(fetch.output())) {
        IOUtils.closeStream(fetch.source());
      }
    }

    private void work(Assignment assignment) throws ScratchException {
      boolean isLocal = assignment.peer().node().equals(context.node());
      OutputSource source =
          isLocal
              ? new LocalSource(context.localFolders(), client.partition())
              : new RemoteSource(client, assignment.outputs());
      int answers = 0;
      try (source) {
        for (MapOutputLocation output : assignment.outputs()) {
          current = new Fetch(source, output);
          if (queue.isOver() || !queue.wants(output) || !fetch(source, output, isLocal)) {
            break;
          }
          answers++;
        }
      } catch (ScratchException e) {
        throw e;
      } catch (IOException e) {
        // If it was hung up on, the node is not to blame.
        if (queue.wants(Objects.requireNonNull(current).output())) {
          unanswered(assignment, answers > 0, e);
          return;
        }
      }
      queue.answered(assignment);
    }

    /** Returns whether the source can go on to the next output. */
    private boolean fetch(OutputSource source, MapOutputLocation output, boolean isLocal)
        throws IOException {
      try {
        Segment segment = source.next(output);
        if (store.add(output.mapIndex(), segment)) {
          listener.count(TaskCounter.SHUFFLED_MAPS, 1);
          listener.count(TaskCounter.REDUCE_SHUFFLE_BYTES, segment.length());
          listener.count(
              isLocal ? ShuffleCounter.LOCAL_BYTES : ShuffleCounter.REMOTE_BYTES, segment.length());
        }
        queue.settle(output.mapIndex());
        listener.progress();
        return true;
      } catch (ScratchException e) {
        throw e;
      } catch (IOException e) {
        if (!(isLocal || e instanceof LostException || e instanceof DamagedDataException)) {
          throw e;
        }
        if (!queue.isOver() && queue.lost(output)) {
          report(output, /* unreachable= */ false, e);
        }
        return isLocal || e instanceof LostException;
      }
    }

    private void unanswered(Assignment assignment, boolean fetchedAny, IOException cause) {
      if (queue.isOver()) {
        return;
      }
      // The reducer is not the one that hangs.
      listener.progress();
      LOG.info("No answer from {}: {}", assignment.peer().service(), describe(cause));
      for (MapOutputLocation output : queue.unanswered(assignment, fetchedAny)) {
        report(output, /* unreachable= */ true, cause);
      }
    }

    private void report(MapOutputLocation output, boolean unreachable, IOException cause) {
      String reason =
          "Cannot fetch the output of %s from %s on node %s. %s"
              .formatted(output.attempt(), output.shuffleService(), output.node(), describe(cause));
      LOG.warn("{}", reason);
      listener.count(TaskCounter.FAILED_SHUFFLE, 1);
      listener.progress();
      failures.accept(
          FetchFailure.newBuilder()
              .setReducer(context.attempt().toProto())
              .setMap(output.attempt().toProto())
              .setReason(reason)
              .setUnreachable(unreachable)
              .build());
    }

    private static String describe(IOException cause) {
      if (cause instanceof LostException || cause instanceof DamagedDataException) {
        return String.valueOf(cause.getMessage());
      }
      return cause instanceof EOFException ? "The transfer broke off." : cause.toString();
    }
  }
}
