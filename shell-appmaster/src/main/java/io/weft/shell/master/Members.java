package io.weft.shell.master;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.weft.common.containers.ContainerIndex;
import io.weft.common.containers.ContainerIndex.Status;
import io.weft.common.ids.ContainerId;
import io.weft.common.resources.MemoryGrowth;
import io.weft.common.resources.MemoryShortage;
import io.weft.common.resources.Sizes;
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
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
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

    long memoryMb() {
      return grant.getResources().getMemoryMb();
    }
  }

  /**
   * @param grownMb zero until it runs out of memory
   * @param growths how many of its runs have been followed by a larger one
   */
  record Member(int index, int failures, long grownMb, int growths) {}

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
  private final MemoryGrowth memory;

  /** By {@link Member#grownMb}, the most first. */
  private final Map<Long, Queue<Member>> waiting = new TreeMap<>(Comparator.reverseOrder());

  private final Map<ContainerId, Run> runs = new LinkedHashMap<>();
  private final Set<ContainerId> launched = new HashSet<>();
  private final BitSet failed = new BitSet();
  private final int total;
  private int done;
  private int gangFailures;
  private int gangGrowths;
  private long gangGrownMb;

  /** The largest container in which a member has succeeded, and that is more than was asked for. */
  private long neededMb;

  /** The failure with the lowest index speaks for the job. */
  private @Nullable Failure firstFailure;

  private GangRelease gangRelease = GangRelease.NO;

  Members(
      ShellJob job, MemoryGrowth memory, ProgressFeed feed, Consumer<ContainerIndex.Entry> index) {
    this.job = job;
    this.memory = memory;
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
    return waiting.values().stream().mapToInt(Queue::size).sum();
  }

  /**
   * By {@link Member#grownMb}, the most first. Every size that a member has waited for is there.
   */
  Map<Long, Integer> waitingBySize() {
    return Maps.transformValues(waiting, Queue::size);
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
      return ShellResult.newBuilder().setAdvice(memoryAdvice()).build();
    }
    return ShellResult.newBuilder()
        .setExitCode(firstFailure.ending().exitCode())
        .setSummary(
            "%d of %d failed; member %d %s"
                .formatted(
                    failed.cardinality(), total, firstFailure.index(), firstFailure.ending()))
        .setAdvice((memoryAdvice() + "\n" + advice()).strip())
        .setDetail(detail(firstFailure.ending().exit()))
        .build();
  }

  private String memoryAdvice() {
    if (firstFailure != null && !firstFailure.ending().memoryAdvice().isEmpty()) {
      return firstFailure.ending().memoryAdvice();
    }
    return neededMb == 0
        ? ""
        : "It took containers of up to %s. To start with that size, use --memory %dm."
            .formatted(Sizes.ofMebibytes(neededMb), neededMb);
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
      case WITHDRAWN -> queue(remove(entry.getWithdrawn()).member());
      case IMAGE -> {}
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
    waiting.values().forEach(Queue::clear);
    MemberIndexes.of(job).stream()
        .forEach(index -> queue(new Member(index, gangFailures, gangGrownMb, gangGrowths)));
  }

  private void queue(Member member) {
    waiting.computeIfAbsent(member.grownMb(), unused -> new ArrayDeque<>()).add(member);
  }

  private void granted(JournalEntry.Granted granted) {
    Member member = requireNonNull(waiting.get(-granted.getGrant().getRequestId())).remove();
    if (member.failures() + member.growths() == 0) {
      memory.countStart();
    }
    Run run = new Run(member, granted.getGrant(), granted.getAtMs());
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
    MemberExit ending =
        new MemberExit(
            exit.build(), ended.getTimedOut(), ended.getNextMemoryMb(), ended.getMemoryAdvice());
    if (ending.isSuccess()
        && Math.min(run.member().grownMb(), run.memoryMb()) > job.getResources().getMemoryMb()) {
      neededMb = Math.max(neededMb, run.memoryMb());
    }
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
    } else if (ending.nextMemoryMb() > gangGrownMb) {
      // The others may have crashed first, because this one went away.
      setback(run, Status.RETRIED, describeGrowth(run, ending, "the whole gang"));
      forgetFailures();
      gangGrownMb = ending.nextMemoryMb();
      gangGrowths = run.member().growths() + 1;
      gangRelease = GangRelease.TO_BE_PLACED_AGAIN;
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
      queue(member);
    } else if (ending.nextMemoryMb() > 0) {
      boolean othersFollow = memory.countGrowth(ending.nextMemoryMb()) && waitingCount() > 0;
      setback(
          run,
          Status.RETRIED,
          describeGrowth(run, ending, "it")
              + (othersFollow ? ", and members that have yet to start get as much" : ""));
      queue(
          new Member(
              member.index(), member.failures(), ending.nextMemoryMb(), member.growths() + 1));
    } else if (member.failures() < job.getRetries()) {
      setback(run, Status.RETRIED, ending + describeRetry(run));
      queue(new Member(member.index(), member.failures() + 1, member.grownMb(), member.growths()));
    } else {
      done++;
      fail(run, ending);
    }
  }

  /** The ResourceManager may yet offer less. */
  private static String describeGrowth(Run run, MemberExit ending, String who) {
    return "%s; %s will run again with up to %s, which costs no retry"
        .formatted(
            MemoryShortage.of(ending.exit()).orElse(MemoryShortage.KILLED).describe(run.memoryMb()),
            who,
            Sizes.ofMebibytes(ending.nextMemoryMb()));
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
    int earlierTries = member.failures() + member.growths();
    boolean hasSeveralTries = earlierTries > 0 || status == Status.RETRIED;
    String name =
        "Member " + member.index() + (hasSeveralTries ? ", try " + (earlierTries + 1) : "");
    index.accept(new ContainerIndex.Entry(run.id(), member.index(), name, status, detail));
  }
}
