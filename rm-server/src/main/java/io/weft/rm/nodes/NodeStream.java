package io.weft.rm.nodes;

import io.weft.common.cluster.Credentials;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.proto.ErrorCode;
import io.weft.proto.NodeIdProto;
import io.weft.proto.NodeMessage;
import io.weft.proto.NodeOrder;
import io.weft.proto.NodeRegistration;
import io.weft.rm.context.Inlet;
import io.weft.rm.context.Outlet;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One stream from a NodeManager: a registration, then heartbeats. */
final class NodeStream implements Inlet<NodeMessage> {
  private static final Pattern HOST = Pattern.compile("[\\w.:-]{1,253}");
  private static final int MAX_PORT = 65_535;

  /** Keeps sums over any number of nodes far from overflow. */
  private static final long MAX_AMOUNT = 1L << 40;

  private final Nodes nodes;
  private final long epoch;
  private final String allowedHost;
  private final Outlet<NodeOrder> outlet;
  private @Nullable Node node;
  private long sequence;

  NodeStream(Nodes nodes, long epoch, String allowedHost, Outlet<NodeOrder> outlet) {
    this.nodes = nodes;
    this.epoch = epoch;
    this.allowedHost = allowedHost;
    this.outlet = outlet;
  }

  static NodeId requireValid(NodeIdProto id) {
    if (!HOST.matcher(id.getHost()).matches() || id.getPort() < 1 || id.getPort() > MAX_PORT) {
      throw WeftException.invalidRequest("A node's id must be a host name and a port.");
    }
    return NodeId.from(id);
  }

  static void requireValid(Resources capacity) {
    if (capacity.hasNegative()
        || Math.max(capacity.memoryMb(), capacity.vcores()) > MAX_AMOUNT
        || capacity.others().values().stream().anyMatch(amount -> amount > MAX_AMOUNT)) {
      throw WeftException.invalidRequest(
          "A node cannot offer %s: each amount must be from 0 to %d."
              .formatted(capacity, MAX_AMOUNT));
    }
  }

  @Override
  public void receive(NodeMessage message) {
    if (message.getSequence() != ++sequence) {
      throw WeftException.invalidRequest(
          "Message %d came where %d was due.".formatted(message.getSequence(), sequence));
    }
    if (node == null && message.hasRegistration()) {
      node = nodes.expect(admit(message.getRegistration()));
      node.register(message.getRegistration(), outlet);
    } else if (node != null && message.hasHeartbeat()) {
      node.heartbeat(message.getHeartbeat());
    } else if (node != null && message.hasFarewell()) {
      node.farewell();
    } else {
      throw WeftException.invalidRequest("A node must register once on each stream, and first.");
    }
  }

  @Override
  public void closed() {
    if (node != null) {
      node.streamClosed(outlet);
    }
  }

  private NodeId admit(NodeRegistration registration) {
    NodeId id = requireValid(registration.getAddress().getId());
    requireValid(Resources.from(registration.getCapacity()));
    if (!allowedHost.equals(Credentials.ANY_HOST) && !allowedHost.equalsIgnoreCase(id.host())) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED,
          "The node's token is for %s, so it cannot register as %s.".formatted(allowedHost, id));
    }
    if (registration.getEpoch() > epoch) {
      throw new WeftException(
          ErrorCode.STALE_EPOCH,
          ("Node %s has obeyed epoch %d, and this ResourceManager's is %d: it has been replaced,"
                  + " or its store was lost.")
              .formatted(id, registration.getEpoch(), epoch));
    }
    return id;
  }
}
