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
import io.weft.shell.MemberIndexes;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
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

  /** What follows once a gang that is being stopped has given back all its containers. */
  private enum GangRelease {
    NO,
    TO_BE_PLACED_AGAIN,
    TO_BE_RETRIED,
    /** Unless it turns out that the cluster had taken a member away, and so broke the others. */
    TO_FAIL,
    FOR_GOOD
  }

  private static final int MAX_ADVICE_CHARS = 10_000;

  private final ShellJob job;
  private final ProgressFeed feed;
  private final Consumer<ContainerIndex.Entry> index;
  private final Queue<Member> waiting = new ArrayDeque<>();
  private final Map<ContainerId, Run> runs = new LinkedHashMap<>();
  private final Set<ContainerId> launched = new HashSet<>();
  private final BitSet failed = new BitSet();
  private final int total;
  private int done;
  private int gangFailures;

  /** The failure with the lowest index speaks for the job. */
  private @Nullable Failure firstFailure;

  private GangRelease gangRelease = GangRelease.NO;

  Members(ShellJob job, ProgressFeed feed, Consumer<ContainerIndex.Entry> index) {
    this.job = job;
    this.feed = feed;
    this.index = index;
    this.total = MemberIndexes.of(job).cardinality();
    queueAll();
  }

  /** Whether the runs that are left belong to a gang that is no longer whole, and must end. */
  boolean isReleasingGang() {
    return gangRelease != GangRelease.NO;
  }

  /** Whether its node is known to have taken it on. */
  boolean isLaunched(Run run) {
    return launched.contains(run.id());
  }

  /** A run that may be followed by another must not outlast the loss of its node. */
  boolean isLeased(Run run) {
    return run.member().failures() < job.getRetries();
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
    return (float) done / total;
  }

  boolean isComplete() {
    return done == total || (isReleasingGang() && runs.isEmpty());
  }

  ShellResult result() {
    if (firstFailure == null) {
      return ShellResult.getDefaultInstance();
    }
    return ShellResult.newBuilder()
        .setExitCode(firstFailure.ending().exitCode())
        .setSummary(
            "%d of %d failed; member %d %s"
                .formatted(
                    failed.cardinality(), total, firstFailure.index(), firstFailure.ending()))
        .setAdvice(advice())
        .setDetail(detail(firstFailure.ending().exit()))
        .build();
  }

  private String advice() {
    if (job.getGang() || failed.cardinality() == job.getCount()) {
      return "";
    }
    String list = MemberIndexes.format(failed);
    return list.length() <= MAX_ADVICE_CHARS
        ? "To run just the failed members again, use --only " + list
        : "Too many members failed to list them all. The first are "
            + list.substring(0, list.lastIndexOf(',', MAX_ADVICE_CHARS));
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
    boolean isRetry = gangRelease == GangRelease.TO_BE_RETRIED;
    if ((isRetry || gangRelease == GangRelease.TO_BE_PLACED_AGAIN) && runs.isEmpty()) {
      gangFailures += isRetry ? 1 : 0;
      gangRelease = GangRelease.NO;
      queueAll();
    }
  }

  private void queueAll() {
    done = 0;
    waiting.clear();
    MemberIndexes.of(job).stream().forEach(index -> waiting.add(new Member(index, gangFailures)));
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
    if (exit.getReason() == ExitReason.NODE_LOST) {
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

  /** The first member to fail speaks for the gang, since the rest are stopped because of it. */
  private void settleInGang(Run run, MemberExit ending, boolean wasLaunched) {
    done++;
    if (gangRelease == GangRelease.FOR_GOOD) {
      return;
    }
    ExitReason reason = ending.exit().getReason();
    boolean clustersDoing =
        ending.isBlameless()
            || (reason == ExitReason.NODE_LOST && !wasLaunched)
            || (reason == ExitReason.RELEASED && !isReleasingGang());
    if (ending.exit().getMayStillRun() && !isLeased(run)) {
      // Placed again, the member could run twice at once.
      if (gangRelease != GangRelease.TO_FAIL) {
        fail(run, ending);
      }
      gangRelease = GangRelease.FOR_GOOD;
    } else if (clustersDoing && gangRelease != GangRelease.TO_BE_PLACED_AGAIN) {
      setback(run, Status.OK, ending + "; the whole gang will be placed again");
      forgetFailures();
      gangRelease = GangRelease.TO_BE_PLACED_AGAIN;
    } else if (!isReleasingGang() && !ending.isSuccess()) {
      gangRelease = blameInGang(run, ending);
    }
  }

  private GangRelease blameInGang(Run run, MemberExit ending) {
    if (gangFailures < job.getRetries()) {
      setback(run, Status.RETRIED, ending + describeRetry(run) + " for the whole gang");
      return GangRelease.TO_BE_RETRIED;
    }
    fail(run, ending);
    boolean ran =
        ending.exit().hasExitCode() && ending.exit().getReason() != ExitReason.LAUNCH_FAILED;
    return ran ? GangRelease.TO_FAIL : GangRelease.FOR_GOOD;
  }

  private void settle(Run run, MemberExit ending) {
    Member member = run.member();
    if (ending.isSuccess()) {
      done++;
    } else if (ending.isBlameless()) {
      setback(run, Status.OK, ending + "; it will run again");
      waiting.add(member);
    } else if (member.failures() < job.getRetries()) {
      setback(run, Status.RETRIED, ending + describeRetry(run));
      waiting.add(new Member(member.index(), member.failures() + 1));
    } else {
      done++;
      fail(run, ending);
    }
  }

  private String describeRetry(Run run) {
    return "; retry " + (run.member().failures() + 1) + " of " + job.getRetries();
  }

  private void fail(Run run, MemberExit ending) {
    int index = run.member().index();
    setback(run, Status.FAILED, ending.toString());
    failed.set(index);
    if (firstFailure == null || index < firstFailure.index()) {
      firstFailure = new Failure(index, ending);
    }
  }

  private void forgetFailures() {
    failed.clear();
    firstFailure = null;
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
