package io.weft.sdk.client;

import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;

/** Names one of a container's logs, such as its "stdout". */
public record LogName(NodeId node, ContainerId container, String file) {
  public static final String STDOUT = "stdout";
  public static final String STDERR = "stderr";
}
