package io.weft.bridge.client;

import io.weft.bridge.BridgeKeys;
import io.weft.common.cluster.HighAvailability;
import io.weft.common.config.Key;
import io.weft.common.config.Settings;
import io.weft.common.ids.Endpoint;
import io.weft.common.kerberos.KerberosKeys;
import io.weft.proto.Candidate;
import io.weft.proto.Standing;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The user's settings as YARN's clients need them: the ResourceManagers' addresses are the
 * bridge's.
 *
 * @param bridges by each ResourceManager's id, which is empty for a single one. There are none if
 *     the bridge is off.
 */
public record ClientSettings(SortedMap<String, String> values, Map<String, Endpoint> bridges) {
  private static final String RM = "yarn.resourcemanager.";
  private static final String PROTECTION = "hadoop.rpc.protection";

  /**
   * weft's own keys but for a job's, other servers' addresses, and what only a daemon should hold.
   */
  private static final Pattern LEFT_OUT =
      Pattern.compile(
          "weft\\.(?!history\\.|mapreduce\\.).*|(hadoop\\.zk|yarn\\.web-proxy)\\..*"
              + "|yarn\\.resourcemanager\\.(zk|ha\\.|address|scheduler\\.address|admin\\.address).*");

  /** Hadoop waits 30 and 10 seconds, where a daemon of weft is back in one or two. */
  private static final Map<String, String> SOONER_RETRIES =
      Map.of(
          RM + "connect.retry-interval.ms",
          "500",
          "yarn.client.nodemanager-connect.retry-interval-ms",
          "500");

  /**
   * With no bridge, YARN's clients are sent to weft's own port. They fail there, and so do not run
   * on a YARN that the user's files name.
   *
   * @param resourceManagers where the user's own client looks for them
   * @param standing what any of them says
   */
  public static ClientSettings of(
      Settings own, List<Endpoint> resourceManagers, Standing standing) {
    Candidate answering = standing.getSelf();
    SortedMap<String, String> values = new TreeMap<>(SOONER_RETRIES);
    own.entries().forEach((name, entry) -> values.put(name, entry.verbatim()));
    values.keySet().removeIf(LEFT_OUT.asMatchPredicate());
    if (answering.getBridgeAddress().isEmpty()) {
      pointAtBridge(values, "", resourceManagers.get(0));
      return new ClientSettings(values, Map.of());
    }
    values.put(PROTECTION, protection(own, answering.getBridgeProtection()));

    Map<String, Endpoint> bridges = new LinkedHashMap<>();
    if (!answering.getId().isEmpty()) {
      bridges.putAll(
          HighAvailability.in(own)
              .map(cluster -> configuredBridges(cluster, own))
              .orElseGet(() -> presumedBridges(resourceManagers, standing)));
    }
    List<Candidate> running = new ArrayList<>(standing.getCandidatesList());
    running.add(answering);
    for (Candidate each : running) {
      if (!each.getBridgeAddress().isEmpty()) {
        bridges.put(each.getId(), Endpoint.parse(each.getBridgeAddress()));
      }
      pointAtWeb(values, each);
    }
    bridges.forEach((id, bridge) -> pointAtBridge(values, id, bridge));
    if (!answering.getId().isEmpty()) {
      values.put(RM + "ha.enabled", "true");
      values.put(RM + "ha.rm-ids", String.join(",", bridges.keySet()));
    }
    return new ClientSettings(values, bridges);
  }

  public ClientSettings with(Map<String, String> further) {
    SortedMap<String, String> all = new TreeMap<>(values);
    all.putAll(further);
    return new ClientSettings(all, bridges);
  }

  /** Hadoop offers a token at the addresses that it lists, and knows them by number or by name. */
  String tokenService() {
    return bridges.values().stream()
        .flatMap(
            bridge ->
                Stream.of(bridge.host(), number(bridge)).map(host -> host + ":" + bridge.port()))
        .distinct()
        .collect(Collectors.joining(","));
  }

  /** Under Kerberos the same key counts at the NameNode, so the site's levels must stay. */
  private static String protection(Settings own, String ofBridge) {
    if (!KerberosKeys.isEnabled(own)) {
      return ofBridge;
    }
    return Stream.concat(
            Key.parseList(ofBridge).stream(),
            own.get(Key.list(PROTECTION, "authentication", "")).stream())
        .distinct()
        .collect(Collectors.joining(","));
  }

  private static String number(Endpoint endpoint) {
    InetSocketAddress resolved = new InetSocketAddress(endpoint.host(), endpoint.port());
    return resolved.isUnresolved() ? endpoint.host() : resolved.getAddress().getHostAddress();
  }

  /** A ResourceManager that is down now may lead later. */
  private static Map<String, Endpoint> configuredBridges(HighAvailability cluster, Settings own) {
    Map<String, Endpoint> bridges = new LinkedHashMap<>();
    for (HighAvailability.Member member : cluster.members()) {
      Settings its = cluster.asOwnMember(own.with(Map.of(RM + "ha.id", member.id())));
      bridges.put(member.id(), BridgeKeys.address(its, member.address().host()));
    }
    return bridges;
  }

  /** With no site file, those that are down are taken to use the port of the one that answers. */
  private static Map<String, Endpoint> presumedBridges(List<Endpoint> all, Standing standing) {
    int port = Endpoint.parse(standing.getSelf().getBridgeAddress()).port();
    List<String> running =
        standing.getCandidatesList().stream().map(Candidate::getAddress).toList();
    Map<String, Endpoint> bridges = new LinkedHashMap<>();
    for (Endpoint address : all) {
      if (!running.contains(address.toString())) {
        bridges.put("absent" + bridges.size(), new Endpoint(address.host(), port));
      }
    }
    return bridges;
  }

  private static void pointAtBridge(Map<String, String> values, String id, Endpoint bridge) {
    values.put(key("hostname", id), bridge.host());
    values.put(key("address", id), bridge.toString());
    values.put(key("scheduler.address", id), bridge.toString());
    values.put(key("admin.address", id), bridge.toString());
  }

  /** Spark's UI admits only requests that come from this address, and sends others there. */
  private static void pointAtWeb(Map<String, String> values, Candidate resourceManager) {
    if (!resourceManager.getWebUrl().isEmpty()) {
      URI web = URI.create(resourceManager.getWebUrl());
      boolean secure = "https".equals(web.getScheme());
      values.put("yarn.http.policy", secure ? "HTTPS_ONLY" : "HTTP_ONLY");
      values.put(
          key(secure ? "webapp.https.address" : "webapp.address", resourceManager.getId()),
          web.getAuthority());
    }
  }

  private static String key(String name, String id) {
    return RM + name + (id.isEmpty() ? "" : "." + id);
  }
}
