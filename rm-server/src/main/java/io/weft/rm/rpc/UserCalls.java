package io.weft.rm.rpc;

import io.grpc.stub.StreamObserver;
import io.weft.common.loop.EventLoop;
import io.weft.common.rpc.Calls;
import io.weft.proto.Role;
import io.weft.proto.TokenIdentifier;
import io.weft.rm.core.Core;
import io.weft.rm.scheduler.User;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;

/** Serves a call on the loop, as the user whom its token names. */
public final class UserCalls {
  private final CoreAccess access;

  public UserCalls(CoreAccess access) {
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
    return caller().thenCompose(user -> access.request(core -> handler.apply(core, user)));
  }

  private CompletableFuture<User> caller() {
    TokenIdentifier caller = Calls.caller();
    return CompletableFuture.completedFuture(
        new User(caller.getSubject(), List.of(), caller.getRole() == Role.ADMINISTRATOR));
  }
}
