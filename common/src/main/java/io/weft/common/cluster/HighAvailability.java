package io.weft.common.cluster;

import io.weft.common.config.Key;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.Endpoint;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The ResourceManagers of a cluster that has several, as YARN's keys describe them. */
public record HighAvailability(List<Member> members) {
  public record Member(String id, Endpoint address) {}

  public HighAvailability {
    members = List.copyOf(members);
  }

  /** Empty if there is a single ResourceManager. */
  public static Optional<HighAvailability> in(Settings settings) {
    if (!settings.get(ClusterKeys.HA_ENABLED)) {
      return Optional.empty();
    }
    List<Member> members = new ArrayList<>();
    for (String id : settings.get(ClusterKeys.HA_IDS)) {
      Member member = new Member(requirePlain(id), addressOf(id, settings));
      members.forEach(earlier -> requireDistinct(earlier, member));
      members.add(member);
    }
    if (members.isEmpty()) {
      throw WeftException.invalidConfiguration(
          "%s is true, so %s must name the ResourceManagers, such as rm1,rm2."
              .formatted(ClusterKeys.HA_ENABLED.name(), ClusterKeys.HA_IDS.name()));
    }
    return Optional.of(new HighAvailability(members));
  }

  public List<Endpoint> addresses() {
    return members.stream().map(Member::address).toList();
  }

  public Member member(String id) {
    return members.stream()
        .filter(member -> member.id().equals(id))
        .findFirst()
        .orElseThrow(
            () ->
                WeftException.invalidConfiguration(
                    "There is no ResourceManager '%s'. %s names %s."
                        .formatted(id, ClusterKeys.HA_IDS.name(), idsOf(members))));
  }

  /**
   * The settings of the member that this machine is to run: its id and address are set, and each
   * key that ends in its id has replaced the plain one.
   */
  public Settings asOwnMember(Settings settings) {
    return asMember(
        settings.get(ClusterKeys.HA_ID).map(this::member).orElseGet(this::localMember), settings);
  }

  /** The same for any member. */
  public Settings asMember(Member self, Settings settings) {
    String ending = "." + self.id();
    Map<String, String> own = new HashMap<>();
    own.put(ClusterKeys.RESOURCE_MANAGER_HOST.name(), self.address().host());
    settings
        .entries()
        .forEach(
            (name, entry) -> {
              if (name.endsWith(ending) && !entry.value().isEmpty()) {
                own.put(name.substring(0, name.length() - ending.length()), entry.verbatim());
              }
            });
    own.keySet().removeIf(name -> !isResourceManagerKey(name));
    own.put(ClusterKeys.HA_ID.name(), self.id());
    own.put(ClusterKeys.RESOURCE_MANAGER_ADDRESS.name(), self.address().toString());
    return settings.with(own);
  }

  /** Other keys may end in a queue's or a resource's name, which could be the same as an id. */
  public static boolean isResourceManagerKey(String name) {
    return name.startsWith("yarn.resourcemanager.") || name.startsWith("weft.");
  }

  private Member localMember() {
    List<Member> local = members.stream().filter(each -> isLocal(each.address())).toList();
    if (local.size() != 1) {
      throw WeftException.invalidConfiguration(
          "%s on this machine. Say which this is with %s."
              .formatted(
                  local.isEmpty()
                      ? "None of " + idsOf(members) + " has its address"
                      : idsOf(local) + " all have their addresses",
                  ClusterKeys.HA_ID.name()));
    }
    return local.get(0);
  }

  private static boolean isLocal(Endpoint endpoint) {
    try {
      InetAddress address = InetAddress.getByName(endpoint.host());
      return address.isLoopbackAddress() || NetworkInterface.getByInetAddress(address) != null;
    } catch (IOException unresolved) {
      return false;
    }
  }

  private static Endpoint addressOf(String id, Settings settings) {
    Key<Optional<Endpoint>> address = endingIn(id, ClusterKeys.RESOURCE_MANAGER_ADDRESS);
    Key<Optional<String>> host = endingIn(id, ClusterKeys.RESOURCE_MANAGER_HOST);
    return settings
        .get(address)
        .or(() -> settings.get(host).map(name -> new Endpoint(name, ClusterKeys.DEFAULT_PORT)))
        .filter(endpoint -> endpoint.port() != 0)
        .orElseThrow(
            () ->
                WeftException.invalidConfiguration(
                    "ResourceManager %s needs %s, or %s with a fixed port."
                        .formatted(id, host.name(), address.name())));
  }

  private static <T> Key<T> endingIn(String id, Key<T> key) {
    return new Key<>(
        key.name() + "." + id,
        key.defaultValue(),
        key.defaultText(),
        key.parser(),
        key.description());
  }

  private static String requirePlain(String id) {
    if (!id.matches("[\\w-][\\w.-]{0,63}")) {
      throw WeftException.invalidConfiguration(
          "%s has '%s', but a name is up to 64 letters, digits, '_', '-' and '.'."
              .formatted(ClusterKeys.HA_IDS.name(), id));
    }
    return id;
  }

  private static void requireDistinct(Member earlier, Member later) {
    if (earlier.address().equals(later.address())) {
      throw WeftException.invalidConfiguration(
          "ResourceManagers %s and %s are both at %s. Give each of %s its own address."
              .formatted(earlier.id(), later.id(), later.address(), ClusterKeys.HA_IDS.name()));
    }
  }

  private static String idsOf(List<Member> members) {
    return String.join(", ", members.stream().map(Member::id).toList());
  }
}
