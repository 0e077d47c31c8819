package io.weft.common.cluster;

import io.weft.common.ids.Endpoint;
import io.weft.common.security.Token;

/** Where a caller's token comes from. */
public sealed interface TokenSource permits TokenSource.Fixed, InstalledToken, KerberosSignIn {
  /** One that is good now. It may block in order to get one. */
  Token token();

  /** Whether it trades a Kerberos ticket for its tokens. */
  default boolean signsIn() {
    return false;
  }

  /** After that ResourceManager has refused the token. Returns whether there is another to try. */
  boolean replaceRefused(Endpoint resourceManager);

  /** A token that was issued beforehand. */
  record Fixed(Token token) implements TokenSource {
    @Override
    public boolean replaceRefused(Endpoint resourceManager) {
      return false;
    }
  }
}
