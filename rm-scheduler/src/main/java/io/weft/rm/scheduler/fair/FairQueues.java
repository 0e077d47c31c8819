package io.weft.rm.scheduler.fair;

import io.weft.common.config.Key;
import io.weft.rm.scheduler.fair.AllocationFile.Declared;
import io.weft.rm.scheduler.policy.Access;
import io.weft.rm.scheduler.policy.FairOrdering;
import io.weft.rm.scheduler.policy.FirstComeOrdering;
import io.weft.rm.scheduler.policy.Limits;
import io.weft.rm.scheduler.policy.Measure;
import io.weft.rm.scheduler.policy.Ordering;
import io.weft.rm.scheduler.policy.Parsers;
import io.weft.rm.scheduler.policy.PolicyInput;
import io.weft.rm.scheduler.policy.PreemptionRules;
import io.weft.rm.scheduler.policy.QueueDefinition;
import io.weft.rm.scheduler.policy.QueueFileRules;
import io.weft.rm.scheduler.policy.QueuePaths;
import io.weft.rm.scheduler.policy.Quota;
import io.weft.rm.scheduler.policy.QuotaText;
import io.weft.rm.scheduler.policy.Shares;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Builds the tree of queues from the file's queues and its defaults. */
final class FairQueues {
  private enum Order {
    FAIR,
    DRF,
    FIFO
  }

  /** What a queue passes on to those below it. */
  private record Inherited(
      PreemptionRules preemption,
      Optional<Quota> largestContainer,
      Quota applicationTotal,
      boolean rightSizes) {}

  private static final QuotaText MINIMUM =
      new QuotaText(Quota.Basis.FIXED, Quota.Basis.OF_CLUSTER, Quota.NOTHING.otherwise());

  private final AllocationFile file;
  private final PolicyInput input;
  private final boolean sizeBased;
  private final Order defaultOrder;
  private final Quota defaultMaximum;
  private final int defaultRunning;
  private final double defaultMasterShare;

  FairQueues(AllocationFile file, PolicyInput input) {
    AllocationSection defaults = file.defaults;
    this.file = file;
    this.input = input;
    this.sizeBased = input.settings().get(FairKeys.SIZE_BASED_WEIGHT);
    this.defaultOrder =
        defaults.get("defaultQueueSchedulingPolicy", FairQueues::parseOrder).orElse(Order.FAIR);
    this.defaultMaximum =
        defaults.get("queueMaxResourcesDefault", QuotaText.LIMIT::parse).orElse(Quota.ALL);
    this.defaultRunning =
        defaults.get("queueMaxAppsDefault", Parsers::limit).orElse(Limits.UNLIMITED);
    this.defaultMasterShare =
        defaults.get("queueMaxAMShareDefault", FairQueues::parseMasterShare).orElse(0.5);
    if (defaultOrder == Order.FIFO) {
      input.warn(
          defaults.where("defaultQueueSchedulingPolicy")
              + " is fifo, which applies to leaves only. Parents share fairly.");
    }
  }

  QueueDefinition root() {
    AllocationSection defaults = file.defaults;
    Optional<Duration> formerShareTimeout =
        defaults.get("fairSharePreemptionTimeout", FairQueues::parseSeconds);
    PreemptionRules preemption =
        new PreemptionRules(
            true,
            defaults.get("defaultMinSharePreemptionTimeout", FairQueues::parseSeconds),
            defaults
                .get("defaultFairSharePreemptionTimeout", FairQueues::parseSeconds)
                .or(() -> formerShareTimeout),
            defaults.get("defaultFairSharePreemptionThreshold", Parsers::fraction).orElse(0.5));
    return define(file.root, new Inherited(preemption, Optional.empty(), Quota.ALL, false));
  }

  private QueueDefinition define(Declared queue, Inherited inherited) {
    AllocationSection settings = queue.settings;
    boolean root = queue.path.equals(QueuePaths.ROOT);
    boolean leaf = !root && !queue.isParent();
    Inherited own = override(inherited, settings);
    Order order = settings.get("schedulingPolicy", FairQueues::parseOrder).orElse(defaultOrder);
    if (!leaf && order == Order.FIFO && defaultOrder != Order.FIFO) {
      input.warn(settings.where("schedulingPolicy") + " is ignored: fifo applies to leaves only.");
    }
    Quota childMaximum =
        settings.get("maxChildResources", QuotaText.LIMIT::parse).orElse(defaultMaximum);
    QueueDefinition definition =
        new QueueDefinition(
            queue.path,
            leaf,
            queue.children.values().stream().map(child -> define(child, own)).toList(),
            leaf ? QueueDefinition.ChildFactory.NONE : undeclared(childMaximum, own),
            ordering(order, leaf),
            shares(
                settings.get("weight", Parsers::nonNegative).orElse(1.0),
                settings.get("minResources", MINIMUM::parse).orElse(Quota.NOTHING),
                settings.get("maxResources", QuotaText.LIMIT::parse).orElse(defaultMaximum)),
            limits(
                settings.get("maxRunningApps", Parsers::limit).orElse(defaultRunning),
                settings.get("maxAMShare", FairQueues::parseMasterShare).orElse(defaultMasterShare),
                own),
            access(settings, root ? Access.OPEN : Access.INHERITED),
            own.preemption());
    settings.reportUnread();
    return definition;
  }

  /** Whether such a queue is really made is up to the placement rule that names it. */
  private QueueDefinition.ChildFactory undeclared(Quota maximum, Inherited inherited) {
    return (path, leaf) ->
        Optional.of(
            new QueueDefinition(
                path,
                leaf,
                List.of(),
                leaf ? QueueDefinition.ChildFactory.NONE : undeclared(defaultMaximum, inherited),
                ordering(defaultOrder, leaf),
                shares(1, Quota.NOTHING, maximum),
                limits(defaultRunning, defaultMasterShare, inherited),
                Access.INHERITED,
                inherited.preemption()));
  }

  private static Inherited override(Inherited inherited, AllocationSection settings) {
    PreemptionRules above = inherited.preemption();
    return new Inherited(
        new PreemptionRules(
            settings.get("allowPreemptionFrom", Key::parseFlag).orElse(true) && above.preemptable(),
            settings
                .get("minSharePreemptionTimeout", FairQueues::parseSeconds)
                .or(above::guaranteeTimeout),
            settings
                .get("fairSharePreemptionTimeout", FairQueues::parseSeconds)
                .or(above::shareTimeout),
            settings
                .get("fairSharePreemptionThreshold", Parsers::fraction)
                .orElse(above.shareThreshold())),
        settings
            .get("maxContainerAllocation", QuotaText.LIMIT::parse)
            .or(inherited::largestContainer),
        settings
            .get("maxApplicationResources", QuotaText.LIMIT::parse)
            .orElse(inherited.applicationTotal()),
        settings.get("rightSize", Key::parseFlag).orElse(inherited.rightSizes()));
  }

  private Ordering ordering(Order order, boolean leaf) {
    if (order == Order.FIFO && leaf) {
      return new FirstComeOrdering(Measure.MEMORY);
    }
    return new FairOrdering(
        order == Order.DRF ? Measure.DOMINANT : Measure.MEMORY, leaf && sizeBased);
  }

  private static Shares shares(double weight, Quota minimum, Quota maximum) {
    String description =
        "weight "
            + Quota.format(weight)
            + (minimum.equals(Quota.NOTHING) ? "" : ", minimum " + minimum.describe())
            + (maximum.equals(Quota.ALL) ? "" : ", maximum " + maximum.describe());
    return new Shares(label -> minimum, label -> maximum, weight, 0, description);
  }

  private static Limits limits(int running, double masterShare, Inherited inherited) {
    return new Limits(
        new Limits.Counts(Limits.UNLIMITED, Limits.UNLIMITED, running, Limits.UNLIMITED),
        masterShare < 0 ? Limits.MasterShare.ALL : new Limits.MasterShare(masterShare, true),
        Optional.empty(),
        new Limits.Each(
            inherited.largestContainer(),
            inherited.applicationTotal(),
            Optional.empty(),
            0,
            inherited.rightSizes()));
  }

  private Access access(AllocationSection settings, Access unset) {
    Access access =
        new Access(
            settings.get("state", Parsers::stopped).orElse(false),
            settings.accessList("aclSubmitApps").orElse(unset.submitters()),
            settings.accessList("aclAdministerApps").orElse(unset.administrators()),
            unset.labels(),
            "");
    return QueueFileRules.withSafeAdministrators(
        access, settings.where("aclAdministerApps"), input);
  }

  private static Order parseOrder(String text) {
    return switch (QueuePaths.name(text).toLowerCase(Locale.ROOT)) {
      case "fair", "fairsharepolicy" -> Order.FAIR;
      case "drf", "dominantresourcefairnesspolicy" -> Order.DRF;
      case "fifo", "fifopolicy" -> Order.FIFO;
      default -> throw new IllegalArgumentException("fair, drf or fifo");
    };
  }

  /** Minus one lifts the limit. */
  private static double parseMasterShare(String text) {
    return Parsers.number(text) == -1 ? -1 : Math.min(1, Parsers.nonNegative(text));
  }

  private static Duration parseSeconds(String text) {
    return Duration.ofSeconds((long) Math.min(Integer.MAX_VALUE, Parsers.nonNegative(text)));
  }
}
