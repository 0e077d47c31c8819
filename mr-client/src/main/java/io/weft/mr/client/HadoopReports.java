package io.weft.mr.client;

import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.NodeId;
import io.weft.mr.client.submission.JobPriorities;
import io.weft.mr.counters.CounterTotals;
import io.weft.mr.history.JobHistory;
import io.weft.mr.ids.HadoopIds;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.mr.ids.TaskId;
import io.weft.proto.ClusterReport;
import io.weft.proto.NodeReport;
import io.weft.proto.NodeState;
import io.weft.proto.mr.AttemptReport;
import io.weft.proto.mr.JobState;
import io.weft.proto.mr.JobSummary;
import io.weft.proto.mr.RunState;
import io.weft.proto.mr.TaskReport;
import io.weft.proto.mr.TaskTotals;
import java.util.List;
import org.apache.hadoop.mapred.TIPStatus;
import org.apache.hadoop.mapreduce.ClusterMetrics;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskCompletionEvent;

/** Our reports as the types of Hadoop's client. */
public final class HadoopReports {
  /**
   * YARN has no slots either, and claims these for each node. Some jobs size themselves by them.
   */
  private static final int MAP_SLOTS_PER_NODE = 10;

  private static final int REDUCE_SLOTS_PER_NODE = 2;

  private HadoopReports() {}

  public static JobStatus.State state(JobState state) {
    return switch (state) {
      case JOB_WAITING -> JobStatus.State.PREP;
      case JOB_RUNNING -> JobStatus.State.RUNNING;
      case JOB_SUCCEEDED -> JobStatus.State.SUCCEEDED;
      case JOB_KILLED -> JobStatus.State.KILLED;
      case JOB_FAILED, UNRECOGNIZED -> JobStatus.State.FAILED;
    };
  }

  /** A job that has succeeded is complete, even if it had no such tasks or some were let fail. */
  public static float progress(JobSummary job, TaskTotals tasks) {
    return job.getState() == JobState.JOB_SUCCEEDED ? 1 : tasks.getProgress();
  }

  static JobStatus status(JobSummary job, String configurationFile) {
    return new Status(job, configurationFile);
  }

  static org.apache.hadoop.mapreduce.TaskReport task(TaskReport task) {
    return new Task(task);
  }

  static TaskCompletionEvent completion(int number, AttemptReport attempt) {
    TaskAttemptId id = TaskAttemptId.from(attempt.getId());
    TaskCompletionEvent.Status status =
        switch (attempt.getState()) {
          case RUN_SUCCEEDED -> TaskCompletionEvent.Status.SUCCEEDED;
          case RUN_FAILED -> TaskCompletionEvent.Status.FAILED;
          default -> TaskCompletionEvent.Status.KILLED;
        };
    String node = "http://" + NodeId.from(attempt.getNode());
    return new TaskCompletionEvent(
        number, HadoopIds.of(id), id.task().index(), id.task().isMap(), status, node);
  }

  static ClusterMetrics metrics(ClusterReport cluster, List<NodeReport> nodes, int jobs) {
    int containers = nodes.stream().mapToInt(NodeReport::getRunningContainers).sum();
    int active = cluster.getActiveNodes();
    return new ClusterMetrics(
        /* runningMaps= */ containers,
        /* runningReduces= */ 0,
        /* occupiedMapSlots= */ containers,
        /* occupiedReduceSlots= */ 0,
        /* reservedMapSlots= */ 0,
        /* reservedReduceSlots= */ 0,
        active * MAP_SLOTS_PER_NODE,
        active * REDUCE_SLOTS_PER_NODE,
        jobs,
        active,
        count(nodes, NodeState.NODE_UNHEALTHY),
        count(nodes, NodeState.NODE_DECOMMISSIONED));
  }

  private static int count(List<NodeReport> nodes, NodeState state) {
    return (int) nodes.stream().filter(node -> node.getState() == state).count();
  }

  /** Hadoop lets only a subclass fill in the rest. */
  private static final class Status extends JobStatus {
    Status(JobSummary job, String configurationFile) {
      super(
          HadoopIds.of(ApplicationId.from(job.getApplication())),
          /* setupProgress= */ job.getState() == JobState.JOB_WAITING ? 0 : 1,
          progress(job, job.getMaps()),
          progress(job, job.getReduces()),
          /* cleanupProgress= */ JobHistory.isFinal(job.getState()) ? 1 : 0,
          state(job.getState()),
          JobPriorities.name(job.getPriority()),
          job.getUser(),
          job.getName(),
          job.getQueue(),
          configurationFile,
          job.getTrackingUrl().isEmpty() ? "N/A" : job.getTrackingUrl(),
          job.getRanInMaster());
      setStartTime(job.getSubmittedAtMs());
      setFinishTime(job.getFinishedAtMs());
      setFailureInfo(job.getDiagnostics());
    }
  }

  private static final class Task extends org.apache.hadoop.mapreduce.TaskReport {
    Task(TaskReport task) {
      this(task, bestAttempt(task));
    }

    private Task(TaskReport task, AttemptReport bestAttempt) {
      super(
          HadoopIds.of(TaskId.from(task.getId())),
          task.getProgress(),
          bestAttempt.getStatus(),
          task.getAttemptsList().stream()
              .map(AttemptReport::getDiagnostics)
              .filter(text -> !text.isEmpty())
              .toArray(String[]::new),
          status(task.getState()),
          bestAttempt.getStartedAtMs(),
          bestAttempt.getFinishedAtMs(),
          CounterTotals.toHadoop(bestAttempt.getCounters()));
      setRunningTaskAttemptIds(
          task.getAttemptsList().stream()
              .filter(attempt -> attempt.getState() == RunState.RUN_RUNNING)
              .map(Task::id)
              .toList());
      if (task.getState() == RunState.RUN_SUCCEEDED) {
        setSuccessfulAttemptId(id(bestAttempt));
      }
    }

    /** The attempt that has the task's counters, or else the latest. */
    private static AttemptReport bestAttempt(TaskReport task) {
      return task.getAttemptsList().stream()
          .reduce((earlier, later) -> earlier.hasCounters() ? earlier : later)
          .orElse(AttemptReport.getDefaultInstance());
    }

    private static TaskAttemptID id(AttemptReport attempt) {
      return HadoopIds.of(TaskAttemptId.from(attempt.getId()));
    }

    private static TIPStatus status(RunState state) {
      return switch (state) {
        case RUN_RUNNING -> TIPStatus.RUNNING;
        case RUN_SUCCEEDED -> TIPStatus.COMPLETE;
        case RUN_FAILED -> TIPStatus.FAILED;
        case RUN_KILLED -> TIPStatus.KILLED;
        case RUN_PENDING, UNRECOGNIZED -> TIPStatus.PENDING;
      };
    }
  }
}
