package io.weft.common.delegation;

import com.google.common.primitives.Bytes;
import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.weft.common.errors.WeftException;
import io.weft.common.security.Token;
import io.weft.proto.BridgedIdentifier;
import io.weft.proto.SignedProto;
import io.weft.proto.TokenIdentifier;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.HadoopKerberosName;
import org.apache.hadoop.yarn.security.client.RMDelegationTokenIdentifier;

/**
 * A ResourceManager's delegation token in the form that Hadoop's programs pass around. Its password
 * is the token's HMAC, so whoever holds it can call both the bridge and gRPC.
 */
public final class YarnDelegationTokens {
  /** As text, so that a job without such a token loads none of YARN's classes. */
  public static final String KIND = "RM_DELEGATION_TOKEN";

  private YarnDelegationTokens() {}

  /** The user whom a renewer's principal stands for. */
  public static String renewerNamed(String principal) {
    try {
      return principal.contains("/") || principal.contains("@")
          ? new HadoopKerberosName(principal).getShortName()
          : principal;
    } catch (IOException | IllegalArgumentException e) {
      throw WeftException.invalidRequest(
          "hadoop.security.auth_to_local gives the token's renewer no user name.");
    }
  }

  public static <T extends org.apache.hadoop.security.token.TokenIdentifier>
      org.apache.hadoop.security.token.Token<T> toHadoop(Token token, Text service) {
    TokenIdentifier claims = token.claims();
    RMDelegationTokenIdentifier shown =
        new RMDelegationTokenIdentifier(
            new Text(claims.getSubject()),
            new Text(claims.getDelegation().getRenewer()),
            new Text(claims.getDelegation().getGateway()));
    shown.setIssueDate(claims.getIssuedAtMs());
    shown.setMaxDate(claims.getExpiresAtMs());
    BridgedIdentifier ours =
        BridgedIdentifier.newBuilder().setSigned(token.signed().toBuilder().clearHmac()).build();
    return new org.apache.hadoop.security.token.Token<>(
        Bytes.concat(shown.getBytes(), ours.toByteArray()),
        token.signed().getHmac().toByteArray(),
        shown.getKind(),
        service);
  }

  /** Empty for any other token, such as YARN's own or one from {@code weft env}. */
  public static Optional<Token> fromHadoop(org.apache.hadoop.security.token.Token<?> token) {
    if (!token.getKind().toString().equals(KIND)) {
      return Optional.empty();
    }
    try {
      BridgedIdentifier ours = BridgedIdentifier.parseFrom(token.getIdentifier());
      SignedProto signed =
          ours.getSigned().toBuilder().setHmac(ByteString.copyFrom(token.getPassword())).build();
      return TokenIdentifier.parseFrom(signed.getIdentifier()).hasDelegation()
              && ours.getExpiresAtMs() == 0
          ? Optional.of(new Token(signed))
          : Optional.empty();
    } catch (InvalidProtocolBufferException notOurs) {
      return Optional.empty();
    }
  }

  /** For a token that is to be renewed or cancelled. */
  public static Token require(org.apache.hadoop.security.token.Token<?> token) {
    return fromHadoop(token)
        .orElseThrow(
            () ->
                WeftException.invalidRequest(
                    "That is not a delegation token that weft's ResourceManager has issued. One"
                        + " from weft env cannot be renewed or cancelled."));
  }

  public static List<Token> in(Credentials credentials) {
    return credentials.getAllTokens().stream()
        .flatMap(token -> fromHadoop(token).stream())
        .toList();
  }

  /** For a submission that carries these credentials. */
  public static List<Long> idsIn(Credentials credentials) {
    return in(credentials).stream()
        .map(token -> token.claims().getDelegation().getId())
        .distinct()
        .toList();
  }
}
