package io.weft.bridge.records;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.weft.common.errors.WeftException;
import io.weft.common.security.Token;
import io.weft.proto.BridgedIdentifier;
import io.weft.proto.ErrorCode;
import io.weft.proto.SignedProto;
import java.nio.charset.StandardCharsets;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.token.TokenIdentifier;
import org.apache.hadoop.yarn.api.records.NMToken;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;
import org.apache.hadoop.yarn.security.ContainerTokenIdentifier;
import org.apache.hadoop.yarn.security.NMTokenIdentifier;
import org.apache.hadoop.yarn.security.client.RMDelegationTokenIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * Makes Hadoop's tokens from weft's, with no key: the password is derived from the HMAC, which the
 * server can recompute. So a Hadoop token ends with the one that it came from, and does not reveal
 * that one.
 */
public final class HadoopTokens {
  /** No terms beyond those of the token that it is made from. */
  private static final BridgedIdentifier PLAIN = BridgedIdentifier.getDefaultInstance();

  /**
   * What a client's token is made from.
   *
   * @param onBehalfOf the one user whom a gateway's token is to act for, or empty
   */
  public record Delegation(Token user, String onBehalfOf, long expiresAtMs) {}

  private HadoopTokens() {}

  /**
   * A delegation token, as YARN calls it.
   *
   * @param service the addresses at which a client is to offer it
   */
  public static org.apache.hadoop.security.token.Token<TokenIdentifier> forClient(
      Delegation delegation, String service) {
    Token user = delegation.user();
    String actingFor = delegation.onBehalfOf();
    RMDelegationTokenIdentifier shown = new RMDelegationTokenIdentifier();
    shown.setOwner(new Text(actingFor.isEmpty() ? user.claims().getSubject() : actingFor));
    shown.setMaxDate(delegation.expiresAtMs());
    BridgedIdentifier terms =
        BridgedIdentifier.newBuilder()
            .setExpiresAtMs(delegation.expiresAtMs())
            .setOnBehalfOf(actingFor)
            .build();
    return issue(shown, user.signed(), terms, service);
  }

  /** Its holder fills in the service, from its own configuration. */
  public static org.apache.hadoop.security.token.Token<TokenIdentifier> forMaster(
      SignedProto master) {
    AMRMTokenIdentifier shown =
        new AMRMTokenIdentifier(
            YarnIds.toYarn(new Token(master).claims().getAttempt()), master.getKeyId());
    return issue(shown, master, PLAIN, "");
  }

  public static NMToken forNode(NodeId node, SignedProto master) {
    var claims = new Token(master).claims();
    NMTokenIdentifier shown =
        new NMTokenIdentifier(
            YarnIds.toYarn(claims.getAttempt()), node, claims.getSubject(), master.getKeyId());
    return NMToken.newInstance(node, asRecord(issue(shown, master, PLAIN, node.toString())));
  }

  /** An ApplicationMaster only hands this back, so it is the grant itself. */
  public static org.apache.hadoop.yarn.api.records.Token forContainer(
      NodeId node, SignedProto grant) {
    return org.apache.hadoop.yarn.api.records.Token.newInstance(
        bridged(grant, PLAIN).toByteArray(),
        ContainerTokenIdentifier.KIND.toString(),
        grant.getHmac().toByteArray(),
        node.toString());
  }

  /** The grant in a container's token, which has yet to be verified. */
  public static SignedProto grantIn(org.apache.hadoop.yarn.api.records.@Nullable Token token) {
    if (token == null) {
      throw new WeftException(ErrorCode.INVALID_GRANT, "The request has no container token.");
    }
    try {
      return BridgedIdentifier.parseFrom(token.getIdentifier()).getSigned().toBuilder()
          .setHmac(ByteString.copyFrom(token.getPassword()))
          .build();
    } catch (InvalidProtocolBufferException e) {
      throw new WeftException(ErrorCode.INVALID_GRANT, "The container token cannot be read.", e);
    }
  }

  /** The form in which a token travels inside one of YARN's messages. */
  public static org.apache.hadoop.yarn.api.records.Token asRecord(
      org.apache.hadoop.security.token.Token<?> token) {
    return org.apache.hadoop.yarn.api.records.Token.newInstance(
        token.getIdentifier(),
        token.getKind().toString(),
        token.getPassword(),
        token.getService().toString());
  }

  /** A delegation token is made to be handed out, so it has nothing to hide. */
  public static byte[] password(SignedProto signed, BridgedIdentifier terms) {
    if (terms.getExpiresAtMs() == 0 && new Token(signed).claims().hasDelegation()) {
      return signed.getHmac().toByteArray();
    }
    return Hashing.hmacSha256(signed.getHmac().toByteArray())
        .hashString(
            "hadoop rpc until " + terms.getExpiresAtMs() + " for " + terms.getOnBehalfOf(),
            StandardCharsets.UTF_8)
        .asBytes();
  }

  private static org.apache.hadoop.security.token.Token<TokenIdentifier> issue(
      TokenIdentifier shown, SignedProto signed, BridgedIdentifier terms, String service) {
    return new org.apache.hadoop.security.token.Token<>(
        Bytes.concat(shown.getBytes(), bridged(signed, terms).toByteArray()),
        password(signed, terms),
        shown.getKind(),
        new Text(service));
  }

  private static BridgedIdentifier bridged(SignedProto signed, BridgedIdentifier terms) {
    return terms.toBuilder().setSigned(signed.toBuilder().clearHmac()).build();
  }
}
