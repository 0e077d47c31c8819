package io.weft.rm.store;

import com.google.protobuf.ByteString;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.curator.CuratorZookeeperClient;
import org.apache.zookeeper.AddWatchMode;
import org.apache.zookeeper.AsyncCallback;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Stat;

/** ZooKeeper, through whichever session Curator has open. */
record CuratorZnodes(CuratorZookeeperClient client) implements Znodes {
  @Override
  public void multi(List<Op> operations) throws KeeperException, InterruptedException {
    connected().multi(operations);
  }

  @Override
  public Optional<Znode> read(String path) throws KeeperException, InterruptedException {
    ZooKeeper session = connected();
    // One thread runs watchers and callbacks, in order, so this answer follows all earlier events.
    BlockingQueue<Code> synced = new ArrayBlockingQueue<>(1);
    session.sync(path, (code, unused, context) -> synced.add(Code.get(code)), null);
    requireOk(synced.take(), path);
    try {
      Stat stat = new Stat();
      byte[] data = orEmpty(session.getData(path, false, stat));
      return Optional.of(new Znode(ByteString.copyFrom(data), stat.getVersion()));
    } catch (KeeperException.NoNodeException absent) {
      return Optional.empty();
    }
  }

  /** All the reads are sent before the first answer is awaited. */
  @Override
  public Map<String, byte[]> readAll(Collection<String> paths)
      throws KeeperException, InterruptedException {
    Map<String, byte[]> found = new ConcurrentHashMap<>();
    AtomicReference<KeeperException> failure = new AtomicReference<>();
    CountDownLatch unanswered = new CountDownLatch(paths.size());
    AsyncCallback.DataCallback answer =
        (code, path, context, data, stat) -> {
          switch (Code.get(code)) {
            case OK -> found.put(path, orEmpty(data));
            case NONODE -> {}
            default -> failure.set(KeeperException.create(Code.get(code), path));
          }
          unanswered.countDown();
        };
    ZooKeeper session = connected();
    paths.forEach(path -> session.getData(path, false, answer, null));
    unanswered.await();
    KeeperException failed = failure.get();
    if (failed != null) {
      throw failed;
    }
    return found;
  }

  @Override
  public List<String> children(String path) throws KeeperException, InterruptedException {
    try {
      return connected().getChildren(path, false).stream().map(name -> path + "/" + name).toList();
    } catch (KeeperException.NoNodeException absent) {
      return List.of();
    }
  }

  @Override
  public List<ACL> acl(String path) throws KeeperException, InterruptedException {
    return connected().getACL(path, new Stat());
  }

  @Override
  public void setAcl(String path, List<ACL> acl) throws KeeperException, InterruptedException {
    try {
      connected().setACL(path, acl, -1);
    } catch (KeeperException.NoNodeException absent) {
      // Then nobody has rights to it.
    }
  }

  @Override
  public void watch(String path, Watcher watcher) throws KeeperException, InterruptedException {
    connected().addWatch(path, watcher, AddWatchMode.PERSISTENT_RECURSIVE);
  }

  @Override
  public void unwatch(String path) {
    session()
        .removeAllWatches(path, Watcher.WatcherType.Any, true, (code, unused, context) -> {}, null);
  }

  ZooKeeper session() {
    try {
      return client.getZooKeeper();
    } catch (Exception e) {
      throw new IllegalStateException("Curator cannot make a ZooKeeper client", e);
    }
  }

  /** The wait paces callers that try again. */
  private ZooKeeper connected() throws KeeperException, InterruptedException {
    if (!client.isConnected() && !client.blockUntilConnectedOrTimedOut()) {
      throw new KeeperException.ConnectionLossException();
    }
    return session();
  }

  private static void requireOk(Code code, String path) throws KeeperException {
    if (code != Code.OK) {
      throw KeeperException.create(code, path);
    }
  }

  private static byte[] orEmpty(byte[] data) {
    return Objects.requireNonNullElse(data, new byte[0]);
  }
}
