package io.weft.sdk.master;

import io.weft.common.ids.ContainerId;
import io.weft.proto.Ask;
import io.weft.proto.FinalStatus;
import io.weft.proto.Grant;
import io.weft.proto.Image;
import io.weft.proto.LaunchSpec;
import io.weft.proto.RegisterMasterRequest;
import io.weft.proto.WorkReport;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.function.Consumer;

/**
 * A cluster, as an ApplicationMaster sees it. Call it on the event loop only. No call blocks, fails
 * or calls the listener before it returns, and the changes of one event travel in one message.
 * Heartbeats, retries and a restart of the ResourceManager need nothing from the caller.
 */
public interface MasterSession {
  /**
   * Before {@link #register}, takes on a container that an earlier attempt is known to have held.
   * Exactly one exit follows, even if it ended long ago or was never launched.
   *
   * @param grant needs its container, its node's id and its signature
   */
  void inherit(Grant grant);

  /** Call once. Asks may come before it, or before its answer. */
  void register(RegisterMasterRequest request, MasterListener listener);

  /**
   * Says how many containers of this priority and request id are wanted on top of the grants that
   * the listener has had. Each grant lowers that count, and none is delivered while it is zero.
   */
  void ask(Ask ask);

  /** A launch that the node refuses comes back as an exit with {@code LAUNCH_FAILED}. */
  void launch(Grant grant, LaunchSpec spec);

  /**
   * Asks the node of a grant that is yet to be launched for a port that its container can listen
   * on. The answer is empty if the node cannot tell one. None comes if the container's exit does.
   */
  void findFreePort(Grant grant, Consumer<OptionalInt> onAnswer);

  /**
   * Asks the node of a grant that is yet to be launched for a reference to the image that names its
   * digest. If the node cannot find it, an exit with {@code LAUNCH_FAILED} comes instead.
   */
  void resolveImage(Grant grant, Image image, Consumer<String> onAnswer);

  /** Ends a container, or returns a grant that is not launched. Its exit follows. */
  void stop(ContainerId container, String reason);

  /** Has the ResourceManager take a grant back, launched or not. Its exit follows. */
  void release(ContainerId container);

  /** Keeps later grants off a host, or off one node given as host:port. */
  void blacklist(String place);

  void removeFromBlacklist(String place);

  /** From 0 to 1. It travels with the next message. */
  void setProgress(float progress);

  /**
   * Says that this process has used so much memory, which its node's samples may have missed. Its
   * container's peak is then never shown as less. It travels with the next message.
   */
  void notePeakMemory(long bytes);

  /**
   * Says which tasks it ran, for {@code weft simulate}. Without this, each container counts as one
   * task. It travels with {@link #finish}.
   */
  void reportWork(WorkReport work);

  /** While true, losing this attempt does not count towards the application's limit. */
  void setForgiveLoss(boolean forgive);

  /**
   * How long ago the last request that the ResourceManager has answered was sent. The attempt was
   * still the current one then. Before the first answer, it is longer than any limit.
   */
  Duration sinceContact();

  /**
   * Ends the application. The listener hears nothing more, but for {@link
   * MasterListener#attemptOver} if the result cannot be stored.
   *
   * @param whenStored runs on the loop; the process should then exit
   */
  void finish(FinalStatus status, String diagnostics, Runnable whenStored);
}
