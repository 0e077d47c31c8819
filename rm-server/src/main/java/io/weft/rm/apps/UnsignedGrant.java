package io.weft.rm.apps;

import com.google.protobuf.ByteString;
import io.weft.common.security.SigningKey;
import io.weft.proto.Grant;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.NodeAddress;

/**
 * All that goes into a grant. Signing would take a fifth of a busy loop's time, and any thread can
 * do it with this.
 *
 * @param callerIdentity what the token for calling the node says
 */
record UnsignedGrant(
    GrantIdentifier identifier,
    NodeAddress node,
    boolean inherited,
    SigningKey nodeKey,
    ByteString callerIdentity) {
  Grant sign() {
    return Grant.newBuilder()
        .setContainer(identifier.getContainer())
        .setNode(node)
        .setResources(identifier.getResources())
        .setPriority(identifier.getPriority())
        .setRequestId(identifier.getRequestId())
        .setVersion(identifier.getVersion())
        .setInherited(inherited)
        .setSigned(nodeKey.sign(identifier))
        .setNodeToken(nodeKey.issue(callerIdentity).signed())
        .build();
  }
}
