package io.weft.sdk.master;

import io.weft.common.errors.WeftException;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.loop.EventLoop;
import io.weft.proto.ContainerExit;
import io.weft.proto.ExitReason;
import io.weft.proto.Grant;
import io.weft.proto.LaunchSpec;
import io.weft.proto.SignedProto;
import io.weft.sdk.connection.Backoff;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The grants that an ApplicationMaster holds, and its dealings with their nodes. */
final class HeldContainers {
  interface Owner {
    void launched(ContainerId container);

    /** Called once for each container. */
    void exited(ContainerExit exit);

    void returnToResourceManager(ContainerId container);
  }

  private static final class Held {
    final Grant grant;
    final ContainerId id;

    boolean running;
    boolean released;

    Held(Grant grant) {
      this.grant = grant;
      this.id = ContainerId.from(grant.getContainer());
    }
  }

  private final EventLoop loop;
  private final MasterTransport transport;
  private final Owner owner;
  private final Map<ContainerId, Held> containers = new LinkedHashMap<>();

  HeldContainers(EventLoop loop, MasterTransport transport, Owner owner) {
    this.loop = loop;
    this.transport = transport;
    this.owner = owner;
  }

  void add(Grant grant, boolean running) {
    Held held = new Held(grant);
    held.running = running;
    containers.put(held.id, held);
  }

  boolean holds(ContainerId container) {
    return containers.containsKey(container);
  }

  void launch(ContainerId container, LaunchSpec spec) {
    Held held = containers.get(container);
    if (held == null) {
      return;
    }

    new NodeCall<>(
            held,
            () -> transport.startContainer(held.grant, spec),
            accepted -> onLaunched(held),
            refusal -> onLaunchRefused(held, refusal))
        .send();
  }

  void stop(ContainerId container, String reason) {
    Held held = containers.get(container);
    if (held == null || !held.running) {
      release(container);
      return;
    }
    new NodeCall<>(
            held,
            () -> transport.stopContainer(held.grant, reason),
            accepted -> {},
            failure -> release(container))
        .send();
  }

  void release(ContainerId container) {
    Held held = containers.get(container);
    if (held != null) {
      held.released = true;
      owner.returnToResourceManager(container);
    }
  }

  void onExit(ContainerExit exit) {
    if (containers.remove(ContainerId.from(exit.getContainer())) != null) {
      owner.exited(exit);
    }
  }

  /** Proves to a restarted ResourceManager which exits it still owes. */
  List<SignedProto> signedGrants() {
    return containers.values().stream().map(held -> held.grant.getSigned()).toList();
  }

  /** Gives back whatever a restarted ResourceManager thinks is wanted, and is not. */
  void reconcile(List<Grant> live) {
    live.stream()
        .map(grant -> ContainerId.from(grant.getContainer()))
        .filter(id -> !holds(id))
        .forEach(owner::returnToResourceManager);
    containers.values().stream()
        .filter(held -> held.released)
        .forEach(held -> owner.returnToResourceManager(held.id));
  }

  void forgetAll() {
    containers.clear();
  }

  private void onLaunched(Held held) {
    held.running = true;
    owner.launched(held.id);
  }

  private void onLaunchRefused(Held held, WeftException refusal) {
    NodeId node = NodeId.from(held.grant.getNode().getId());
    owner.returnToResourceManager(held.id);
    onExit(
        ContainerExit.newBuilder()
            .setContainer(held.grant.getContainer())
            .setReason(held.released ? ExitReason.RELEASED : ExitReason.LAUNCH_FAILED)
            .setDiagnostics("The node " + node + " did not start it: " + refusal.getMessage())
            .build());
  }

  /** Is repeated while the node may be restarting, and dropped once its container has ended. */
  private final class NodeCall<T> {
    private final Held held;
    private final Supplier<CompletableFuture<T>> call;
    private final Consumer<T> onAnswer;
    private final Consumer<WeftException> onFailure;
    private final Backoff backoff = new Backoff(loop.clock());

    NodeCall(
        Held held,
        Supplier<CompletableFuture<T>> call,
        Consumer<T> onAnswer,
        Consumer<WeftException> onFailure) {
      this.held = held;
      this.call = call;
      this.onAnswer = onAnswer;
      this.onFailure = onFailure;
    }

    void send() {
      if (holds(held.id)) {
        Answers.onLoop(loop, call.get(), () -> holds(held.id), onAnswer, this::failed);
      }
    }

    private void failed(WeftException failure) {
      if (failure.isRetryable() && !backoff.hasFailedFor(Backoff.NODE_PATIENCE)) {
        loop.after(backoff.failed(), this::send);
      } else {
        onFailure.accept(failure);
      }
    }
  }
}
