package io.weft.rm.nodes;

import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.NodeId;
import io.weft.common.loop.Clock;
import io.weft.common.loop.CoalescedEvent;
import io.weft.common.loop.Timer;
import io.weft.proto.ApplicationTokens;
import io.weft.proto.ContainerIdProto;
import io.weft.proto.ErrorCode;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.NodeOrder;
import io.weft.proto.NodeWelcome;
import io.weft.proto.SignalContainerRequest;
import io.weft.proto.StagingFolderProto;
import io.weft.proto.StartMaster;
import io.weft.proto.StopOrder;
import io.weft.rm.keys.KeyRegistry;
import io.weft.rm.term.StreamSender;
import io.weft.rm.term.Term;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The orders on their way to one node. Those given while it has no stream are dropped: its next
 * registration shows which are still due.
 */
public final class NodeOrderQueue {
  private static final int RENEWALS_PER_LEASE = 20;

  /**
   * The rest of a node's expiry is its time to end the containers, and allows for clocks' drift.
   */
  private static final double LEASED_SHARE_OF_EXPIRY = 0.9;

  private final Term term;
  private final KeyRegistry keys;
  private final NodeId node;
  private final Batching batching;
  private final CoalescedEvent sending;
  private Timer delay = Timer.NONE;
  private @Nullable StreamSender<NodeOrder> stream;
  private NodeOrder.@Nullable Builder batch;
  private long sequence;

  /** While the stream's first lease awaits confirmation: that order, and those behind it. */
  private @Nullable List<NodeOrder> held;

  private long renewalDueAtMs = Long.MIN_VALUE;

  NodeOrderQueue(Term term, KeyRegistry keys, NodeId node, Batching batching) {
    this.node = node;
    this.term = term;
    this.keys = keys;
    this.batching = batching;
    this.sending = new CoalescedEvent(term.loop()).runs(this::send);
  }

  public void start(StartMaster start) {
    batch().addStarts(start);
    // Launch specs are large, so a batch of them could pass the limit on a message.
    send();
  }

  public void stop(StopOrder stop) {
    batch().addStops(stop);
  }

  /** For a grant that was released before the node reported its start. Nothing runs, as a rule. */
  public void stopUnused(StopOrder stop) {
    routineBatch().addStops(stop);
    batching.holdingRoom.add(this);
  }

  public void signal(SignalContainerRequest signal) {
    batch().addSignals(signal);
  }

  public void resize(GrantIdentifier grant) {
    batch().addResizes(grant);
  }

  public void discardStaging(ApplicationId application, String user, ApplicationTokens tokens) {
    StagingFolderProto.Builder folder =
        StagingFolderProto.newBuilder().setApplication(application.toProto()).setUser(user);
    if (tokens.getTokensCount() > 0) {
      folder.setTokens(tokens);
    }
    batch().addDiscardStaging(folder);
    if (folder.hasTokens()) {
      // A thousand of these could pass the limit on a message.
      send();
    }
  }

  public void handTokens(ApplicationTokens tokens) {
    batch().addTokens(tokens);
    send();
  }

  public void acknowledgeExit(ContainerIdProto container) {
    routineBatch().addAcknowledgedExits(container);
  }

  void finish(ApplicationId application) {
    batch().addFinishedApplications(application.toProto());
  }

  /** The welcome waits with the first lease, since the node must get no work before it has one. */
  void open(StreamSender<NodeOrder> next, OptionalLong sentAtMs) {
    close(new WeftException(ErrorCode.UNAVAILABLE, "The node has registered on another stream."));
    stream = next;
    sequence = 0;
    batch = null;
    batch().setWelcome(welcome());
    List<NodeOrder> waiting = new ArrayList<>();
    held = waiting;
    onceLeadIsConfirmed(
        () -> {
          held = null;
          waiting.forEach(next::send);
        });
    sentAtMs.ifPresent(atMs -> batch().setLeaseUntilMs(nextLeaseEndMs(atMs)));
  }

  /** For a message that has just put off the node's expiry. The time is by the node's clock. */
  void renewLease(long sentAtMs) {
    if (sentAtMs >= renewalDueAtMs) {
      long endMs = nextLeaseEndMs(sentAtMs);
      onceLeadIsConfirmed(() -> batch().setLeaseUntilMs(endMs));
    }
  }

  private long nextLeaseEndMs(long sentAtMs) {
    long leaseMs = (long) (term.limits().nodeExpiry().toMillis() * LEASED_SHARE_OF_EXPIRY);
    renewalDueAtMs = sentAtMs + leaseMs / RENEWALS_PER_LEASE;
    return sentAtMs + leaseMs;
  }

  /**
   * A replaced leader whose clock stood still believes that it leads, and a lease from it would
   * outlast the time at which its successor gives the node up. Only the store can tell.
   */
  private void onceLeadIsConfirmed(Runnable action) {
    StreamSender<NodeOrder> current = Objects.requireNonNull(stream);
    if (term.resourceManagers().size() == 1) {
      action.run();
    } else {
      term.store()
          .confirmLead(
              () -> {
                if (isOpenOn(current)) {
                  action.run();
                }
              });
    }
  }

  void amendWelcome() {
    if (stream != null) {
      batch().setAmendedWelcome(welcome());
    }
  }

  boolean isOpenOn(StreamSender<NodeOrder> sender) {
    return sender.equals(stream);
  }

  void close(WeftException reason) {
    if (stream != null) {
      stream.fail(reason);
      stream = null;
    }
  }

  void complete() {
    send();
    if (stream != null) {
      stream.complete();
      stream = null;
    }
  }

  private NodeWelcome.Builder welcome() {
    return keys.describe(node)
        .setHeartbeatIntervalMs(term.limits().nodeHeartbeat().toMillis())
        .setClusterId(term.clusterId())
        .setHandsOutTokens(term.delegation().isPresent())
        .setClusterDirIsSecured(
            term.delegation().filter(it -> it.policy().folderIsSecured()).isPresent())
        .setWebUrl(term.leader().getWebUrl())
        .setClusterDir(term.clusterDirectory().toString());
  }

  private NodeOrder.Builder batch() {
    sending.raise();
    if (batch == null) {
      batch = NodeOrder.newBuilder();
    }
    return batch;
  }

  private NodeOrder.Builder routineBatch() {
    if (!batching.delaysAnother()) {
      return batch();
    }
    if (batch == null) {
      batch = NodeOrder.newBuilder();
      delay = term.loop().after(Batching.INTERVAL, this::send);
    }
    return batch;
  }

  private void send() {
    delay.cancel();
    delay = Timer.NONE;
    batching.holdingRoom.remove(this);
    if (batch != null && stream != null) {
      NodeOrder order = batch.setSequence(++sequence).setEpoch(term.epoch()).build();
      if (held == null) {
        stream.send(order);
      } else {
        held.add(order);
      }
    }
    batch = null;
  }

  /**
   * Says when routine orders should wait to share a message. A message costs far more than an order
   * in it, so in a flood each node gets them once a second. At any lesser rate none waits.
   */
  public static final class Batching {
    public static final Duration INTERVAL = Duration.ofSeconds(1);
    public static final int FLOOD_PER_INTERVAL = 2_000;

    private final Clock clock;
    private final Set<NodeOrderQueue> holdingRoom = new LinkedHashSet<>();
    private long interval;
    private int ordersInInterval;
    private int ordersInPrevious;

    Batching(Clock clock) {
      this.clock = clock;
    }

    /** Sends every waiting order that frees room. */
    void roomIsWanted() {
      List.copyOf(holdingRoom).forEach(NodeOrderQueue::send);
    }

    /** Counts a routine order, and returns whether it should wait. */
    private boolean delaysAnother() {
      long current = clock.monotonicMs() / INTERVAL.toMillis();
      if (current != interval) {
        ordersInPrevious = current == interval + 1 ? ordersInInterval : 0;
        ordersInInterval = 0;
        interval = current;
      }
      return Math.max(++ordersInInterval, ordersInPrevious) > FLOOD_PER_INTERVAL;
    }
  }
}
