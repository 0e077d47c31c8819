package io.weft.cli.local;

import com.google.common.base.Suppliers;
import io.weft.cli.frame.SettingOptions;
import io.weft.common.cluster.ClusterAccess;
import io.weft.common.reports.ApplicationJson;
import io.weft.common.reports.WebLinks;
import io.weft.proto.ClusterReport;
import io.weft.sdk.client.WeftClient;
import java.util.function.Supplier;

/**
 * A command's connection to the cluster, with what its views need. That is fetched on first use.
 */
public final class ClusterSession implements AutoCloseable {
  private final ClusterAccess access;
  private final WeftClient client;
  private final ShortIds ids;
  private final Supplier<ClusterReport> cluster;
  private final Supplier<ApplicationJson> json;

  private ClusterSession(ClusterAccess access, WeftClient client) {
    this.access = access;
    this.client = client;
    this.ids = ShortIds.of(client);
    this.cluster = Suppliers.memoize(client::cluster);
    this.json = Suppliers.memoize(() -> new ApplicationJson(cluster(), client.queues()));
  }

  public static ClusterSession open(SettingOptions overrides) {
    ClusterAccess access = ClusterChooser.existing(overrides.settings());
    return new ClusterSession(access, WeftClient.connect(access));
  }

  /** The same connection, with nothing remembered. */
  public ClusterSession afresh() {
    return new ClusterSession(access, client);
  }

  public ClusterAccess access() {
    return access;
  }

  public WeftClient client() {
    return client;
  }

  public ShortIds ids() {
    return ids;
  }

  public ClusterReport cluster() {
    return cluster.get();
  }

  public WebLinks links() {
    return WebLinks.of(cluster());
  }

  public ApplicationJson json() {
    return json.get();
  }

  @Override
  public void close() {
    client.close();
  }
}
