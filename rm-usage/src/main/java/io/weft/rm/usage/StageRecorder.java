package io.weft.rm.usage;

import com.google.common.collect.Lists;
import com.google.common.math.LongMath;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import io.weft.common.collect.HandleList;
import io.weft.common.containers.TaskDurations;
import io.weft.common.loop.Clock;
import io.weft.common.resources.Resources;
import io.weft.proto.Ask;
import io.weft.proto.ExitReason;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.ResourcesProto;
import io.weft.proto.SizedKind;
import io.weft.proto.Sizing;
import io.weft.proto.StoredApplication;
import io.weft.proto.StoredStages;
import io.weft.proto.Submission;
import io.weft.proto.TaskGroup;
import io.weft.proto.TracedApplication;
import io.weft.proto.TracedMaster;
import io.weft.proto.TracedStage;
import io.weft.proto.Usage;
import io.weft.proto.WorkReport;
import io.weft.rm.scheduler.replay.TraceRules;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * Works out an application's tasks and their order, for replay. Each container is a task, and those
 * of one priority and size that are wanted without a break are a stage. A master that runs several
 * tasks in a container reports its stages itself.
 */
public final class StageRecorder {
  private static final int MAX_STAGES = 16;
  private static final int MAX_REPORT_BYTES = 4096;

  /** An ask may name many resources that no node has. */
  private static final int MAX_SIZE_BYTES = 256;

  private static final long MAX_REPORTED_TASKS = 10_000_000;

  /** A master that asks again this soon is only replacing what has ended. */
  private static final long LONGEST_BREAK_MS = 2000;

  private static final class Stage {
    private final int number;
    private final int priority;
    private final TracedStage.Builder spec;
    private final TaskDurations tasks;

    /** How many containers it holds or asks for. */
    private long wanted;

    private long idleSinceMs = Long.MAX_VALUE;

    Stage(int number, int priority, TracedStage spec) {
      this.number = number;
      this.priority = priority;
      this.spec = spec.toBuilder().clearTasks();
      this.tasks = new TaskDurations(spec.getTasksList());
    }

    void want(long more, long nowMs) {
      wanted += more;
      idleSinceMs = wanted == 0 ? nowMs : Long.MAX_VALUE;
      spec.setMaxParallel(Ints.saturatedCast(Math.max(spec.getMaxParallel(), wanted)));
    }

    TracedStage with(TaskDurations durations) {
      return spec.clone().addAllTasks(durations.toProto()).build();
    }
  }

  /** Is told of one container's exit. */
  interface Ending {
    void exited(ExitReason reason, Usage usage, long atMs);
  }

  private record AskKey(int priority, long requestId) {}

  private record OpenAsk(Stage stage, int count) {}

  private record Task(Stage stage, long grantedAtMs) {}

  private final Clock clock;
  private final StoredStages.Builder state;
  private final List<Stage> stages = new ArrayList<>();
  private final Map<AskKey, OpenAsk> asks = new HashMap<>();
  private final HandleList<Task> running = new HandleList<>();

  StageRecorder(Clock clock, StoredStages stored) {
    this.clock = clock;
    this.state = stored.toBuilder().clearStages().clearPriorities();
    for (int i = 0; i < stored.getStagesCount(); i++) {
      stages.add(new Stage(i + 1, stored.getPriorities(i), stored.getStages(i)));
    }
  }

  /** Registering drops a master's asks. */
  public void masterRegistered() {
    List.copyOf(asks.keySet()).forEach(this::withdraw);
    if (state.getMasterStartedAtMs() == 0) {
      state.setMasterStartedAtMs(clock.wallMs());
    }
    if (state.getMasterRegisteredAtMs() < state.getMasterStartedAtMs()) {
      state.setMasterRegisteredAtMs(clock.wallMs());
    }
  }

  /** The count is what the scheduler has yet to grant. */
  public void asked(Ask ask, int count, Resources size) {
    AskKey key = new AskKey(ask.getPriority(), ask.getRequestId());
    withdraw(key);
    if (count > 0 && ask.getResources().getSerializedSize() <= MAX_SIZE_BYTES) {
      Stage stage = stageOf(ask.getPriority(), size, clock.wallMs());
      stage.spec.setLabel(ask.getLabel()).setGang(ask.getGang());
      stage.want(count, clock.wallMs());
      asks.put(key, new OpenAsk(stage, count));
    }
  }

  /** Keeps it only if it is small, and could have happened while the master ran. */
  public void reported(WorkReport report) {
    long ranMs = clock.wallMs() - state.getMasterStartedAtMs();
    LongStream times =
        report.getStagesList().stream()
            .flatMapToLong(
                stage ->
                    LongStream.concat(
                        LongStream.of(
                            stage.getDelayMs(), stage.getStartMs(), stage.getHeadStartMs()),
                        stage.getTasksList().stream().mapToLong(TaskGroup::getMs)));
    long tasks =
        report.getStagesList().stream()
            .mapToLong(stage -> TaskDurations.countOf(stage.getTasksList()))
            .sum();
    if (report.getSerializedSize() <= MAX_REPORT_BYTES
        && report.getStagesCount() > 0
        && report.getStagesCount() == report.getPrioritiesCount()
        && tasks <= MAX_REPORTED_TASKS
        && LongStream.concat(times, LongStream.of(report.getSinceLastTaskMs()))
            .allMatch(ms -> ms >= 0 && ms <= ranMs)
        && TraceRules.allows(report.getStagesList())) {
      state.setReport(report).setReportedAtMs(clock.wallMs());
    }
  }

  Ending granted(GrantIdentifier grant, Resources size, long atMs) {
    if (grant.getMaster()) {
      state
          .setMasterStartedAtMs(Math.max(state.getMasterStartedAtMs(), atMs))
          .clearMasterEndedAtMs();
      return (reason, usage, endedAtMs) -> state.setMasterEndedAtMs(endedAtMs);
    }
    AskKey key = new AskKey(grant.getPriority(), grant.getRequestId());
    OpenAsk ask = asks.remove(key);
    Stage stage = ask == null ? stageOf(grant.getPriority(), size, atMs) : ask.stage();
    if (ask == null) {
      stage.want(1, atMs);
    } else if (ask.count() > 1) {
      asks.put(key, new OpenAsk(stage, ask.count() - 1));
    }
    HandleList.Handle<Task> task = running.append(new Task(stage, atMs));
    return (reason, usage, endedAtMs) -> {
      task.remove();
      exited(task.element(), reason, usage, endedAtMs);
    };
  }

  private void exited(Task task, ExitReason reason, Usage usage, long atMs) {
    Stage stage = task.stage();
    stage.want(-1, atMs);
    long peakMb = LongMath.divide(usage.getPeakMemoryBytes(), 1 << 20, RoundingMode.CEILING);
    stage.spec.setPeakMemoryMb(
        Longs.constrainToRange(peakMb, stage.spec.getPeakMemoryMb(), Integer.MAX_VALUE));
    // Its master runs that work again, and a replay decides for itself what is preempted.
    if (reason != ExitReason.PREEMPTED && reason != ExitReason.NODE_LOST) {
      stage.tasks.add(task.grantedAtMs(), atMs - task.grantedAtMs());
      state.setTaskEndedAtMs(Math.max(state.getTaskEndedAtMs(), atMs)).setTaskEndedIn(stage.number);
    }
  }

  StoredStages toStored() {
    StoredStages.Builder stored = state.clone();
    stages.forEach(
        stage -> stored.addStages(stage.with(stage.tasks)).addPriorities(stage.priority));
    return stored.build();
  }

  /** What the summary has no field for. Containers that still run count as if they ended now. */
  TracedApplication describe(StoredApplication record) {
    Submission submission = record.getSubmission();
    TracedApplication.Builder application =
        TracedApplication.newBuilder()
            .setAdministrator(record.getByAdministrator())
            .setPriority(record.getRequestedPriority())
            .setWaitsForCapacity(submission.getWaitsForCapacity());
    long workEndedAtMs;
    if (state.hasReport()) {
      application.addAllStages(reportedStages(submission.getSizing()));
      workEndedAtMs = state.getReportedAtMs() - state.getReport().getSinceLastTaskMs();
    } else {
      application.addAllStages(derivedStages(submission.getSizing()));
      workEndedAtMs =
          running.isEmpty()
              ? Math.max(state.getTaskEndedAtMs(), state.getMasterStartedAtMs())
              : clock.wallMs();
    }
    if (!submission.getUnmanaged()) {
      long endedAtMs = state.getMasterEndedAtMs() > 0 ? state.getMasterEndedAtMs() : clock.wallMs();
      application.setMaster(
          TracedMaster.newBuilder()
              .setResources(
                  Resources.from(submission.getMasterResources()).max(Resources.of(1, 0)).toProto())
              .setLabel(submission.getLabel())
              .setKeepsContainers(submission.getKeepContainersAcrossAttempts())
              .setEndMs(workEndedAtMs == 0 ? 0 : Math.max(0, endedAtMs - workEndedAtMs)));
    }
    return application.build();
  }

  private List<TracedStage> derivedStages(Sizing sizing) {
    List<TaskDurations> tasks =
        stages.stream().map(stage -> new TaskDurations(stage.tasks.toProto())).toList();
    for (Task task : running) {
      tasks
          .get(task.stage().number - 1)
          .add(task.grantedAtMs(), clock.wallMs() - task.grantedAtMs());
    }
    return stages.stream()
        .map(stage -> asAsked(stage.with(tasks.get(stage.number - 1)), stage.priority, sizing))
        .toList();
  }

  private List<TracedStage> reportedStages(Sizing sizing) {
    long startingMs = Math.max(0, state.getMasterRegisteredAtMs() - state.getMasterStartedAtMs());
    List<TracedStage> reported = new ArrayList<>();
    for (TracedStage stage : state.getReport().getStagesList()) {
      int priority = state.getReport().getPriorities(reported.size());
      long peakMb =
          stages.stream()
              .filter(seen -> seen.priority == priority)
              .mapToLong(seen -> seen.spec.getPeakMemoryMb())
              .reduce(0, Math::max);
      long delayMs = stage.getDelayMs() + (stage.getAfter() == 0 ? startingMs : 0);
      TracedStage measured = stage.toBuilder().setPeakMemoryMb(peakMb).setDelayMs(delayMs).build();
      reported.add(asAsked(measured, priority, sizing));
    }
    return reported;
  }

  /** A size that the queue chose holds only where a replay's queue has right sizes too. */
  private static TracedStage asAsked(TracedStage stage, int priority, Sizing sizing) {
    long memoryMb = stage.getResources().getMemoryMb();
    for (SizedKind kind : sizing.getKindsList()) {
      if (sizing.getMode() == Sizing.Mode.AS_QUEUE
          && kind.getPrioritiesList().contains(priority)
          && kind.getGivenMb() == memoryMb
          && kind.getAskedMb() > memoryMb) {
        long askedMb = Math.min(kind.getAskedMb(), Integer.MAX_VALUE);
        return stage.toBuilder()
            .setResources(stage.getResources().toBuilder().setMemoryMb(askedMb))
            .setRightSizeMb(memoryMb)
            .build();
      }
    }
    return stage;
  }

  private void withdraw(AskKey key) {
    OpenAsk ask = asks.remove(key);
    if (ask != null) {
      ask.stage().want(-ask.count(), clock.wallMs());
    }
  }

  /** Past the limit on stages, tasks join the one that is most like them. */
  private Stage stageOf(int priority, Resources size, long atMs) {
    ResourcesProto resources = size.toProto();
    Optional<Stage> latest =
        Lists.reverse(stages).stream()
            .filter(
                stage -> stage.priority == priority && stage.spec.getResources().equals(resources))
            .findFirst();
    if (latest.isPresent()
        && (latest.get().idleSinceMs >= atMs - LONGEST_BREAK_MS || stages.size() == MAX_STAGES)) {
      return latest.get();
    }
    if (stages.size() == MAX_STAGES) {
      return Collections.min(
          Lists.reverse(stages),
          Comparator.comparingLong(
              stage -> Math.abs(stage.spec.getResources().getMemoryMb() - size.memoryMb())));
    }
    // It is taken to follow from the last thing that happened before it.
    TracedStage.Builder spec =
        TracedStage.newBuilder().setName("priority " + priority).setResources(resources);
    long causeAtMs = state.getMasterStartedAtMs();
    if (state.getTaskEndedIn() > 0) {
      causeAtMs = state.getTaskEndedAtMs();
      spec.setAfter(state.getTaskEndedIn())
          .setAfterTasks(stages.get(state.getTaskEndedIn() - 1).tasks.count());
    }
    spec.setDelayMs(causeAtMs == 0 ? 0 : Math.max(0, atMs - causeAtMs));
    stages.add(new Stage(stages.size() + 1, priority, spec.build()));
    return stages.get(stages.size() - 1);
  }
}
