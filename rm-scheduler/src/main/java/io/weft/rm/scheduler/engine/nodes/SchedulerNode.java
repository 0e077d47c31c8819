package io.weft.rm.scheduler.engine.nodes;

import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.rm.scheduler.NodeSpec;
import io.weft.rm.scheduler.engine.support.OrderedIndex;
import java.util.Comparator;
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

  /** Most free memory first, and among equals the longest undisturbed: this spreads containers. */
  static final Comparator<SchedulerNode> ROOMIEST_FIRST =
      (first, second) -> {
        int byMemory = Long.compare(second.indexedMb, first.indexedMb);
        return byMemory != 0 ? byMemory : Long.compare(first.indexedAt, second.indexedAt);
      };

  private NodeSpec spec;
  private Partition partition;
  private boolean usable = true;
  private boolean suspect;
  private Resources used = Resources.NONE;
  private Resources reserved = Resources.NONE;

  /** The part of what is used that is not expected to come free soon. */
  private Resources lasting = Resources.NONE;

  // What the indexes know of it. These change only while it is out of them.
  private List<OrderedIndex<SchedulerNode, Room>> indexes = List.of();
  private Room room = Room.NONE;
  private Resources indexedFree = Resources.NONE;
  private long indexedMb;
  private long indexedAt;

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
    reindex(indexes);
  }

  public void release(Resources size, boolean isLasting) {
    used = used.minus(size);
    lasting = isLasting ? lasting.minus(size) : lasting;
    reindex(indexes);
  }

  /** That much of what is used has turned out not to end soon. */
  public void markLasting(Resources size) {
    lasting = lasting.plus(size);
    reindex(indexes);
  }

  public void reserve(Resources need) {
    reserved = reserved.plus(need);
    reindex(indexes);
  }

  public void unreserve(Resources need) {
    reserved = reserved.minus(need);
    reindex(indexes);
  }

  private void joinPartition() {
    reindex(partition.add(this));
  }

  void leavePartition() {
    reindex(List.of());
    partition.remove(this);
  }

  private void reindex(List<OrderedIndex<SchedulerNode, Room>> next) {
    indexes.forEach(index -> index.remove(this));
    Resources availableBefore = room.available();
    Resources freeBefore = indexedFree;
    indexes = next;
    indexedFree = indexes.isEmpty() ? Resources.NONE : free();
    room = indexes.isEmpty() ? Room.NONE : currentRoom();
    indexedMb = room.available().memoryMb();
    indexedAt = partition.markChanged();
    indexes.forEach(index -> index.add(this));
    partition.roomChanged(this, availableBefore, indexedFree.minus(freeBefore));
  }

  private Room currentRoom() {
    return new Room(
        free().remainderAfter(reserved), capacity().remainderAfter(lasting.plus(reserved)));
  }
}
