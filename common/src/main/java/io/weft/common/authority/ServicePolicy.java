package io.weft.common.authority;

import com.google.common.net.InetAddresses;
import io.weft.common.config.Key;
import io.weft.common.config.Settings;
import io.weft.common.config.SettingsFiles;
import io.weft.common.errors.WeftException;
import io.weft.common.text.InvisibleCharacters;
import io.weft.proto.ErrorCode;
import io.weft.proto.Role;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.security.authorize.AccessControlList;
import org.apache.hadoop.util.MachineList;

/** Which users and hosts may call each {@link Service} at all: Hadoop's service-level ACLs. */
public final class ServicePolicy {
  public static final String FILE = "hadoop-policy.xml";
  public static final ServicePolicy OPEN = new ServicePolicy(Map.of());

  private static final String DEFAULTS = "security.service.authorization.default";
  private static final String ALLOWED_USERS = ".acl";
  private static final String BLOCKED_USERS = ".acl.blocked";
  private static final String ALLOWED_HOSTS = ".hosts";
  private static final String BLOCKED_HOSTS = ".hosts.blocked";

  /** Before a gateway's name, it stands for everyone for whom that gateway acts. */
  private static final String THROUGH = "~";

  /** A list, with the key that gave it. */
  private record Keyed<T>(String key, T list) {}

  private record Lists(
      Keyed<AccessControlList> users,
      Keyed<AccessControlList> blockedUsers,
      Keyed<MachineList> hosts,
      Keyed<MachineList> blockedHosts) {}

  private final Map<Service, Lists> byService;

  private ServicePolicy(Map<Service, Lists> byService) {
    this.byService = byService;
  }

  /** From the folder's file, on top of the site files. It resolves hosts, so it may block. */
  public static ServicePolicy read(Settings settings) {
    return settings.get(ServicePolicyKeys.ENABLED) ? of(values(settings)) : OPEN;
  }

  /** The same from values that have been read already. */
  public static ServicePolicy of(Map<String, String> values) {
    return parse(values, MachineList::new);
  }

  /** Returns warnings, and throws what {@link #read} would. It resolves no host. */
  public static List<String> check(Settings settings) {
    if (!settings.get(ServicePolicyKeys.ENABLED)) {
      return List.of();
    }
    Map<String, String> values = values(settings);
    parse(
        values,
        hosts -> new MachineList(hosts.stream().filter(host -> host.contains("/")).toList()));
    List<String> warnings = new ArrayList<>(misspelt(values.keySet()));
    if (fileIn(settings).isEmpty()) {
      warnings.add(
          "%s is true, but the folder has no %s. Copy it from the YARN cluster."
              .formatted(ServicePolicyKeys.ENABLED.name(), FILE));
    }
    return warnings;
  }

  /** Whether {@link #require} needs to be told a user's groups. */
  public boolean namesGroups(Service service) {
    Lists lists = byService.get(service);
    return lists != null
        && !(lists.users().list().getGroups().isEmpty()
            && lists.blockedUsers().list().getGroups().isEmpty());
  }

  /**
   * Throws {@code ACCESS_DENIED} unless both the user and the caller's host may call the service.
   *
   * @param user the caller, or the one for whom it acts
   */
  public void require(Service service, Caller caller, String user, Collection<String> groups) {
    requireHost(service, caller);
    Lists lists = byService.get(service);
    boolean itself = user.equals(caller.token().getSubject());
    // No list can name the anonymous, and a wrong one must not lock out those who could mend it.
    if (lists == null
        || caller.isAnonymous()
        || (itself && caller.token().getRole() == Role.ADMINISTRATOR)) {
      return;
    }
    String gateway =
        itself ? caller.token().getDelegation().getGateway() : caller.token().getSubject();
    List<String> names = gateway.isEmpty() ? List.of(user) : List.of(user, THROUGH + gateway);
    if (!includes(lists.users().list(), names, groups)) {
      throw refusal(user, "is not in", lists.users());
    }
    if (includes(lists.blockedUsers().list(), names, groups)) {
      throw refusal(user, "is in", lists.blockedUsers());
    }
  }

  /** For a caller that is no user. */
  public void requireHost(Service service, Caller caller) {
    Lists lists = byService.get(service);
    if (lists == null) {
      return;
    }
    InetAddress address = InetAddresses.forString(caller.address());
    if (!includes(lists.hosts().list(), address)) {
      throw refusal("The address " + caller.address(), "is not in", lists.hosts());
    }
    if (includes(lists.blockedHosts().list(), address)) {
      throw refusal("The address " + caller.address(), "is in", lists.blockedHosts());
    }
  }

  private static boolean includes(
      AccessControlList list, List<String> names, Collection<String> groups) {
    return list.isAllAllowed()
        || names.stream().anyMatch(list.getUsers()::contains)
        || groups.stream().anyMatch(list.getGroups()::contains);
  }

  private static boolean includes(MachineList list, InetAddress address) {
    try {
      return list.includes(address);
    } catch (IllegalArgumentException ipv6AgainstARange) {
      return false;
    }
  }

  private static WeftException refusal(String who, String relation, Keyed<?> list) {
    return new WeftException(
        ErrorCode.ACCESS_DENIED,
        "%s %s %s, and so may not call this service. An administrator can change that in %s."
            .formatted(who, relation, list.key(), FILE));
  }

  private static ServicePolicy parse(
      Map<String, String> values, Function<List<String>, MachineList> resolver) {
    Map<Service, Lists> byService = new EnumMap<>(Service.class);
    for (Service service : Service.values()) {
      byService.put(
          service,
          new Lists(
              users(inForce(values, service, ALLOWED_USERS, "*")),
              users(inForce(values, service, BLOCKED_USERS, "")),
              hosts(inForce(values, service, ALLOWED_HOSTS, "*"), resolver),
              hosts(inForce(values, service, BLOCKED_HOSTS, ""), resolver)));
    }
    return new ServicePolicy(byService);
  }

  private static Keyed<String> inForce(
      Map<String, String> values, Service service, String suffix, String whenUnset) {
    String own = service.prefix() + suffix;
    String key = values.containsKey(own) ? own : DEFAULTS + suffix;
    String text = values.getOrDefault(key, whenUnset);
    // Such a name would match nobody, and in a list of the blocked that would pass unnoticed.
    if (InvisibleCharacters.isIn(text)) {
      throw WeftException.invalidConfiguration(
          "%s has the invisible character %s. Type its value again."
              .formatted(key, InvisibleCharacters.firstIn(text)));
    }
    return new Keyed<>(key, text);
  }

  private static Keyed<AccessControlList> users(Keyed<String> text) {
    return new Keyed<>(text.key(), new AccessControlList(text.list()));
  }

  private static Keyed<MachineList> hosts(
      Keyed<String> text, Function<List<String>, MachineList> resolver) {
    try {
      return new Keyed<>(text.key(), resolver.apply(Key.parseList(text.list())));
    } catch (IllegalArgumentException e) {
      throw WeftException.invalidConfiguration(
          "%s is '%s', but must be *, or hosts, addresses and ranges such as 10.0.0.0/24, with commas between them."
              .formatted(text.key(), text.list().strip()));
    }
  }

  private static Map<String, String> values(Settings settings) {
    Map<String, String> values = new HashMap<>();
    Stream.concat(Stream.of(settings), fileIn(settings).map(SettingsFiles::readFile).stream())
        .forEach(each -> each.entries().forEach((key, entry) -> values.put(key, entry.verbatim())));
    return values;
  }

  private static Optional<Path> fileIn(Settings settings) {
    return settings.folder().map(folder -> folder.resolve(FILE)).filter(Files::exists);
  }

  /** The file also has the keys of HDFS and others, so only a near miss is worth a word. */
  private static List<String> misspelt(Collection<String> keys) {
    List<String> known =
        Stream.concat(Stream.of(DEFAULTS), Stream.of(Service.values()).map(Service::prefix))
            .flatMap(
                prefix ->
                    Stream.of(ALLOWED_USERS, BLOCKED_USERS, ALLOWED_HOSTS, BLOCKED_HOSTS)
                        .map(prefix::concat))
            .toList();
    return keys.stream()
        .filter(key -> !known.contains(key))
        .sorted()
        .flatMap(
            key ->
                Key.nearestName(key, known).stream()
                    .map(meant -> key + " is unknown. Did you mean " + meant + "?"))
        .toList();
  }
}
