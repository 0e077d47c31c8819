package io.weft.shell.master;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import io.weft.proto.InterfaceVariable;
import io.weft.proto.LaunchSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/** What a gang's members are told of each other, under the names that PyTorch reads. */
final class GangVariables {
  /** torchrun's options, by the variables that they repeat. Each member is one of its nodes. */
  private static final Map<String, String> TORCHRUN =
      Map.of(
          "WORLD_SIZE", "PET_NNODES",
          "RANK", "PET_NODE_RANK",
          "MASTER_ADDR", "PET_MASTER_ADDR",
          "MASTER_PORT", "PET_MASTER_PORT");

  private GangVariables() {}

  /**
   * Takes each member's host, and gives each member's part of a launch, in the order of their
   * indexes.
   *
   * @param withGpus each member then sees only its own, and programs take the local rank for the
   *     number of theirs. So each is told that it has its host to itself.
   * @param users the variables that the user has set
   */
  static List<LaunchSpec> of(
      List<String> hosts,
      OptionalInt firstMembersPort,
      boolean withGpus,
      Map<String, String> users) {
    Map<String, String> shared = new HashMap<>();
    shared.put("WEFT_HOSTS", String.join(",", hosts));
    shared.put("WORLD_SIZE", Integer.toString(hosts.size()));
    shared.put("MASTER_ADDR", hosts.get(0));
    firstMembersPort.ifPresent(port -> shared.put("MASTER_PORT", Integer.toString(port)));

    Multiset<String> perHost = HashMultiset.create(hosts);
    Multiset<String> ranked = HashMultiset.create();
    List<LaunchSpec> all = new ArrayList<>();
    for (int rank = 0; rank < hosts.size(); rank++) {
      Map<String, String> own = new HashMap<>(shared);
      own.put("RANK", Integer.toString(rank));
      String host = hosts.get(rank);
      own.put("LOCAL_RANK", Integer.toString(withGpus ? 0 : ranked.add(host, 1)));
      own.put("LOCAL_WORLD_SIZE", Integer.toString(withGpus ? 1 : perHost.count(host)));
      if (withGpus && perHost.count(host) > 1) {
        // NCCL would try to open the GPUs of members that it finds on its host, which are fenced.
        own.put("NCCL_HOSTID", host + "/" + rank);
      }
      TORCHRUN.forEach(
          (name, option) ->
              Optional.ofNullable(users.getOrDefault(name, own.get(name)))
                  .ifPresent(value -> own.put(option, value)));
      LaunchSpec.Builder launch = LaunchSpec.newBuilder().putAllEnvironment(own);
      // Gloo would offer its peers the address of its own host name, which on Debian is loopback.
      perHost.elementSet().stream()
          .filter(other -> !other.equals(host))
          .findFirst()
          .map(peer -> InterfaceVariable.newBuilder().setName("GLOO_SOCKET_IFNAME").setHost(peer))
          .ifPresent(launch::setInterfaceVariable);
      all.add(launch.build());
    }
    return all;
  }
}
