package io.weft.rm.scheduler;

import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.proto.BacklogProto;
import io.weft.proto.QueueStatus;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;

/**
 * Decides which application gets room on which node. One thread owns it; it does no I/O, and the
 * same calls at the same times give the same decisions.
 *
 * <p>Every other call only changes the books. Follow a batch of them with {@link #schedule}, which
 * costs next to nothing when there is nothing to do. A {@link WeftException} is a refusal, fit to
 * show a user, and has changed nothing.
 */
public interface Scheduler {
  /** Adds a usable node, or gives a known one a new rack, label or capacity. */
  void putNode(NodeSpec node);

  /** An unusable node keeps its containers and gets no new ones. */
  void setNodeUsable(NodeId node, boolean usable);

  /**
   * The containers of a suspect node, which must be unusable, count against no queue, user or
   * application. Otherwise they would use up the shares that are needed to replace them.
   */
  void setNodeSuspect(NodeId node, boolean suspect);

  /** Replaces the labels whose nodes lend their idle room to asks without a label. */
  void setSharedLabels(Collection<String> labels);

  /** Forgets the node, and releases the containers that are left on it. */
  void removeNode(NodeId node);

  /**
   * Places a new application in a queue, or refuses it. It asks for nothing yet.
   *
   * @return the queue's full path
   */
  String admit(ApplicationSpec application);

  /**
   * Takes back an application that an earlier ResourceManager admitted to the queue that it names.
   * No rule or limit applies; if the queue is gone, it is kept draining.
   */
  void readmit(ApplicationSpec application);

  /** Counts a readmitted application as running, whatever the limits on how many may. */
  void resume(ApplicationId application);

  /**
   * Sets aside an application that has asked for nothing. It stays in its queue, but takes no place
   * under a limit on running applications, and its queue's limit on lifetime does not apply. Follow
   * this and {@link #makeEligible} with {@link #setExpiry}.
   */
  void defer(ApplicationId application);

  /** Ends {@link #defer}. Its queue's limit on lifetime counts from the given time. */
  void makeEligible(ApplicationId application, long atMs);

  /** Forgets the application. Its containers count against its queue until they are released. */
  void remove(ApplicationId application);

  /** Asks for one ApplicationMaster container, on none of the given nodes if there are others. */
  void askForMaster(ApplicationId application, Collection<NodeId> avoiding);

  /** Replaces the ask of the same key, or refuses and drops one that can never be met. */
  void ask(ApplicationId application, Ask ask);

  /** The most memory, up to its own, with which the ask would not be refused. Zero if none. */
  long largestMemoryMb(ApplicationId application, Ask ask);

  /** The most memory that the application's next ApplicationMaster could ever be granted. */
  long largestMasterMemoryMb(ApplicationId application);

  /** Applies to the ApplicationMasters that are asked for from here on. */
  void setMasterMemory(ApplicationId application, long memoryMb);

  /** Keeps its ApplicationMaster, or else its other containers, to the nodes that run images. */
  void requireImages(ApplicationId application, boolean forMaster);

  /** Each entry is a host, or a node id as host:port. */
  void updateBlacklist(
      ApplicationId application, Collection<String> additions, Collection<String> removals);

  /** Drops every ask, the ApplicationMaster's too, and the blacklist. */
  void clearAsks(ApplicationId application);

  /** Gives a container's room back. An unknown container is ignored. */
  void release(ContainerId container);

  /**
   * Asks for the room that a container lacks for a new size, in place of any earlier such ask, or
   * refuses a size that it can never have. What it holds beyond that size stays booked.
   *
   * @return whether it has the room now; if not, a {@link Decisions.Increase} says when it has
   */
  boolean askToResize(ContainerId container, Resources size);

  /** Changes what a container holds, whatever the limits. An unknown container is ignored. */
  void setSize(ContainerId container, Resources size);

  /** Books a container that already runs. If its application is unknown, only the node pays. */
  void recover(
      ContainerId container, NodeId node, Resources resources, boolean master, boolean borrowed);

  /**
   * Grants what can be granted now.
   *
   * @param nextContainerId names each new container
   */
  Decisions schedule(Function<ApplicationId, ContainerId> nextContainerId);

  ApplicationOutlook outlook(ApplicationId application);

  BacklogProto backlog(ApplicationId application);

  /** What the application waits for, a sentence each; empty if it waits for nothing. */
  List<String> why(ApplicationId application);

  Resources minimumAllocation();

  /** Requests are rounded up to multiples of this. */
  Resources allocationIncrement();

  /** The largest container that any application may ask for. */
  Resources maximumAllocation();

  /** The largest container that this application may ask for in its queue. */
  Resources maximumAllocation(ApplicationId application);

  /** Whether the application's queue gives recurring work the memory that it needed before. */
  boolean appliesRightSizes(ApplicationId application);

  /** The size of the container that a request for this much is granted. */
  Resources normalize(Resources request);

  /**
   * Moves an application with its containers. The user must be allowed to submit there.
   *
   * @return the new queue's full path
   */
  String move(ApplicationId application, String queue, User user);

  /** Returns the priority in force, which the cluster's highest priority caps. */
  int setPriority(ApplicationId application, int priority);

  /** The priority in force, which may be its queue's default. */
  int priorityOf(ApplicationId application);

  /** Has the application terminated at that time, unless its queue's limit comes first. */
  void setExpiry(ApplicationId application, long atMs);

  /** When it will be terminated, or zero. */
  long expiryOf(ApplicationId application);

  /** Whether the ACLs make the user an administrator of the queue or of one above it. */
  boolean mayAdminister(User user, String queue);

  /** Whether the queue exists, and the ACLs let the user submit to it or below it. */
  boolean maySubmit(User user, String queue);

  /** Every queue, parents before their children. Amounts are of the nodes with no label. */
  List<QueueStatus> queues();

  /** Refuses whatever {@link #refresh} would refuse now. */
  void checkRefresh(SchedulerConfiguration configuration);

  /** Takes on new queues and limits, wholly or not at all. */
  void refresh(SchedulerConfiguration configuration);

  /** Recounts the books from the containers up, and names each total that differs. */
  List<String> audit();
}
