package io.weft.mr.shuffle;

import io.weft.common.ids.Endpoint;
import io.weft.common.ids.NodeId;
import io.weft.mr.ids.TaskAttemptId;

/** Where a finished map attempt left its output. */
record MapOutputLocation(TaskAttemptId attempt, NodeId node, Endpoint shuffleService) {
  int mapIndex() {
    return attempt.task().index();
  }
}
