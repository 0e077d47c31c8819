package io.weft.mr.client;

import io.weft.common.cluster.ClusterAccess;
import io.weft.common.cluster.ClusterFinder;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import io.weft.common.config.SettingsFiles;
import io.weft.common.ids.ApplicationId;
import io.weft.common.rpc.OnBehalfOf;
import io.weft.mr.job.JobDefaults;
import io.weft.proto.mr.JobSummary;
import io.weft.sdk.client.DelegatedAccess;
import io.weft.sdk.client.WeftClient;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.YarnClientProtocolProvider;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.counters.Limits;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How Hadoop's client finds weft. It connects to nothing, because Hadoop would hide the reason for
 * a failure here; the protocol's first call does.
 */
public final class WeftProtocolProvider extends ClientProtocolProvider {
  /** Unlike {@code yarn}, it selects weft wherever weft comes on the class path. */
  public static final String FRAMEWORK_NAME = "weft";

  /** A way to a cluster, and the user for whom a gateway takes it, or empty. */
  private record Route(ClusterAccess access, String onBehalfOf) {}

  /** Shared and never closed, since Hadoop makes a client for each job and seldom closes one. */
  private static final Map<Route, ClusterConnection> CONNECTIONS = new ConcurrentHashMap<>();

  @Override
  public @Nullable ClientProtocol create(Configuration job) throws IOException {
    Optional<MapReduceOnWeft.Installed> installed = MapReduceOnWeft.installed();
    String framework =
        JobDefaults.isChosen(job, MRConfig.FRAMEWORK_NAME)
            ? job.getTrimmed(MRConfig.FRAMEWORK_NAME)
            : MRConfig.YARN_FRAMEWORK_NAME;
    if (!FRAMEWORK_NAME.equalsIgnoreCase(framework)) {
      // Pig's and Hive's local modes ask for local, and have their files on the driver's disk.
      boolean isOurs =
          installed.isPresent()
              ? !framework.equals(MRConfig.LOCAL_FRAMEWORK_NAME)
              : framework.equals(MRConfig.YARN_FRAMEWORK_NAME);
      if (!isOurs) {
        return null;
      }
      job.set(MRConfig.FRAMEWORK_NAME, MRConfig.YARN_FRAMEWORK_NAME);
    }
    Optional<ClientProtocol> hadoops = HadoopEngine.ifChosen(job);
    if (hadoops.isPresent()) {
      return hadoops.get();
    }
    JobDefaults.apply(job);
    // Otherwise a job that raises its limits on counters would run, and then fail to print them.
    Limits.init(job);
    if (installed.isEmpty()) {
      UserGroupInformation user = UserGroupInformation.getCurrentUser();
      return new WeftProtocol(() -> connectionFor(job, user), job, new LoggingListener());
    }
    // The listener shows failed attempts, and sooner than Hadoop's client would.
    JobDefaults.offer(job, Job.OUTPUT_FILTER, Job.TaskStatusFilter.NONE.name());
    return new WeftProtocol(installed.get().connection(), job, installed.get().listener());
  }

  /** The address is a JobTracker's, which YARN ignores too. */
  @Override
  public @Nullable ClientProtocol create(InetSocketAddress address, Configuration job)
      throws IOException {
    return create(job);
  }

  @Override
  public void close(ClientProtocol protocol) throws IOException {
    if (!(protocol instanceof WeftProtocol)) {
      new YarnClientProtocolProvider().close(protocol);
    }
  }

  private static ClusterConnection connectionFor(Configuration job, UserGroupInformation user) {
    // The files of `weft env` name the user's own folder, since their addresses are the bridge's.
    String folder = job.get(SettingsFiles.FOLDER_PROPERTY, "");
    Settings own =
        folder.isEmpty() ? SettingsFiles.current() : SettingsFiles.readFolder(Path.of(folder));
    String keys = folder.isEmpty() ? "^(yarn\\.resourcemanager|weft)\\." : "^weft\\.";
    Map<String, String> chosen = new HashMap<>();
    for (String key : job.getValByRegex(keys).keySet()) {
      if (JobDefaults.isChosen(job, key)) {
        chosen.put(key, job.get(key));
      }
    }
    Settings settings = own.with(chosen);
    // As Hadoop's clients do, it prefers a token, and else acts for the user of a doAs.
    Route route =
        DelegatedAccess.from(user.getCredentials(), settings)
            .map(access -> new Route(access, ""))
            .orElseGet(
                () ->
                    new Route(
                        new ClusterFinder(WeftHome.current()).requireAsUser(settings),
                        user.getRealUser() == null
                            ? OnBehalfOf.fromEnvironment()
                            : user.getShortUserName()));
    return CONNECTIONS.computeIfAbsent(
        route,
        unused ->
            ClusterConnection.open(WeftClient.connectFor(route.onBehalfOf(), route.access())));
  }

  /** For a driver outside weft's command line: logs what Hadoop's client would not. */
  private static final class LoggingListener implements JobListener {
    private static final Logger LOG = LoggerFactory.getLogger(LoggingListener.class);

    @Override
    public void submitted(JobSummary job) {
      LOG.info("Submitted application {}", ApplicationId.from(job.getApplication()));
    }

    @Override
    public void noticed(String notice) {
      LOG.warn("{}", notice);
    }
  }
}
