package io.weft.common.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.Endpoint;
import io.weft.common.kerberos.KerberosKeys;
import io.weft.common.security.PrivateFiles;
import io.weft.proto.ErrorCode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Finds the ResourceManagers: a running {@code weft dev} in this home, else the configured
 * addresses, else those that came with the credentials, else the address of the last {@code weft
 * resourcemanager} in this home. Those two leave their addresses here.
 */
public record ClusterFinder(WeftHome home) {
  /** The launcher sets it to whether stderr is a terminal. */
  public static final String TERMINAL_PROPERTY = "weft.terminal";

  public Optional<List<Endpoint>> find(Settings settings) {
    return find(settings, home.credentials()::resourceManagers);
  }

  private Optional<List<Endpoint>> find(Settings settings, Supplier<List<Endpoint>> issued) {
    return runningDevCluster()
        .map(List::of)
        .or(() -> HighAvailability.in(settings).map(HighAvailability::addresses))
        .or(() -> configured(settings).filter(address -> address.port() != 0).map(List::of))
        .or(() -> Optional.of(issued.get()).filter(addresses -> !addresses.isEmpty()))
        .or(this::lastDaemons);
  }

  /** For a client. Empty only if there is no cluster to find: one that is down is still found. */
  public Optional<ClusterAccess> findAsUser(Settings settings) {
    boolean signsIn = KerberosKeys.isEnabled(settings) && runningDevCluster().isEmpty();
    return find(settings, home.credentials()::userResourceManagers)
        .map(
            addresses ->
                signsIn
                    ? home.credentials().asPrincipal(addresses, settings)
                    : home.credentials().asUser(addresses, settings))
        .map(
            access ->
                access.waiting(MaxWait.from(settings, Boolean.getBoolean(TERMINAL_PROPERTY))));
  }

  public ClusterAccess requireAsUser(Settings settings) {
    return findAsUser(settings)
        .orElseThrow(
            () ->
                new WeftException(
                    ErrorCode.INVALID_CONFIGURATION,
                    "No cluster is running in "
                        + home.root()
                        + " and none is configured. Start one with 'weft dev', install your file from 'weft credentials user', or set "
                        + ClusterKeys.RESOURCE_MANAGER_ADDRESS.name()
                        + " in yarn-site.xml."));
  }

  /** For a node, which may start first, and then waits where a ResourceManager would listen. */
  public ClusterAccess asNode(Settings settings) {
    List<Endpoint> addresses = find(settings).orElseGet(() -> List.of(listenAddress(settings)));
    if (addresses.get(0).port() == 0) {
      throw WeftException.invalidConfiguration(
          ClusterKeys.RESOURCE_MANAGER_ADDRESS.name()
              + " has port 0, so the ResourceManager must start before its nodes can find it.");
    }
    return home.credentials().asNode(addresses, settings);
  }

  /** Where a ResourceManager with these settings listens. */
  public static Endpoint listenAddress(Settings settings) {
    return configured(settings).orElse(new Endpoint(Endpoint.LOOPBACK, ClusterKeys.DEFAULT_PORT));
  }

  /** Stays after the daemon stops, so that its clients fail instead of running jobs elsewhere. */
  public void announceDaemons(List<Endpoint> addresses) {
    replace(
        daemonFile(), addresses.stream().map(each -> each + "\n").collect(Collectors.joining()));
  }

  /** Counts only while this process lives. */
  public void announceDevCluster(Endpoint address) {
    replace(
        devFile(), address + "\n" + identity(ProcessHandle.current().pid()).orElseThrow() + "\n");
  }

  public Optional<Endpoint> runningDevCluster() {
    List<String> lines = lines(devFile());
    if (lines.size() != 2) {
      return Optional.empty();
    }
    String announcer = lines.get(1);
    long pid = Long.parseLong(announcer.substring(0, announcer.indexOf(' ')));
    return identity(pid).filter(announcer::equals).map(alive -> Endpoint.parse(lines.get(0)));
  }

  private Optional<List<Endpoint>> lastDaemons() {
    return Optional.of(lines(daemonFile()).stream().map(Endpoint::parse).toList())
        .filter(addresses -> !addresses.isEmpty());
  }

  private static Optional<Endpoint> configured(Settings settings) {
    return settings
        .get(ClusterKeys.RESOURCE_MANAGER_ADDRESS)
        .or(
            () ->
                settings
                    .get(ClusterKeys.RESOURCE_MANAGER_HOST)
                    .map(host -> new Endpoint(host, ClusterKeys.DEFAULT_PORT)));
  }

  /** A process id with its start time in ticks since boot, because ids alone are reused. */
  private static Optional<String> identity(long pid) {
    // Field 22 of proc_pid_stat(5), counted from the end of the command's name, which is field 2.
    int startTimeField = 22 - 2;
    return lines(Path.of("/proc", Long.toString(pid), "stat")).stream()
        .findFirst()
        .map(
            stat ->
                pid + " " + stat.substring(stat.lastIndexOf(')')).split(" ", -1)[startTimeField]);
  }

  private Path devFile() {
    return home.root().resolve("dev.address");
  }

  private Path daemonFile() {
    return home.root().resolve("resourcemanager.address");
  }

  private static List<String> lines(Path file) {
    try {
      return Files.readAllLines(file);
    } catch (NoSuchFileException e) {
      return List.of();
    } catch (IOException e) {
      throw WeftException.invalidConfiguration("Cannot read " + file + " (" + e + ").");
    }
  }

  private static void replace(Path file, String content) {
    try {
      PrivateFiles.replace(file, content.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
