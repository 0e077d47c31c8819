package io.weft.rm.store;

import com.google.common.primitives.Ints;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.Endpoint;
import io.weft.common.rpc.Binding;
import io.weft.common.security.PrivateFiles;
import io.weft.proto.ErrorCode;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.server.NIOServerCnxnFactory;
import org.apache.zookeeper.server.ServerCnxn;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.SyncRequestProcessor;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.apache.zookeeper.server.persistence.Util;
import org.slf4j.LoggerFactory;

/**
 * A ZooKeeper of one server, on a free loopback port. It is put together from the server's parts,
 * which leaves out the admin server and JMX.
 */
final class EmbeddedZooKeeper implements AutoCloseable {
  private static final int TICK_MS = 2000;
  private static final int MAX_CONNECTIONS = 60;
  private static final int SNAPSHOTS_KEPT = 3;
  private static final int FEWEST_WRITES_PER_SNAPSHOT = 1000;

  /** Those that a new database has, and leaves open to all. */
  private static final List<String> BUILT_IN_ZNODES =
      List.of("/", "/zookeeper", "/zookeeper/quota");

  private final ZooKeeperServer server;
  private final ServerCnxnFactory connections = new Connections();

  private EmbeddedZooKeeper(File folder, Consumer<Throwable> onFault) throws IOException {
    server = new Server(folder, onFault);
  }

  static EmbeddedZooKeeper start(Path folder, List<ACL> acl, Consumer<Throwable> onFault)
      throws IOException, InterruptedException, KeeperException {
    EmbeddedZooKeeper zooKeeper =
        new EmbeddedZooKeeper(PrivateFiles.createFolders(folder).toFile(), onFault);
    zooKeeper.serve(acl);
    return zooKeeper;
  }

  Endpoint endpoint() {
    return new Endpoint(Endpoint.LOOPBACK, connections.getLocalPort());
  }

  private void serve(List<ACL> acl) throws IOException, InterruptedException, KeeperException {
    server.startdata();
    // Before it listens, so that there is no moment at which another local user could write.
    for (String path : BUILT_IN_ZNODES) {
      server.getZKDatabase().getDataTree().setACL(path, acl, 0);
    }
    connections.configure(
        Binding.loopback(Endpoint.ANY_LOOPBACK_PORT).socketAddress(), MAX_CONNECTIONS);
    connections.startup(server);
  }

  @Override
  public void close() {
    connections.shutdown();
    try {
      server.getTxnLogFactory().close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static final class Server extends ZooKeeperServer {
    private final File folder;
    private final Consumer<Throwable> onFault;

    Server(File folder, Consumer<Throwable> onFault) throws IOException {
      super(folder, folder, TICK_MS);
      this.folder = folder;
      this.onFault = onFault;
    }

    /**
     * Keeps the files in proportion to the data. Left alone, ZooKeeper would keep several logs of
     * up to 100,000 writes each, however little is stored. The first snapshot is taken as it
     * starts.
     */
    @Override
    public File takeSnapshot(boolean sync, boolean isSevere) throws IOException {
      // Always synced, or a power cut could take every snapshot that the purge has left.
      File snapshot = super.takeSnapshot(true, isSevere);
      // Usage is kept in a few large znodes, and written in many small steps.
      long kibibytes = getZKDatabase().getDataTree().cachedApproximateDataSize() >> 10;
      int writes =
          Ints.max(FEWEST_WRITES_PER_SNAPSHOT, getZKDatabase().getNodeCount(), (int) kibibytes);
      // ZooKeeper picks a point in the second half of this.
      SyncRequestProcessor.setSnapCount(2 * writes);
      try {
        purge();
      } catch (IOException e) {
        LoggerFactory.getLogger(EmbeddedZooKeeper.class)
            .warn("Cannot remove old snapshots from {}: {}", folder, e.toString());
      }
      return snapshot;
    }

    /** ZooKeeper's own purge names each file on stdout, where a command's data goes. */
    private void purge() throws IOException {
      FileTxnSnapLog files = getTxnLogFactory();
      List<File> kept = files.findNValidSnapshots(SNAPSHOTS_KEPT);
      if (kept.size() < SNAPSHOTS_KEPT) {
        return;
      }
      long oldestKept = Util.getZxidFromName(kept.get(SNAPSHOTS_KEPT - 1).getName(), "snapshot");
      // A log is named for its first write, so one that began earlier may still be needed.
      List<File> needed = List.of(files.getSnapshotLogs(oldestKept));
      for (String kind : List.of("snapshot", "log")) {
        for (File file : Util.sortDataDir(files.getSnapDir().listFiles(), kind, true)) {
          long zxid = Util.getZxidFromName(file.getName(), kind);
          if (zxid >= 0 && zxid < oldestKept && !needed.contains(file)) {
            Files.delete(file.toPath());
          }
        }
      }
    }

    @Override
    protected void registerJMX() {}

    @Override
    protected void setState(State next) {
      state = next;
      if (next == State.ERROR) {
        onFault.accept(
            new WeftException(
                ErrorCode.INTERNAL,
                "The embedded ZooKeeper has failed. Check that " + folder + " can be written."));
      }
    }
  }

  private static final class Connections extends NIOServerCnxnFactory {
    @Override
    public void registerConnection(ServerCnxn connection) {}
  }
}
