package io.weft.rm.scheduler.engine;

import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.Ask;
import io.weft.rm.scheduler.policy.Rank;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An ask that is not yet fully met. */
final class Demand extends Contender {
  final ApplicationAccount account;
  final Ask.Key key;
  final Resources size;
  final Shape shape;
  final boolean master;
  final boolean strict;
  final List<Reservation> reservations = new ArrayList<>();
  final Waits waits = new Waits();

  /** The longest that its reservations may keep a node idle while nothing ends there. */
  long mostPatienceMs = Reservations.MOST_PATIENCE_AT_FIRST_MS;

  /** From the most wanted to the least. Unless it is strict, the last is the whole partition. */
  List<Preference> preferences = List.of();

  /** Nodes where earlier ApplicationMasters failed. */
  Set<NodeId> avoided = Set.of();

  /** When it first passed up room in the hope of a better place. */
  OptionalLong holdingOutSinceMs = OptionalLong.empty();

  Alarms.Alarm localityAlarm = Alarms.NEVER;

  /** Its part of its application's {@link Footprints}. */
  int footprint;

  private int count;
  private boolean admitted;
  private boolean parked;

  Demand(ApplicationAccount account, Ask ask, Resources size, Shape shape, boolean master) {
    this.account = account;
    this.parent = account;
    this.key = ask.key();
    this.size = size;
    this.shape = shape;
    this.master = master;
    this.strict = ask.strict();
  }

  Application application() {
    return account.application;
  }

  Partition partition() {
    return account.partition;
  }

  int count() {
    return count;
  }

  /** How many of its containers preemption is clearing nodes for. */
  int promisedContainers() {
    return (int) reservations.stream().filter(each -> each.preempting).count() * shape.containers;
  }

  boolean isGang() {
    return shape.containers > 1;
  }

  /** Whether it is past the limits on running applications and ApplicationMasters. */
  boolean isAdmitted() {
    return admitted;
  }

  boolean isParked() {
    return parked;
  }

  /** Whether some nodes are closed to it. */
  boolean isRestricted() {
    return strict || !avoided.isEmpty() || (!master && !application().blacklist.isEmpty());
  }

  boolean permits(Node node) {
    if (master) {
      return !avoided.contains(node.id);
    }
    return !application().hasBlacklisted(node)
        && (!strict || preferences.stream().anyMatch(preference -> preference.covers(node)));
  }

  /** The preferences that between them cover every node that it may go to. */
  List<Preference> reach() {
    return strict ? preferences : preferences.subList(preferences.size() - 1, preferences.size());
  }

  Ledger ledger() {
    return admitted ? Ledger.ofDemand(size.times(count), master) : Ledger.EMPTY;
  }

  void admit() {
    admitted = true;
    file();
    account.book(ledger());
  }

  /** Books the new count together with another change, to walk up the tree only once. */
  void setCount(int changed, Ledger alongside) {
    Ledger before = ledger();
    application().containersAskedFor += changed - count;
    count = changed;
    file();
    account.book(alongside.plus(ledger()).plus(before.reversed()));
  }

  /** Leaves the running until a watched place has room, or something else unparks it. */
  void park() {
    parked = true;
    partition().parked.add(this);
    fileUpward();
  }

  void unpark() {
    if (parked) {
      parked = false;
      partition().parked.remove(this);
      localityAlarm.cancel();
      fileUpward();
    }
  }

  /** Tries every place afresh. */
  void retry() {
    preferences.forEach(Preference::forgetMisses);
    unpark();
  }

  @Override
  ShapeSet wanted() {
    return admitted && !parked && count > 0 ? shape.alone : ShapeSet.EMPTY;
  }

  @Override
  Position position() {
    return new Position(Rank.of(master ? Long.MIN_VALUE : key.priority(), 0), key.requestId());
  }

  @Override
  @Nullable Demand firstDemand(ShapeSet excluded) {
    return this;
  }
}
