package io.weft.common.cluster;

import io.weft.common.ids.Endpoint;
import io.weft.common.security.Token;

/** Where a caller's token comes from. */
public sealed interface TokenSource permits TokenSource.Fixed, InstalledToken, KerberosSignIn {
  /** One that is good now. It may block in order to get one. */
  Token token();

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
