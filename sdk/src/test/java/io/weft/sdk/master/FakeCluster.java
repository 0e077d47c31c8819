package io.weft.sdk.master;

import com.google.protobuf.ByteString;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.ContainerId;
import io.weft.common.testing.SimulatedLoop;
import io.weft.proto.AllocateRequest;
import io.weft.proto.AllocateResponse;
import io.weft.proto.ContainerExit;
import io.weft.proto.ErrorCode;
import io.weft.proto.ExitReason;
import io.weft.proto.FinishMasterRequest;
import io.weft.proto.FreePort;
import io.weft.proto.Grant;
import io.weft.proto.Image;
import io.weft.proto.LaunchSpec;
import io.weft.proto.NodeUpdate;
import io.weft.proto.RegisterMasterRequest;
import io.weft.proto.RegisterMasterResponse;
import io.weft.proto.ResolvedImage;
import io.weft.proto.SignedProto;
import io.weft.proto.StartContainerResponse;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The far side of a {@link Negotiator}: it keeps to am_rm.proto, over a network that can break. */
final class FakeCluster implements MasterTransport {
  static final Duration HEARTBEAT = Duration.ofSeconds(1);
  private static final AttemptId ATTEMPT = new ApplicationId(1, 1).attempt(1);

  final Set<ContainerId> live = new LinkedHashSet<>();
  final Set<String> blacklist = new HashSet<>();
  final List<AllocateRequest> requests = new ArrayList<>();
  final Deque<WeftException> launchFailures = new ArrayDeque<>();
  CompletableFuture<?> status =
      CompletableFuture.failedFuture(new WeftException(ErrorCode.CONTAINER_NOT_FOUND, "unknown"));
  FinishMasterRequest finished;
  ErrorCode refusal;
  int wanted;
  int granted;

  private final SimulatedLoop loop;
  private final Supplier<Duration> latency;
  private final List<AllocateResponse> news = new ArrayList<>();
  private Connection connection;
  private boolean registered;
  private long acknowledged;

  FakeCluster(SimulatedLoop loop, Supplier<Duration> latency) {
    this.loop = loop;
    this.latency = latency;
  }

  /** Grants up to so many of the containers that are asked for. */
  void offer(int room) {
    AllocateResponse.Builder response = AllocateResponse.newBuilder();
    for (; wanted > 0 && response.getGrantsCount() < room; wanted--) {
      ContainerId id = ContainerId.of(ATTEMPT, 1, ++granted);
      live.add(id);
      response.addGrants(grant(id));
    }
    push(response);
  }

  void exit(ContainerId id, ExitReason reason) {
    if (registered && live.remove(id)) {
      push(
          AllocateResponse.newBuilder()
              .addExits(ContainerExit.newBuilder().setContainer(id.toProto()).setReason(reason)));
    }
  }

  void suspect(Grant grant) {
    push(
        AllocateResponse.newBuilder()
            .addNodeUpdates(
                NodeUpdate.newBuilder().setNode(grant.getNode().getId()).setSilentMs(10_000)));
  }

  void breakConnection() {
    if (connection != null) {
      connection.fail(ErrorCode.UNAVAILABLE);
    }
  }

  void restart() {
    breakConnection();
    registered = false;
    wanted = 0;
    blacklist.clear();
  }

  @Override
  public CompletableFuture<RegisterMasterResponse> register(RegisterMasterRequest request) {
    if (refusal != null) {
      return CompletableFuture.failedFuture(new WeftException(refusal, "refused"));
    }
    registered = true;
    acknowledged = 0;
    news.clear();
    for (SignedProto held : request.getHeldList()) {
      ContainerId id = ContainerId.parse(held.getIdentifier().toStringUtf8());
      if (live.add(id)) {
        exit(id, ExitReason.EXITED);
      }
    }
    return CompletableFuture.completedFuture(
        RegisterMasterResponse.newBuilder()
            .setHeartbeatIntervalMs(HEARTBEAT.toMillis())
            .addAllContainers(live.stream().map(FakeCluster::grant).toList())
            .build());
  }

  @Override
  public Negotiation negotiate(
      Consumer<AllocateResponse> responses, Consumer<WeftException> breaks) {
    connection = new Connection(responses, breaks);
    return connection;
  }

  @Override
  public CompletableFuture<?> finish(FinishMasterRequest request) {
    if (!registered) {
      return CompletableFuture.failedFuture(new WeftException(ErrorCode.MASTER_NOT_REGISTERED, ""));
    }
    finished = request;
    return CompletableFuture.completedFuture(request);
  }

  @Override
  public void tryNextResourceManager() {}

  @Override
  public CompletableFuture<FreePort> findFreePort(Grant grant) {
    throw new UnsupportedOperationException();
  }

  @Override
  public CompletableFuture<ResolvedImage> resolveImage(Grant grant, Image image) {
    throw new UnsupportedOperationException();
  }

  @Override
  public CompletableFuture<?> getContainer(Grant grant) {
    return status;
  }

  @Override
  public CompletableFuture<StartContainerResponse> startContainer(Grant grant, LaunchSpec spec) {
    return launchFailures.isEmpty()
        ? CompletableFuture.completedFuture(StartContainerResponse.getDefaultInstance())
        : CompletableFuture.failedFuture(launchFailures.remove());
  }

  @Override
  public CompletableFuture<?> stopContainer(Grant grant, String reason) {
    exit(ContainerId.from(grant.getContainer()), ExitReason.STOPPED_BY_MASTER);
    return CompletableFuture.completedFuture(grant);
  }

  private static Grant grant(ContainerId id) {
    return Grant.newBuilder()
        .setContainer(id.toProto())
        .setSigned(SignedProto.newBuilder().setIdentifier(ByteString.copyFromUtf8(id.toString())))
        .build();
  }

  private List<AllocateResponse> unseenBy(AllocateRequest request) {
    return List.copyOf(news.subList((int) request.getAcknowledged(), news.size()));
  }

  private void push(AllocateResponse.Builder response) {
    news.add(response.setSequence(news.size() + 1).setAcknowledged(acknowledged).build());
    if (connection != null && connection.started) {
      connection.respond(response.build());
    }
  }

  private void apply(AllocateRequest request) {
    requests.add(request);
    acknowledged = request.getSequence();
    int crossed = unseenBy(request).stream().mapToInt(AllocateResponse::getGrantsCount).sum();
    request.getAsksList().forEach(ask -> wanted = Math.max(0, ask.getCount() - crossed));
    request.getReleasesList().forEach(id -> exit(ContainerId.from(id), ExitReason.RELEASED));
    blacklist.addAll(request.getBlacklistAdditionsList());
    request.getBlacklistRemovalsList().forEach(blacklist::remove);
  }

  /** Messages arrive in order, or not at all. */
  private final class Connection implements Negotiation {
    private final Consumer<AllocateResponse> responses;
    private final Consumer<WeftException> breaks;
    private final Deque<AllocateRequest> inbound = new ArrayDeque<>();
    private final Deque<AllocateResponse> outbound = new ArrayDeque<>();
    private boolean started;

    Connection(Consumer<AllocateResponse> responses, Consumer<WeftException> breaks) {
      this.responses = responses;
      this.breaks = breaks;
    }

    @Override
    public void send(AllocateRequest request) {
      inbound.add(request);
      later(() -> receive(inbound.remove()));
    }

    @Override
    public void close() {
      connection = null;
    }

    void fail(ErrorCode code) {
      close();
      breaks.accept(new WeftException(code, "refused"));
    }

    void respond(AllocateResponse response) {
      outbound.add(response);
      later(() -> responses.accept(outbound.remove()));
    }

    private void receive(AllocateRequest request) {
      if (refusal != null || !registered) {
        fail(refusal != null ? refusal : ErrorCode.MASTER_NOT_REGISTERED);
        return;
      }
      if (!started) {
        started = true;
        unseenBy(request).forEach(this::respond);
      }
      apply(request);
      respond(AllocateResponse.newBuilder().setAcknowledged(acknowledged).build());
    }

    private void later(Runnable delivery) {
      loop.after(
          latency.get(),
          () -> {
            if (connection == this) {
              delivery.run();
            }
          });
    }
  }
}
