package io.weft.rm.nodes;

import io.weft.common.errors.WeftException;
import io.weft.common.ids.NodeId;
import io.weft.proto.ErrorCode;
import io.weft.proto.NodeMessage;
import io.weft.proto.NodeOrder;
import io.weft.proto.NodeRegistration;
import io.weft.rm.hosts.ResolvedHost;
import io.weft.rm.streams.StreamReceiver;
import io.weft.rm.streams.StreamSender;
import org.jspecify.annotations.Nullable;

/**
 * One stream from a NodeManager: a registration that {@link NodeRules} has passed, then heartbeats.
 */
final class NodeStream implements StreamReceiver<NodeMessage> {
  private final NodeTracker nodes;
  private final long epoch;
  private final ResolvedHost place;
  private final StreamSender<NodeOrder> sender;
  private @Nullable Node node;
  private long sequence;

  NodeStream(NodeTracker nodes, long epoch, ResolvedHost place, StreamSender<NodeOrder> sender) {
    this.nodes = nodes;
    this.epoch = epoch;
    this.place = place;
    this.sender = sender;
  }

  @Override
  public void receive(NodeMessage message) {
    if (message.getSequence() != ++sequence) {
      throw WeftException.invalidRequest(
          "Message %d came where %d was due.".formatted(message.getSequence(), sequence));
    }
    if (node == null && message.hasRegistration()) {
      node = nodes.expect(admit(message.getRegistration()));
      node.register(message, place, sender);
    } else if (node != null && message.hasHeartbeat()) {
      NodeRules.requirePossible(message.getHeartbeat().getStartedList());
      node.heartbeat(message.getHeartbeat());
    } else if (node != null && message.hasFarewell()) {
      node.farewell(message.getFarewell());
    } else {
      throw WeftException.invalidRequest("A node must register once on each stream, and first.");
    }
    if (message.hasSentAtMs() && node.orders().goTo(sender)) {
      node.orders().renewLease(message.getSentAtMs());
    }
  }

  @Override
  public void closed() {
    if (node != null) {
      node.streamClosed(sender);
    }
  }

  private NodeId admit(NodeRegistration registration) {
    NodeId id = NodeId.from(registration.getAddress().getId());
    if (registration.getEpoch() > epoch) {
      throw new WeftException(
          ErrorCode.STALE_EPOCH,
          ("Node %s has obeyed epoch %d, and this ResourceManager's is %d: it has been replaced,"
                  + " or its store was lost. Then run 'weft nodemanager --stop' on the node.")
              .formatted(id, registration.getEpoch(), epoch));
    }
    return id;
  }
}
