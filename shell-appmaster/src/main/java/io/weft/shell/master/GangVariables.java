package io.weft.shell.master;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/** What a gang's members are told of each other, under the names that PyTorch reads. */
final class GangVariables {
  private GangVariables() {}

  /**
   * Takes each member's host, and gives each member's variables, in the order of their indexes.
   *
   * @param withGpus each member then sees only its own, and programs take the local rank for the
   *     number of theirs. So each is told that it has its host to itself.
   */
  static List<Map<String, String>> of(
      List<String> hosts, OptionalInt firstMembersPort, boolean withGpus) {
    Map<String, String> shared = new HashMap<>();
    shared.put("WEFT_HOSTS", String.join(",", hosts));
    shared.put("WORLD_SIZE", Integer.toString(hosts.size()));
    shared.put("MASTER_ADDR", hosts.get(0));
    firstMembersPort.ifPresent(port -> shared.put("MASTER_PORT", Integer.toString(port)));

    Multiset<String> perHost = HashMultiset.create(hosts);
    Multiset<String> ranked = HashMultiset.create();
    List<Map<String, String>> all = new ArrayList<>();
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
      all.add(own);
    }
    return all;
  }
}
