package io.weft.mr.ids;

import io.weft.common.ids.ApplicationId;
import io.weft.proto.mr.TaskIdProto;
import io.weft.proto.mr.TaskKind;
import java.util.Comparator;

/** Names one map or reducer of a job, as Hadoop does. Maps sort first. */
public record TaskId(ApplicationId application, TaskKind kind, int index)
    implements Comparable<TaskId> {
  private static final Comparator<TaskId> ORDER =
      Comparator.comparing(TaskId::application)
          .thenComparing(TaskId::kind)
          .thenComparingInt(TaskId::index);

  public static TaskId from(TaskIdProto proto) {
    return new TaskId(
        ApplicationId.from(proto.getApplication()), proto.getKind(), proto.getIndex());
  }

  public TaskIdProto toProto() {
    return TaskIdProto.newBuilder()
        .setApplication(application.toProto())
        .setKind(kind)
        .setIndex(index)
        .build();
  }

  public boolean isMap() {
    return kind == TaskKind.MAP;
  }

  public TaskAttemptId attempt(int number) {
    return new TaskAttemptId(this, number);
  }

  /** The part that the ids of the task's attempts repeat. */
  String stem() {
    String job = application.toString().substring("application_".length());
    String digits = Integer.toString(index);
    return job + (isMap() ? "_m_" : "_r_") + "0".repeat(Math.max(0, 6 - digits.length())) + digits;
  }

  @Override
  public int compareTo(TaskId other) {
    return ORDER.compare(this, other);
  }

  @Override
  public String toString() {
    return "task_" + stem();
  }
}
