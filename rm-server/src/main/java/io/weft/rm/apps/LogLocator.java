package io.weft.rm.apps;

import com.google.common.collect.Lists;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.security.UserNames;
import io.weft.proto.ApplicationIdProto;
import io.weft.proto.ErrorCode;
import io.weft.proto.LogLocations;
import io.weft.proto.NodeState;
import io.weft.proto.Role;
import io.weft.proto.TokenIdentifier;
import io.weft.rm.keys.KeyRegistry;
import io.weft.rm.nodes.Node;
import io.weft.rm.nodes.NodeTracker;
import io.weft.rm.scheduler.User;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Says which nodes have an application's logs and history, with a token to ask each of them. */
public final class LogLocator {
  private static final Set<NodeState> IN_TOUCH =
      Set.of(NodeState.NODE_RUNNING, NodeState.NODE_DECOMMISSIONING);

  private final KeyRegistry keys;
  private final ApplicationRegistry registry;
  private final NodeTracker nodes;

  LogLocator(KeyRegistry keys, ApplicationRegistry registry, NodeTracker nodes) {
    this.keys = keys;
    this.registry = registry;
    this.nodes = nodes;
  }

  public LogLocations locateLogs(User user, ApplicationIdProto id, String formerOwner) {
    return find(user, id, formerOwner, false);
  }

  /** Names every node for a forgotten application, whose logs may never have been aggregated. */
  public LogLocations locateLogsAnywhere(User user, ApplicationIdProto id, String formerOwner) {
    return find(user, id, formerOwner, true);
  }

  private LogLocations find(
      User user, ApplicationIdProto id, String formerOwner, boolean everyNode) {
    Optional<Node> anyNode =
        registry.find(ApplicationId.from(id)).isEmpty() ? nodes.anyRunning() : Optional.empty();
    if (anyNode.isPresent()) {
      // Its logs may outlast its record, which alone said who else may read them.
      String owner = formerOwner.isEmpty() ? user.name() : UserNames.requirePlain(formerOwner);
      if (!owner.equals(user.name()) && !user.administrator()) {
        throw new WeftException(
            ErrorCode.ACCESS_DENIED,
            "%s has been forgotten, so only its owner and administrators may read its logs."
                .formatted(ApplicationId.from(id)));
      }
      List<Node> servers = everyNode ? nodes.running() : List.of(anyNode.get());
      return locate(id, owner, Lists.transform(servers, Node::id)).setForgotten(true).build();
    }
    Application application =
        registry.require(user, id, ApplicationRights.VIEW, "read the logs of");
    return locate(id, application.user(), logServers(application)).build();
  }

  private LogLocations.Builder locate(
      ApplicationIdProto id, String owner, Collection<NodeId> servers) {
    return LogLocations.newBuilder()
        .addAllLocations(servers.stream().map(node -> at(node, Role.USER, owner, id)).toList());
  }

  /** Aggregated logs outlast their node, and any other can serve them. */
  private Set<NodeId> logServers(Application application) {
    Set<NodeId> servers = new LinkedHashSet<>(application.held().nodes());
    if (!servers.stream().allMatch(this::isRunning)) {
      nodes.anyRunning().map(Node::id).ifPresent(servers::add);
    }
    return servers;
  }

  private boolean isRunning(NodeId id) {
    return nodes.find(id).filter(node -> node.state() == NodeState.NODE_RUNNING).isPresent();
  }

  /** A node that can read the application's history, with a token for that alone. */
  public LogLocations.Location locateHistory(User viewer, ApplicationId id) {
    Application application =
        registry.require(viewer, id.toProto(), ApplicationRights.VIEW, "read the history of");
    // One that ran the application is sure to have its owner's account.
    NodeId node =
        application
            .knownNodes()
            .filter(each -> IN_TOUCH.contains(each.state()) && !each.isSuspect())
            .findFirst()
            .or(nodes::anyRunning)
            .map(Node::id)
            .orElseThrow(
                () ->
                    new WeftException(
                        ErrorCode.UNAVAILABLE,
                        "It takes a node to read a history, and none runs."));
    return at(node, Role.ADMINISTRATOR, application.user(), id.toProto());
  }

  /** A token with which to ask that node about the ports of the application's owner. */
  public LogLocations.Location locatePorts(User viewer, ApplicationId id, NodeId node) {
    String owner =
        registry.require(viewer, id.toProto(), ApplicationRights.VIEW, "see the UI of").user();
    return at(node, Role.ADMINISTRATOR, owner, id.toProto());
  }

  /** No other token of a user names a container, which is how the node tells it from a viewer's. */
  LogLocations.Location locateContainer(String owner, ContainerId id, NodeId node) {
    return at(
        node, claims(Role.USER, owner, id.application().toProto()).setContainer(id.toProto()));
  }

  private LogLocations.Location at(NodeId node, Role role, String owner, ApplicationIdProto id) {
    return at(node, claims(role, owner, id));
  }

  private static TokenIdentifier.Builder claims(Role role, String owner, ApplicationIdProto id) {
    return TokenIdentifier.newBuilder().setRole(role).setSubject(owner).setApplication(id);
  }

  private LogLocations.Location at(NodeId node, TokenIdentifier.Builder claims) {
    return LogLocations.Location.newBuilder()
        .setNode(node.toProto())
        .setToken(keys.issueForCalling(node, keys.derived(claims)))
        .build();
  }
}
