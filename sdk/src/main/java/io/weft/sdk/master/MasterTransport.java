package io.weft.sdk.master;

import io.weft.common.errors.WeftException;
import io.weft.proto.AllocateRequest;
import io.weft.proto.AllocateResponse;
import io.weft.proto.FinishMasterRequest;
import io.weft.proto.FreePort;
import io.weft.proto.Grant;
import io.weft.proto.Image;
import io.weft.proto.LaunchSpec;
import io.weft.proto.RegisterMasterRequest;
import io.weft.proto.RegisterMasterResponse;
import io.weft.proto.ResolvedImage;
import io.weft.proto.StartContainerResponse;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * The network under a {@link Negotiator}: gRPC in a process, or a stand-in in a simulation. Each
 * call is one try, and may be answered on any thread.
 */
public interface MasterTransport {
  /** The sending half of a stream. */
  interface Negotiation {
    void send(AllocateRequest request);

    void close();
  }

  CompletableFuture<RegisterMasterResponse> register(RegisterMasterRequest request);

  Negotiation negotiate(Consumer<AllocateResponse> onResponse, Consumer<WeftException> onBreak);

  CompletableFuture<?> finish(FinishMasterRequest request);

  /** Sends later calls to another ResourceManager, if there is one. */
  void tryNextResourceManager();

  /** Calls back, on any thread, if it learns that a ResourceManager has begun to lead. */
  default void onNewTerm(Runnable listener) {}

  /** It changes nothing on the node, and is refused for a container that has not been started. */
  CompletableFuture<?> getContainer(Grant grant);

  CompletableFuture<FreePort> findFreePort(Grant grant);

  CompletableFuture<ResolvedImage> resolveImage(Grant grant, Image image);

  CompletableFuture<StartContainerResponse> startContainer(Grant grant, LaunchSpec spec);

  CompletableFuture<?> stopContainer(Grant grant, String reason);
}
