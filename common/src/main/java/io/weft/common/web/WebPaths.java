package io.weft.common.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import java.net.URLEncoder;
import java.util.Map;
import java.util.stream.Collectors;

/** Where things are in the web UI. The paths are YARN's wherever it has such a page. */
public final class WebPaths {
  public static final String APPLICATIONS = "/cluster/apps";
  public static final String NODES = "/cluster/nodes";
  public static final String QUEUES = "/cluster/scheduler";
  public static final String USAGE = "/cluster/usage";

  private WebPaths() {}

  public static String application(ApplicationId id) {
    return "/cluster/app/" + id;
  }

  /** The application's own UI while it has one, and otherwise its page. YARN's tracking URL. */
  public static String proxy(ApplicationId id) {
    return "/proxy/" + id + "/";
  }

  public static String logs(ContainerId container) {
    return application(container.application()) + "/logs?container=" + container;
  }

  public static String log(ContainerId container, String file) {
    return logs(container) + "&file=" + encoded(file);
  }

  /** The log from the first line that ends with this text. */
  public static String logFrom(ContainerId container, String file, String text) {
    return log(container, file) + "&from=" + encoded(text);
  }

  public static String node(NodeId id) {
    return NODES + "/" + encoded(id.toString());
  }

  /** From the question mark on. It leaves out parameters that are empty. */
  public static String query(Map<String, String> parameters) {
    return parameters.entrySet().stream()
        .filter(entry -> !entry.getValue().isEmpty())
        .map(entry -> encoded(entry.getKey()) + "=" + encoded(entry.getValue()))
        .collect(Collectors.joining("&", "?", ""));
  }

  /** As one segment of a path, or one value in a query. */
  public static String encoded(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
