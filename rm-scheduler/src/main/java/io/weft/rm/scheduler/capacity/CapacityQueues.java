package io.weft.rm.scheduler.capacity;

import io.weft.common.config.Key;
import io.weft.common.config.Settings;
import io.weft.rm.scheduler.policy.Access;
import io.weft.rm.scheduler.policy.Claim;
import io.weft.rm.scheduler.policy.FairOrdering;
import io.weft.rm.scheduler.policy.FirstComeOrdering;
import io.weft.rm.scheduler.policy.Measure;
import io.weft.rm.scheduler.policy.Ordering;
import io.weft.rm.scheduler.policy.Parsers;
import io.weft.rm.scheduler.policy.PolicyInput;
import io.weft.rm.scheduler.policy.PreemptionRules;
import io.weft.rm.scheduler.policy.QueueDefinition;
import io.weft.rm.scheduler.policy.QueueDefinition.ChildFactory;
import io.weft.rm.scheduler.policy.QueueFileRules;
import io.weft.rm.scheduler.policy.QueuePaths;
import io.weft.rm.scheduler.policy.Quota;
import io.weft.rm.scheduler.policy.Rank;
import io.weft.rm.scheduler.policy.Shares;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** Builds the tree of queues, with the templates for those that are made on demand. */
final class CapacityQueues {
  private static final String FLEXIBLE = "auto-queue-creation-v2.";
  private static final Quota NO_CAPACITY = Quota.of(Quota.Basis.OF_PARENT, 0);

  /** What a queue is made from, which decides its defaults. */
  private enum Source {
    LISTED,
    /** The template of a parent with auto-create-child-queue. */
    MANAGED_LEAF,
    FLEXIBLE_LEAF,
    FLEXIBLE_PARENT
  }

  private final CapacityFile file;
  private final Measure measure;
  private final PolicyInput input;
  private boolean usesGroups;

  CapacityQueues(CapacityFile file, Measure measure, PolicyInput input) {
    this.file = file;
    this.measure = measure;
    this.input = input;
  }

  QueueDefinition root() {
    String path = QueuePaths.ROOT;
    return define(new QueueProperties(file, path, List.of(path + "."), null), Source.LISTED, 1);
  }

  /** Whether any ACL read so far names a group. */
  boolean usesGroups() {
    return usesGroups;
  }

  /**
   * Defines a queue and all below it.
   *
   * @param parentOfCluster the parent's guarantee as a fraction of the cluster, or zero
   */
  private QueueDefinition define(QueueProperties queue, Source source, double parentOfCluster) {
    boolean root = queue.parent() == null;
    boolean flexible = source == Source.FLEXIBLE_LEAF || source == Source.FLEXIBLE_PARENT;
    Quota unset = root ? Quota.ALL : flexible ? Quota.of(Quota.Basis.WEIGHT, 1) : NO_CAPACITY;
    Shares shares = CapacityShares.read(queue, unset, priority(queue));
    Quota.Term guarantee = CapacityShares.memory(shares.guarantee().apply(""));
    double ofCluster =
        root
            ? 1
            : guarantee.basis() == Quota.Basis.OF_PARENT ? parentOfCluster * guarantee.value() : 0;

    List<QueueDefinition> children = new ArrayList<>();
    for (String name : source == Source.LISTED ? childNames(queue) : List.<String>of()) {
      children.add(define(queue.child(QueuePaths.child(queue.path(), name)), source, ofCluster));
    }
    CapacityShares.checkSums(queue, shares, children);
    Optional<ChildFactory> factory = childFactory(queue, source, ofCluster);
    boolean leaf = !root && children.isEmpty() && factory.isEmpty();
    return new QueueDefinition(
        queue.path(),
        leaf,
        children,
        factory.orElse(ChildFactory.NONE),
        ordering(queue, leaf),
        shares,
        CapacityLimits.read(queue, leaf, ofCluster, flexible),
        access(queue),
        preemption(queue));
  }

  private PreemptionRules preemption(QueueProperties queue) {
    Settings settings = input.settings();
    boolean preemptable = !queue.inherited("disable_preemption", Key::parseFlag).orElse(false);
    boolean spared =
        queue.inherited("intra-queue-preemption.disable_preemption", Key::parseFlag).orElse(false);
    PreemptionRules.WithinQueue within =
        new PreemptionRules.WithinQueue(
            settings.get(CapacityKeys.INTRA_QUEUE_LEAST_USE),
            settings.get(CapacityKeys.INTRA_QUEUE_MOST_AT_ONCE),
            settings.get(CapacityKeys.INTRA_QUEUE_PRIORITY_FIRST));
    boolean applies = preemptable && !spared && settings.get(CapacityKeys.INTRA_QUEUE_PREEMPTION);
    return new PreemptionRules(
        preemptable,
        Optional.of(Duration.ZERO),
        Optional.empty(),
        1,
        applies ? Optional.of(within) : Optional.empty());
  }

  private List<String> childNames(QueueProperties queue) {
    Set<String> names = new LinkedHashSet<>();
    for (String name : file.children(queue.path())) {
      if (!QueuePaths.isValidName(name)) {
        queue.error("queues", "lists '" + name + "', but a name has no dot or space");
      } else if (QueuePaths.isTooDeep(QueuePaths.child(queue.path(), name))) {
        queue.error("queues", "nests queues deeper than " + QueuePaths.MAX_DEPTH);
      } else if (!names.add(name)) {
        queue.error("queues", "lists '" + name + "' twice");
      }
    }
    return List.copyOf(names);
  }

  private Optional<ChildFactory> childFactory(
      QueueProperties queue, Source source, double ofCluster) {
    boolean listed = source == Source.LISTED;
    if (listed && queue.get("auto-create-child-queue.enabled", Key::parseFlag).orElse(false)) {
      QueueProperties template = queue.template(List.of(queue.path() + ".leaf-queue-template."));
      return Optional.of(
          copying(define(template, Source.MANAGED_LEAF, ofCluster), Optional.empty()));
    }
    if (source == Source.FLEXIBLE_PARENT
        || (listed && queue.get(FLEXIBLE + "enabled", Key::parseFlag).orElse(false))) {
      QueueDefinition leaf = define(flexibleTemplate(queue, "leaf-"), Source.FLEXIBLE_LEAF, 0);
      return Optional.of(
          copying(
              leaf,
              listed
                  ? Optional.of(
                      define(flexibleTemplate(queue, "parent-"), Source.FLEXIBLE_PARENT, 0))
                  : Optional.empty()));
    }
    return Optional.empty();
  }

  /** A template may be set for the queue, or for a path that ends in wildcards, such as root.*. */
  private static QueueProperties flexibleTemplate(QueueProperties queue, String kind) {
    List<String> prefixes = new ArrayList<>();
    String wildcards = "";
    for (String path = queue.path(); !path.isEmpty(); path = QueuePaths.parent(path)) {
      prefixes.add(path + wildcards + "." + FLEXIBLE + kind + "template.");
      prefixes.add(path + wildcards + "." + FLEXIBLE + "template.");
      wildcards += ".*";
    }
    return queue.template(prefixes);
  }

  private static ChildFactory copying(QueueDefinition leaves, Optional<QueueDefinition> parents) {
    return (path, leaf) ->
        (leaf ? Optional.of(leaves) : parents).map(template -> template.at(path));
  }

  /** It counts only under a parent whose ordering-policy, which is inherited, asks for that. */
  private static int priority(QueueProperties queue) {
    int priority = queue.get("priority", Parsers::whole).orElse(0);
    QueueProperties parent = queue.parent();
    return parent != null
            && orderingName(parent.inherited("ordering-policy", name -> name))
                .equals("priority-utilization")
        ? priority
        : 0;
  }

  private static String orderingName(Optional<String> configured) {
    return configured.orElse("").toLowerCase(Locale.ROOT);
  }

  private Ordering ordering(QueueProperties queue, boolean leaf) {
    String key = queue.key("ordering-policy");
    String name = orderingName(queue.get("ordering-policy", text -> text));
    boolean sizeBased =
        queue.get("ordering-policy.fair.enable-size-based-weight", Key::parseFlag).orElse(false);
    boolean forQueues = name.equals("utilization") || name.equals("priority-utilization");
    boolean forApplications =
        name.equals("fair") || name.matches("fifo(-with-partitions|-for-pending-apps)?");
    if (!name.isEmpty() && !forQueues && !forApplications) {
      String choices = leaf ? "fifo or fair" : "utilization or priority-utilization";
      file.error(key, "is '%s', but must be %s".formatted(name, choices));
    } else if (leaf ? forQueues : forApplications) {
      file.warn(
          key,
          "is ignored: '%s' orders the %s"
              .formatted(
                  name, leaf ? "children of a parent queue" : "applications of a leaf queue"));
    }
    if (!leaf) {
      return new CapacityOrdering(measure);
    }
    return name.equals("fair")
        ? new FairOrdering(measure, sizeBased)
        : new FirstComeOrdering(measure);
  }

  private Access access(QueueProperties queue) {
    QueueProperties parent = queue.parent();
    Access unset = parent == null ? Access.OPEN : Access.INHERITED;
    Access access =
        new Access(
            queue.get("state", Parsers::stopped).orElse(false),
            queue.accessList("acl_submit_applications").orElse(unset.submitters()),
            queue.accessList("acl_administer_queue").orElse(unset.administrators()),
            labels(queue),
            queue.inherited("default-node-label-expression", label -> label).orElse(""));
    usesGroups |= access.usesGroups();
    if (!access.mayUse(access.defaultLabel())) {
      if (file.has(queue.key("default-node-label-expression"))) {
        queue.error(
            "default-node-label-expression",
            "is '%s', which is not among the queue's accessible-node-labels"
                .formatted(access.defaultLabel()));
      }
      access =
          new Access(
              access.stopped(), access.submitters(), access.administrators(), access.labels(), "");
    }
    Set<String> above = parent == null ? unset.labels() : labels(parent);
    if (!above.contains(Access.ANY_LABEL) && !above.containsAll(access.labels())) {
      queue.error("accessible-node-labels", "names labels that the queue's parent may not use");
    }
    return QueueFileRules.withSafeAdministrators(
        access, file.where(queue.key("acl_administer_queue")), input);
  }

  /** A lone space means none, whereas no value means the parent's. The root may use all. */
  private Set<String> labels(QueueProperties queue) {
    String key = queue.key("accessible-node-labels");
    boolean hasOwn = file.verbatim(key).filter(text -> !text.isEmpty()).isPresent();
    QueueProperties parent = queue.parent();
    if (parent == null) {
      return Access.OPEN.labels();
    }
    return hasOwn ? Set.copyOf(file.get(key, Key::parseList).orElse(List.of())) : labels(parent);
  }

  /**
   * The queue that uses the least of its guarantee goes first, so idle capacity is lent in
   * proportion to guarantees. Priority counts only among those on the same side of their
   * guarantees.
   */
  private record CapacityOrdering(Measure measure) implements Ordering {
    private static final long TIER = 1L << 33;

    @Override
    public Rank rank(Claim claim) {
      if (claim.guarantee() == 0) {
        return Rank.of(2 * TIER - claim.priority(), claim.used());
      }
      double utilization = claim.used() / claim.guarantee();
      return new Rank(
          (utilization < 1 ? 0 : TIER) - claim.priority(), utilization, -claim.guarantee());
    }

    @Override
    public double weight(Claim claim) {
      return claim.guarantee();
    }
  }
}
