package io.weft.common.cluster;

import io.weft.common.config.Key;
import io.weft.common.rpc.ListenerCheck;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Where daemons listen off loopback, and whom their callers believe. */
public final class TlsKeys {
  /** In the configuration folder, for users who sign in with Kerberos and so install nothing. */
  public static final String SITE_CA_FILE = "weft-ca.pem";

  public static final Key<Optional<String>> RESOURCE_MANAGER_BIND_HOST =
      Key.optional(
          "yarn.resourcemanager.bind-host",
          "its own host",
          Function.identity(),
          "The interface on which a ResourceManager listens, or 0.0.0.0 for all of them.");

  public static final Key<Optional<String>> NODE_BIND_HOST =
      Key.optional(
          "yarn.nodemanager.bind-host",
          "its own host",
          Function.identity(),
          "The interface on which a NodeManager, its shuffle and its ApplicationMasters listen, or"
              + " 0.0.0.0 for all of them.");

  public static final Key<Optional<Path>> CA_FILE =
      Key.optional(
          "weft.tls.ca-file",
          "the installed credentials' `ca.pem`, else `weft-ca.pem` in the configuration folder",
          Path::of,
          "A PEM file of the authorities whose certificates the cluster's daemons may show.");

  public static final Key<Optional<Path>> CERTIFICATE_FILE =
      Key.optional(
          "weft.tls.certificate-file",
          "the installed credentials' `resourcemanager.pem` or `node.pem`",
          Path::of,
          "A PEM file of this host's certificate, followed by any intermediate ones.");

  public static final Key<Optional<Path>> KEY_FILE =
      Key.optional(
          "weft.tls.key-file",
          "the certificate's file",
          Path::of,
          "A PEM file of that certificate's private key, with no passphrase.");

  public static final Key<List<String>> TRUSTED_ACCOUNTS =
      Key.list(
          ListenerCheck.KEY_NAME,
          "",
          "The accounts, by name or uid, that may run a daemon or ZooKeeper on loopback,"
              + " besides root, system accounts and the caller's own.");

  private TlsKeys() {}
}
