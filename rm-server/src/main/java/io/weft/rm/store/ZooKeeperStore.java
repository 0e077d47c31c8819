package io.weft.rm.store;

import com.google.common.base.Preconditions;
import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.loop.DaemonThreads;
import io.weft.common.security.SigningKey;
import io.weft.proto.ErrorCode;
import io.weft.proto.StoredRecord;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryNTimes;
import org.apache.zookeeper.client.ZKClientConfig;
import org.jspecify.annotations.Nullable;

/**
 * The store in ZooKeeper, an embedded one if none is configured. One thread writes, and whatever
 * queues up during a transaction goes into the next.
 */
public final class ZooKeeperStore implements Store, AutoCloseable {
  /** Covers a write's path, ACL, nonce and tag, and the creation of its parents. */
  private static final int WRITE_OVERHEAD_BYTES = 1024;

  private static final Duration CLOSE_WAIT = Duration.ofSeconds(1);

  private record Write(StoredRecord record, boolean removal, Runnable whenDurable) {
    int bytes() {
      return WRITE_OVERHEAD_BYTES + (removal ? 0 : record.getSerializedSize());
    }
  }

  private final Layout layout;
  private final RecordCipher cipher;
  private final Executor loop;
  private final Consumer<Throwable> onFault;

  /** Bounded by the limits on applications, and on operators' changes in flight. */
  private final BlockingDeque<Write> waiting = new LinkedBlockingDeque<>();

  private @Nullable EmbeddedZooKeeper embedded;
  private @Nullable CuratorFramework client;
  private @Nullable Thread writing;
  private volatile boolean closed;

  /** {@code onFault} is told when no write can ever succeed again. */
  public ZooKeeperStore(SigningKey rootKey, Executor loop, Consumer<Throwable> onFault) {
    this.layout = new Layout(rootKey);
    this.cipher = new RecordCipher(rootKey);
    this.loop = loop;
    this.onFault = onFault;
  }

  /**
   * Connects and takes over. The store must be closed even if this fails.
   *
   * @param stateFolder where an embedded ZooKeeper keeps its data
   */
  public StoredState open(Settings settings, Path stateFolder) {
    String address =
        String.join(
            ",",
            settings.get(
                settings.isSet(StoreKeys.ADDRESS) ? StoreKeys.ADDRESS : StoreKeys.HADOOP_ADDRESS));
    Path folder = stateFolder.resolve("zookeeper-" + layout.rootKey().fingerprint());
    String place = address.isEmpty() ? folder.toString() : "ZooKeeper at " + address;
    try {
      if (address.isEmpty()) {
        embedded = EmbeddedZooKeeper.start(folder, layout.privateAcl(), onFault);
        address = embedded.endpoint().toString();
      }
      CuratorFramework connected = connect(address, settings.get(StoreKeys.SESSION_TIMEOUT));
      Takeover.Result result =
          new Takeover(connected, layout, cipher)
              .run(embedded == null ? layout.sharedAcl() : layout.privateAcl());
      writing = DaemonThreads.named("store").newThread(() -> keepWriting(result.writer()));
      writing.start();
      return result.state();
    } catch (WeftException e) {
      throw e;
    } catch (Exception e) {
      throw new WeftException(
          ErrorCode.UNAVAILABLE, "Cannot open the store in " + place + " (" + e + ").", e);
    }
  }

  @Override
  public void put(StoredRecord record, Runnable whenDurable) {
    Preconditions.checkArgument(record.getSerializedSize() <= MAX_RECORD_BYTES, "record too large");
    waiting.add(new Write(record, false, whenDurable));
  }

  @Override
  public void remove(StoredRecord record, Runnable whenDurable) {
    waiting.add(new Write(record, true, whenDurable));
  }

  /** Writes that still wait are dropped. Nobody has been told that they were made. */
  @Override
  public void close() {
    closed = true;
    if (writing != null) {
      writing.interrupt();
      Uninterruptibles.joinUninterruptibly(writing, CLOSE_WAIT);
    }
    if (client != null) {
      client.close();
    }
    if (embedded != null) {
      embedded.close();
    }
  }

  private CuratorFramework connect(String address, Duration timeout) throws InterruptedException {
    int timeoutMs = (int) Math.min(timeout.toMillis(), Integer.MAX_VALUE);
    ZKClientConfig config = new ZKClientConfig();
    config.setProperty(ZKClientConfig.ENABLE_CLIENT_SASL_KEY, "false");
    client =
        CuratorFrameworkFactory.builder()
            .connectString(address)
            .zkClientConfig(config)
            .sessionTimeoutMs(timeoutMs)
            .connectionTimeoutMs(timeoutMs)
            .authorization(Layout.AUTH_SCHEME, layout.login())
            .ensembleTracker(false)
            // A blind retry of a transaction that did succeed would fail. FencedWriter looks first.
            .retryPolicy(new RetryNTimes(0, 0))
            .build();
    client.start();
    if (!client.blockUntilConnected(timeoutMs, TimeUnit.MILLISECONDS)) {
      throw new WeftException(
          ErrorCode.UNAVAILABLE,
          "ZooKeeper at %s did not answer within %d ms. Start it, or correct %s or %s."
              .formatted(
                  address, timeoutMs, StoreKeys.ADDRESS.name(), StoreKeys.HADOOP_ADDRESS.name()));
    }
    return client;
  }

  private void keepWriting(FencedWriter writer) {
    try {
      while (!closed) {
        List<Write> batch = nextBatch();
        writer.commit(batch.stream().map(this::change).toList());
        batch.forEach(write -> loop.execute(write.whenDurable()));
      }
    } catch (Exception | Error fault) {
      if (!closed) {
        onFault.accept(fault);
      }
    }
  }

  private List<Write> nextBatch() throws InterruptedException {
    List<Write> batch = new ArrayList<>(List.of(waiting.take()));
    int bytes = batch.get(0).bytes();
    while (!waiting.isEmpty() && bytes + waiting.element().bytes() <= MAX_RECORD_BYTES) {
      bytes += waiting.element().bytes();
      batch.add(waiting.remove());
    }
    return batch;
  }

  private FencedWriter.Change change(Write write) {
    return new FencedWriter.Change(
        layout.record(RecordNames.of(write.record())),
        write.removal() ? Optional.empty() : Optional.of(cipher.seal(write.record())));
  }
}
