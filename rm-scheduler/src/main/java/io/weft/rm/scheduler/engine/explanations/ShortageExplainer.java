package io.weft.rm.scheduler.engine.explanations;

import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.engine.accounts.Demand;
import io.weft.rm.scheduler.engine.nodes.SchedulerNode;
import io.weft.rm.scheduler.engine.nodes.Shape;
import io.weft.rm.scheduler.policy.Amounts;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.WeakHashMap;
import java.util.stream.Collectors;

/** Says why no node has room for a demand, such as "needs 2 GPUs: 37 nodes have none, ...". */
final class ShortageExplainer {
  private static final int AMOUNTS_TO_LIST = 3;
  private static final int PLACES_TO_NAME = 3;

  private record Finding(long revision, Optional<String> text) {}

  /** A finding visits every node, and a list of applications asks about the same shapes. */
  private final Map<Shape, Finding> recent = new WeakHashMap<>();

  /** Empty if there is room. */
  Optional<String> of(Demand demand) {
    if (demand.isRestricted()) {
      return amongPermitted(demand);
    }
    long revision = demand.partition().revision();
    Finding finding = recent.get(demand.shape());
    if (finding == null || finding.revision() != revision) {
      finding = new Finding(revision, among(usableNodes(demand), demand.shape()));
      recent.put(demand.shape(), finding);
    }
    return finding.text();
  }

  private static List<SchedulerNode> usableNodes(Demand demand) {
    return demand.partition().nodes().stream().filter(SchedulerNode::isUsable).toList();
  }

  private static Optional<String> amongPermitted(Demand demand) {
    List<SchedulerNode> usable = usableNodes(demand);
    List<SchedulerNode> permitted = usable.stream().filter(demand::permits).toList();
    String restriction = restriction(demand, usable, permitted.size());
    return permitted.isEmpty()
        ? Optional.of(restriction + ", which leaves no usable node")
        : among(permitted, demand.shape()).map(finding -> restriction + ", and " + finding);
  }

  private static String restriction(Demand demand, List<SchedulerNode> usable, int permitted) {
    String all = Amounts.count(usable.size(), "node");
    long unable = usable.stream().filter(node -> !node.spec().runsImages()).count();
    List<String> parts = new ArrayList<>();
    if (demand.needsImages()) {
      parts.add(
          unable == 0
              ? "it needs an image"
              : "it needs an image, and %d of %s cannot run images ('weft node -status' says why)"
                  .formatted(unable, all));
    }
    if (demand.ask().strict()) {
      parts.add("it may only go to " + places(demand));
    } else if (demand.avoidsNodes()) {
      parts.add("it avoids %d of %s".formatted(usable.size() - permitted, all));
    }
    return String.join("; ", parts);
  }

  private static String places(Demand demand) {
    List<String> names =
        demand.preferences().stream().flatMap(preference -> preference.places().stream()).toList();
    int more = names.size() - PLACES_TO_NAME;
    return names.stream().limit(PLACES_TO_NAME).collect(Collectors.joining(", "))
        + (more > 0 ? " or " + more + " more" : "");
  }

  private static Optional<String> among(List<SchedulerNode> nodes, Shape shape) {
    Resources need = shape.need();
    long slots = nodes.stream().mapToLong(node -> node.room().available().slotsFor(need)).sum();
    if (slots >= shape.containers()) {
      return Optional.empty();
    }
    if (slots > 0) {
      return Optional.of("the nodes have room for only " + slots + " of them");
    }
    Map<String, List<Long>> freeByLacking = new LinkedHashMap<>();
    int reserved = 0;
    for (SchedulerNode node : nodes) {
      Resources free = node.free();
      Optional<String> lacking = Amounts.lacking(need, free);
      if (lacking.isPresent()) {
        freeByLacking
            .computeIfAbsent(lacking.get(), key -> new ArrayList<>())
            .add(free.get(lacking.get()));
      } else {
        reserved++;
      }
    }
    List<String> findings = new ArrayList<>();
    freeByLacking.forEach((resource, free) -> findings.add(describe(resource, need, free)));
    if (reserved > 0) {
      findings.add("the room on " + Amounts.count(reserved, "node") + " is reserved");
    }
    return Optional.of(String.join("; ", findings));
  }

  private static String describe(String resource, Resources need, List<Long> free) {
    NavigableMap<Long, Integer> nodesByFree = new TreeMap<>();
    free.forEach(amount -> nodesByFree.merge(amount, 1, Integer::sum));
    List<String> groups = new ArrayList<>();
    if (nodesByFree.size() > AMOUNTS_TO_LIST) {
      groups.add(
          have(free.size(), true) + " at most " + amountFree(resource, nodesByFree.lastKey()));
    } else {
      nodesByFree.forEach(
          (amount, nodes) ->
              groups.add(have(nodes, groups.isEmpty()) + " " + amountFree(resource, amount)));
    }
    return "needs " + Amounts.describe(resource, need) + ": " + String.join(", ", groups);
  }

  private static String have(int nodes, boolean withNoun) {
    return (withNoun ? Amounts.count(nodes, "node") : String.valueOf(nodes))
        + (nodes == 1 ? " has" : " have");
  }

  private static String amountFree(String resource, long amount) {
    if (amount == 0) {
      return "none";
    }
    boolean hasUnit = resource.equals(Resources.MEMORY);
    return (hasUnit ? Amounts.describe(resource, amount) : String.valueOf(amount)) + " free";
  }
}
