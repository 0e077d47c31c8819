package io.weft.mr.client;

import io.weft.proto.mr.AttemptReport;
import io.weft.proto.mr.JobSummary;

/** Hears of the jobs that this process submits. The calls for one job come one at a time. */
public interface JobListener {
  default void submitted(JobSummary job) {}

  default void changed(JobSummary job) {}

  default void attemptFailed(AttemptReport attempt) {}

  /** Something that the user should know though the job goes on, such as what it waits for. */
  default void noticed(String notice) {}

  /** What earlier runs say of the sizes of the job's containers. */
  default void advised(String advice) {}

  /** Called before the job's driver learns of the end. */
  default void ended(JobSummary job) {}
}
