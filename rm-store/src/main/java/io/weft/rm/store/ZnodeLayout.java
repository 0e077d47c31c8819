package io.weft.rm.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.common.security.RootSecrets;
import io.weft.common.security.SigningKey;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.CRC32;
import org.apache.curator.framework.AuthInfo;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.server.auth.DigestAuthenticationProvider;

/** Where one cluster's znodes are, and who may touch them. */
record ZnodeLayout(RootSecrets secrets, String root) {
  static final String PARENT = "/weft";
  static final String NAME_PREFIX = PARENT + "/name-";
  static final String AUTH_SCHEME = "digest";

  /** Spreads the records, because ZooKeeper cannot list a znode with very many children. */
  private static final int BUCKETS = 64;

  ZnodeLayout(RootSecrets secrets) {
    this(secrets, PARENT + "/" + secrets.clusterId());
  }

  String records() {
    return root() + "/records";
  }

  String record(String name) {
    // String.hashCode would crowd consecutive ids into half of the buckets.
    CRC32 hash = new CRC32();
    hash.update(name.getBytes(UTF_8));
    return records() + "/" + hash.getValue() % BUCKETS + "/" + name;
  }

  /** Whether a path below {@link #records} is a record's, and not a bucket's. */
  boolean isRecord(String path) {
    return path.indexOf('/', records().length() + 1) >= 0;
  }

  String corrupt() {
    return root() + "/corrupt";
  }

  /** Beside the store, so that standing for election makes no part of one. */
  String election() {
    return root() + "-election";
  }

  /** One for each secret. */
  List<AuthInfo> logins() {
    return secrets.all().stream().map(key -> new AuthInfo(AUTH_SCHEME, login(key))).toList();
  }

  private static byte[] login(SigningKey rootKey) {
    byte[] password = rootKey.derive("store login").toProto().getSecret().toByteArray();
    return ("weft:" + HexFormat.of().formatHex(password)).getBytes(UTF_8);
  }

  /** Everything for the holders of the root key, and nothing for anyone else. */
  List<ACL> privateAcl() {
    // ZooKeeper asks an ACL list whether it contains null, which List.of() refuses to answer.
    return Arrays.asList(ownerEntry());
  }

  /** A ResourceManager that has only the old secret may still lead, and must see who waits. */
  List<ACL> electionAcl() {
    List<ACL> acl = new ArrayList<>(privateAcl());
    secrets.old().ifPresent(old -> acl.add(new ACL(ZooDefs.Perms.READ, idOf(old))));
    return acl;
  }

  boolean namesOldSecret(List<ACL> acl) {
    return secrets.old().stream()
        .map(ZnodeLayout::idOf)
        .anyMatch(old -> acl.stream().map(ACL::getId).anyMatch(old::equals));
  }

  /** For the parent, below which other clusters keep their own znodes. */
  List<ACL> sharedAcl() {
    return Arrays.asList(
        ownerEntry(),
        new ACL(ZooDefs.Perms.CREATE | ZooDefs.Perms.READ, ZooDefs.Ids.ANYONE_ID_UNSAFE));
  }

  /** For what holders of other root keys need to read. */
  List<ACL> readableAcl() {
    return Arrays.asList(ownerEntry(), new ACL(ZooDefs.Perms.READ, ZooDefs.Ids.ANYONE_ID_UNSAFE));
  }

  /** Others may be making the same znode at the same time. */
  static void createIfAbsent(Znodes znodes, String path, byte[] data, List<ACL> acl)
      throws KeeperException, InterruptedException {
    try {
      if (znodes.read(path).isEmpty()) {
        znodes.multi(List.of(Op.create(path, data, acl, CreateMode.PERSISTENT)));
      }
    } catch (KeeperException.NodeExistsException madeMeanwhile) {
      // It is there, which is all that was wanted.
    }
  }

  private ACL ownerEntry() {
    return new ACL(ZooDefs.Perms.ALL, idOf(secrets.newest()));
  }

  private static Id idOf(SigningKey rootKey) {
    try {
      String digest =
          DigestAuthenticationProvider.generateDigest(new String(login(rootKey), UTF_8));
      return new Id(AUTH_SCHEME, digest);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("ZooKeeper's digest algorithm is missing", e);
    }
  }
}
