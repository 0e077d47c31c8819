package io.weft.rm.core;

import com.google.common.collect.Lists;
import io.weft.common.authority.Caller;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.NodeId;
import io.weft.proto.NodeReport;
import io.weft.proto.NodeState;
import io.weft.proto.SecretStatus;
import io.weft.rm.apps.MasterRequests;
import io.weft.rm.keys.KeyRegistry;
import io.weft.rm.nodes.NodeTracker;
import io.weft.rm.term.Term;
import io.weft.rm.users.DelegationTokenRegistry;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** Knows who still uses the old root secret, and retires it when an administrator says so. */
public final class SecretReplacement {
  /** Whoever has the old secret can make up any number of names. */
  private static final int MAX_USERS = 1000;

  private static final Set<NodeState> DEPARTED =
      Set.of(NodeState.NODE_LOST_CONTACT, NodeState.NODE_SHUTDOWN, NodeState.NODE_DECOMMISSIONED);

  private final Term term;
  private final KeyRegistry keys;
  private final NodeTracker nodes;
  private final MasterRequests masters;
  private final DelegationTokenRegistry issuedTokens;
  private final Set<NodeId> nodesWithNewToken = new HashSet<>();
  private final Map<String, SecretStatus.User> usersWithOldToken = new TreeMap<>();

  SecretReplacement(
      Term term,
      KeyRegistry keys,
      NodeTracker nodes,
      MasterRequests masters,
      DelegationTokenRegistry issuedTokens) {
    this.term = term;
    this.keys = keys;
    this.nodes = nodes;
    this.masters = masters;
    this.issuedTokens = issuedTokens;
  }

  public void nodeRegistered(NodeId node, Caller caller) {
    if (caller.token().getOfOldSecret()) {
      nodesWithNewToken.remove(node);
    } else if (acceptsBoth()) {
      nodesWithNewToken.add(node);
    }
  }

  public void userCalled(Caller caller) {
    String name = caller.token().getSubject();
    if (!caller.token().getOfOldSecret()) {
      usersWithOldToken.remove(name);
    } else if (usersWithOldToken.size() < MAX_USERS || usersWithOldToken.containsKey(name)) {
      usersWithOldToken.put(
          name,
          SecretStatus.User.newBuilder()
              .setName(name)
              .setAddress(caller.address())
              .setLastCallAtMs(term.wallMs())
              .build());
    }
  }

  public SecretStatus status() {
    SecretStatus.Builder status =
        SecretStatus.newBuilder()
            .setNumber(term.secrets().number())
            .setFingerprint(term.rootKey().fingerprint())
            .setStage(keys.secretStage());
    if (acceptsBoth()) {
      status
          .addAllNodes(nodesWithoutNewToken().stream().map(NodeId::toProto).toList())
          .addAllUsers(usersWithOldToken.values())
          .addAllApplications(
              Lists.transform(issuedTokens.carriersOfOldSecret(), ApplicationId::toProto));
    } else if (status.getStage() == SecretStatus.Stage.RETIRING) {
      status
          .setRetiredAtMs(keys.oldSecretRetiredAtMs())
          .addAllApplications(
              masters.awaitingRenewal().stream().map(ApplicationId::toProto).toList());
    }
    return status.build();
  }

  public CompletableFuture<SecretStatus> retireOld(Caller caller, boolean force) {
    if (!acceptsBoth()) {
      return CompletableFuture.completedFuture(status());
    }
    if (caller.token().getOfOldSecret()) {
      throw WeftException.invalidRequest(
          "Your own token was made from the old secret. Run 'weft init' for a new one, where you"
              + " ran 'weft credentials secret new'.");
    }
    List<NodeId> left = nodesWithoutNewToken();
    if (!force && !left.isEmpty()) {
      throw WeftException.invalidRequest(
          ("Nodes that have shown no token of the new secret would be cut off: %d, such as %s. Give"
                  + " them new credentials and restart them, or add --force.")
              .formatted(left.size(), left.get(0)));
    }
    List<ApplicationId> carriers = issuedTokens.carriersOfOldSecret();
    if (!force && !carriers.isEmpty()) {
      throw WeftException.invalidRequest(
          ("Applications whose delegation tokens are of the old secret could submit no more jobs: %d,"
                  + " such as %s. Wait until they have ended, or add --force.")
              .formatted(carriers.size(), carriers.get(0)));
    }
    return keys.rotateToNewestSecret().thenApply(signing -> status());
  }

  private boolean acceptsBoth() {
    return keys.secretStage() == SecretStatus.Stage.BOTH_ACCEPTED;
  }

  private List<NodeId> nodesWithoutNewToken() {
    return nodes.list(List.of()).stream()
        .filter(node -> !DEPARTED.contains(node.getState()))
        .map(NodeReport::getAddress)
        .map(address -> NodeId.from(address.getId()))
        .filter(node -> !nodesWithNewToken.contains(node))
        .toList();
  }
}
