package io.weft.common.cluster;

import io.weft.common.errors.WeftException;
import io.weft.common.ids.Endpoint;
import io.weft.common.security.Token;
import java.util.function.Supplier;

/**
 * A user's token from their file. Once it is refused the file is read again, so a program that
 * waits for a job carries on with the credentials that have been installed meanwhile.
 */
final class InstalledToken implements TokenSource {
  private final Supplier<Token> file;
  private final Token first;
  private volatile Token held;

  InstalledToken(Supplier<Token> file) {
    this.file = file;
    this.first = file.get();
    this.held = first;
  }

  @Override
  public Token token() {
    return held;
  }

  /**
   * Says yes after any change, since another thread's call may have been refused the same token.
   */
  @Override
  public boolean replaceRefused(Endpoint resourceManager) {
    try {
      Token installed = file.get();
      if (installed.claims().getSubject().equals(first.claims().getSubject())) {
        held = installed;
      }
    } catch (WeftException goneOrDamaged) {
      // The refusal is what the user needs to hear of.
    }
    return !held.equals(first);
  }

  /** So that a program which makes a client for each job can tell that it has a connection. */
  @Override
  public boolean equals(Object other) {
    return other instanceof InstalledToken that && first.equals(that.first);
  }

  @Override
  public int hashCode() {
    return first.hashCode();
  }
}
