package io.weft.nm.services;

import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.rpc.Calls;
import io.weft.proto.ErrorCode;
import io.weft.proto.TokenIdentifier;

/** Every token that a node accepts is good for one application. */
public final class Callers {
  private Callers() {}

  /** The caller of the call that this thread is serving, who must hold that application's token. */
  public static TokenIdentifier requireFor(ApplicationId application) {
    TokenIdentifier caller = Calls.caller();
    ApplicationId named =
        ApplicationId.from(
            caller.hasAttempt() ? caller.getAttempt().getApplication() : caller.getApplication());
    if (!named.equals(application)) {
      throw new WeftException(ErrorCode.ACCESS_DENIED, "The token is not for " + application + ".");
    }
    return caller;
  }
}
