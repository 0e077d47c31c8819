package io.weft.mr.client;

import io.weft.common.cluster.ClusterAccess;
import io.weft.common.cluster.ClusterDirectory;
import io.weft.proto.ClusterReport;
import io.weft.sdk.client.WeftClient;

/** A cluster that has answered, and what it then said of itself and of the caller. */
public record ClusterConnection(WeftClient client, ClusterReport report) implements AutoCloseable {
  public static ClusterConnection open(ClusterAccess access) {
    return open(WeftClient.connect(access));
  }

  /** Closes the client if the cluster does not answer it. */
  static ClusterConnection open(WeftClient client) {
    try {
      return new ClusterConnection(client, client.cluster());
    } catch (RuntimeException e) {
      client.close();
      throw e;
    }
  }

  String user() {
    return report.getUser();
  }

  ClusterDirectory directory() {
    return ClusterDirectory.of(report.getClusterDir());
  }

  @Override
  public void close() {
    client.close();
  }
}
