package io.weft.rm.rpc;

import io.grpc.stub.StreamObserver;
import io.weft.common.loop.EventLoop;
import io.weft.common.rpc.Calls;
import io.weft.rm.core.Core;
import io.weft.rm.scheduler.User;
import io.weft.rm.users.Users;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;

/** Serves a call on the loop, as the user whom its token names. */
public final class UserCalls {
  private final CoreAccess access;
  private final Users users;

  public UserCalls(CoreAccess access, Users users) {
    this.users = users;
    this.access = access;
  }

  EventLoop loop() {
    return access.loop();
  }

  <T> void answer(StreamObserver<T> reply, BiFunction<Core, User, T> handler) {
    Calls.reply(reply, () -> query(handler));
  }

  <T> void answerLater(
      StreamObserver<T> reply, BiFunction<Core, User, CompletableFuture<T>> handler) {
    Calls.reply(reply, () -> request(handler));
  }

  <T> CompletableFuture<T> query(BiFunction<Core, User, T> handler) {
    return request(handler.andThen(CompletableFuture::completedFuture));
  }

  private <T> CompletableFuture<T> request(BiFunction<Core, User, CompletableFuture<T>> handler) {
    return CompletableFuture.completedFuture(Calls.caller())
        .thenCompose(users::identify)
        .thenCompose(user -> access.request(core -> handler.apply(core, user)));
  }
}
