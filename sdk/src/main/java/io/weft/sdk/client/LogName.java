package io.weft.sdk.client;

import io.weft.common.containers.RolledLog;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;

/** Names one of a container's logs, such as its "stdout". */
public record LogName(NodeId node, ContainerId container, String file) {
  public static final String STDOUT = "stdout";
  public static final String STDERR = "stderr";

  /** With the file's name as its container gave it, which a rolled log no longer has. */
  public LogName plain() {
    return new LogName(node, container, RolledLog.plainName(file));
  }
}
