package io.weft.nm.launch;

import io.weft.common.loop.Clock;
import io.weft.common.resources.Resources;
import io.weft.nm.core.Launcher.ExitCause;
import io.weft.nm.core.Launcher.Inspection;
import io.weft.nm.core.Launcher.LaunchedContainer;
import io.weft.nm.isolation.ContainerProcesses;
import io.weft.nm.system.BlockingThreads;
import io.weft.proto.ContainerExit;
import io.weft.proto.ExitReason;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A container from its start until nothing of it runs. */
final class RunningContainer implements LaunchedContainer {
  /** Inspections alone would miss much of a short life, so its start is sampled more often. */
  private static final long FIRST_SAMPLES_APART_MS = 25;

  private static final long SAMPLES_PER_AGE = 5;
  private static final long CLOSE_SAMPLING_MS = 5000;

  private final ParentShell parent;
  private final LaunchRecord record;
  private final ContainerProcesses processes;
  private final DiskUseMonitor disk;
  private final ContainerAccess access;
  private final BlockingThreads workers;
  private final CompletableFuture<ContainerExit> exit;
  private CompletableFuture<Optional<ExitCause>> diskCheck =
      CompletableFuture.completedFuture(Optional.empty());
  private volatile Resources latestSize = Resources.NONE;

  RunningContainer(
      ParentShell parent,
      LaunchRecord record,
      ContainerProcesses processes,
      DiskUseMonitor disk,
      ContainerAccess access,
      BlockingThreads workers) {
    this.parent = parent;
    this.record = record;
    this.processes = processes;
    this.disk = disk;
    this.access = access;
    this.workers = workers;
    this.exit = workers.supply(this::awaitEnd);
    var unused = exit.whenComplete((end, failure) -> disk.close());
  }

  @Override
  public CompletableFuture<ContainerExit> exit() {
    return exit;
  }

  @Override
  public CompletableFuture<Inspection> inspect() {
    Optional<ExitCause> diskBreach = latestDiskBreach();
    return workers.supply(
        () -> {
          disk.trimLogs();
          BlockingThreads.attempt("touch a container's TMPDIR", record::touchTmpLink);
          Inspection seen = processes.inspect();
          record.writeSampled(processes.sampled());
          return new Inspection(
              seen.usage(), seen.breach().or(() -> diskBreach).or(access::breach));
        });
  }

  @Override
  public void terminate() {
    access.markEnding();
    workers.start("signal a container", processes::terminate);
  }

  @Override
  public void kill() {
    access.markEnding();
    workers.start("kill a container", processes::empty);
  }

  @Override
  public CompletableFuture<Void> resize(Resources size) {
    latestSize = size;
    return workers.supply(
        () -> {
          // Workers may overtake each other, so each applies the latest size.
          synchronized (processes) {
            processes.resize(latestSize);
          }
          return null;
        });
  }

  @Override
  public void dumpThreads() {
    workers.start("signal a container", processes::dumpThreads);
  }

  /** Measuring a large folder takes long, and the other checks do not wait for it. */
  private Optional<ExitCause> latestDiskBreach() {
    if (!diskCheck.isDone()) {
      return Optional.empty();
    }
    Optional<ExitCause> breach = diskCheck.exceptionally(missed -> Optional.empty()).join();
    diskCheck = workers.supply(disk::breach);
    return breach;
  }

  private ContainerExit awaitEnd() throws IOException, InterruptedException {
    // An interrupt here means that the node is leaving the container to its successor.
    if (parent instanceof ParentShell.Child child) {
      sampleStart(child.process());
    }
    parent.awaitEnd();
    access.markEnding();
    // Without an exit code, it was last known to run at its last sample.
    long agoMs = Math.max(0, Clock.SYSTEM.wallMs() - record.endedAtMs().orElse(0L));
    processes.ended(agoMs, record.waitedForCpuMs());
    try (processes) {
      processes.empty();
      Optional<String> logLoss = disk.finishLogs();
      BlockingThreads.attempt("remove a container's TMPDIR", record::removeTmpLink);
      ContainerExit end = describe(processes.inspect());
      return logLoss.map(cause -> withLogLoss(end, cause)).orElse(end);
    }
  }

  private void sampleStart(Process shell) throws InterruptedException {
    for (long ageMs = 0; ageMs < CLOSE_SAMPLING_MS; ) {
      long pauseMs = Math.max(FIRST_SAMPLES_APART_MS, ageMs / SAMPLES_PER_AGE);
      if (shell.waitFor(pauseMs, TimeUnit.MILLISECONDS) || !processes.sampleMemory()) {
        return;
      }
      ageMs += pauseMs;
    }
  }

  private ContainerExit withLogLoss(ContainerExit end, String cause) {
    String loss = "The container's output may be incomplete, since " + cause + ".";
    return end.toBuilder()
        .setOutputLost(end.getExitCode() != 0 || disk.logsAreGone())
        .setDiagnostics((loss + "\n" + end.getDiagnostics()).strip())
        .build();
  }

  private ContainerExit describe(Inspection last) {
    ContainerExit.Builder end = ContainerExit.newBuilder().setUsage(last.usage());
    record.endedAtMs().ifPresent(end::setEndedAtMs);
    String errors = record.errors();
    if (!errors.isEmpty()) {
      return end.setReason(ExitReason.LAUNCH_FAILED).setDiagnostics(errors).build();
    }
    Optional<Integer> code = record.exitCode();
    code.ifPresent(end::setExitCode);
    ExitCause exitCause = last.breach().orElseGet(() -> ownEnd(code));
    return end.setReason(exitCause.reason()).setDiagnostics(exitCause.diagnostics()).build();
  }

  private ExitCause ownEnd(Optional<Integer> code) {
    if (code.isEmpty()) {
      return parent.causeWithoutExitCode();
    }
    if (code.get() != 0 && record.hasOutlivedLease()) {
      return new ExitCause(
          ExitReason.NODE_LOST,
          "Its node was out of contact with the ResourceManager for so long that it may have been given up, so it was killed.");
    }
    if (code.get() == 0) {
      return new ExitCause(ExitReason.EXITED, "");
    }
    String tail = disk.endOfStderr();
    return new ExitCause(
        ExitReason.EXITED,
        "The command exited with code "
            + code.get()
            + "."
            + (tail.isEmpty() ? "" : " The end of its stderr:\n" + tail));
  }
}
