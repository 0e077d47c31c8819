package io.weft.rm.apps;

import com.google.common.base.Suppliers;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.ContainerId;
import io.weft.common.loop.CoalescedEvent;
import io.weft.proto.AllocateRequest;
import io.weft.proto.AllocateResponse;
import io.weft.proto.AllocateResponseOrBuilder;
import io.weft.proto.ClusterOutlook;
import io.weft.proto.ContainerExit;
import io.weft.proto.ErrorCode;
import io.weft.proto.Grant;
import io.weft.proto.NodeUpdate;
import io.weft.proto.RefusedAsk;
import io.weft.proto.RefusedResize;
import io.weft.proto.Renewal;
import io.weft.rm.containers.ContainerRegistry;
import io.weft.rm.scheduler.Ask;
import io.weft.rm.term.StreamSender;
import io.weft.rm.term.Term;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The news for one ApplicationMaster. It is gathered into numbered responses, and each is kept
 * until a request acknowledges it, so that a broken stream or a lost reply loses nothing.
 */
final class MasterOutbox {
  /** An ApplicationMaster that lets more than this pile up has stopped listening. */
  static final int MAX_UNACKNOWLEDGED_ITEMS = 250_000;

  /** A refusal carries its reason, and costs its sender nothing to provoke. */
  private static final int ITEMS_PER_REFUSAL = 10;

  private static final int MAX_ITEMS_PER_RESPONSE = 500;
  private static final int MAX_POLL_REPLY_BYTES = 16 << 20;

  /** A response, whose grants are signed only on their way out, by whichever thread sends it. */
  private record Response(
      AllocateResponse rest, List<UnsignedGrant> grants, Supplier<AllocateResponse> signed) {
    Response(AllocateResponse rest, List<UnsignedGrant> grants) {
      this(
          rest,
          grants,
          Suppliers.memoize(
              () ->
                  rest.toBuilder()
                      .addAllGrants(grants.stream().map(UnsignedGrant::sign).toList())
                      .build()));
    }

    long sequence() {
      return rest.getSequence();
    }
  }

  private final Term term;
  private final ContainerRegistry containers;
  private final AttemptId attempt;
  private final Supplier<Optional<ClusterOutlook>> currentOutlook;
  private final Consumer<String> onOverflow;
  private final CoalescedEvent sending;
  private final Deque<Response> unacknowledged = new ArrayDeque<>();
  private final List<CompletableFuture<AllocateResponse>> polls = new ArrayList<>();

  private AllocateResponse.Builder draft = AllocateResponse.newBuilder();
  private final List<UnsignedGrant> draftGrants = new ArrayList<>();
  private ClusterOutlook outlook = ClusterOutlook.getDefaultInstance();
  private @Nullable StreamSender<AllocateResponse> stream;
  private boolean registered;
  private boolean replyDue;
  private int unacknowledgedItems;
  private int registrations;
  private long lastRequest;
  private long lastResponse;
  private long lastStreamed;

  /**
   * Starts empty.
   *
   * @param currentOutlook empty once the application has left the scheduler
   * @param onOverflow is told why, if the ApplicationMaster has stopped listening
   */
  MasterOutbox(
      Term term,
      ContainerRegistry containers,
      AttemptId attempt,
      Supplier<Optional<ClusterOutlook>> currentOutlook,
      Consumer<String> onOverflow) {
    this.term = term;
    this.containers = containers;
    this.attempt = attempt;
    this.currentOutlook = currentOutlook;
    this.onOverflow = onOverflow;
    this.sending = new CoalescedEvent(term.loop()).runs(this::send);
  }

  void post(UnsignedGrant grant) {
    makeRoom();
    draftGrants.add(grant);
  }

  void post(ContainerExit exit) {
    draft().addExits(exit);
  }

  void post(NodeUpdate update) {
    draft().addNodeUpdates(update);
  }

  void refuse(Ask.Key ask, String reason, long largestMemoryMb) {
    draft()
        .addRefused(
            RefusedAsk.newBuilder()
                .setPriority(ask.priority())
                .setRequestId(ask.requestId())
                .setReason(reason)
                .setLargestMemoryMb(largestMemoryMb));
  }

  void postFound(Grant container) {
    draft().addFound(container);
  }

  void postResized(Grant container) {
    draft().addResized(container);
  }

  void post(RefusedResize refusal) {
    draft().addRefusedResizes(refusal);
  }

  void askToStop(String reason) {
    draft().setWindUp(reason);
  }

  void warnOfPreemption(ContainerId container) {
    draft().addPreemptionWarnings(container.toProto());
  }

  /** One that has not registered gets its renewal when it does. */
  void renew(Supplier<Renewal> renewal) {
    if (registered) {
      draft().setRenewal(renewal.get());
    }
  }

  boolean awaitsRenewal() {
    return !registered || unseen().stream().anyMatch(AllocateResponse::hasRenewal);
  }

  void outlookChanged() {
    sending.raise();
  }

  /**
   * Restarts both sequences. The reply to a registration lists the containers held, so grants are
   * dropped; other news is posted again.
   */
  ClusterOutlook register() {
    List<AllocateResponse> unseen = unseen();
    cutOff(new WeftException(ErrorCode.UNAVAILABLE, "The ApplicationMaster has registered again."));
    registered = true;
    registrations++;
    lastRequest = 0;
    lastResponse = 0;
    for (AllocateResponse response : unseen) {
      response.getExitsList().forEach(this::post);
      response.getNodeUpdatesList().forEach(this::post);
      response.getPreemptionWarningsList().forEach(id -> warnOfPreemption(ContainerId.from(id)));
    }
    outlook = currentOutlook.get().orElse(outlook);
    return outlook;
  }

  /** Names the latest registration, and no other of this or any other term. */
  long registration() {
    return (term.epoch() << Integer.SIZE) + registrations;
  }

  /** Draws a response, and returns false for a resend, which must change nothing. */
  boolean receive(AllocateRequest request) {
    boolean isLate = request.getRegistration() != 0 && request.getRegistration() != registration();
    if (!registered || isLate || request.getAcknowledged() > lastResponse) {
      throw new WeftException(
          ErrorCode.MASTER_NOT_REGISTERED,
          attempt + " has not registered with this ResourceManager.");
    }
    replyDue = true;
    sending.raise();
    if (request.getSequence() <= lastRequest) {
      return false;
    }
    lastRequest = request.getSequence();
    while (!unacknowledged.isEmpty()
        && unacknowledged.element().sequence() <= request.getAcknowledged()) {
      Response seen = unacknowledged.remove();
      unacknowledgedItems -= items(seen.rest(), seen.grants());
      acknowledgeExits(seen.rest());
    }
    return true;
  }

  List<UnsignedGrant> unseenGrants() {
    return Stream.concat(
            unacknowledged.stream().flatMap(response -> response.grants().stream()),
            draftGrants.stream())
        .toList();
  }

  void streamTo(StreamSender<AllocateResponse> next, long acknowledged) {
    if (stream != null) {
      stream.fail(
          new WeftException(ErrorCode.UNAVAILABLE, "A newer stream has replaced this one."));
    }
    stream = next;
    lastStreamed = acknowledged;
  }

  void streamClosed(StreamSender<AllocateResponse> closed) {
    if (closed.equals(stream)) {
      stream = null;
    }
  }

  CompletableFuture<AllocateResponse> poll() {
    CompletableFuture<AllocateResponse> reply = new CompletableFuture<>();
    polls.add(reply);
    return reply;
  }

  /** Returns the exits that the ApplicationMaster has not acknowledged. */
  List<ContainerExit> close(WeftException reason) {
    List<ContainerExit> undelivered =
        unseen().stream().flatMap(response -> response.getExitsList().stream()).toList();
    cutOff(reason);
    registered = false;
    return undelivered;
  }

  private void cutOff(WeftException reason) {
    if (stream != null) {
      stream.fail(reason);
      stream = null;
    }
    polls.forEach(reply -> reply.completeExceptionally(reason));
    polls.clear();
    unacknowledged.clear();
    unacknowledgedItems = 0;
    draftGrants.clear();
    draft = AllocateResponse.newBuilder();
  }

  private AllocateResponse.Builder draft() {
    makeRoom();
    return draft;
  }

  private void makeRoom() {
    if (items(draft, draftGrants) > MAX_ITEMS_PER_RESPONSE) {
      seal();
    }
    sending.raise();
  }

  private void seal() {
    unacknowledgedItems += items(draft, draftGrants);
    unacknowledged.add(
        new Response(draft.setSequence(++lastResponse).build(), List.copyOf(draftGrants)));
    draftGrants.clear();
    draft = AllocateResponse.newBuilder();
  }

  private void send() {
    if (unacknowledgedItems > MAX_UNACKNOWLEDGED_ITEMS) {
      onOverflow.accept(
          "The ApplicationMaster left over %d items of news unacknowledged."
              .formatted(MAX_UNACKNOWLEDGED_ITEMS));
    }
    if (stream == null && polls.isEmpty()) {
      return;
    }
    ClusterOutlook previous = outlook;
    outlook = currentOutlook.get().orElse(outlook);
    if (items(draft, draftGrants) > 1 || !outlook.equals(previous)) {
      seal();
    }
    if (stream != null) {
      push(stream);
    }
    polls.forEach(reply -> reply.complete(allUnacknowledged()));
    polls.clear();
    replyDue = false;
  }

  private void push(StreamSender<AllocateResponse> sender) {
    if (lastStreamed < lastResponse) {
      AllocateResponse stamp = stamped(AllocateResponse.newBuilder());
      unacknowledged.stream()
          .filter(response -> response.sequence() > lastStreamed)
          .forEach(
              response ->
                  sender.sendResultOf(
                      () -> response.signed().get().toBuilder().mergeFrom(stamp).build()));
      lastStreamed = lastResponse;
    } else if (replyDue) {
      sender.send(stamped(AllocateResponse.newBuilder().setSequence(lastResponse)));
    }
  }

  private AllocateResponse allUnacknowledged() {
    AllocateResponse.Builder all = AllocateResponse.newBuilder().setSequence(lastResponse);
    int bytes = 0;
    for (Response unsigned : unacknowledged) {
      if (bytes < MAX_POLL_REPLY_BYTES) {
        AllocateResponse response = unsigned.signed().get();
        all.mergeFrom(response);
        bytes += response.getSerializedSize();
      }
    }
    return stamped(all);
  }

  private AllocateResponse stamped(AllocateResponse.Builder response) {
    return response.setAcknowledged(lastRequest).setEpoch(term.epoch()).setOutlook(outlook).build();
  }

  /** Without their grants. */
  private List<AllocateResponse> unseen() {
    return Stream.concat(
            unacknowledged.stream().map(Response::rest), Stream.of(draft.clone().build()))
        .toList();
  }

  private void acknowledgeExits(AllocateResponse response) {
    for (ContainerExit exit : response.getExitsList()) {
      containers.acknowledgeExit(exit.getContainer());
    }
  }

  /** The response itself counts as one. */
  private static int items(AllocateResponseOrBuilder response, List<UnsignedGrant> grants) {
    return 1
        + (response.hasRenewal() ? 1 : 0)
        + (response.hasWindUp() ? 1 : 0)
        + grants.size()
        + response.getFoundCount()
        + response.getExitsCount()
        + response.getNodeUpdatesCount()
        + response.getResizedCount()
        + (response.getRefusedCount() + response.getRefusedResizesCount()) * ITEMS_PER_REFUSAL
        + response.getPreemptionWarningsCount();
  }
}
