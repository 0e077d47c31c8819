package io.weft.rm.sizes;

import io.weft.common.ids.ApplicationId;
import io.weft.common.loop.Clock;
import io.weft.common.resources.RecurringWork;
import io.weft.common.resources.Resources;
import io.weft.common.resources.RightSize;
import io.weft.common.resources.RightSize.Result;
import io.weft.common.resources.RightSize.Run;
import io.weft.common.resources.Sizes;
import io.weft.proto.ApplicationSummary;
import io.weft.proto.ContainerKind;
import io.weft.proto.SizedKind;
import io.weft.proto.Sizing;
import io.weft.proto.Submission;
import io.weft.rm.scheduler.Scheduler;
import io.weft.rm.sizes.RunHistory.Series;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;

/** Chooses the sizes of an application's containers, and advises on them, from its earlier runs. */
public final class RightSizer {
  private static final SizedKind MASTER =
      SizedKind.newBuilder().setName("ApplicationMaster").build();

  /** Stands for every priority that the submission does not describe. */
  private static final SizedKind OTHERS = SizedKind.newBuilder().setName("containers").build();

  private final Clock clock;
  private final Scheduler scheduler;
  private final RunHistory history = new RunHistory();

  public RightSizer(Clock clock, Scheduler scheduler) {
    this.clock = clock;
    this.scheduler = scheduler;
  }

  /** Takes in an application that has ended, in place of any earlier summary of it. */
  public void learn(ApplicationSummary summary) {
    if (clock.wallMs() - summary.getFinishedAtMs() >= RunHistory.KEPT_FOR.toMillis()) {
      return;
    }
    RecurringWork work = RecurringWork.of(summary.getUser(), summary.getType(), summary.getName());
    List<SizedKind> kinds = allKinds(summary.getSizing());
    for (SizedKind kind : kinds) {
      List<ContainerKind> containers =
          summary.getKindsList().stream()
              .filter(each -> !each.getOthers() && each.getAmounts().getContainers() > 0)
              .filter(each -> kindOf(each, kinds).equals(kind))
              .toList();
      if (!containers.isEmpty()) {
        history.put(
            new Series(work, kind.getName()),
            ApplicationId.from(summary.getId()),
            summary.getFinishedAtMs(),
            runOf(summary, kind, containers));
      }
    }
  }

  /** The submission's sizing, with the sizes to start with. The scheduler has just admitted it. */
  public Sizing choose(String user, Submission submission) {
    Sizing sizing = submission.getSizing();
    boolean applies =
        switch (sizing.getMode()) {
          case ALWAYS, OPEN_ENDED -> true;
          case AS_QUEUE -> scheduler.appliesRightSizes(ApplicationId.from(submission.getId()));
          case NEVER, UNRECOGNIZED -> false;
        };
    Sizing.Builder chosen = sizing.toBuilder().clearKinds();
    for (SizedKind kind : sizing.getKindsList()) {
      List<Run> runs =
          applies
              ? history.runs(seriesOf(user, submission, kind.getName()), clock.wallMs())
              : List.of();
      chosen.addKinds(
          kind.getAskedMb() == 0
              ? kind.toBuilder().clearGivenMb().build()
              : sized(kind, submission, runs));
    }
    return chosen.build();
  }

  public List<String> advise(String user, Submission submission) {
    List<String> advice = new ArrayList<>();
    boolean openEnded = submission.getSizing().getMode() == Sizing.Mode.OPEN_ENDED;
    for (SizedKind kind : allKinds(submission.getSizing())) {
      Series series = seriesOf(user, submission, kind.getName());
      Optional<Run> own = history.runOf(series, ApplicationId.from(submission.getId()));
      if (own.isEmpty()) {
        continue;
      }
      Run run = own.get();
      Optional<RightSize> need =
          RightSize.of(openEnded ? 0 : run.askedMb(), history.runs(series, clock.wallMs()));
      if (run.wasReduced()) {
        advice.add(SizeAdvice.given(kind, run, need));
      }
      boolean optionsHoldItUp =
          run.givenMb() <= rounded(kind.getLeastGivenMb()) && kind.getLeastGivenMb() > 0;
      if (need.isPresent() && !openEnded && (!run.wasReduced() || optionsHoldItUp)) {
        long enoughMb = rounded(Math.max(need.get().memoryMb(), kind.getLeastMb()));
        SizeAdvice.oversized(kind, run, enoughMb, need.get()).ifPresent(advice::add);
      }
    }
    return advice;
  }

  private SizedKind sized(SizedKind kind, Submission submission, List<Run> runs) {
    boolean openEnded = submission.getSizing().getMode() == Sizing.Mode.OPEN_ENDED;
    long askedMb =
        rounded(openEnded ? fallbackMb(submission, kind.getAskedMb(), runs) : kind.getAskedMb());
    long leastMb = Math.max(kind.getLeastMb(), kind.getLeastGivenMb());
    long enoughMb =
        RightSize.of(openEnded ? 0 : askedMb, runs)
            .map(need -> rounded(Math.max(need.memoryMb(), leastMb)))
            .orElse(askedMb);
    return kind.toBuilder().setAskedMb(askedMb).setGivenMb(Math.min(askedMb, enoughMb)).build();
  }

  /** For a user who named no size: what the work had last time, and twice what it has used. */
  private long fallbackMb(Submission submission, long guessMb, List<Run> runs) {
    long largestMb = scheduler.maximumAllocation(ApplicationId.from(submission.getId())).memoryMb();
    // The cluster may have just one node.
    long besideMasterMb = largestMb - rounded(submission.getMasterResources().getMemoryMb());
    long peakMb = runs.stream().mapToLong(Run::peakMb).max().orElse(0);
    long latestMb = runs.isEmpty() ? 0 : runs.get(runs.size() - 1).askedMb();
    long wantedMb = Math.min(besideMasterMb, Math.max(guessMb, 2 * peakMb));
    return Math.min(largestMb, Math.max(latestMb, wantedMb));
  }

  private static Run runOf(
      ApplicationSummary summary, SizedKind kind, List<ContainerKind> containers) {
    LongSummaryStatistics sizes =
        containers.stream().mapToLong(each -> each.getGranted().getMemoryMb()).summaryStatistics();
    // An ApplicationMaster that ran out of memory is followed by a larger one.
    long firstMb = containers.get(0).getMaster() ? sizes.getMin() : sizes.getMax();
    long askedMb = kind.getAskedMb() > 0 ? kind.getAskedMb() : firstMb;
    long givenMb = kind.getAskedMb() > 0 ? kind.getGivenMb() : firstMb;
    boolean outgrew =
        sizes.getMax() > givenMb || containers.stream().anyMatch(each -> each.getMemoryKills() > 0);
    long peakBytes =
        containers.stream().mapToLong(ContainerKind::getPeakMemoryBytes).max().orElse(0);
    Result result =
        switch (summary.getFinalStatus()) {
          case FINAL_FAILED -> Result.FAILED;
          case FINAL_KILLED -> Result.KILLED;
          default -> outgrew ? Result.OUTGREW : Result.SUCCEEDED;
        };
    return new Run(askedMb, givenMb, (peakBytes + Sizes.MEBIBYTE - 1) / Sizes.MEBIBYTE, result);
  }

  /** The described ones first, so that those are the ones that are found. */
  private static List<SizedKind> allKinds(Sizing sizing) {
    List<SizedKind> kinds = new ArrayList<>(sizing.getKindsList());
    if (kinds.stream().allMatch(kind -> kind.getPrioritiesCount() > 0)) {
      kinds.add(MASTER);
    }
    kinds.add(OTHERS);
    return kinds;
  }

  private static SizedKind kindOf(ContainerKind containers, List<SizedKind> kinds) {
    return kinds.stream()
        .filter(
            kind ->
                containers.getMaster()
                    ? kind.getPrioritiesCount() == 0
                    : kind.getPrioritiesList().contains(containers.getPriority()))
        .findFirst()
        .orElse(OTHERS);
  }

  private static Series seriesOf(String user, Submission submission, String kind) {
    return new Series(RecurringWork.of(user, submission.getType(), submission.getName()), kind);
  }

  private long rounded(long memoryMb) {
    return scheduler.normalize(Resources.of(memoryMb, 1)).memoryMb();
  }
}
