package io.weft.mr.client;

import com.google.common.base.Suppliers;
import io.weft.common.delegation.YarnDelegationTokens;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.NodeId;
import io.weft.common.web.WebPaths;
import io.weft.mr.client.submission.JobPriorities;
import io.weft.mr.client.submission.JobSubmission;
import io.weft.mr.client.submission.MissingFeatures;
import io.weft.mr.client.submission.ShippedFiles;
import io.weft.mr.counters.CounterTotals;
import io.weft.mr.history.JobHistory;
import io.weft.mr.ids.HadoopIds;
import io.weft.mr.job.JobDefaults;
import io.weft.mr.records.EngineKeys;
import io.weft.proto.ErrorCode;
import io.weft.proto.NodeState;
import io.weft.proto.mr.AttemptReport;
import io.weft.proto.mr.JobSummary;
import io.weft.sdk.client.WeftClient;
import io.weft.sdk.files.StagingFolder;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.ipc.ProtocolSignature;
import org.apache.hadoop.mapreduce.Cluster.JobTrackerStatus;
import org.apache.hadoop.mapreduce.ClusterMetrics;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.QueueAclsInfo;
import org.apache.hadoop.mapreduce.QueueInfo;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskCompletionEvent;
import org.apache.hadoop.mapreduce.TaskReport;
import org.apache.hadoop.mapreduce.TaskTrackerInfo;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.mapreduce.security.token.delegation.DelegationTokenIdentifier;
import org.apache.hadoop.mapreduce.v2.LogParams;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.authorize.AccessControlList;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.jspecify.annotations.Nullable;

/**
 * Answers Hadoop's client. That makes one of these for each job that it submits, from the very
 * configuration that it then writes as job.xml.
 */
final class WeftProtocol implements ClientProtocol {
  private interface Call<T> {
    T make() throws IOException, InterruptedException;
  }

  /**
   * Hadoop's client asks for the status in a loop, so a call waits for a change. It does not wait
   * long, since a driver may have other things to do.
   */
  private static final Duration STATUS_HOLD = Duration.ofMillis(100);

  private final Supplier<ClusterConnection> connection;
  private final Configuration configuration;
  private final JobListener listener;
  private final ShippedFiles shipped;
  private final Map<ApplicationId, JobFollower> followers = new ConcurrentHashMap<>();

  /**
   * Hadoop's client lowers this to one for an encrypted job, whose key Hadoop's own master would
   * take with it. Here every master gets the key.
   */
  private @Nullable String masterAttempts;

  WeftProtocol(
      Supplier<ClusterConnection> connection, Configuration configuration, JobListener listener) {
    this.connection = Suppliers.memoize(connection::get);
    this.configuration = configuration;
    this.listener = listener;
    this.shipped = new ShippedFiles(configuration);
  }

  /** The first call that only a submission makes, and made before anything is staged. */
  @Override
  public JobID getNewJobID() throws IOException, InterruptedException {
    return checked(
        () -> {
          JobDefaults.restoreFinalValues(configuration).forEach(listener::noticed);
          HadoopEngine.requireNotChosen(configuration);
          MissingFeatures.refuse(configuration).forEach(listener::noticed);
          masterAttempts =
              JobDefaults.get(configuration, EngineKeys.ENCRYPTION)
                  ? configuration.get(MRJobConfig.MR_AM_MAX_ATTEMPTS, "0")
                  : null;
          shipped.withhold(cluster().directory().root());
          return HadoopIds.of(ApplicationId.from(client().newApplication().getId()));
        });
  }

  /**
   * The only call between the making of the job's folder and the writing of job.xml. Its answer is
   * copied there, where nothing reads it: the ResourceManager decides on access.
   */
  @Override
  public AccessControlList getQueueAdmins(String queue) throws IOException {
    shipped.stage();
    if (masterAttempts != null) {
      configuration.set(MRJobConfig.MR_AM_MAX_ATTEMPTS, masterAttempts);
      listener.noticed(
          "On weft an encrypted job keeps all its attempts, whatever Hadoop's client says.");
    }
    return new AccessControlList(AccessControlList.WILDCARD_ACL_VALUE);
  }

  @Override
  public JobStatus submitJob(JobID job, String stagingFolder, Credentials credentials)
      throws IOException, InterruptedException {
    return checked(
        () -> {
          ApplicationId id = JobIds.of(job);
          JobSubmission staged =
              new JobSubmission(configuration, new Path(stagingFolder), credentials);
          JobFollower follower = jobs().submit(id, staged, listener);
          followers.put(id, follower);
          return status(follower.current(), follower);
        });
  }

  @Override
  public @Nullable JobStatus getJobStatus(JobID job) throws IOException, InterruptedException {
    Optional<JobFollower> follower = checked(() -> findFollower(JobIds.of(job)));
    return follower.isEmpty()
        ? null
        : checked(() -> status(follower.get().awaitChange(STATUS_HOLD), follower.get()));
  }

  @Override
  public JobStatus[] getAllJobs() throws IOException, InterruptedException {
    List<JobStatus> statuses = new ArrayList<>();
    for (JobSummary job : checked(() -> jobs().list())) {
      Path file =
          jobs()
              .folder(job.getUser(), ApplicationId.from(job.getApplication()))
              .configurationFile();
      statuses.add(HadoopReports.status(tracked(job), file.toString()));
    }
    return statuses.toArray(JobStatus[]::new);
  }

  @Override
  public Counters getJobCounters(JobID job) throws IOException, InterruptedException {
    return checked(
        () -> {
          JobFollower follower = follower(job);
          JobSummary summary = follower.current();
          return CounterTotals.toHadoop(
              JobHistory.isFinal(summary.getState())
                  ? summary.getCounters()
                  : follower.job().counters());
        });
  }

  @Override
  public TaskReport[] getTaskReports(JobID job, TaskType type)
      throws IOException, InterruptedException {
    if (type != TaskType.MAP && type != TaskType.REDUCE) {
      return new TaskReport[0];
    }
    return checked(
        () ->
            follower(job).job().tasks(JobIds.kind(type)).stream()
                .map(HadoopReports::task)
                .toArray(TaskReport[]::new));
  }

  @Override
  public TaskCompletionEvent[] getTaskCompletionEvents(JobID job, int from, int limit)
      throws IOException, InterruptedException {
    List<AttemptReport> attempts =
        checked(
            () -> {
              JobFollower follower = follower(job);
              int known = follower.current().getCompletions() - from;
              return follower.job().completions(from, Math.min(limit, known), false);
            });
    return IntStream.range(0, attempts.size())
        .mapToObj(i -> HadoopReports.completion(from + i, attempts.get(i)))
        .toArray(TaskCompletionEvent[]::new);
  }

  @Override
  public String[] getTaskDiagnostics(TaskAttemptID attempt)
      throws IOException, InterruptedException {
    String diagnostics =
        checked(
            () -> follower(attempt.getJobID()).job().attempt(JobIds.of(attempt)).getDiagnostics());
    return diagnostics.isEmpty() ? new String[0] : new String[] {diagnostics};
  }

  @Override
  public void killJob(JobID job) throws IOException, InterruptedException {
    JobFollower follower = checked(() -> follower(job));
    checked(() -> follower.job().kill());
    follower.awaitEnd();
  }

  @Override
  public boolean killTask(TaskAttemptID attempt, boolean fail)
      throws IOException, InterruptedException {
    return checked(() -> follower(attempt.getJobID()).job().killAttempt(JobIds.of(attempt), fail));
  }

  @Override
  public void setJobPriority(JobID job, String priority) throws IOException, InterruptedException {
    checked(() -> client().setPriority(JobIds.of(job), JobPriorities.parse(priority)));
  }

  @Override
  public LogParams getLogFileParams(JobID job, TaskAttemptID attempt) throws IOException {
    throw unsupported("Hadoop's reader of aggregated logs; use 'weft logs'");
  }

  /** Hadoop stages a job on the file system of this folder. */
  @Override
  public String getSystemDir() throws IOException, InterruptedException {
    return checked(() -> cluster().directory().root().toString());
  }

  @Override
  public String getStagingAreaDir() throws IOException, InterruptedException {
    return checked(() -> StagingFolder.prepareHome(configuration, cluster().report()).toString());
  }

  @Override
  public String getJobHistoryDir() throws IOException, InterruptedException {
    return checked(() -> cluster().directory().history(cluster().user()).toString());
  }

  @Override
  public String getFilesystemName() throws IOException {
    return FileSystem.get(configuration).getUri().toString();
  }

  @Override
  public ClusterMetrics getClusterMetrics() throws IOException, InterruptedException {
    return checked(
        () ->
            HadoopReports.metrics(
                client().cluster(), client().nodes(List.of()), jobs().list().size()));
  }

  @Override
  public TaskTrackerInfo[] getActiveTrackers() throws IOException, InterruptedException {
    return trackers(NodeState.NODE_RUNNING);
  }

  @Override
  public TaskTrackerInfo[] getBlacklistedTrackers() throws IOException, InterruptedException {
    return trackers(NodeState.NODE_UNHEALTHY);
  }

  private TaskTrackerInfo[] trackers(NodeState state) throws IOException, InterruptedException {
    return checked(
        () ->
            client().nodes(List.of(state)).stream()
                .map(node -> new TaskTrackerInfo(NodeId.from(node.getAddress().getId()).toString()))
                .toArray(TaskTrackerInfo[]::new));
  }

  @Override
  public JobTrackerStatus getJobTrackerStatus() {
    return JobTrackerStatus.RUNNING;
  }

  @Override
  public long getTaskTrackerExpiryInterval() {
    return 0;
  }

  @Override
  public QueueInfo[] getQueues() throws IOException, InterruptedException {
    return queues().allBelowRoot();
  }

  @Override
  public QueueInfo getQueue(String queue) throws IOException, InterruptedException {
    return checked(() -> queues().named(queue));
  }

  @Override
  public QueueInfo[] getRootQueues() throws IOException, InterruptedException {
    return getChildQueues("root");
  }

  @Override
  public QueueInfo[] getChildQueues(String queue) throws IOException, InterruptedException {
    return getQueue(queue).getQueueChildren().toArray(QueueInfo[]::new);
  }

  private HadoopQueues queues() throws IOException, InterruptedException {
    return new HadoopQueues(checked(() -> client().queues()), List.of(getAllJobs()));
  }

  @Override
  public QueueAclsInfo[] getQueueAclsForCurrentUser() throws IOException {
    throw unsupported("listing a user's rights to queues");
  }

  /** As on YARN, it is the ResourceManager's, whatever its type says. */
  @Override
  public Token<DelegationTokenIdentifier> getDelegationToken(Text renewer)
      throws IOException, InterruptedException {
    return checked(
        () ->
            YarnDelegationTokens.toHadoop(
                client().delegationToken(YarnDelegationTokens.renewerNamed(renewer.toString())),
                ClientRMProxy.getRMDelegationTokenService(configuration)));
  }

  @Override
  public long renewDelegationToken(Token<DelegationTokenIdentifier> token)
      throws IOException, InterruptedException {
    return checked(() -> client().renew(YarnDelegationTokens.require(token)));
  }

  @Override
  public void cancelDelegationToken(Token<DelegationTokenIdentifier> token)
      throws IOException, InterruptedException {
    checked(
        () -> {
          client().cancel(YarnDelegationTokens.require(token));
          return token;
        });
  }

  @Override
  public long getProtocolVersion(String protocol, long clientVersion) {
    return versionID;
  }

  @Override
  public ProtocolSignature getProtocolSignature(String protocol, long version, int methodsHash) {
    return new ProtocolSignature(versionID, null);
  }

  /** Hadoop's callers expect any failure to be an {@link IOException}. */
  private static <T> T checked(Call<T> call) throws IOException, InterruptedException {
    try {
      return call.make();
    } catch (WeftException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  private static IOException unsupported(String feature) {
    String message = "weft does not support " + feature + ".";
    return new IOException(message, new WeftException(ErrorCode.NOT_SUPPORTED, message));
  }

  private ClusterJobs jobs() {
    return new ClusterJobs(connection.get(), configuration);
  }

  private ClusterConnection cluster() {
    return connection.get();
  }

  private WeftClient client() {
    return connection.get().client();
  }

  private JobFollower follower(JobID job) throws IOException {
    ApplicationId id = JobIds.of(job);
    return findFollower(id).orElseThrow(() -> ClusterJobs.notFound(id));
  }

  private synchronized Optional<JobFollower> findFollower(ApplicationId id) throws IOException {
    if (!followers.containsKey(id)) {
      jobs()
          .find(id)
          .ifPresent(
              job ->
                  followers.put(
                      id,
                      JobFollower.start(
                          client(), job, job.summary(), new JobListener() {}, () -> {})));
    }
    return Optional.ofNullable(followers.get(id));
  }

  private JobStatus status(JobSummary summary, JobFollower follower) {
    return HadoopReports.status(tracked(summary), follower.job().configurationFile().toString());
  }

  /** As on YARN, the tracking URL is the ResourceManager's. An embedded cluster serves none. */
  private JobSummary tracked(JobSummary job) {
    String web = cluster().report().getWebUrl();
    String path = WebPaths.proxy(ApplicationId.from(job.getApplication()));
    return web.isEmpty() ? job : job.toBuilder().setTrackingUrl(web + path).build();
  }
}
