package io.weft.rm.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.common.security.SigningKey;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.server.auth.DigestAuthenticationProvider;

/** Where one cluster's znodes are, and who may touch them. */
record Layout(SigningKey rootKey) {
  static final String PARENT = "/weft";
  static final String AUTH_SCHEME = "digest";

  /** Spreads the records, because ZooKeeper cannot list a znode with very many children. */
  private static final int BUCKETS = 64;

  String root() {
    return PARENT + "/" + rootKey.fingerprint();
  }

  String records() {
    return root() + "/records";
  }

  String record(String name) {
    return records() + "/" + Math.floorMod(name.hashCode(), BUCKETS) + "/" + name;
  }

  String corrupt() {
    return root() + "/corrupt";
  }

  byte[] login() {
    byte[] password = rootKey.derive("store login").toProto().getSecret().toByteArray();
    return ("weft:" + HexFormat.of().formatHex(password)).getBytes(UTF_8);
  }

  /** Everything for the holders of the root key, and nothing for anyone else. */
  List<ACL> privateAcl() {
    // ZooKeeper asks an ACL list whether it contains null, which List.of() refuses to answer.
    return Arrays.asList(ownerEntry());
  }

  /** For the parent, below which other clusters keep their own znodes. */
  List<ACL> sharedAcl() {
    return Arrays.asList(
        ownerEntry(),
        new ACL(ZooDefs.Perms.CREATE | ZooDefs.Perms.READ, ZooDefs.Ids.ANYONE_ID_UNSAFE));
  }

  private ACL ownerEntry() {
    try {
      String digest = DigestAuthenticationProvider.generateDigest(new String(login(), UTF_8));
      return new ACL(ZooDefs.Perms.ALL, new Id(AUTH_SCHEME, digest));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("ZooKeeper's digest algorithm is missing", e);
    }
  }
}
