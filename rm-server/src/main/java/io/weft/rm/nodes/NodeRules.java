package io.weft.rm.nodes;

import io.weft.common.cluster.Credentials;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.common.text.TextLimits;
import io.weft.proto.ErrorCode;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.NodeRegistration;
import java.util.List;
import java.util.regex.Pattern;

/** What a node's id, size and label must be like, wherever they come from. */
public final class NodeRules {
  private static final Pattern HOST = Pattern.compile("[\\w:][\\w.:-]{0,252}");
  private static final Pattern HOST_OR_NODE = Pattern.compile("[\\w:\\[][\\w.:\\]-]{0,260}");
  private static final Pattern LABEL = Pattern.compile("\\p{Alnum}[\\w-]{0,254}");
  private static final int MAX_RESOURCES_CHARS = 8192;
  private static final int MAX_PORT = 65_535;

  /** Keeps sums over any number of nodes far from overflow. */
  private static final long MAX_AMOUNT = 1L << 40;

  private NodeRules() {}

  /** Checks a registration against the host that the node's token names. */
  public static NodeId requireAllowed(NodeRegistration registration, String allowedHost) {
    NodeId id = NodeId.from(registration.getAddress().getId());
    if (!HOST.matcher(id.host()).matches() || id.port() < 1 || id.port() > MAX_PORT) {
      throw WeftException.invalidRequest(
          "A node must first register, with a host name and a port.");
    }
    if (!allowedHost.equals(Credentials.ANY_HOST) && !allowedHost.equalsIgnoreCase(id.host())) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED,
          "The node's token is for %s, so it cannot register as %s.".formatted(allowedHost, id));
    }
    requireCapacity(Resources.from(registration.getCapacity()));
    requirePossible(registration.getContainersList());
    return id;
  }

  /** What a node says that its containers hold goes into the same sums as its capacity. */
  static void requirePossible(List<GrantIdentifier> containers) {
    for (GrantIdentifier grant : containers) {
      requireAmounts("A container cannot hold", Resources.from(grant.getResources()));
    }
  }

  static void requireCapacity(Resources capacity) {
    TextLimits.requireAtMost(
        MAX_RESOURCES_CHARS, "A node's list of resources", capacity.toString());
    requireAmounts("A node cannot offer", capacity);
  }

  private static void requireAmounts(String refusal, Resources amounts) {
    if (amounts.hasNegative()
        || Math.max(amounts.memoryMb(), amounts.vcores()) > MAX_AMOUNT
        || amounts.others().values().stream().anyMatch(amount -> amount > MAX_AMOUNT)) {
      throw WeftException.invalidRequest(
          "%s %s: each amount must be from 0 to %d.".formatted(refusal, amounts, MAX_AMOUNT));
    }
  }

  static void requireLabelling(String name, String label) {
    if (!HOST_OR_NODE.matcher(name).matches()) {
      throw WeftException.invalidRequest("'" + name + "' is neither a host nor host:port.");
    }
    if (!label.isEmpty()) {
      requireLabel(label);
    }
  }

  static void requireLabel(String label) {
    if (!LABEL.matcher(label).matches()) {
      throw WeftException.invalidRequest(
          "'%s' is not a label. A node has one, of up to 255 letters, digits, _ and -."
              .formatted(label));
    }
  }
}
