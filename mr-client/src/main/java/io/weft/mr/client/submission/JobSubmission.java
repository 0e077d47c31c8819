package io.weft.mr.client.submission;

import com.google.protobuf.ByteString;
import io.weft.common.delegation.CredentialsFormat;
import io.weft.common.delegation.DelegationTokens;
import io.weft.common.delegation.YarnDelegationTokens;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.security.SecretRedaction;
import io.weft.mr.history.JobHistory;
import io.weft.mr.job.JobDefaults;
import io.weft.mr.job.JobFiles;
import io.weft.mr.records.AesCtrCipher;
import io.weft.mr.shuffle.ShuffleSecret;
import io.weft.mr.worker.WorkerLaunch;
import io.weft.mr.worker.WorkerProfile;
import io.weft.mr.worker.WorkerSizes;
import io.weft.proto.ClusterReport;
import io.weft.proto.LaunchSpec;
import io.weft.proto.Submission;
import io.weft.proto.mr.TaskKind;
import io.weft.sdk.files.LocalResources;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.ConfigRedactor;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.JobSubmissionFiles;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.security.Credentials;

/**
 * A job that Hadoop's client has staged, as an application for the ResourceManager.
 *
 * @param stagingFolder the job's own, fully qualified
 */
public record JobSubmission(Configuration job, Path stagingFolder, Credentials credentials) {
  public static final String APPLICATION_TYPE = "MAPREDUCE";

  /** Named in text so that a client loads none of the master's classes. */
  private static final String MASTER_CLASS = "io.weft.mr.master.JobMaster";

  public Submission toProto(ApplicationId id, ClusterReport cluster) throws IOException {
    requireFewEnough(MRJobConfig.NUM_MAPS, "maps");
    requireFewEnough(MRJobConfig.NUM_REDUCES, "reducers");
    WorkerProfile master =
        WorkerProfile.ofMaster(job, masterMemoryMb(cluster.getMaximumAllocation().getMemoryMb()));
    return tokens(cluster)
        .setId(id.toProto())
        .setName(job.get(MRJobConfig.JOB_NAME, "N/A"))
        .setType(APPLICATION_TYPE)
        .addAllTags(job.getTrimmedStringCollection(MRJobConfig.JOB_TAGS))
        .setQueue(
            JobDefaults.isChosen(job, MRJobConfig.QUEUE_NAME)
                ? job.getTrimmed(MRJobConfig.QUEUE_NAME)
                : "")
        .setPriority(JobPriorities.parse(job.get(MRJobConfig.PRIORITY, "0")))
        .setMaxAttempts(job.getInt(MRJobConfig.MR_AM_MAX_ATTEMPTS, 0))
        .setLabel(
            job.getTrimmed(
                MRJobConfig.AM_NODE_LABEL_EXP, job.getTrimmed(MRJobConfig.JOB_NODE_LABEL_EXP, "")))
        .setReplaceSilentMaster(true)
        .setViewAcl(job.get(MRJobConfig.JOB_ACL_VIEW_JOB, ""))
        .setModifyAcl(job.get(MRJobConfig.JOB_ACL_MODIFY_JOB, ""))
        .setMasterResources(master.resources(job, MRJobConfig.MR_AM_RESOURCE_PREFIX).toProto())
        .setMasterMemory(WorkerProfile.memorySettingsOfMaster(job))
        .setMaster(masterLaunch(master))
        .setSizing(WorkerSizes.describe(job))
        .setWorkersUseImages(tasksUseImages())
        // For every job, since the files on its master's node may insist on encryption.
        .setMasterSecret(ByteString.copyFrom(AesCtrCipher.newKey().getEncoded()))
        .build();
  }

  /** A copy for the history, which outlasts the need for secrets. Empty if the job has none. */
  public Optional<Configuration> redactedJob() {
    Collection<String> listed =
        job.getTrimmedStringCollection(MRJobConfig.MR_JOB_REDACTED_PROPERTIES);
    ConfigRedactor sensitive = new ConfigRedactor(job);
    Map<String, String> hidden = new HashMap<>();
    for (Map.Entry<String, String> entry : job) {
      String name = entry.getKey();
      String value = entry.getValue();
      if (JobDefaults.isChosen(job, name)) {
        boolean marked = listed.contains(name) || !sensitive.redact(name, value).equals(value);
        String shown = marked ? SecretRedaction.HIDDEN : SecretRedaction.hide(name, value);
        if (!shown.equals(value)) {
          hidden.put(name, shown);
        }
      }
    }
    if (hidden.isEmpty()) {
      return Optional.empty();
    }
    Configuration copy = new Configuration(job);
    hidden.forEach(copy::set);
    return Optional.of(copy);
  }

  private Submission.Builder tokens(ClusterReport cluster) throws IOException {
    boolean cancels = job.getBoolean(MRJobConfig.JOB_CANCEL_DELEGATION_TOKEN, true);
    Submission.Builder submission =
        Submission.newBuilder()
            .addAllIssuedTokens(YarnDelegationTokens.idsIn(credentials))
            .setKeepTokens(!cancels);
    if (cluster.getTokenRenewer().isEmpty()) {
      return submission;
    }
    if (cancels) {
      SpentTokens.replaceAndSpend(credentials, cluster, job);
    }
    String sent = job.getTrimmed(MRJobConfig.MR_JOB_SEND_TOKEN_CONF, "");
    return submission
        .addAllTokens(DelegationTokens.allIn(credentials))
        .putAllTokenSettings(sent.isEmpty() ? Map.of() : job.getValByRegex(sent));
  }

  /** Both kinds are read, so that a mistake in either is refused before the job starts. */
  private boolean tasksUseImages() {
    boolean maps = WorkerProfile.of(job, TaskKind.MAP).image().isPresent();
    boolean reducers = WorkerProfile.of(job, TaskKind.REDUCE).image().isPresent();
    return maps || reducers;
  }

  private void requireFewEnough(String key, String tasks) {
    int count = job.getInt(key, 0);
    if (count < 0 || count > JobHistory.MAX_TASKS) {
      throw WeftException.invalidRequest(
          "The job has %d %s, but must have from 0 to %d."
              .formatted(count, tasks, JobHistory.MAX_TASKS));
    }
  }

  /** Hadoop's default gives way on a cluster whose containers are all smaller. */
  private long masterMemoryMb(long largestMb) {
    long typedMb = WorkerProfile.requestedMb(job, MRJobConfig.MR_AM_PREFIX);
    if (typedMb > 0) {
      return typedMb;
    }
    long memoryMb = job.getLong(MRJobConfig.MR_AM_VMEM_MB, MRJobConfig.DEFAULT_MR_AM_VMEM_MB);
    boolean isFixed = JobDefaults.isChosen(job, MRJobConfig.MR_AM_VMEM_MB) || largestMb <= 0;
    return isFixed ? memoryMb : Math.min(memoryMb, largestMb);
  }

  private LaunchSpec masterLaunch(WorkerProfile profile) throws IOException {
    Path splitIndex = JobSubmissionFiles.getJobSplitMetaFile(stagingFolder);
    // Made here, so that every attempt of the master has the same one.
    ByteString shuffleSecret = ShuffleSecret.generate().bytes();
    LaunchSpec.Builder launch = LaunchSpec.newBuilder();
    profile.image().ifPresent(launch::setImage);
    return launch
        .setShell(WorkerLaunch.command(job, profile, MASTER_CLASS))
        .addAllResources(JobFiles.resources(job, stagingFolder))
        .addResources(
            LocalResources.describe(
                splitIndex.getFileSystem(job).getFileStatus(splitIndex), splitIndex.getName()))
        .putSecrets(JobFiles.CREDENTIALS_SECRET, CredentialsFormat.write(credentials))
        .setCredentialsSecret(JobFiles.CREDENTIALS_SECRET)
        .putSecrets(ShuffleSecret.SERVICE_NAME, shuffleSecret)
        .putServiceData(ShuffleSecret.SERVICE_NAME, shuffleSecret)
        .build();
  }
}
