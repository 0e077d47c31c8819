package io.weft.rm.users;

import io.weft.common.errors.WeftException;
import io.weft.common.kerberos.VerifiedPrincipal;
import io.weft.common.loop.Clock;
import io.weft.common.rpc.Keyring;
import io.weft.common.security.SigningKey;
import io.weft.common.security.Token;
import io.weft.common.security.TokenLifetimes;
import io.weft.proto.ErrorCode;
import io.weft.proto.Role;
import java.time.Duration;

/**
 * Issues the token that a Kerberos ticket stands for, whichever front end took the ticket. It is
 * dated to its user's kinit, so revoking a user also refuses the tickets that they hold.
 *
 * @param rootKey of the newest root secret
 */
public record TicketSignIn(SigningKey rootKey, Keyring verifier, Duration life) {
  /** Any thread may ask. Throws {@code UNAUTHENTICATED}. */
  public Token tokenFor(VerifiedPrincipal client) {
    String user = client.user();
    long loggedInAtMs = client.loggedInAt().toEpochMilli();
    long revokedAtMs = verifier.revoked().userRevokedAtMs(user);
    if (loggedInAtMs <= revokedAtMs) {
      throw new WeftException(
          ErrorCode.UNAUTHENTICATED,
          "%s was revoked at %s, and the Kerberos ticket is from before then. Run kinit again."
              .formatted(user, TokenLifetimes.time(revokedAtMs)));
    }
    return rootKey.issue(
        TokenLifetimes.personal(Role.USER, user, Clock.SYSTEM.wallMs(), life).toBuilder()
            .setIssuedAtMs(loggedInAtMs)
            .setFromTicket(true)
            .build());
  }
}
