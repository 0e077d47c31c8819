package io.weft.sdk.master;

import io.weft.common.errors.WeftException;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.loop.EventLoop;
import io.weft.common.rpc.RpcErrors;
import io.weft.proto.ContainerExit;
import io.weft.proto.ErrorCode;
import io.weft.proto.ExitReason;
import io.weft.proto.FreePort;
import io.weft.proto.Grant;
import io.weft.proto.Image;
import io.weft.proto.LaunchSpec;
import io.weft.proto.Renewal;
import io.weft.proto.SignedProto;
import io.weft.proto.StartContainerResponse;
import io.weft.sdk.connection.Backoff;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The grants that an ApplicationMaster holds, and its dealings with their nodes. */
final class HeldContainers {
  private static final class Held {
    final ContainerId id;

    Grant grant;
    boolean running;
    boolean released;

    /** Once it is, only the node can say whether the container has started. */
    boolean launchSent;

    /** Stands for the exit that its release draws, if its node would not take the grant. */
    @Nullable ContainerExit refusal;

    Held(Grant grant) {
      this.grant = grant;
      this.id = ContainerId.from(grant.getContainer());
    }

    NodeId node() {
      return NodeId.from(grant.getNode().getId());
    }

    ContainerExit exitUnstarted(ExitReason unlessReleased, String whatItsNodeDid) {
      return ContainerExit.newBuilder()
          .setContainer(grant.getContainer())
          .setReason(released ? ExitReason.RELEASED : unlessReleased)
          .setDiagnostics("The node " + node() + " " + whatItsNodeDid)
          .build();
    }
  }

  /** A node that has answered this recently is sent a launch without being asked again. */
  private static final long FRESH_ANSWER_MS = 100;

  private final EventLoop loop;
  private final MasterTransport transport;
  private final Consumer<Consumer<MasterListener>> listener;
  private final Consumer<ContainerId> giveBack;
  private final Map<ContainerId, Held> containers = new LinkedHashMap<>();

  /** For each node, when the latest call that it answered was sent. */
  private final Map<NodeId, Long> answeredAtMs = new HashMap<>();

  /** So that one which was written off with its node is not taken on again if that returns. */
  private final Set<ContainerId> everInherited = new HashSet<>();

  /** {@code giveBack} returns a container to the ResourceManager. */
  HeldContainers(
      EventLoop loop,
      MasterTransport transport,
      Consumer<Consumer<MasterListener>> listener,
      Consumer<ContainerId> giveBack) {
    this.loop = loop;
    this.transport = transport;
    this.listener = listener;
    this.giveBack = giveBack;
  }

  void add(Grant grant) {
    Held held = new Held(grant);
    containers.put(held.id, held);
  }

  /** Takes on a container of an earlier attempt, or a fuller grant for one. */
  void inherit(Grant grant) {
    Held held =
        containers.computeIfAbsent(ContainerId.from(grant.getContainer()), id -> new Held(grant));
    held.grant = grant;
    held.running = true;
    everInherited.add(held.id);
  }

  /** For a container that the ResourceManager says the application has. */
  void found(Grant grant) {
    ContainerId id = ContainerId.from(grant.getContainer());
    if (holds(id)) {
      return;
    }
    if (grant.getInherited() && !everInherited.contains(id)) {
      inherit(grant);
      listener.accept(master -> master.inherited(grant));
    } else {
      giveBack.accept(id);
    }
  }

  boolean holds(ContainerId container) {
    return containers.containsKey(container);
  }

  void launch(ContainerId container, LaunchSpec spec) {
    Held known = containers.get(container);
    if (known != null && hasJustAnswered(known.node())) {
      sendLaunch(known, spec);
      return;
    }
    // Any answer shows that the node lives. One that gives none is not sent the launch, which can
    // then safely go elsewhere.
    askBeforeLaunch(
        container,
        grant -> transport.getContainer(grant).thenApply(status -> grant),
        (held, answer) -> sendLaunch(held, spec));
  }

  private boolean hasJustAnswered(NodeId node) {
    Long atMs = answeredAtMs.get(node);
    return atMs != null && loop.clock().monotonicMs() - atMs < FRESH_ANSWER_MS;
  }

  void findFreePort(ContainerId container, Consumer<OptionalInt> onAnswer) {
    askBeforeLaunch(
        container,
        transport::findFreePort,
        (held, answer) -> onAnswer.accept(answer.stream().mapToInt(FreePort::getPort).findAny()));
  }

  void resolveImage(ContainerId container, Image image, Consumer<String> onAnswer) {
    Held held = containers.get(container);
    if (held != null) {
      callNode(
          held,
          new Backoff(loop.clock()),
          () -> transport.resolveImage(held.grant, image),
          answer -> onAnswer.accept(answer.getReference()),
          refusal -> onLaunchRefused(held, refusal));
    }
  }

  /** Gives back the grants on a suspect node that are certain not to have started. */
  void withdrawFrom(NodeId node) {
    for (Held held : List.copyOf(containers.values())) {
      if (!held.running && !held.launchSent && held.node().equals(node)) {
        ContainerExit exit =
            held.exitUnstarted(ExitReason.GRANT_EXPIRED, "fell silent before it was started.");
        release(held.id);
        onExit(exit);
      }
    }
  }

  void stop(ContainerId container, String reason) {
    Held held = containers.get(container);
    if (held == null || !held.running) {
      release(container);
      return;
    }
    callNode(
        held,
        new Backoff(loop.clock()),
        () -> transport.stopContainer(held.grant, reason),
        accepted -> {},
        failure -> release(container));
  }

  void release(ContainerId container) {
    Held held = containers.get(container);
    if (held != null) {
      held.released = true;
      giveBack.accept(container);
    }
  }

  void onExit(ContainerExit exit) {
    Held held = containers.remove(ContainerId.from(exit.getContainer()));
    if (held != null) {
      ContainerExit told =
          held.refusal != null && exit.getReason() == ExitReason.RELEASED ? held.refusal : exit;
      listener.accept(master -> master.exited(told));
    }
  }

  /** Proves to a ResourceManager which exits it still owes. */
  List<SignedProto> signedGrants() {
    return containers.values().stream().map(held -> held.grant.getSigned()).toList();
  }

  /** A signature from a root secret that has been replaced would prove nothing. */
  void renewSignatures(Renewal renewal) {
    for (Renewal.SignedGrant renewed : renewal.getGrantsList()) {
      Held held = containers.get(ContainerId.from(renewed.getContainer()));
      if (held != null) {
        held.grant = held.grant.toBuilder().setSigned(renewed.getSigned()).build();
      }
    }
  }

  /** Gives back whatever a restarted ResourceManager thinks is wanted, and is not. */
  void reconcile(List<Grant> live) {
    live.forEach(this::found);
    containers.values().stream()
        .filter(held -> held.released)
        .forEach(held -> giveBack.accept(held.id));
  }

  void forgetAll() {
    containers.clear();
  }

  /**
   * The answer is empty if the node refuses the call. If it stays silent, the launch has failed.
   */
  private <T> void askBeforeLaunch(
      ContainerId container,
      Function<Grant, CompletableFuture<T>> call,
      BiConsumer<Held, Optional<T>> onAnswer) {
    Held held = containers.get(container);
    if (held == null) {
      return;
    }
    callNode(
        held,
        new Backoff(loop.clock()),
        () -> call.apply(held.grant),
        answer -> onAnswer.accept(held, Optional.of(answer)),
        failure -> {
          if (failure.isRetryable()) {
            onLaunchRefused(held, failure);
          } else {
            onAnswer.accept(held, Optional.empty());
          }
        });
  }

  private void sendLaunch(Held held, LaunchSpec spec) {
    if (held.released) {
      return;
    }
    held.launchSent = true;
    callNode(
        held,
        new Backoff(loop.clock()),
        () -> transport.startContainer(held.grant, spec),
        answer -> onLaunchAnswered(held, answer),
        refusal -> onLaunchRefused(held, refusal));
  }

  private void onLaunchAnswered(Held held, StartContainerResponse answer) {
    if (!answer.getTurnedAway()) {
      held.running = true;
      listener.accept(master -> master.launched(held.id));
    }
  }

  private void onLaunchRefused(Held held, WeftException refusal) {
    ContainerExit exit =
        held.exitUnstarted(ExitReason.LAUNCH_FAILED, "did not start it: " + refusal.getMessage());
    release(held.id);
    if (refusal.code() == ErrorCode.INVALID_GRANT || (held.launchSent && refusal.isRetryable())) {
      // It may have been withdrawn, or used by a try whose answer was lost. The node's exit tells.
      held.refusal = exit;
    } else {
      onExit(exit);
    }
  }

  /** Is repeated while the node may be restarting, and dropped once its container has ended. */
  private <T> void callNode(
      Held held,
      Backoff backoff,
      Supplier<CompletableFuture<T>> call,
      Consumer<T> onAnswer,
      Consumer<WeftException> onFailure) {
    if (!holds(held.id)) {
      return;
    }
    long sentAtMs = loop.clock().monotonicMs();
    loop.whenDone(
        call.get(),
        (answer, thrown) -> {
          if (!holds(held.id)) {
            return;
          }
          if (thrown == null) {
            answeredAtMs.put(held.node(), sentAtMs);
            onAnswer.accept(answer);
            return;
          }
          WeftException failure = RpcErrors.fromWire(thrown);
          if (failure.isRetryable() && !backoff.hasFailedFor(Backoff.NODE_PATIENCE)) {
            loop.after(backoff.failed(), () -> callNode(held, backoff, call, onAnswer, onFailure));
          } else {
            onFailure.accept(failure);
          }
        });
  }
}
