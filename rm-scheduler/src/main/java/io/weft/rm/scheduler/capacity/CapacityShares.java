package io.weft.rm.scheduler.capacity;

import io.weft.common.config.Key;
import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.policy.Parsers;
import io.weft.rm.scheduler.policy.QueueDefinition;
import io.weft.rm.scheduler.policy.QueuePaths;
import io.weft.rm.scheduler.policy.Quota;
import io.weft.rm.scheduler.policy.Quota.Basis;
import io.weft.rm.scheduler.policy.QuotaText;
import io.weft.rm.scheduler.policy.Shares;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Reads queues' guarantees and maximums, and checks that those of siblings add up. */
final class CapacityShares {
  private static final String LABELS = "accessible-node-labels.";
  private static final double TOLERANCE = 0.0005;
  private static final QuotaText GUARANTEE =
      new QuotaText(Basis.CARVED, Basis.OF_PARENT, Quota.NOTHING.otherwise());
  private static final QuotaText MAXIMUM =
      new QuotaText(Basis.FIXED, Basis.OF_PARENT, Quota.ALL.otherwise());

  private CapacityShares() {}

  /**
   * Reads them for every label.
   *
   * @param unset the guarantee if none is given
   */
  static Shares read(QueueProperties queue, Quota unset, int priority) {
    Map<String, Quota> guarantees = new HashMap<>();
    Map<String, Quota> maximums = new HashMap<>();
    List<String> descriptions = new ArrayList<>();
    for (String label : labelsOf(queue)) {
      String prefix = prefix(label);
      Quota guarantee = queue.get(prefix + "capacity", CapacityShares::guarantee).orElse(unset);
      Quota maximum =
          queue.get(prefix + "maximum-capacity", CapacityShares::maximum).orElse(Quota.ALL);
      guarantees.put(label, guarantee);
      maximums.put(label, maximum);
      checkOrder(queue, prefix, guarantee, maximum);
      String shares = "capacity %s, maximum %s".formatted(guarantee.describe(), maximum.describe());
      descriptions.add(label.isEmpty() ? shares : "on label " + label + " " + shares);
    }
    return new Shares(
        label -> guarantees.getOrDefault(label, unset),
        label -> maximums.getOrDefault(label, Quota.ALL),
        1,
        priority,
        String.join("; ", descriptions));
  }

  static void checkSums(QueueProperties parent, Shares shares, List<QueueDefinition> children) {
    boolean zeroAllowed = parent.get("allow-zero-capacity-sum", Key::parseFlag).orElse(false);
    Set<String> labels = new TreeSet<>();
    children.forEach(child -> labels.addAll(labelsOf(parent.child(child.path()))));
    for (String label : labels) {
      Quota.Term whole = memory(shares.guarantee().apply(label));
      Map<Basis, Double> sums = new EnumMap<>(Basis.class);
      List<String> parts = new ArrayList<>();
      for (QueueDefinition child : children) {
        Quota guarantee = child.shares().guarantee().apply(label);
        sums.merge(memory(guarantee).basis(), memory(guarantee).value(), Double::sum);
        parts.add(QueuePaths.name(child.path()) + " " + guarantee.describe());
      }
      double fraction = sums.getOrDefault(Basis.OF_PARENT, 0.0);
      double carvedMb = sums.getOrDefault(Basis.CARVED, 0.0);
      // An administrator changes one queue at a time, so must free capacity before handing it on.
      boolean mayFallShort =
          sums.containsKey(Basis.WEIGHT)
              || sums.containsKey(Basis.CARVED)
              || parent.file().hasChangedChildren(parent.path())
              || (fraction == 0 && (zeroAllowed || whole.value() == 0 || !label.isEmpty()));
      String subject = "lists queues whose %scapacity adds up to".formatted(prefix(label));
      String detail = " (" + String.join(", ", parts) + ")";
      if (fraction > 1 + TOLERANCE || (fraction < 1 - TOLERANCE && !mayFallShort)) {
        String sum = Quota.format(100 * fraction);
        parent.error(
            "queues", "%s %s%% of %s, not 100%%%s".formatted(subject, sum, parent.path(), detail));
      } else if (whole.basis() == Basis.CARVED && carvedMb > whole.value()) {
        parent.error(
            "queues",
            "%s %s MB, but %s has %s MB%s"
                .formatted(
                    subject,
                    Quota.format(carvedMb),
                    parent.path(),
                    Quota.format(whole.value()),
                    detail));
      }
    }
  }

  private static void checkOrder(
      QueueProperties queue, String prefix, Quota guarantee, Quota maximum) {
    Quota.Term least = memory(guarantee);
    Quota.Term most = memory(maximum);
    if (least.basis() == Basis.CARVED
        && most.basis() == Basis.FIXED
        && least.value() > most.value()) {
      queue.error(
          prefix + "maximum-capacity",
          "is %s, below the queue's capacity of %s"
              .formatted(maximum.describe(), guarantee.describe()));
    }
  }

  private static Set<String> labelsOf(QueueProperties queue) {
    Set<String> labels = new TreeSet<>(Set.of(""));
    labels.addAll(queue.namesBetween(LABELS, ".capacity"));
    labels.addAll(queue.namesBetween(LABELS, ".maximum-capacity"));
    return labels;
  }

  private static String prefix(String label) {
    return label.isEmpty() ? "" : LABELS + label + ".";
  }

  static Quota.Term memory(Quota quota) {
    return quota.term(Resources.MEMORY);
  }

  private static Quota guarantee(String text) {
    if (text.startsWith("[")) {
      return GUARANTEE.parse(text);
    }
    if (text.endsWith("w") || text.endsWith("W")) {
      return Quota.of(
          Basis.WEIGHT, Parsers.nonNegative(text.substring(0, text.length() - 1).strip()));
    }
    return Quota.of(Basis.OF_PARENT, Parsers.percentage(text));
  }

  private static Quota maximum(String text) {
    if (text.startsWith("[")) {
      return MAXIMUM.parse(text);
    }
    return text.matches("-1(\\.0*)?")
        ? Quota.ALL
        : Quota.of(Basis.OF_PARENT, Parsers.percentage(text));
  }
}
