package io.weft.mr.ids;

import io.weft.common.ids.ApplicationId;
import io.weft.proto.mr.TaskKind;
import org.apache.hadoop.mapred.JobID;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapred.TaskID;
import org.apache.hadoop.mapreduce.TaskType;

/** Our ids as Hadoop's. The results are the old API's types, which both APIs accept. */
public final class HadoopIds {
  private HadoopIds() {}

  public static JobID of(ApplicationId id) {
    return new JobID(Long.toString(id.clusterTimestamp()), id.sequence());
  }

  public static TaskID of(TaskId id) {
    return new TaskID(of(id.application()), type(id.kind()), id.index());
  }

  public static TaskAttemptID of(TaskAttemptId id) {
    return new TaskAttemptID(of(id.task()), id.number());
  }

  public static TaskType type(TaskKind kind) {
    return kind == TaskKind.MAP ? TaskType.MAP : TaskType.REDUCE;
  }
}
