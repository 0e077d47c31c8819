package io.weft.rm.store;

import com.google.protobuf.ByteString;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.data.ACL;

/** What the store needs of ZooKeeper. Each call blocks, and is tried once. */
public interface Znodes {
  record Znode(ByteString data, int version) {}

  /** All or nothing. After a lost connection it may be either. */
  void multi(List<Op> operations) throws KeeperException, InterruptedException;

  /** Sees every earlier write, on whichever server, and returns after watchers have been told. */
  Optional<Znode> read(String path) throws KeeperException, InterruptedException;

  /** The data of those that exist, by path. */
  Map<String, byte[]> readAll(Collection<String> paths)
      throws KeeperException, InterruptedException;

  /** Their whole paths. A znode that does not exist has none. */
  List<String> children(String path) throws KeeperException, InterruptedException;

  List<ACL> acl(String path) throws KeeperException, InterruptedException;

  /** It cannot be part of a transaction. A znode that does not exist is no error. */
  void setAcl(String path, List<ACL> acl) throws KeeperException, InterruptedException;

  /** Tells of every change at or below the path, and of a lost connection, which may hide some. */
  void watch(String path, Watcher watcher) throws KeeperException, InterruptedException;

  /** Does not wait. */
  void unwatch(String path);
}
