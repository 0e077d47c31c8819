package io.weft.nm.web;

import io.weft.common.config.Key;
import io.weft.common.ids.Endpoint;
import java.util.Optional;

/** Where a node serves its metrics, health and REST API, and to whom. */
public final class NodeWebKeys {
  private static final int HTTP_PORT = 8042;

  public static final Key<Optional<Endpoint>> ADDRESS =
      Key.optional(
          "yarn.nodemanager.webapp.address",
          "a free port, kept across restarts",
          Key.endpoint(HTTP_PORT),
          "Its port is where the NodeManager serves /metrics, /healthz, /readyz and /ws/v1/node, on"
              + " the host of its own address: with TLS, unless that is loopback.");

  public static final Key<Boolean> OPEN_READS =
      Key.flag(
          "weft.nodemanager.webapp.open-reads",
          false,
          "Lets anyone who can reach the port read the NodeManager's metrics, info and list of"
              + " auxiliary services without a token. Applications, containers and logs always take one.");

  private NodeWebKeys() {}
}
