package io.weft.nm.web;

import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** All that a node serves over HTTP, and to whom. Nothing here changes anything. */
public enum NodeRoute {
  HEALTH("/healthz", Access.ANYONE),
  READINESS("/readyz", Access.ANYONE),
  METRICS("/metrics", Access.READERS),
  /** Spark links to these. The ResourceManager's page checks who is asking. */
  LOG_PAGES("/node/containerlogs/<rest>", Access.ANYONE),
  ROOT("/ws/v1/node", Access.READERS),
  INFO("/ws/v1/node/info", Access.READERS),
  SERVICES("/ws/v1/node/auxiliaryservices", Access.READERS),
  APPLICATIONS("/ws/v1/node/apps", Access.USERS),
  APPLICATION("/ws/v1/node/apps/{application}", Access.USERS),
  CONTAINERS("/ws/v1/node/containers", Access.USERS),
  CONTAINER("/ws/v1/node/containers/{container}", Access.USERS),
  LOGS("/ws/v1/node/containers/{container}/logs", Access.USERS),
  LOG("/ws/v1/node/containers/{container}/logs/<file>", Access.USERS),
  LOG_BY_OLDER_PATH("/ws/v1/node/containerlogs/{container}/<file>", Access.USERS);

  enum Access {
    ANYONE,
    /**
     * Any user, or anyone where the operator has opened them. So they name no user or application.
     */
    READERS,
    /** A user, who sees containers and logs only of the applications that they may view. */
    USERS
  }

  static final String REST_ROOT = "/ws/v1/node";

  private final String path;
  private final Access access;
  private final Pattern pattern;

  NodeRoute(String path, Access access) {
    this.path = path;
    this.access = access;
    this.pattern =
        Pattern.compile(
            path.replaceAll("<(\\w+)>", "(?<$1>.+)").replaceAll("\\{(\\w+)}", "(?<$1>[^/]+)")
                + (path.startsWith(REST_ROOT) ? "/?" : ""));
  }

  static Optional<NodeRoute> of(String rawPath) {
    return Arrays.stream(values())
        .filter(route -> route.pattern.matcher(rawPath).matches())
        .findFirst();
  }

  /** In it, {@code {name}} is one segment, and {@code <name>} any number. */
  public String path() {
    return path;
  }

  Access access() {
    return access;
  }

  /** What stands in the place of that name, in a path of this route. */
  String part(String name, String rawPath) {
    Matcher parts = pattern.matcher(rawPath);
    return parts.matches() ? parts.group(name) : "";
  }
}
