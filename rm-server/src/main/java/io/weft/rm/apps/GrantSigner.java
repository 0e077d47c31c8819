package io.weft.rm.apps;

import com.google.protobuf.InvalidProtocolBufferException;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.proto.AttemptIdProto;
import io.weft.proto.ContainerIdProto;
import io.weft.proto.ErrorCode;
import io.weft.proto.Grant;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.ResourcesProto;
import io.weft.proto.SignedProto;
import io.weft.rm.containers.Container;
import io.weft.rm.keys.KeyRegistry;
import io.weft.rm.nodes.Node;

/** Signs one attempt's grants with their nodes' keys, and verifies those that it shows again. */
final class GrantSigner {
  /** A grant whose root secret has been retired is not proved: it is only its holder's word. */
  record ShownGrant(GrantIdentifier grant, boolean isProved) {}

  private final KeyRegistry keys;
  private final AttemptId attempt;
  private final AttemptIdProto attemptProto;
  private final TokenIssuer tokens;
  private Resources lastSize = Resources.NONE;
  private ResourcesProto lastSizeProto = lastSize.toProto();

  GrantSigner(KeyRegistry keys, AttemptId attempt, TokenIssuer tokens) {
    this.keys = keys;
    this.attempt = attempt;
    this.attemptProto = attempt.toProto();
    this.tokens = tokens;
  }

  /** For one of the attempt's own containers. All share the part that names the attempt. */
  ContainerIdProto nameOf(ContainerId container) {
    return ContainerIdProto.newBuilder()
        .setAttempt(attemptProto)
        .setNumber(container.number())
        .build();
  }

  /** Most grants have the size of the one before, and then share its message too. */
  ResourcesProto sizeOf(Resources size) {
    if (!size.equals(lastSize)) {
      lastSize = size;
      lastSizeProto = size.toProto();
    }
    return lastSizeProto;
  }

  Grant sign(Container container) {
    return prepare(container).sign();
  }

  UnsignedGrant prepare(Container container) {
    Node node = container.node();
    boolean inherited = !container.id().attempt().equals(attempt);
    return new UnsignedGrant(
        container.grant(), node.address(), inherited, node.key(), tokens.identityTowards(node));
  }

  /** What a grant of this application says, expired or not. */
  ShownGrant verify(SignedProto signed, String user) {
    GrantIdentifier grant;
    try {
      grant = GrantIdentifier.parseFrom(signed.getIdentifier());
    } catch (InvalidProtocolBufferException e) {
      throw new WeftException(ErrorCode.INVALID_GRANT, "The grant cannot be read.", e);
    }
    NodeId node = NodeId.from(grant.getNode());
    boolean isProved =
        keys.ofAcceptedSecret(signed.getKeyId())
            .map(key -> key.forNode(node).verifyGrant(signed))
            .isPresent();
    // It will be signed again, so one that a leaked secret has signed must not name another user.
    if (!ContainerId.from(grant.getContainer()).application().equals(attempt.application())
        || !grant.getUser().equals(user)) {
      throw new WeftException(ErrorCode.INVALID_GRANT, "The grant is another application's.");
    }
    return new ShownGrant(grant, isProved);
  }
}
