package io.weft.bridge;

import io.weft.common.cluster.ClusterKeys;
import io.weft.common.config.Key;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.Endpoint;
import io.weft.common.kerberos.KerberosKeys;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** Whether, where and to whom the daemons speak YARN's protocols. */
public final class BridgeKeys {
  /** Where YARN's ApplicationMasters look by default, and weft has nothing else. */
  public static final int DEFAULT_PORT = 8030;

  private static final Set<String> PROTECTIONS = Set.of("privacy", "integrity", "authentication");

  public static final Key<Boolean> ENABLED =
      Key.flag(
          "weft.bridge.enabled",
          false,
          "Whether this daemon answers Hadoop's YARN RPC. Set it on every ResourceManager and"
              + " node. weft dev sets it, unless -D says otherwise.");

  public static final Key<Optional<Endpoint>> ADDRESS =
      Key.optional(
          "weft.bridge.address",
          "the ResourceManager's host, port " + DEFAULT_PORT,
          Key.endpoint(DEFAULT_PORT),
          "Where the ResourceManager answers YARN's clients and ApplicationMasters. If this is"
              + " unset and the ResourceManager picks a free port, so does its bridge.");

  public static final Key<Integer> NODE_PORT =
      Key.of(
          "weft.bridge.node.port",
          "0",
          Key.between(0, 65_535).andThen(Long::intValue),
          "Where a node answers YARN's ApplicationMasters. With 0 it picks a free port, and keeps it"
              + " across restarts.");

  public static final Key<List<String>> PROTECTION =
      Key.of(
          "weft.bridge.protection",
          "privacy",
          BridgeKeys::parseProtections,
          "Which of SASL's levels the bridge accepts from those who show a token or a ticket, the"
              + " preferred one first: privacy (encrypted), integrity or authentication (in the clear).");

  public static final Key<Boolean> TRUST_CLAIMED_USERS =
      Key.flag(
          "weft.bridge.trust-claimed-users",
          false,
          "Takes a client without a token to be the user that it says it is, as YARN does without"
              + " Kerberos. Then anyone who reaches the port can run code as anyone.");

  private BridgeKeys() {}

  /** Does nothing unless both the bridge and Kerberos are on. */
  public static void requireFitForKerberos(Settings settings) {
    if (!settings.get(ENABLED) || !KerberosKeys.isEnabled(settings)) {
      return;
    }
    if (settings.get(TRUST_CLAIMED_USERS)) {
      throw WeftException.invalidConfiguration(
          "%s is true, which would let anyone past Kerberos. Remove it."
              .formatted(TRUST_CLAIMED_USERS.name()));
    }
    Key<Optional<String>> principal = KerberosKeys.RESOURCE_MANAGER_PRINCIPAL;
    if (settings.get(principal).filter(name -> !name.contains("/")).isPresent()) {
      throw WeftException.invalidConfiguration(
          ("Hadoop's clients take only a principal with a host in it, so with the bridge on, %s must"
                  + " be like rm/_HOST@EXAMPLE.COM.")
              .formatted(principal.name()));
    }
  }

  /** Where the bridge of the ResourceManager with these settings and that host is. */
  public static Endpoint address(Settings settings, String host) {
    // A ResourceManager on any free port has no lasting address, and must not take a real one's.
    boolean passing =
        settings.get(ClusterKeys.RESOURCE_MANAGER_ADDRESS).filter(at -> at.port() == 0).isPresent();
    return settings
        .get(ADDRESS)
        .map(address -> address.isWildcard() ? new Endpoint(host, address.port()) : address)
        .orElse(new Endpoint(host, passing ? 0 : DEFAULT_PORT));
  }

  private static List<String> parseProtections(String text) {
    List<String> levels = Key.parseList(text.toLowerCase(Locale.ROOT));
    if (levels.isEmpty() || !PROTECTIONS.containsAll(levels)) {
      throw new IllegalArgumentException("one or more of privacy, integrity and authentication");
    }
    return levels;
  }
}
