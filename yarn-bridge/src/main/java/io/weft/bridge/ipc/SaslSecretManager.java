package io.weft.bridge.ipc;

import io.weft.bridge.records.YarnExceptions;
import io.weft.common.errors.WeftException;
import java.io.IOException;
import org.apache.hadoop.security.token.SecretManager;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;

/** Tells Hadoop's SASL server which password goes with an identifier. It issues none. */
final class SaslSecretManager extends SecretManager<PresentedToken> {
  private final CallContext context;

  SaslSecretManager(CallContext context) {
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
