package io.weft.sdk.client;

import io.weft.common.cluster.ClusterAccess;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.Endpoint;
import io.weft.common.rpc.GrpcFutures;
import io.weft.common.rpc.RpcChannel;
import io.weft.common.rpc.RpcErrors;
import io.weft.common.security.Token;
import io.weft.proto.ElectionServiceGrpc;
import io.weft.proto.Standing;
import io.weft.proto.WatchStandingRequest;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Asks ResourceManagers, all at once and once only, whether they lead. */
public final class LeaderProbe {
  private static final long ANSWER_SECONDS = 5;

  /** Has a standing, or else a failure. */
  public record Answer(
      Endpoint address, Optional<Standing> standing, Optional<WeftException> failure) {}

  private LeaderProbe() {}

  /** In the order of the addresses. */
  public static List<Answer> of(ClusterAccess access, List<Endpoint> addresses) {
    Token token;
    try {
      token = access.token();
    } catch (WeftException failure) {
      if (!failure.isRetryable()) {
        throw failure;
      }
      return addresses.stream()
          .map(address -> new Answer(address, Optional.empty(), Optional.of(failure)))
          .toList();
    }
    List<CompletableFuture<Answer>> asked =
        addresses.stream().map(address -> ask(access, token, address)).toList();
    return asked.stream().map(CompletableFuture::join).toList();
  }

  private static CompletableFuture<Answer> ask(
      ClusterAccess access, Token token, Endpoint address) {
    RpcChannel channel = access.channelTo(address);
    return GrpcFutures.<Standing>call(
            first ->
                ElectionServiceGrpc.newStub(channel.as(token))
                    .withDeadlineAfter(ANSWER_SECONDS, TimeUnit.SECONDS)
                    .watchStanding(WatchStandingRequest.getDefaultInstance(), first))
        .handle(
            (standing, failure) -> {
              channel.close();
              return new Answer(
                  address,
                  Optional.ofNullable(standing),
                  Optional.ofNullable(failure).map(RpcErrors::fromWire));
            });
  }
}
