package io.weft.sdk.client;

import io.weft.common.ids.ApplicationId;
import io.weft.common.loop.DaemonThreads;
import io.weft.proto.Explanation;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Tells whoever waits for an application what holds it up, once for each reason that lasts. */
public final class WaitReasons implements AutoCloseable {
  private static final Duration INTERVAL = Duration.ofMillis(1500);
  private static final Pattern NUMBER = Pattern.compile("\\d+(\\.\\d+)?( ?[KMGTP]iB)?");

  private final Supplier<Explanation> explainer;
  private final Consumer<String> listener;
  private final Set<String> told = new HashSet<>();
  private Set<String> previous = Set.of();
  private volatile boolean closed;
  private Runnable onClose = () -> {};

  WaitReasons(Supplier<Explanation> explainer, Consumer<String> listener) {
    this.explainer = explainer;
    this.listener = listener;
  }

  /** The listener is called on a thread of its own, until this is closed. */
  public static WaitReasons watch(WeftClient client, ApplicationId id, Consumer<String> listener) {
    WaitReasons reasons = new WaitReasons(() -> client.explain(id), listener);
    ScheduledExecutorService thread =
        Executors.newSingleThreadScheduledExecutor(DaemonThreads.named("wait reasons"));
    // A failure ends the checks. Whoever waits meets the same failure, and reports it.
    var unused =
        thread.scheduleWithFixedDelay(
            reasons::check, INTERVAL.toMillis(), INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
    reasons.onClose = thread::shutdown;
    return reasons;
  }

  /** A reason counts if it is given twice running, and is no news if only its numbers change. */
  void check() {
    Explanation explanation = explainer.get();
    if (closed || Reports.isFinal(explanation.getReport())) {
      return;
    }
    Set<String> current = new HashSet<>();
    for (String reason : explanation.getReasonsList()) {
      String withoutNumbers = NUMBER.matcher(reason).replaceAll("#");
      current.add(withoutNumbers);
      if (previous.contains(withoutNumbers) && told.add(withoutNumbers)) {
        listener.accept(reason);
      }
    }
    previous = current;
  }

  @Override
  public void close() {
    closed = true;
    onClose.run();
  }
}
