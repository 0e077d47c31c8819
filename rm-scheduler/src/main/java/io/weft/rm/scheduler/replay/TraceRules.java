package io.weft.rm.scheduler.replay;

import io.weft.common.containers.TaskDurations;
import io.weft.common.errors.WeftException;
import io.weft.common.resources.Resources;
import io.weft.proto.ResourcesProto;
import io.weft.proto.TraceHeader;
import io.weft.proto.TracedApplication;
import io.weft.proto.TracedStage;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** What a trace must hold to, beyond the types of its fields, to be replayed. */
public final class TraceRules {
  public static final int MAX_NODES = 100_000;

  private static final int MAX_STAGES = 1000;
  private static final long MAX_TASKS = 100_000_000;
  private static final long MAX_MS = Duration.ofDays(3650).toMillis();
  private static final long LATEST_MS = Instant.parse("2200-01-01T00:00:00Z").toEpochMilli();

  private TraceRules() {}

  static void check(TraceHeader header) {
    require(header.getNodesCount() > 0, "nodes must list at least one kind of node");
    long nodes = 0;
    for (int i = 0; i < header.getNodesCount(); i++) {
      String path = "nodes[" + i + "].";
      within(path + "count", header.getNodes(i).getCount(), 1, MAX_NODES);
      checkSize(path, header.getNodes(i).getResources());
      nodes += header.getNodes(i).getCount();
    }
    within("the number of nodes", nodes, 1, MAX_NODES);
  }

  /** Refuses a mistake by naming its field. */
  static void check(TracedApplication application) {
    require(!application.getUser().isBlank(), "user is missing");
    within("submittedAtMs", application.getSubmittedAtMs(), 0, LATEST_MS);
    within("the number of stages", application.getStagesCount(), 0, MAX_STAGES);
    if (application.hasMaster()) {
      checkSize("master.", application.getMaster().getResources());
      within("master.endMs", application.getMaster().getEndMs(), 0, MAX_MS);
    }
    long tasks = 0;
    for (int i = 0; i < application.getStagesCount(); i++) {
      checkStage(application, i);
      tasks += TaskDurations.countOf(application.getStages(i).getTasksList());
    }
    within("the number of tasks", tasks, 0, MAX_TASKS);
  }

  public static boolean allows(List<TracedStage> stages) {
    try {
      check(TracedApplication.newBuilder().setUser("anyone").addAllStages(stages).build());
      return true;
    } catch (WeftException refusal) {
      return false;
    }
  }

  private static void checkStage(TracedApplication application, int index) {
    String path = "stages[" + index + "].";
    TracedStage stage = application.getStages(index);
    checkSize(path, stage.getResources());
    for (int i = 0; i < stage.getTasksCount(); i++) {
      String group = path + "tasks[" + i + "].";
      within(group + "count", TaskDurations.countOf(stage.getTasks(i)), 1, MAX_TASKS);
      within(group + "ms", stage.getTasks(i).getMs(), 0, MAX_MS);
    }
    within(path + "maxParallel", stage.getMaxParallel(), 0, Integer.MAX_VALUE);
    within(path + "delayMs", stage.getDelayMs(), 0, MAX_MS);
    within(path + "headStartMs", stage.getHeadStartMs(), 0, MAX_MS);
    within(path + "startMs", stage.getStartMs(), 0, MAX_MS);
    within(path + "peakMemoryMb", stage.getPeakMemoryMb(), 0, Integer.MAX_VALUE);
    within(path + "rightSizeMb", stage.getRightSizeMb(), 0, stage.getResources().getMemoryMb());
    require(
        stage.getAfter() >= 0 && stage.getAfter() <= index,
        path + "after must be the number of an earlier stage, counted from 1");
    require(
        stage.getAfter() > 0 || !(stage.hasAfterTasks() || stage.getNeedsOutput()),
        path + "after is missing, which afterTasks and needsOutput refer to");
    if (stage.hasAfterTasks()) {
      TracedStage earlier = application.getStages(stage.getAfter() - 1);
      long most = TaskDurations.countOf(earlier.getTasksList());
      within(path + "afterTasks", stage.getAfterTasks(), 0, most);
    }
    require(
        !stage.getGang()
            || !(stage.getReusesContainers() || stage.getRunsInMaster() || stage.getNeedsOutput()),
        path + "gang does not go with reusesContainers, runsInMaster or needsOutput");
  }

  private static void checkSize(String path, ResourcesProto size) {
    within(path + "resources.memoryMb", size.getMemoryMb(), 1, Integer.MAX_VALUE);
    within(path + "resources.vcores", size.getVcores(), 0, Integer.MAX_VALUE);
    size.getOthersMap()
        .forEach(
            (name, amount) -> {
              require(
                  !name.equals(Resources.MEMORY) && !name.equals(Resources.VCORES),
                  path + "resources.others names " + name + ", which has a field of its own");
              within(path + "resources.others." + name, amount, 0, Integer.MAX_VALUE);
            });
  }

  private static void within(String what, long value, long least, long most) {
    if (value < least || value > most) {
      throw WeftException.invalidRequest(
          "%s is %d, but must be from %d to %d".formatted(what, value, least, most));
    }
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw WeftException.invalidRequest(otherwise);
    }
  }
}
