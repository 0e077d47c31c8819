package io.weft.mr.master.job;

import io.weft.common.ids.NodeId;
import io.weft.proto.ClusterOutlook;
import io.weft.proto.NodeAddress;
import io.weft.proto.mr.Locality;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** What the job knows of the cluster's nodes, and which of them it has stopped trusting. */
final class KnownNodes {
  private static final String DEFAULT_RACK = "/default-rack";

  private final JobPlan.Blacklisting rule;
  private final JobEventLog log;
  private final Map<String, String> racks = new HashMap<>();
  private final Map<NodeId, Integer> failures = new HashMap<>();
  private final Set<NodeId> blacklist = new TreeSet<>();
  private ClusterOutlook outlook = ClusterOutlook.getDefaultInstance();

  KnownNodes(JobPlan.Blacklisting rule, JobEventLog log) {
    this.rule = rule;
    this.log = log;
  }

  ClusterOutlook outlook() {
    return outlook;
  }

  void setOutlook(ClusterOutlook outlook) {
    this.outlook = outlook;
  }

  /** Only grants tell racks, so a host that has had none is taken to be in the default rack. */
  Locality locality(List<String> inputHosts, NodeAddress node) {
    String host = node.getId().getHost();
    racks.put(host, node.getRack());
    if (inputHosts.contains(host)) {
      return Locality.LOCALITY_NODE;
    }
    return inputHosts.stream()
            .anyMatch(other -> racks.getOrDefault(other, DEFAULT_RACK).equals(node.getRack()))
        ? Locality.LOCALITY_RACK
        : Locality.LOCALITY_OTHER;
  }

  /** When many nodes seem bad, the fault is likelier the job's, so the blacklist stops growing. */
  void taskFailedOn(NodeId node) {
    int count = failures.merge(node, 1, Integer::sum);
    int nodes = outlook.getActiveNodes();
    int most = Math.min(nodes - 1, Math.max(1, nodes * rule.maxPercent() / 100));
    if (count >= rule.failures() && blacklist.size() < most && blacklist.add(node)) {
      log.notice(count + " tasks have failed on node " + node + ", so the job now avoids it.");
    }
  }

  void trustAllAgain() {
    if (!blacklist.isEmpty()) {
      log.notice(
          "The other nodes cannot run the job's tasks, so it tries " + blacklist + " again.");
    }
    blacklist.clear();
    failures.clear();
  }

  Set<NodeId> blacklist() {
    return Collections.unmodifiableSet(blacklist);
  }

  boolean hasNodeBesides(List<NodeId> avoided) {
    long unusable = blacklist.size() + avoided.stream().filter(n -> !blacklist.contains(n)).count();
    return outlook.getActiveNodes() > unusable;
  }
}
