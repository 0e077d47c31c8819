package io.weft.mr.records;

import io.weft.common.ids.NodeId;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.TaskAttemptID;

/**
 * What the data path is given to work with for one task attempt.
 *
 * @param localFolders the application's folders on this node, as in {@code $LOCAL_DIRS}
 * @param heapBytes the part of the heap that is this task's, its user code included
 */
public record Workspace(
    JobConf configuration,
    TaskAttemptID attempt,
    NodeId node,
    List<Path> localFolders,
    long heapBytes,
    Meter meter) {}
