package io.weft.mr.records;

import com.google.common.base.Throwables;
import io.weft.common.config.Key;
import io.weft.common.config.Settings;
import io.weft.common.ids.NodeId;
import io.weft.mr.ids.TaskAttemptId;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.crypto.SecretKey;
import org.apache.hadoop.mapred.JobConf;
import org.jspecify.annotations.Nullable;

/**
 * What the data path is given to work with for one task attempt.
 *
 * @param localFolders the application's folders on this node, as in {@code $LOCAL_DIRS}
 * @param heapBytes the part of the heap that is this task's, its user code included
 * @param key the job's, if its intermediate files are encrypted
 */
public record DataPathContext(
    JobConf configuration,
    TaskAttemptId attempt,
    NodeId node,
    List<Path> localFolders,
    long heapBytes,
    Optional<SecretKey> key,
    DataPathListener listener) {

  public <T> T get(Key<T> setting) {
    return Settings.of(Map.of(setting.name(), configuration.get(setting.name(), ""))).get(setting);
  }

  /** A thread that may run the job's code, such as its comparator. The caller must join it. */
  public Thread newThread(String purpose, Runnable work) {
    Thread thread = new Thread(work, "weft " + purpose + " for " + attempt);
    thread.setDaemon(true);
    return thread;
  }

  /**
   * Carries such a thread's failure to the task's own: throws it if it is unchecked, and else
   * returns it for the caller to throw.
   */
  public static IOException rethrow(@Nullable Throwable failure) {
    if (failure != null) {
      Throwables.throwIfUnchecked(failure);
    }
    return failure instanceof IOException thrown ? thrown : new IOException(failure);
  }
}
