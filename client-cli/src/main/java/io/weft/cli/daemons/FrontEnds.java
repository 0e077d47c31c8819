package io.weft.cli.daemons;

import io.weft.bridge.nm.NodeBridge;
import io.weft.bridge.rm.ResourceManagerBridge;
import io.weft.nm.frontend.NodeFrontEnd;
import io.weft.nm.web.NodeWeb;
import io.weft.rm.service.FrontEnd;
import io.weft.rm.web.WebFrontEnd;
import java.util.List;

/** What the daemons serve besides gRPC. The cluster that is made for one job has none. */
public final class FrontEnds {
  private FrontEnds() {}

  /** A ResourceManager's, in the order in which they start. */
  public static List<FrontEnd> all() {
    return List.of(new WebFrontEnd(), new ResourceManagerBridge());
  }

  public static List<NodeFrontEnd> ofNode() {
    return List.of(new NodeWeb(), new NodeBridge());
  }
}
