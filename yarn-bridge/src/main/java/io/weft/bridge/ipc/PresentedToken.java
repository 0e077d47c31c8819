package io.weft.bridge.ipc;

import com.google.common.hash.Hashing;
import io.weft.bridge.records.HadoopTokens;
import io.weft.bridge.records.YarnExceptions;
import io.weft.common.errors.WeftException;
import io.weft.common.rpc.Keyring;
import io.weft.common.security.Token;
import io.weft.proto.BridgedIdentifier;
import io.weft.proto.ErrorCode;
import io.weft.proto.SignedProto;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.SecretManager;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.security.token.TokenIdentifier;

/**
 * The identifier that a peer gives as it connects, of whichever kind. SASL has the peer prove that
 * it knows {@link #password}, and only then does a call see this.
 */
final class PresentedToken extends TokenIdentifier {
  private volatile BridgedIdentifier identifier = BridgedIdentifier.getDefaultInstance();

  /** Whom the token names, unless what it was made from has expired or been revoked. */
  io.weft.proto.TokenIdentifier verify(Keyring keys) {
    return keys.verify(original(keys));
  }

  /** Its own expiry, or zero if it lasts as long as what it was made from. */
  long expiresAtMs() {
    return identifier.getExpiresAtMs();
  }

  /** Tells it from every other token, and is no secret. */
  long fingerprint() {
    return Hashing.sha256().hashBytes(identifier.toByteArray()).asLong();
  }

  String onBehalfOf() {
    return identifier.getOnBehalfOf();
  }

  /** From now on the connection counts as having shown this token. */
  void replaceWith(SignedProto renewed) {
    identifier = BridgedIdentifier.newBuilder().setSigned(renewed).build();
  }

  byte[] password(Keyring keys) {
    if (!identifier.hasSigned()) {
      throw new WeftException(
          ErrorCode.UNAUTHENTICATED,
          "The token was not issued by weft. Run eval \"$(weft env)\" for one that is.");
    }
    return HadoopTokens.password(original(keys).signed(), identifier);
  }

  /** Verifies it, too. */
  private Token original(Keyring keys) {
    return keys.recompute(
        identifier.getSigned().getIdentifier(), identifier.getSigned().getKeyId());
  }

  @Override
  public Text getKind() {
    return new Text("weft");
  }

  /** Hadoop logs this before anything is proved, so it repeats nothing that the peer wrote. */
  @Override
  public UserGroupInformation getUser() {
    return UserGroupInformation.createRemoteUser("token-holder");
  }

  @Override
  public void write(DataOutput out) throws IOException {
    out.write(identifier.toByteArray());
  }

  @Override
  public void readFields(DataInput in) throws IOException {
    identifier = BridgedIdentifier.parseFrom(IOUtils.readFullyToByteArray(in));
  }

  /** Tells Hadoop's SASL server which password goes with an identifier. It issues none. */
  static final class Passwords extends SecretManager<PresentedToken> {
    private final CallContext context;

    Passwords(CallContext context) {
      this.context = context;
    }

    @Override
    public PresentedToken createIdentifier() {
      return new PresentedToken();
    }

    @Override
    public byte[] retriableRetrievePassword(PresentedToken token) throws IOException {
      try {
        return token.password(context.keys());
      } catch (WeftException refusal) {
        throw refusal.isRetryable()
            ? YarnExceptions.bare(context.tryAgain().apply(refusal.getMessage()))
            : new InvalidToken(refusal.getMessage());
      }
    }

    @Override
    public byte[] retrievePassword(PresentedToken token) {
      return token.password(context.keys());
    }

    @Override
    protected byte[] createPassword(PresentedToken token) {
      return token.password(context.keys());
    }
  }
}
