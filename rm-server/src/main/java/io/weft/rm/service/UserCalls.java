package io.weft.rm.service;

import io.weft.common.authority.Caller;
import io.weft.common.authority.Gate;
import io.weft.common.authority.Rule;
import io.weft.common.errors.WeftException;
import io.weft.proto.ErrorCode;
import io.weft.rm.core.Core;
import io.weft.rm.core.CoreAccess;
import io.weft.rm.scheduler.User;
import io.weft.rm.users.UserKeys;
import io.weft.rm.users.Users;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Serves a call as the user whom its token names, or for whom that gateway may act. Each method
 * takes the call's rule and, for the audit log, what it is about.
 */
public final class UserCalls {
  private final Gate gate;
  private final Lanes lanes;
  private final Users users;
  private final CoreAccess access;

  UserCalls(Gate gate, Lanes lanes, Users users, CoreAccess access) {
    this.gate = gate;
    this.lanes = lanes;
    this.users = users;
    this.access = access;
  }

  /** Answers at once, on the loop. */
  public <T> CompletableFuture<T> query(
      Rule rule, Caller caller, Object target, BiFunction<Core, User, T> handler) {
    return request(rule, caller, target, handler.andThen(CompletableFuture::completedFuture));
  }

  /** Starts on the loop, and may answer later. */
  public <T> CompletableFuture<T> request(
      Rule rule,
      Caller caller,
      Object target,
      BiFunction<Core, User, CompletableFuture<T>> handler) {
    return gate.pass(
        rule,
        caller,
        target,
        () -> {
          if (access.require().applications().aclsNameGroups()) {
            users.lookUpGroups();
          }
          return users
              .identify(caller)
              .thenCompose(
                  user ->
                      lanes.request(
                          caller,
                          core -> {
                            core.keys().requireStanding(caller.token());
                            return handler.apply(core, user);
                          }));
        });
  }

  /** Needs no core, so a standby serves it too. The handler must not block. */
  public <T> CompletableFuture<T> identified(
      Rule rule, Caller caller, Object target, Function<User, CompletableFuture<T>> handler) {
    return gate.pass(rule, caller, target, () -> users.identify(caller).thenCompose(handler));
  }

  /** Whether this user may act for others, from any host. */
  public boolean isGateway(String user) {
    return users.isGateway(user);
  }

  public static void requireAdministrator(User user) {
    if (!user.administrator()) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED,
          "%s is not an administrator. That takes a token from 'weft token --admin', or a place in %s."
              .formatted(user.name(), UserKeys.ADMINISTRATORS.name()));
    }
  }
}
