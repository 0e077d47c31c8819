package io.weft.mr.task;

import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.TaskAttemptContextImpl;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.util.Progressable;
import org.apache.hadoop.util.ReflectionUtils;

/** An attempt as its formats and committer see it. It is of the old API, which serves both. */
final class TaskContext extends TaskAttemptContextImpl {
  private final TaskReporter reporter;

  TaskContext(JobConf job, TaskAttemptID attempt, TaskReporter reporter) {
    super(job, attempt);
    this.reporter = reporter;
  }

  /** Gives a job's object the type that the engine uses, with {@code Object} for every record. */
  // The configuration names these classes, so no compiler can check them. Wrong records fail later.
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  static <T> T untyped(Object jobObject) {
    return (T) jobObject;
  }

  /** A configured instance of one of the job's classes, to be made {@link #untyped}. */
  Object create(Class<?> type) {
    return ReflectionUtils.newInstance(type, getJobConf());
  }

  TaskReporter reporter() {
    return reporter;
  }

  @Override
  public Progressable getProgressible() {
    return reporter;
  }

  @Override
  public float getProgress() {
    return reporter.getProgress();
  }

  @Override
  public Counter getCounter(Enum<?> key) {
    return reporter.getCounter(key);
  }

  @Override
  public Counter getCounter(String group, String name) {
    return reporter.getCounter(group, name);
  }

  @Override
  public void progress() {
    reporter.progress();
  }

  @Override
  public void setStatus(String status) {
    setStatusString(status);
    reporter.setStatus(status);
  }
}
