package io.weft.rm.service;

import io.weft.common.authority.Caller;
import io.weft.common.authority.Rule;
import io.weft.proto.StoredSession;
import io.weft.proto.UsedLink;
import io.weft.rm.core.CoreAccess;
import io.weft.rm.users.SessionRegistry;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;

/** The web UI's calls about the caller's own sessions. {@link SessionRegistry} describes them. */
public record SessionService(ResourceManagerService service, CoreAccess access) {
  /** Every request of a browser asks, so this does not wait for the loop. */
  public boolean isOpen(String user, long id) {
    return access.require().sessions().isOpen(user, id);
  }

  public CompletableFuture<StoredSession> open(
      Caller caller, UsedLink link, StoredSession session) {
    return change("SignIn", caller, (sessions, user) -> sessions.open(user, link, session));
  }

  public CompletableFuture<StoredSession> handOver(
      Caller caller, UsedLink link, long id, String resourceManager) {
    return change(
        "SignIn", caller, (sessions, user) -> sessions.handOver(user, link, id, resourceManager));
  }

  public CompletableFuture<Void> end(Caller caller, long id) {
    return change("SignOut", caller, (sessions, user) -> sessions.end(user, id));
  }

  public CompletableFuture<Void> signOut(Caller caller, long id, String resourceManager) {
    return change(
        "SignOut", caller, (sessions, user) -> sessions.signOut(user, id, resourceManager));
  }

  /** It counts as a read, since a read-only token signs in and out like any other. */
  private <T> CompletableFuture<T> change(
      String operation,
      Caller caller,
      BiFunction<SessionRegistry, String, CompletableFuture<T>> handler) {
    return service.request(
        Rule.read(operation, Rule.USERS),
        caller,
        "",
        (core, user) -> handler.apply(core.sessions(), caller.token().getSubject()));
  }
}
