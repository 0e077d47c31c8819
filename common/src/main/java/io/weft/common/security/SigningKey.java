package io.weft.common.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.NodeId;
import io.weft.proto.ErrorCode;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.SignedProto;
import io.weft.proto.SigningKeyProto;
import io.weft.proto.TokenIdentifier;
import java.security.InvalidKeyException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * An HMAC key. Only ResourceManagers hold the root key; every other key is derived from it, so none
 * needs storing. Each use mixes in its own label, so a grant can never pass as a token or reveal a
 * derived key.
 */
public final class SigningKey {
  public static final int SECRET_BYTES = 32;

  /** That of a cluster's first root key, which signs the tokens that users and nodes keep. */
  public static final int FIRST_GENERATION = 1;

  private static final String ALGORITHM = "HmacSHA256";

  /** One for each of a large cluster's keys would seldom be in the processor's cache. */
  private static final ThreadLocal<Mac> MAC = ThreadLocal.withInitial(SigningKey::newMac);

  private final int id;
  private final byte[] secret;

  public SigningKey(int id, byte[] secret) {
    this.id = id;
    this.secret = secret.clone();
  }

  public static SigningKey generate() {
    return generate(FIRST_GENERATION);
  }

  static SigningKey generate(int id) {
    byte[] secret = new byte[SECRET_BYTES];
    new SecureRandom().nextBytes(secret);
    return new SigningKey(id, secret);
  }

  /** Its generation. */
  public int id() {
    return id;
  }

  /** What takes this root key's place after so many rotations. None reveals another. */
  public SigningKey generation(int number) {
    return number == id
        ? this
        : new SigningKey(number, hmac("generation", ByteString.copyFromUtf8("" + number)));
  }

  public static SigningKey from(SigningKeyProto proto) {
    return new SigningKey(proto.getKeyId(), proto.getSecret().toByteArray());
  }

  public SigningKeyProto toProto() {
    return SigningKeyProto.newBuilder().setKeyId(id).setSecret(ByteString.copyFrom(secret)).build();
  }

  /** Signs that node's grants, and the tokens of those who call it. */
  public SigningKey forNode(NodeId node) {
    return derive("node " + node);
  }

  /** Signs the tokens of clients who call that attempt's ApplicationMaster. */
  public SigningKey forAttempt(AttemptId attempt) {
    return derive("attempt " + attempt);
  }

  /** A key that reveals nothing of this one, nor of those for other purposes. */
  public SigningKey derive(String purpose) {
    return new SigningKey(id, hmac("key", ByteString.copyFromUtf8(purpose)));
  }

  /** A short public name for this key. */
  public String fingerprint() {
    return HexFormat.of().formatHex(hmac("fingerprint", ByteString.EMPTY), 0, 6);
  }

  public Token issue(TokenIdentifier identifier) {
    return issue(identifier.toByteString());
  }

  /** Takes a serialized {@link TokenIdentifier}. */
  public Token issue(ByteString identifier) {
    return new Token(sign("token", identifier));
  }

  public SignedProto sign(GrantIdentifier grant) {
    return sign("grant", grant.toByteString());
  }

  /** Returns who the token names, or throws {@code UNAUTHENTICATED}. */
  public TokenIdentifier verify(Token token, long nowMs) {
    if (!isSigned("token", token.signed())) {
      throw new WeftException(
          ErrorCode.UNAUTHENTICATED,
          "The token was not issued by this cluster. Ask its administrator for one (weft token).");
    }
    TokenIdentifier identifier = token.claims();
    if (identifier.getExpiresAtMs() != 0 && identifier.getExpiresAtMs() <= nowMs) {
      throw TokenLifetimes.expired(identifier);
    }
    return identifier;
  }

  /** Returns what the grant permits, even if it has expired, or throws {@code INVALID_GRANT}. */
  public GrantIdentifier verifyGrant(SignedProto signed) {
    if (!isSigned("grant", signed)) {
      throw new WeftException(ErrorCode.INVALID_GRANT, "The grant was not issued for this node.");
    }
    try {
      return GrantIdentifier.parseFrom(signed.getIdentifier());
    } catch (InvalidProtocolBufferException e) {
      throw new WeftException(ErrorCode.INVALID_GRANT, "The grant cannot be read.", e);
    }
  }

  private SignedProto sign(String label, ByteString identifier) {
    return SignedProto.newBuilder()
        .setIdentifier(identifier)
        .setKeyId(id)
        .setHmac(ByteString.copyFrom(hmac(label, identifier)))
        .build();
  }

  private boolean isSigned(String label, SignedProto signed) {
    return signed.getKeyId() == id
        && MessageDigest.isEqual(
            hmac(label, signed.getIdentifier()), signed.getHmac().toByteArray());
  }

  private byte[] hmac(String label, ByteString content) {
    Mac mac = MAC.get();
    try {
      mac.init(new SecretKeySpec(secret, ALGORITHM));
    } catch (InvalidKeyException e) {
      throw new IllegalStateException("Any bytes are a key for " + ALGORITHM, e);
    }
    mac.update(label.getBytes(UTF_8));
    mac.update((byte) 0);
    return mac.doFinal(content.toByteArray());
  }

  private static Mac newMac() {
    try {
      return Mac.getInstance(ALGORITHM);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JDK has " + ALGORITHM, e);
    }
  }
}
