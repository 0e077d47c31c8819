package io.weft.common.web;

import com.google.common.hash.Hashing;
import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.weft.common.errors.WeftException;
import io.weft.common.security.Token;
import io.weft.proto.ErrorCode;
import io.weft.proto.VoucherProto;
import io.weft.proto.VoucherProto.Purpose;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Base64;

/**
 * What a browser holds in place of a token, which it cannot be turned back into. It is proved by
 * the token's secret, so any ResourceManager can check it, and it ends when the token does.
 */
public record SignInProof(VoucherProto proto) {
  public static final Duration SIGN_IN_LIFE = Duration.ofMinutes(5);

  /** Names the version of the text form, which browsers keep. */
  private static final String PREFIX = "v1-";

  private static final SecureRandom RANDOM = new SecureRandom();

  public static SignInProof issue(Token token, Purpose purpose, String scope, long expiresAtMs) {
    return issue(token, 0, purpose, scope, expiresAtMs);
  }

  /** One that also ends when that session does. */
  public static SignInProof issue(
      Token token, long session, Purpose purpose, String scope, long expiresAtMs) {
    VoucherProto.Builder draft =
        VoucherProto.newBuilder()
            .setPurpose(purpose)
            .setIdentifier(token.signed().getIdentifier())
            .setKeyId(token.signed().getKeyId())
            .setExpiresAtMs(expiresAtMs)
            .setNonce(RANDOM.nextLong())
            .setSession(session)
            .setScope(scope);
    return new SignInProof(
        draft.setProof(ByteString.copyFrom(proof(token, draft.build()))).build());
  }

  /** The proof is in the fragment, which a browser sends to no server, proxy or log. */
  public static String signInLink(Token token, String url, long nowMs) {
    long expiresAtMs = nowMs + SIGN_IN_LIFE.toMillis();
    return url + "#sign-in=" + issue(token, Purpose.SIGN_IN, "", expiresAtMs).encode();
  }

  public static SignInProof decode(String text) {
    if (!text.startsWith(PREFIX)) {
      throw malformed();
    }
    try {
      return new SignInProof(
          VoucherProto.parseFrom(Base64.getUrlDecoder().decode(text.substring(PREFIX.length()))));
    } catch (IllegalArgumentException | InvalidProtocolBufferException e) {
      throw malformed();
    }
  }

  public String encode() {
    return PREFIX + Base64.getUrlEncoder().withoutPadding().encodeToString(proto.toByteArray());
  }

  public boolean isProvedBy(Token token) {
    return MessageDigest.isEqual(proof(token, proto), proto.getProof().toByteArray());
  }

  @Override
  public String toString() {
    return "SignInProof[hidden]";
  }

  private static byte[] proof(Token token, VoucherProto voucher) {
    return Hashing.hmacSha256(token.signed().getHmac().toByteArray())
        .hashBytes(voucher.toBuilder().clearProof().build().toByteArray())
        .asBytes();
  }

  private static WeftException malformed() {
    return new WeftException(
        ErrorCode.UNAUTHENTICATED, "The link or the session is incomplete or damaged.");
  }
}
