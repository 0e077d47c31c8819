package io.weft.rm;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.weft.common.cluster.ClusterFinder;
import io.weft.common.cluster.ClusterKeys;
import io.weft.common.cluster.HighAvailability;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.Endpoint;
import io.weft.common.kerberos.ServicePrincipal;
import io.weft.rm.store.StoreKeys;
import io.weft.rm.store.ZooKeeperConnection;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Which ResourceManager this is, and which others there are.
 *
 * @param settings with this one's own keys in place of the plain ones
 * @param group empty if it is the only one
 */
record HaMembership(Settings settings, WeftHome home, Optional<HighAvailability> group) {
  static final String STATE_FOLDER = "resourcemanager";

  private static final Path HOST_NAME = Path.of("/proc/sys/kernel/hostname");

  static HaMembership of(Settings settings, WeftHome home) {
    Optional<HighAvailability> group = HighAvailability.in(settings);
    Settings own = group.map(all -> all.asOwnMember(settings)).orElse(settings);
    if (group.isPresent() && ZooKeeperConnection.addressIn(own).isEmpty()) {
      throw WeftException.invalidConfiguration(
          "%s is true, so %s must name the ZooKeeper servers that the ResourceManagers share."
              .formatted(ClusterKeys.HA_ENABLED.name(), StoreKeys.HADOOP_ADDRESS.name()));
    }
    return new HaMembership(own, home, group);
  }

  /** Empty for the only one. */
  String id() {
    return group.flatMap(all -> settings.get(ClusterKeys.HA_ID)).orElse("");
  }

  /** Under Kerberos. */
  ServicePrincipal principal() {
    return ServicePrincipal.ofResourceManager(
        settings, ClusterFinder.listenAddress(settings).host());
  }

  /** Each has its own, so that several may be tried out in one home. */
  Path stateFolder() {
    return home.state(group.isEmpty() ? STATE_FOLDER : STATE_FOLDER + "-" + id());
  }

  /** Where ApplicationMasters look for the leader. */
  List<Endpoint> addresses(Endpoint own) {
    return group.map(HighAvailability::addresses).orElse(List.of(own));
  }

  /** The name under which several meet. */
  Optional<String> clusterName() {
    return group.map(
        all ->
            settings
                .get(ClusterKeys.CLUSTER_NAME)
                .orElseGet(
                    () ->
                        Long.toHexString(
                            hash(
                                all.addresses().stream()
                                    .map(Endpoint::toString)
                                    .sorted()
                                    .toList()))));
  }

  /** The same for each process that runs in this home on this machine. */
  long homeHash() {
    try {
      return hash(List.of(Files.readString(HOST_NAME), home.root().toString()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static long hash(List<String> parts) {
    return Hashing.sha256().hashString(String.join(",", parts), UTF_8).asLong();
  }
}
