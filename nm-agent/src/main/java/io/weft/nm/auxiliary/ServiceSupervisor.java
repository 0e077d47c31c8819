package io.weft.nm.auxiliary;

import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.protobuf.ByteString;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.loop.Clock;
import io.weft.common.loop.DaemonThreads;
import io.weft.common.text.PlainText;
import io.weft.nm.system.BlockingThreads;
import io.weft.nm.system.FailureMessages;
import io.weft.proto.ErrorCode;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.ServiceAnswer;
import io.weft.proto.ServiceEvents;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one service's process running, and tells it of the node's applications and containers. A
 * process that is new, or new to this run of the node, is first told of all that there are.
 */
final class ServiceSupervisor {
  private static final Logger LOG = LoggerFactory.getLogger(ServiceSupervisor.class);

  /** A service that takes longer, to start or to deal with events, is taken to hang. */
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private static final Duration CHECK_INTERVAL = Duration.ofSeconds(1);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(30);

  /** A process that ends sooner than this is restarted only after a pause. */
  private static final Duration STEADY_AFTER = Duration.ofMinutes(1);

  /** Events that have yet to be sent, and what those who wait for them are told. */
  private record Batch(ServiceEvents.Builder events, CompletableFuture<Void> delivered) {
    Batch() {
      this(ServiceEvents.newBuilder(), new CompletableFuture<>());
    }
  }

  private final Map<ApplicationId, ServiceEvents.Application> applications = new LinkedHashMap<>();
  private final Map<ContainerId, GrantIdentifier> containers = new LinkedHashMap<>();
  private final Semaphore news = new Semaphore(0);
  private final ServiceDefinition service;
  private final ServiceLauncher launcher;
  private final BlockingThreads workers;
  private Batch pending = new Batch();
  private @Nullable Thread thread;
  private boolean closed;
  private volatile Optional<ServiceAnswer> answer = Optional.empty();
  private volatile String problem = "";

  ServiceSupervisor(ServiceDefinition service, ServiceLauncher launcher, BlockingThreads workers) {
    this.service = service;
    this.launcher = launcher;
    this.workers = workers;
  }

  ServiceDefinition definition() {
    return service;
  }

  /** The latest. Empty until the service has started, and while it cannot. */
  Optional<ServiceAnswer> answer() {
    return answer;
  }

  /** Empty unless its last start failed. */
  String problem() {
    return problem;
  }

  synchronized boolean isNeeded() {
    return applications.values().stream().anyMatch(ServiceEvents.Application::hasData);
  }

  synchronized void applicationArrived(ApplicationId id, String user, @Nullable ByteString data) {
    var told = ServiceEvents.Application.newBuilder().setId(id.toProto()).setUser(user);
    if (data == null) {
      applications.putIfAbsent(id, told.build());
    } else {
      applications.put(id, told.setData(data).build());
    }
    events().addApplications(told);
  }

  synchronized void containerArrived(GrantIdentifier grant) {
    containers.put(ContainerId.from(grant.getContainer()), grant);
    events().addStarted(grant);
  }

  synchronized void containerEnded(ContainerId id) {
    if (containers.remove(id) != null) {
      events().addEnded(id.toProto());
    }
  }

  synchronized void applicationFinished(ApplicationId id) {
    if (applications.remove(id) != null) {
      events().addFinished(id.toProto());
    }
  }

  synchronized void start() {
    if (thread == null && !closed) {
      thread = DaemonThreads.named("service " + service.name()).newThread(this::supervise);
      thread.start();
    }
  }

  /** Starts the service if need be. Completes once it has heard of all so far. */
  synchronized CompletableFuture<Void> delivered() {
    if (closed) {
      return CompletableFuture.failedFuture(shuttingDown());
    }
    if (!problem.isEmpty()) {
      return CompletableFuture.failedFuture(new WeftException(ErrorCode.NOT_SUPPORTED, problem));
    }
    start();
    news.release();
    return pending.delivered();
  }

  /** Leaves the process as it is. */
  void close() {
    Thread running;
    synchronized (this) {
      closed = true;
      running = thread;
    }
    if (running != null) {
      running.interrupt();
      Uninterruptibles.joinUninterruptibly(running, CHECK_INTERVAL.multipliedBy(5));
    }
    takeBatch().delivered().completeExceptionally(shuttingDown());
  }

  /** Until the service is started, there is nobody to tell. */
  private ServiceEvents.Builder events() {
    if (thread == null) {
      return ServiceEvents.newBuilder();
    }
    news.release();
    return pending.events();
  }

  private synchronized Batch takeBatch() {
    Batch taken = pending;
    pending = new Batch();
    news.drainPermits();
    return taken;
  }

  private synchronized Batch takeCompleteBatch() {
    Batch taken = takeBatch();
    taken
        .events()
        .clear()
        .setComplete(true)
        .addAllApplications(applications.values())
        .addAllStarted(containers.values());
    return taken;
  }

  private void supervise() {
    Duration pause = Duration.ZERO;
    try {
      while (true) {
        long begunMs = Clock.SYSTEM.monotonicMs();
        runOneProcess();
        if (Clock.SYSTEM.monotonicMs() - begunMs > STEADY_AFTER.toMillis()) {
          pause = Duration.ZERO;
        }
        TimeUnit.MILLISECONDS.sleep(pause.toMillis());
        pause = Comparators.min(pause.multipliedBy(2).plus(CHECK_INTERVAL), LONGEST_PAUSE);
      }
    } catch (InterruptedException closing) {
      // The node is stopping.
    }
  }

  private void runOneProcess() throws InterruptedException {
    Batch first = takeCompleteBatch();
    try (ServiceProcess process = adoptOrLaunch()) {
      try {
        deliver(process, first);
        LOG.info("The auxiliary service {} is running", service.name());
        serve(process);
      } catch (IOException e) {
        requireOpen();
        process.stop();
        throw e;
      }
      process.stop();
    } catch (IOException | WeftException e) {
      requireOpen();
      String cause = PlainText.oneLine(FailureMessages.describe(e));
      if (first.delivered().isDone()) {
        LOG.warn("The auxiliary service {} is restarted, since {}", service.name(), cause);
      } else {
        failedToStart(first, cause);
      }
    } finally {
      first.delivered().completeExceptionally(shuttingDown());
    }
  }

  private ServiceProcess adoptOrLaunch() throws IOException {
    Optional<ServiceProcess> adopted = launcher.adopt(service);
    return adopted.isPresent() ? adopted.get() : launcher.launch(service);
  }

  /** Even with no events it asks now and then, and so learns that the process has ended. */
  private void serve(ServiceProcess process) throws IOException, InterruptedException {
    while (launcher.hasEveryDisk(service)) {
      var unused = news.tryAcquire(CHECK_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
      Batch batch = takeBatch();
      try {
        deliver(process, batch);
      } finally {
        carryOver(batch);
      }
      BlockingThreads.attempt("rotate the log of " + service.name(), process::rotateLog);
    }
  }

  /** If the process did not take these events, the next one is told all, and that will do. */
  private synchronized void carryOver(Batch batch) {
    if (!batch.delivered().isDone()) {
      var unused =
          pending
              .delivered()
              .thenRun(() -> batch.delivered().complete(null))
              .exceptionally(
                  failure -> {
                    batch.delivered().completeExceptionally(failure);
                    return null;
                  });
    }
  }

  private void deliver(ServiceProcess process, Batch batch)
      throws IOException, InterruptedException {
    ServiceEvents events = batch.events().build();
    try {
      answer =
          Optional.of(
              workers
                  .supply(() -> process.tell(events))
                  .get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS));
    } catch (ExecutionException e) {
      throw new IOException(Objects.requireNonNull(e.getCause()).getMessage(), e);
    } catch (TimeoutException e) {
      throw new IOException("it did not answer within " + PATIENCE.toSeconds() + " s", e);
    }
    problem = "";
    batch.delivered().complete(null);
  }

  private void failedToStart(Batch first, String cause) {
    String found = "The auxiliary service %s cannot start: %s.".formatted(service.name(), cause);
    if (!found.equals(problem)) {
      LOG.warn("{} Launches that need it are refused, and the node keeps trying.", found);
    }
    problem = found;
    answer = Optional.empty();
    WeftException refusal = new WeftException(ErrorCode.NOT_SUPPORTED, found);
    first.delivered().completeExceptionally(refusal);
    takeBatch().delivered().completeExceptionally(refusal);
  }

  private synchronized void requireOpen() throws InterruptedException {
    if (closed) {
      throw new InterruptedException();
    }
  }

  private static WeftException shuttingDown() {
    return new WeftException(ErrorCode.UNAVAILABLE, "The node is shutting down.");
  }
}
