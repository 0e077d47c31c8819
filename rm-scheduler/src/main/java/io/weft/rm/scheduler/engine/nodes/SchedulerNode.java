package io.weft.rm.scheduler.engine.nodes;

import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.NodeSpec;
import java.util.List;

/** A node and the room on it. It keeps its own place in its partition's indexes up to date. */
public final class SchedulerNode {
  /**
   * What a node has to offer, or the most that any of several nodes has.
   *
   * @param available free and not reserved
   * @param potential what would be available once the containers that come and go have gone
   */
  public record Room(Resources available, Resources potential) {
    static final Room NONE = new Room(Resources.NONE, Resources.NONE);

    Room larger(Room other) {
      if (other.fitsIn(this)) {
        return this;
      }
      return fitsIn(other)
          ? other
          : new Room(available.max(other.available), potential.max(other.potential));
    }

    private boolean fitsIn(Room other) {
      return available.fitsIn(other.available) && potential.fitsIn(other.potential);
    }
  }

  private NodeSpec spec;
  private Partition partition;
  private boolean usable = true;
  private boolean suspect;
  private Resources used = Resources.NONE;
  private Resources reserved = Resources.NONE;

  /** The part of what is used that is not expected to come free soon. */
  private Resources lasting = Resources.NONE;

  private List<NodeIndex.Listing> listings = List.of();

  // What its partition has been told.
  private Room room = Room.NONE;
  private Resources countedFree = Resources.NONE;
  private long changedAt;

  SchedulerNode(NodeSpec spec, Partition partition) {
    this.spec = spec;
    this.partition = partition;
    joinPartition();
  }

  public NodeSpec spec() {
    return spec;
  }

  public NodeId id() {
    return spec.id();
  }

  public Resources capacity() {
    return spec.capacity();
  }

  public Partition partition() {
    return partition;
  }

  public boolean isUsable() {
    return usable;
  }

  public boolean isSuspect() {
    return suspect;
  }

  public boolean isReserved() {
    return !reserved.isNone();
  }

  public Resources used() {
    return used;
  }

  public Resources free() {
    return capacity().remainderAfter(used);
  }

  /** None while it is unusable. */
  public Room room() {
    return room;
  }

  public void change(NodeSpec next, Partition nextPartition) {
    leavePartition();
    spec = next;
    partition = nextPartition;
    joinPartition();
  }

  public void setUsable(boolean usable) {
    leavePartition();
    this.usable = usable;
    joinPartition();
  }

  public void setSuspect(boolean suspect) {
    this.suspect = suspect;
  }

  public void allocate(Resources size, boolean isLasting) {
    used = used.plus(size);
    lasting = isLasting ? lasting.plus(size) : lasting;
    roomChanged();
  }

  public void release(Resources size, boolean isLasting) {
    used = used.minus(size);
    lasting = isLasting ? lasting.minus(size) : lasting;
    roomChanged();
  }

  /** That much of what is used has turned out not to end soon. */
  public void markLasting(Resources size) {
    lasting = lasting.plus(size);
    roomChanged();
  }

  public void reserve(Resources need) {
    reserved = reserved.plus(need);
    roomChanged();
  }

  public void unreserve(Resources need) {
    reserved = reserved.minus(need);
    roomChanged();
  }

  /** The revision of its partition when its room last changed. */
  long changedAt() {
    return changedAt;
  }

  private void joinPartition() {
    // Nodes are told apart by this as they are listed.
    changedAt = partition.markChanged();
    listings = partition.add(this);
    roomChanged();
  }

  void leavePartition() {
    listings.forEach(NodeIndex.Listing::remove);
    listings = List.of();
    roomChanged();
    partition.remove(this);
  }

  private void roomChanged() {
    Resources availableBefore = room.available();
    Resources freeBefore = countedFree;
    if (listings.isEmpty()) {
      countedFree = Resources.NONE;
      room = Room.NONE;
    } else {
      countedFree = free();
      room =
          new Room(
              countedFree.remainderAfter(reserved),
              capacity().remainderAfter(lasting.plus(reserved)));
    }
    changedAt = partition.markChanged();
    listings.forEach(NodeIndex.Listing::roomChanged);
    partition.roomChanged(this, availableBefore, countedFree.minus(freeBefore));
  }
}
