package io.weft.shell.master;

import static java.util.Objects.requireNonNull;

import io.weft.common.containers.ContainerIndex;
import io.weft.common.containers.ContainerIndex.Status;
import io.weft.common.ids.ContainerId;
import io.weft.proto.ContainerExit;
import io.weft.proto.ContainerIdProto;
import io.weft.proto.ExitReason;
import io.weft.proto.Grant;
import io.weft.proto.shell.JournalEntry;
import io.weft.proto.shell.ShellJob;
import io.weft.proto.shell.ShellResult;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Which members wait, run and are done. Only journal entries change that, so a successor that
 * applies the same ones knows the same.
 */
final class Members {
  /** One run of a member. */
  record Run(Member member, Grant grant, long grantedAtMs) {
    ContainerId id() {
      return ContainerId.from(grant.getContainer());
    }
  }

  record Member(int index, int failures) {}

  private record Failure(int index, MemberExit ending) {}

  /** What follows once a gang that could not start whole has given back all its containers. */
  private enum GangRelease {
    NO,
    TO_BE_PLACED_AGAIN,
    FOR_GOOD
  }

  private final ShellJob job;
  private final ProgressFeed feed;
  private final Consumer<ContainerIndex.Entry> index;
  private final Queue<Member> waiting = new ArrayDeque<>();
  private final Map<ContainerId, Run> runs = new LinkedHashMap<>();
  private final Set<ContainerId> launched = new HashSet<>();
  private int done;
  private int failed;

  /** The failure with the lowest index speaks for the job. */
  private @Nullable Failure firstFailure;

  private GangRelease gangRelease = GangRelease.NO;

  Members(ShellJob job, ProgressFeed feed, Consumer<ContainerIndex.Entry> index) {
    this.job = job;
    this.feed = feed;
    this.index = index;
    queueAll();
  }

  /** Whether the runs that are left belong to a gang that cannot start whole, and must end. */
  boolean isReleasingGang() {
    return gangRelease != GangRelease.NO;
  }

  /** Whether its node is known to have taken it on. */
  boolean isLaunched(Run run) {
    return launched.contains(run.id());
  }

  int waitingCount() {
    return waiting.size();
  }

  Collection<Run> runs() {
    return Collections.unmodifiableCollection(runs.values());
  }

  Optional<Run> run(ContainerId container) {
    return Optional.ofNullable(runs.get(container));
  }

  float progress() {
    return (float) done / job.getCount();
  }

  boolean isComplete() {
    return done == job.getCount();
  }

  ShellResult result() {
    if (firstFailure == null) {
      return ShellResult.getDefaultInstance();
    }
    return ShellResult.newBuilder()
        .setExitCode(firstFailure.ending().exitCode())
        .setSummary(
            "%d of %d failed; member %d %s"
                .formatted(failed, job.getCount(), firstFailure.index(), firstFailure.ending()))
        .setDetail(detail(firstFailure.ending().exit()))
        .build();
  }

  /** It names the container, so that {@code weft why} and its user know whose logs to read. */
  private static String detail(ContainerExit exit) {
    return exit.hasContainer()
        ? "In " + ContainerId.from(exit.getContainer()) + ": " + exit.getDiagnostics()
        : exit.getDiagnostics();
  }

  void apply(JournalEntry entry) {
    switch (entry.getKindCase()) {
      case GRANTED -> granted(entry.getGranted());
      case LAUNCHED ->
          markLaunched(requireNonNull(runs.get(ContainerId.from(entry.getLaunched()))));
      case ENDED -> ended(entry.getEnded());
      case WITHDRAWN -> waiting.add(remove(entry.getWithdrawn()).member());
      case KIND_NOT_SET -> throw new IllegalArgumentException("A journal entry is empty.");
    }
    if (gangRelease == GangRelease.TO_BE_PLACED_AGAIN && runs.isEmpty()) {
      gangRelease = GangRelease.NO;
      queueAll();
    }
  }

  private void queueAll() {
    done = 0;
    failed = 0;
    firstFailure = null;
    waiting.clear();
    IntStream.range(0, job.getCount()).forEach(index -> waiting.add(new Member(index, 0)));
  }

  private void granted(JournalEntry.Granted granted) {
    Run run = new Run(waiting.remove(), granted.getGrant(), granted.getAtMs());
    runs.put(run.id(), run);
  }

  private void ended(JournalEntry.Ended ended) {
    Run run = remove(ended.getExit().getContainer());
    if (ended.getExit().hasExitCode()) {
      markLaunched(run);
    }
    ContainerExit.Builder exit = ended.getExit().toBuilder();
    boolean wasLaunched = launched.remove(run.id());
    if (wasLaunched && exit.getReason() == ExitReason.GRANT_EXPIRED) {
      // Its node took it on, and has since lost its records. So the command may have run.
      exit.setReason(ExitReason.NODE_LOST);
    }
    if (exit.getReason() == ExitReason.NODE_LOST && !job.getGang()) {
      // A node that is sent away stops the run. The code of that signal is not the command's.
      exit.clearExitCode();
    }
    MemberExit ending = new MemberExit(exit.build(), ended.getTimedOut());
    if (job.getGang()) {
      settleInGang(run, ending, wasLaunched);
    } else {
      settle(run, ending);
    }
  }

  private void settleInGang(Run run, MemberExit ending, boolean wasLaunched) {
    ExitReason reason = ending.exit().getReason();
    boolean ranToAnEnd = ending.exit().hasExitCode();
    boolean neverBegan =
        !ranToAnEnd && (ending.isBlameless() || (reason == ExitReason.NODE_LOST && !wasLaunched));
    if (ending.exit().getMayStillRun() && gangRelease != GangRelease.FOR_GOOD) {
      // Placed again, the member could run twice at once.
      settle(run, ending);
      gangRelease = GangRelease.FOR_GOOD;
    } else if (isReleasingGang()) {
      // It was stopped because of another's failure.
      done++;
    } else if (neverBegan || reason == ExitReason.RELEASED) {
      setback(run, Status.OK, ending + "; the whole gang will be placed again");
      done++;
      gangRelease = GangRelease.TO_BE_PLACED_AGAIN;
    } else {
      settle(run, ending);
      if (!ranToAnEnd || reason == ExitReason.LAUNCH_FAILED) {
        gangRelease = GangRelease.FOR_GOOD;
      }
    }
  }

  private void settle(Run run, MemberExit ending) {
    Member member = run.member();
    if (ending.isSuccess()) {
      done++;
    } else if (ending.isBlameless() && !job.getGang()) {
      setback(run, Status.OK, ending + "; it will run again");
      waiting.add(member);
    } else if (member.failures() < job.getRetries()) {
      int retry = member.failures() + 1;
      setback(run, Status.RETRIED, ending + "; retry " + retry + " of " + job.getRetries());
      waiting.add(new Member(member.index(), retry));
    } else {
      setback(run, Status.FAILED, ending.toString());
      done++;
      failed++;
      if (firstFailure == null || member.index() < firstFailure.index()) {
        firstFailure = new Failure(member.index(), ending);
      }
    }
  }

  private Run remove(ContainerIdProto container) {
    return requireNonNull(runs.remove(ContainerId.from(container)));
  }

  private void markLaunched(Run run) {
    if (launched.add(run.id())) {
      feed.launched(run);
      describe(run, Status.OK, "");
    }
  }

  private void setback(Run run, Status status, String what) {
    feed.setback(run, what);
    describe(run, status, what);
  }

  private void describe(Run run, Status status, String detail) {
    Member member = run.member();
    boolean hasSeveralTries = member.failures() > 0 || status == Status.RETRIED;
    String name =
        "Member " + member.index() + (hasSeveralTries ? ", try " + (member.failures() + 1) : "");
    index.accept(new ContainerIndex.Entry(run.id(), member.index(), name, status, detail));
  }
}
