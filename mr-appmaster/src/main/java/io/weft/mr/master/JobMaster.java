package io.weft.mr.master;

import io.weft.common.cluster.ClusterDirectory;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.AttemptId;
import io.weft.common.loop.DaemonThreads;
import io.weft.common.loop.EventLoop;
import io.weft.common.loop.ThreadEventLoop;
import io.weft.common.loop.ThreadFailures;
import io.weft.common.rpc.NetworkThreads;
import io.weft.mr.history.JobFolder;
import io.weft.mr.ids.HadoopIds;
import io.weft.mr.job.JobFiles;
import io.weft.mr.job.LocalJob;
import io.weft.mr.master.commit.ClaimFiles;
import io.weft.mr.master.commit.ClaimedOutput;
import io.weft.mr.master.commit.CommitClaims;
import io.weft.mr.master.commit.HadoopCommitter;
import io.weft.mr.master.commit.RecoveredState;
import io.weft.mr.master.job.Job;
import io.weft.mr.master.job.JobEnvironment;
import io.weft.mr.master.job.JobEventLog;
import io.weft.mr.master.job.JobOutput;
import io.weft.mr.master.job.JobPlan;
import io.weft.mr.reuse.JobClasses;
import io.weft.proto.ContainerExit;
import io.weft.proto.FinalStatus;
import io.weft.proto.Grant;
import io.weft.proto.LocalResource;
import io.weft.proto.MasterBootstrap;
import io.weft.proto.RefusedAsk;
import io.weft.proto.RegisterMasterRequest;
import io.weft.proto.mr.JournalRecord.MasterStarted;
import io.weft.sdk.journal.JournalWriter;
import io.weft.sdk.master.ContainerIndexWriter;
import io.weft.sdk.master.MasterContext;
import io.weft.sdk.master.MasterListener;
import io.weft.sdk.master.MasterSession;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.slf4j.LoggerFactory;

/**
 * The ApplicationMaster of a MapReduce job: the process that connects a {@link Job} to the world.
 */
public final class JobMaster {
  private static final int MAX_WAITING_CALLS = 10_000;

  /** For the shutdown hooks of the job's committer, which may never return. */
  private static final long EXIT_GRACE_SECONDS = 30;

  private record Network(MasterServer server, MasterSession cluster) {}

  private final MasterContext context = MasterContext.current();
  private final EventLoop loop = new ThreadEventLoop("job", MAX_WAITING_CALLS, JobMaster::crash);
  private final CompletableFuture<Job> started = new CompletableFuture<>();
  private final JobServicePolicy policy = new JobServicePolicy();

  private JobMaster() {}

  public static void main(String[] arguments) {
    ThreadFailures.haltOnAny();
    try {
      new JobMaster().run();
    } catch (IOException | RuntimeException | Error fault) {
      crash(fault);
    }
    NetworkThreads.prepareForExit();
    CompletableFuture.delayedExecutor(EXIT_GRACE_SECONDS, TimeUnit.SECONDS, Runnable::run)
        .execute(() -> Runtime.getRuntime().halt(0));
    System.exit(0);
  }

  private void run() throws IOException {
    // gRPC and Hadoop are each slow to start, and need nothing of each other.
    CompletableFuture<Network> network =
        CompletableFuture.supplyAsync(
            this::connect, work -> DaemonThreads.named("connect").newThread(work).start());
    LocalJob localJob = LocalJob.load();
    JobConf configuration = localJob.newConfiguration();
    Path staging =
        new Path(
            clusterDirectory().staging(context.bootstrap().getUser()),
            HadoopIds.of(context.attempt().application()).toString());

    try {
      start(localJob, configuration, staging, network).over().join();
    } catch (WeftException mistake) {
      MasterSession cluster = network.join().cluster();
      FailureReport report = new FailureReport();
      loop.execute(
          () -> {
            cluster.register(RegisterMasterRequest.getDefaultInstance(), report);
            cluster.finish(
                FinalStatus.FINAL_FAILED, mistake.getMessage(), () -> report.over.complete(null));
          });
      report.over.join();
    }

    // Only now, since a further attempt would be launched from these files.
    staging.getFileSystem(configuration).delete(staging, true);
    network.join().server().close();
  }

  private Network connect() {
    MasterSession cluster = context.connect(loop);
    return new Network(new MasterServer(context, loop, started::join, policy), cluster);
  }

  private Job start(
      LocalJob localJob, JobConf configuration, Path staging, CompletableFuture<Network> network)
      throws IOException {
    policy.load(configuration);
    AttemptId self = context.attempt();
    JobPlanner planner =
        new JobPlanner(
            configuration,
            new JobClasses(localJob.classLoader(), localJob.ownEntries()),
            context.bootstrap().getSizing());
    JobPlan plan =
        planner.plan(
            JobPlanner.readSplits(
                new Path(localJob.folder().toUri()), context.container().node().host()),
            ownContainer());
    List<LocalResource> files = JobFiles.resources(configuration, staging);

    JobFolder folder =
        JobFolder.of(
            clusterDirectory(), context.bootstrap().getUser(), self.application(), configuration);
    CommitClaims claims = new ClaimFiles(folder.files(), folder.path(), self.number());
    RecoveredState inherited =
        RecoveredState.takeOver(self.number(), claims, folder::recoverHistory);
    JournalWriter journal = folder.startJournal(self.number());
    WorkerLogNames names =
        new WorkerLogNames(
            context.container().id(), ContainerIndexWriter.open(context.container()));
    JobEventLog log =
        new JobEventLog(loop, inherited.history(), names.andThen(journal::append), journal::finish);
    log.masterStarted(describe(plan, configuration));
    planner.reuseHazard().filter(unused -> self.number() == 1).ifPresent(log::ownJvmsNeeded);
    JobOutput output =
        new ClaimedOutput(
            self.number(),
            inherited,
            claims,
            new HadoopCommitter(localJob.newConfiguration(), self, folder, inherited.hasBegun()),
            committerThread(localJob));

    MasterServer server = network.join().server();
    log.onChange(server::historyChanged);
    WorkerLauncher launcher =
        new WorkerLauncher(localJob, planner, files, server, context.container());
    Job job =
        new Job(plan, new JobEnvironment(loop, network.join().cluster(), launcher, output, log));
    started.complete(job);
    loop.execute(() -> job.start(server.registration()));
    return job;
  }

  private ClusterDirectory clusterDirectory() {
    return ClusterDirectory.of(context.bootstrap().getClusterDir());
  }

  private Grant ownContainer() {
    return Grant.newBuilder()
        .setContainer(context.container().id().toProto())
        .setNode(context.bootstrap().getNode())
        .setResources(context.bootstrap().getResources())
        .build();
  }

  private MasterStarted describe(JobPlan plan, JobConf configuration) {
    MasterBootstrap bootstrap = context.bootstrap();
    return MasterStarted.newBuilder()
        .setMaster(bootstrap.getAttempt())
        .setName(configuration.get(MRJobConfig.JOB_NAME, "N/A"))
        .setUser(bootstrap.getUser())
        .setQueue(bootstrap.getQueue())
        .setSubmittedAtMs(bootstrap.getSubmittedAtMs())
        .setMaps(plan.splits().size())
        .setReduces(plan.reducers())
        .build();
  }

  private static Executor committerThread(LocalJob job) {
    return Executors.newSingleThreadExecutor(
        work -> {
          Thread thread = DaemonThreads.named("committer").newThread(work);
          thread.setContextClassLoader(job.classLoader());
          return thread;
        });
  }

  /** The end of stderr becomes the attempt's diagnostics, and the next attempt takes over. */
  private static void crash(Throwable fault) {
    Throwable cause = fault instanceof CompletionException ? fault.getCause() : fault;
    try {
      if (cause instanceof WeftException || cause instanceof JobOutput.ReplacedException) {
        LoggerFactory.getLogger(JobMaster.class).error(cause.getMessage());
      } else {
        LoggerFactory.getLogger(JobMaster.class).error("The master cannot go on", cause);
      }
    } finally {
      Runtime.getRuntime().halt(ThreadFailures.exitCodeFor(fault));
    }
  }

  /** For a job that cannot even be planned, since a further master would fare no better. */
  private static final class FailureReport implements MasterListener {
    private final CompletableFuture<Void> over = new CompletableFuture<>();

    @Override
    public void granted(Grant grant) {}

    @Override
    public void exited(ContainerExit exit) {}

    @Override
    public void refused(RefusedAsk refusal) {}

    @Override
    public void attemptOver(String reason) {
      over.completeExceptionally(new JobOutput.ReplacedException(reason));
    }
  }
}
