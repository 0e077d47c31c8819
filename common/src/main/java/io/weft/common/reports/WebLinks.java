package io.weft.common.reports;

import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.web.WebPaths;
import io.weft.proto.ClusterReport;

/**
 * Addresses in the web UI.
 *
 * @param webUrl empty if the ResourceManager serves no pages, and then so is every link
 */
public record WebLinks(String webUrl) {
  public static WebLinks of(ClusterReport cluster) {
    return new WebLinks(cluster.getWebUrl());
  }

  public String tracking(ApplicationId application) {
    return to(WebPaths.proxy(application));
  }

  public String logs(ContainerId container) {
    return to(WebPaths.logs(container));
  }

  /** Nodes serve TLS where the ResourceManager does. */
  public String node(String httpAddress) {
    String scheme = webUrl.startsWith("https:") ? "https://" : "http://";
    return httpAddress.isEmpty() ? "" : scheme + httpAddress;
  }

  public String to(String path) {
    return webUrl.isEmpty() ? "" : webUrl + path;
  }
}
