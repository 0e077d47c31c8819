package io.weft.system.simulation;

import com.google.protobuf.ByteString;
import io.weft.rm.store.Znodes;
import io.weft.rm.store.Znodes.Znode;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.Watcher.Event.EventType;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.proto.CheckVersionRequest;
import org.apache.zookeeper.proto.CreateRequest;
import org.apache.zookeeper.proto.DeleteRequest;
import org.apache.zookeeper.proto.SetDataRequest;

/**
 * An ensemble: znodes with versions, and sessions that queue for the lead as Curator's recipe has
 * them do. In a storm it loses transactions, or only their answers.
 */
final class SimulatedZooKeeper {
  static final String HOST = "zookeeper";
  static final int SESSION_MS = 2_000;

  private static final int ONE_LOSS_IN = 12;

  private final World world;
  private final SimulatedNetwork network;
  private final Map<Znodes, Watcher> watchers = new LinkedHashMap<>();

  /** When each session was last heard of, by its ticket. The oldest leads. */
  private final Map<String, Long> sessions = new LinkedHashMap<>();

  private NavigableMap<String, Znode> tree = new TreeMap<>();
  private long awayUntilMs = -1;
  private int tickets;

  SimulatedZooKeeper(World world, SimulatedNetwork network) {
    this.world = world;
    this.network = network;
  }

  boolean answers(String host) {
    return world.nowMs() > awayUntilMs && network.joins(host, HOST);
  }

  /** Sessions outlast the loss of the quorum, since nobody is there to expire them. */
  void loseQuorum(Duration duration) {
    awayUntilMs = Math.max(awayUntilMs, world.nowMs() + duration.toMillis());
  }

  /** Returns its ticket, a znode that lasts as long as the session. */
  String openSession() {
    String ticket = "/ticket-" + ++tickets;
    tree.put(ticket, new Znode(ByteString.EMPTY, 0));
    sessions.put(ticket, world.nowMs());
    return ticket;
  }

  /** Returns false if the session has expired. */
  boolean ping(String ticket) {
    for (String session : List.copyOf(sessions.keySet())) {
      if (world.nowMs() - Math.max(awayUntilMs, sessions.get(session)) > SESSION_MS) {
        closeSession(session);
      }
    }
    return sessions.replace(ticket, world.nowMs()) != null;
  }

  void closeSession(String ticket) {
    sessions.remove(ticket);
    tree.remove(ticket);
  }

  Optional<String> winningTicket() {
    return sessions.keySet().stream().findFirst();
  }

  /** Its calls take no time, so they are for events that stand for a whole round trip. */
  Znodes connect() {
    return new Client();
  }

  private static void apply(Op operation, Map<String, Znode> tree) throws KeeperException {
    String path = operation.getPath();
    Object request = operation.toRequestRecord();
    if (request instanceof CreateRequest create) {
      String parent = path.substring(0, path.lastIndexOf('/'));
      if (!parent.isEmpty() && !tree.containsKey(parent)) {
        throw new KeeperException.NoNodeException(parent);
      }
      if (tree.putIfAbsent(path, new Znode(ByteString.copyFrom(create.getData()), 0)) != null) {
        throw new KeeperException.NodeExistsException(path);
      }
    } else if (request instanceof SetDataRequest set) {
      tree.put(
          path,
          new Znode(
              ByteString.copyFrom(set.getData()), versionOf(tree, path, set.getVersion()) + 1));
    } else if (request instanceof DeleteRequest delete) {
      versionOf(tree, path, delete.getVersion());
      tree.remove(path);
    } else {
      versionOf(tree, path, ((CheckVersionRequest) request).getVersion());
    }
  }

  private static int versionOf(Map<String, Znode> tree, String path, int expected)
      throws KeeperException {
    Znode znode = tree.get(path);
    if (znode == null) {
      throw new KeeperException.NoNodeException(path);
    }
    if (expected != -1 && expected != znode.version()) {
      throw new KeeperException.BadVersionException(path);
    }
    return znode.version();
  }

  private final class Client implements Znodes {
    @Override
    public void multi(List<Op> operations) throws KeeperException {
      mayLoseConnection();
      NavigableMap<String, Znode> changed = new TreeMap<>(tree);
      for (Op operation : operations) {
        apply(operation, changed);
      }
      tree = changed;
      for (Op operation : operations) {
        WatchedEvent event = new WatchedEvent(EventType.NodeDataChanged, null, operation.getPath());
        watchers.values().forEach(watcher -> watcher.process(event));
      }
      mayLoseConnection();
    }

    @Override
    public Optional<Znode> read(String path) {
      return Optional.ofNullable(tree.get(path));
    }

    @Override
    public Map<String, byte[]> readAll(Collection<String> paths) {
      return paths.stream()
          .filter(tree::containsKey)
          .collect(Collectors.toMap(path -> path, path -> tree.get(path).data().toByteArray()));
    }

    @Override
    public List<String> children(String path) {
      String prefix = path + "/";
      return tree.subMap(prefix, prefix + Character.MAX_VALUE).keySet().stream()
          .filter(below -> below.indexOf('/', prefix.length()) < 0)
          .toList();
    }

    @Override
    public List<ACL> acl(String path) {
      throw new UnsupportedOperationException("The simulation keeps its root secret");
    }

    @Override
    public void setAcl(String path, List<ACL> acl) {
      throw new UnsupportedOperationException("The simulation keeps its root secret");
    }

    @Override
    public void watch(String path, Watcher watcher) {
      watchers.put(this, watcher);
    }

    @Override
    public void unwatch(String path) {
      watchers.remove(this);
    }

    private void mayLoseConnection() throws KeeperException {
      if (world.isStormy() && world.oneIn(ONE_LOSS_IN)) {
        throw new KeeperException.ConnectionLossException();
      }
    }
  }
}
