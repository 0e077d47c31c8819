package io.weft.nm.frontend;

import io.weft.common.config.Settings;
import io.weft.nm.auxiliary.ServiceDefinition;
import java.io.Closeable;
import java.util.List;
import java.util.Optional;

/** A server in the NodeManager's process besides gRPC's, whose port is in the node's address. */
public interface NodeFrontEnd {
  /** A port, its name in the node's address, and what closes it. */
  record Listener(String name, int port, Closeable server) {}

  /** The auxiliary services that the node is to run for this front end's applications. */
  default List<ServiceDefinition> services(Settings settings) {
    return List.of();
  }

  /** Takes its port, before the node registers. Empty if it is switched off. */
  Optional<Listener> start(NodeFrontEndContext node);
}
