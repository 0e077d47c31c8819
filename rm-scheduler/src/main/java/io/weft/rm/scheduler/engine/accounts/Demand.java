package io.weft.rm.scheduler.engine.accounts;

import io.weft.common.ids.NodeId;
import io.weft.common.loop.Timer;
import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.Ask;
import io.weft.rm.scheduler.engine.nodes.LocalityPreference;
import io.weft.rm.scheduler.engine.nodes.Partition;
import io.weft.rm.scheduler.engine.nodes.SchedulerNode;
import io.weft.rm.scheduler.engine.nodes.Shape;
import io.weft.rm.scheduler.engine.nodes.ShapeSet;
import io.weft.rm.scheduler.policy.Rank;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An ask that is not yet fully met, or the room that a container needs to grow.
 *
 * <p>An ask without a label also stands in line for the loans of each shared label, as a loan
 * request. All of them keep the same count, whichever is granted.
 */
public final class Demand extends Schedulable {
  /** A container, and the size that it is to have. */
  public record Increase(SchedulerContainer container, Resources size) {}

  private final ApplicationAccount account;
  private final Resources size;
  private final Shape shape;
  private final boolean master;
  private final WaitTimes waitTimes = new WaitTimes();
  private final Optional<Increase> increase;

  /** This one itself, unless it is a loan request. */
  private final Demand original;

  private List<Demand> loanRequests = List.of();
  private Ask ask;
  private int count;
  private boolean admitted;
  private boolean parked;
  private List<LocalityPreference> preferences = List.of();

  /** Nodes where earlier ApplicationMasters failed. */
  private Set<NodeId> avoided = Set.of();

  /** When it first passed up room in the hope of a better place. */
  private OptionalLong holdingOutSinceMs = OptionalLong.empty();

  private Timer localityTimer = Timer.NONE;

  /**
   * Joins its application, and wants nothing until it is {@link #update}d.
   *
   * @param size of each container that is granted
   * @param need the part of that size which must really be free
   */
  public Demand(
      ApplicationAccount account, Ask ask, Resources size, Resources need, boolean master) {
    this(account, ask, size, need, master, Optional.empty(), null);
  }

  /** As the other constructor. The ask is for what the container lacks, on its host. */
  public Demand(Increase increase, Ask ask, Resources need) {
    this(
        increase.container().account(),
        ask,
        ask.resources(),
        need,
        false,
        Optional.of(increase),
        null);
  }

  private Demand(
      ApplicationAccount account,
      Ask ask,
      Resources size,
      Resources need,
      boolean master,
      Optional<Increase> increase,
      @Nullable Demand original) {
    this.increase = increase;
    this.original = original == null ? this : original;
    this.account = account;
    this.ask = ask;
    this.size = size;
    this.shape = account.partition().shapes().acquire(need, ask.atOnce());
    this.master = master;
    setParent(account);
    application().add(this);
  }

  public ApplicationAccount account() {
    return account;
  }

  public SchedulerApplication application() {
    return account.application();
  }

  public Partition partition() {
    return account.partition();
  }

  /** As it was last asked, before the grants since. */
  public Ask ask() {
    return ask;
  }

  public Ask.Key key() {
    return ask.key();
  }

  public Resources size() {
    return size;
  }

  public Shape shape() {
    return shape;
  }

  public int count() {
    return count;
  }

  public boolean isMaster() {
    return master;
  }

  public Optional<Increase> increase() {
    return increase;
  }

  /** The demand that a loan request stands for. Any other stands for itself. */
  public Demand original() {
    return original;
  }

  public boolean isLoanRequest() {
    return !equals(original);
  }

  public List<Demand> loanRequests() {
    return loanRequests;
  }

  /** Whether the nodes of a shared label may serve it. */
  public boolean mayBorrow() {
    return !master && increase.isEmpty() && partition().label().isEmpty();
  }

  /** Replaces its loan requests with one for each of the partitions. */
  public void borrowFrom(List<Partition> lenders, long nowMs) {
    forEachLoanRequest(Demand::close);
    loanRequests = lenders.stream().map(lender -> loanRequest(lender, nowMs)).toList();
  }

  private Demand loanRequest(Partition lender, long nowMs) {
    ApplicationAccount loans = application().account(lender.loans());
    Demand request = new Demand(loans, ask, size, shape.need(), false, Optional.empty(), this);
    request.admitted = admitted;
    request.update(ask, nowMs);
    request.setCount(count, ResourceUsage.EMPTY);
    return request;
  }

  public boolean isGang() {
    return shape.containers() > 1;
  }

  public ResourceUsage usage() {
    return admitted ? ResourceUsage.ofDemand(size.times(count), master) : ResourceUsage.EMPTY;
  }

  /** Takes on a new count and new places. */
  public void update(Ask next, long nowMs) {
    retry();
    ask = next;
    preferences = LocalityPreference.of(next, partition(), shape, this::unpark);
    if (!isLoanRequest()) {
      waitTimes.change(next.count() - count, nowMs);
    }
    setCount(next.count(), ResourceUsage.EMPTY);
    forEachLoanRequest(request -> request.update(next, nowMs));
  }

  /** Books the container, and returns how long it was waited for. */
  public long granted(SchedulerContainer container) {
    preferences.forEach(preference -> preference.grantedOn(container.node()));
    setCount(count - 1, container.usage());
    original.followCount(count);
    return original.waitTimes.granted(container.grantedAtMs());
  }

  private void followCount(int changed) {
    if (count != changed) {
      setCount(changed, ResourceUsage.EMPTY);
    }
    forEachLoanRequest(request -> request.followCount(changed));
  }

  /** Every grant comes this way several times, and as a rule there are none. */
  private void forEachLoanRequest(Consumer<Demand> action) {
    if (!loanRequests.isEmpty()) {
      loanRequests.forEach(action);
    }
  }

  public void close() {
    forEachLoanRequest(Demand::close);
    loanRequests = List.of();
    if (count > 0) {
      setCount(0, ResourceUsage.EMPTY);
    }
    retry();
    application().remove(this);
    partition().shapes().release(shape);
  }

  /** Books the new count together with another change, to walk up the tree only once. */
  private void setCount(int changed, ResourceUsage alongside) {
    ResourceUsage before = usage();
    if (!isLoanRequest() && increase.isEmpty()) {
      application().askedFor(changed - count);
    }
    count = changed;
    reindex();
    account.book(alongside.plus(usage()).plus(before.reversed()));
  }

  /** Whether it is past the limits on running applications and ApplicationMasters. */
  public boolean isAdmitted() {
    return admitted;
  }

  public void admit() {
    admitted = true;
    reindex();
    account.book(usage());
    forEachLoanRequest(Demand::admit);
  }

  /** From the most wanted to the least. */
  public List<LocalityPreference> preferences() {
    return preferences;
  }

  /** The preferences that between them cover every node that it may go to. */
  public List<LocalityPreference> reach() {
    return ask.strict()
        ? preferences
        : preferences.subList(preferences.size() - 1, preferences.size());
  }

  /** Whether some nodes are closed to it. */
  public boolean isRestricted() {
    return ask.strict() || needsImages() || avoidsNodes();
  }

  public boolean avoidsNodes() {
    return !avoided.isEmpty() || (!master && application().blacklistSize() > 0);
  }

  public boolean needsImages() {
    return application().needsImages(master) && increase.isEmpty();
  }

  public boolean permits(SchedulerNode node) {
    if (needsImages() && !node.spec().runsImages()) {
      return false;
    }
    if (master) {
      return !avoided.contains(node.id());
    }
    if (increase.isPresent()) {
      return increase.get().container().node().equals(node);
    }
    return !application().hasBlacklisted(node)
        && (!ask.strict() || preferences.stream().anyMatch(preference -> preference.covers(node)));
  }

  public void avoid(Collection<NodeId> nodes) {
    avoided = Set.copyOf(nodes);
  }

  public void stopAvoidingIfNoOther() {
    if (!avoided.isEmpty() && reach().get(0).withPotential(this::permits) == null) {
      avoided = Set.of();
      preferences.forEach(LocalityPreference::forgetMisses);
    }
  }

  /** For how long it has passed up room in the hope of a better place. */
  public long heldOutMs(long nowMs) {
    return nowMs - holdingOutSinceMs.orElse(nowMs);
  }

  /** Passes up room, until the timer unparks it. */
  public void holdOut(long nowMs, Timer timer) {
    holdingOutSinceMs = OptionalLong.of(holdingOutSinceMs.orElse(nowMs));
    localityTimer = timer;
  }

  /** Whether it is parked only until it gives up hope of a better place. */
  public boolean isHoldingOut() {
    return parked && !localityTimer.equals(Timer.NONE);
  }

  public boolean isParked() {
    return parked;
  }

  /** Is skipped until a watched place has room, or something else unparks it. */
  public void park() {
    parked = true;
    reindexUpward();
  }

  public void unpark() {
    if (parked) {
      parked = false;
      localityTimer.cancel();
      localityTimer = Timer.NONE;
      reindexUpward();
      forEachLoanRequest(Demand::unpark);
    }
  }

  /** Tries every place afresh. */
  public void retry() {
    preferences.forEach(LocalityPreference::forgetMisses);
    unpark();
    forEachLoanRequest(Demand::retry);
  }

  @Override
  ShapeSet wanted() {
    return admitted && !parked && count > 0 ? shape.asSet() : ShapeSet.EMPTY;
  }

  @Override
  public Position position() {
    long tier =
        master ? Long.MIN_VALUE : increase.isPresent() ? Long.MIN_VALUE + 1 : key().priority();
    return new Position(Rank.of(tier, 0), key().requestId());
  }

  @Override
  public @Nullable Demand firstDemand(ShapeSet excluded) {
    return this;
  }
}
