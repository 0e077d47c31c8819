package io.weft.system.simulation;

import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.ContainerId;
import io.weft.mr.ids.HadoopIds;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.mr.master.commit.ClaimedOutput;
import io.weft.mr.master.commit.CommitClaim;
import io.weft.mr.master.commit.RecoveredState;
import io.weft.mr.master.job.Job;
import io.weft.mr.master.job.JobEnvironment;
import io.weft.mr.master.job.JobEventLog;
import io.weft.mr.master.job.JobPlan;
import io.weft.mr.master.job.JobPlan.Split;
import io.weft.mr.master.job.JobPlan.TaskRules;
import io.weft.mr.master.job.WorkerLink;
import io.weft.mr.master.job.WorkerStarter;
import io.weft.mr.master.simulation.Script;
import io.weft.mr.master.simulation.SimulatedDisk;
import io.weft.proto.ApplicationReport;
import io.weft.proto.FinalStatus;
import io.weft.proto.LaunchSpec;
import io.weft.proto.MemorySettings;
import io.weft.proto.RegisterMasterRequest;
import io.weft.proto.Submission;
import io.weft.proto.mr.JournalRecord;
import io.weft.proto.mr.JournalRecord.MasterStarted;
import io.weft.proto.mr.RunState;
import io.weft.proto.mr.TaskKind;
import io.weft.proto.mr.WorkerMessage;
import io.weft.sdk.master.MasterSession;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** A job whose masters run the production {@link Job} and its commit protocol. */
final class MapReduceWorkload implements Workload {
  private static final int LARGE_MAPS = 11;

  /** In a job with so many maps, this one's first attempt runs out of heap. */
  private static final int GROWING_MAP = 3;

  private static final int SHORTEST_TASK_MS = 100;
  private static final int LONGEST_TASK_MS = 2_500;
  private static final int LONGEST_LARGE_TASK_MS = 20_000;
  private static final int LONGEST_WRITE_MS = 5;
  private static final int LONGEST_COMMIT_STEP_MS = 300;
  private static final TaskRules RULES =
      new TaskRules(
          TASK,
          TASK.memoryMb(),
          MemorySettings.newBuilder().setGrows(true).build(),
          "",
          Cluster.AMPLE_ATTEMPTS,
          0,
          Integer.MAX_VALUE,
          false);

  final SimulatedDisk disk = new SimulatedDisk();
  final int maps;
  final int reducers;

  private final Cluster cluster;
  private final World world;
  private final Map<Integer, Master> masters = new HashMap<>();
  private final Faults faults;
  private final boolean isLarge;
  private final List<SimulatedContainer> containers = new ArrayList<>();
  private int latestMaster;
  private boolean hasFoundNoRoom;

  record Master(SimulatedProcess process, Job job) {}

  MapReduceWorkload(Cluster cluster, Faults faults, boolean isLarge) {
    this.cluster = cluster;
    this.world = cluster.world;
    this.faults = faults;
    this.isLarge = isLarge;
    this.maps = isLarge ? LARGE_MAPS : world.between(1, 5);
    this.reducers = world.between(0, 2);
    disk.duringCommit =
        () -> {
          faults.duringACommit();
          requireRoom();
        };
  }

  @Override
  public Submission.Builder submission(ApplicationId id) {
    return Submission.newBuilder()
        .setReplaceSilentMaster(true)
        .setId(id.toProto())
        .setName("mapreduce")
        .setMasterResources(TASK.toProto())
        .setMaster(LaunchSpec.newBuilder().setShell("master"));
  }

  @Override
  public String toString() {
    return maps + " maps and " + reducers + " reducers";
  }

  /**
   * A task fails if the folder that it writes to is full, in the set of faults that allows for
   * that.
   */
  Script scriptFor(TaskAttemptId attempt, Machine machine) {
    boolean staysOnNode = attempt.task().isMap() && reducers > 0;
    boolean isFull = staysOnNode ? machine.disk.isFull : cluster.folder.isFull();
    int longestMs = isLarge && world.isStormy() ? LONGEST_LARGE_TASK_MS : LONGEST_TASK_MS;
    Script script = Script.taking(world.between(SHORTEST_TASK_MS, longestMs));
    if (attempt.task().isMap() && attempt.task().index() == GROWING_MAP && attempt.number() == 0) {
      return script.thenRunningOutOfHeap();
    }
    return isFull && cluster.faultSet == FaultSet.ANYTHING_FAILS ? script.thenThrowing() : script;
  }

  @Override
  public String stagingFolder(ApplicationId id) {
    return HadoopIds.of(id).toString();
  }

  @Override
  public void run(SimulatedContainer container) {
    int number = container.plan.id().attempt().number();
    containers.add(container);
    if (container.isMaster()) {
      cluster
          .folder
          .newThread(container.process, LONGEST_WRITE_MS)
          .execute(() -> runMaster(container, number));
    } else {
      new SimulatedWorker(cluster, this, masters.get(number), container).start();
    }
  }

  @Override
  public void checkResult(ApplicationReport report) {
    String diagnostics = ApplicationId.from(report.getId()) + ": " + report.getDiagnostics();
    // Hadoop's committer cannot repeat a commit.
    boolean wasCutShort = latestMaster > 1 && diagnostics.contains("was lost while it committed");
    if (report.getFinalStatus() == FinalStatus.FINAL_SUCCEEDED) {
      world.require(disk.successMarks == 1, Invariant.A_RESULT_MATCHES_THE_WORK_DONE, "no commit");
    } else if (!wasCutShort) {
      world.require(hasFoundNoRoom, Invariant.ALL_WORK_FINISHES, diagnostics);
      world.require(
          diagnostics.contains(ClusterFolder.NO_SPACE),
          Invariant.A_FAILED_JOB_NAMES_THE_CAUSE,
          diagnostics);
    }
    if (cluster.faultSet == FaultSet.DAEMONS_FAIL) {
      checkNothingWasLost(ApplicationId.from(report.getId()));
    }
  }

  private void checkNothingWasLost(ApplicationId id) {
    List<SimulatedContainer> preempted =
        containers.stream().filter(container -> container.isPreempted).toList();
    // A node that tries one paused ResourceManager after another can become suspect meanwhile.
    if (preempted.stream().anyMatch(SimulatedContainer::isMaster)
        || disk.records().stream().anyMatch(each -> each.getNotice().contains("fallen silent"))) {
      return;
    }
    for (JournalRecord record : disk.records()) {
      world.require(
          record.getAttemptFinished().getState() != RunState.RUN_FAILED
              || record.getAttemptFinished().getDiagnostics().contains("allow no larger container"),
          Invariant.PREEMPTION_AND_FULL_NODES_COST_NO_ATTEMPT,
          "a task of " + id + ": " + record.getAttemptFinished().getDiagnostics());
    }
    long attempts = disk.records().stream().filter(JournalRecord::hasAttemptStarted).count();
    world.require(
        masters.size() == 1
            && attempts <= maps + reducers + preempted.size() + (maps > GROWING_MAP ? 1 : 0),
        Invariant.A_FAILING_DAEMON_RERUNS_NOTHING,
        id);
  }

  private void requireRoom() {
    hasFoundNoRoom |= cluster.folder.isFull();
    cluster.folder.requireRoom();
  }

  private CommitClaim claim(String name, CommitClaim wanted) {
    requireRoom();
    return disk.claim(name, wanted);
  }

  private void runMaster(SimulatedContainer container, int number) {
    AttemptId self = container.plan.id().attempt();
    SimulatedProcess process = container.process;
    if (cluster.folder.isFull()) {
      world.note("Cannot begin its journal");
      container.exitWith(1);
      return;
    }
    RecoveredState inherited;
    try {
      inherited =
          RecoveredState.takeOver(number, disk, () -> disk.recoverHistory(self.application()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    latestMaster = Math.max(latestMaster, number);
    ClusterFolder.Journal file = cluster.folder.newJournal(process, LONGEST_WRITE_MS);
    Consumer<JournalRecord> journal =
        record -> {
          var unused = file.append(() -> disk.journal(number).add(record));
          if (record.hasCommitStarted()) {
            faults.asAMasterDecidesToCommit(container.machine);
          }
        };
    JobEventLog log =
        new JobEventLog(process, inherited.history(), journal, () -> file.append(() -> {}));
    log.masterStarted(
        MasterStarted.newBuilder()
            .setMaster(self.toProto())
            .setMaps(maps)
            .setReduces(reducers)
            .build());
    ClaimedOutput output =
        new ClaimedOutput(
            number,
            inherited,
            this::claim,
            disk.committer(number),
            committerThread(process, number));
    MasterSession session = SimulatedTransport.sessionOf(cluster, container);
    Job job = new Job(plan(self), new JobEnvironment(process, session, new Starter(), output, log));
    masters.put(number, new Master(process, job));
    var unused =
        job.over().whenComplete((done, failure) -> container.exitWith(failure == null ? 0 : 1));
    job.start(RegisterMasterRequest.getDefaultInstance());
  }

  private Executor committerThread(SimulatedProcess process, int master) {
    Executor thread = cluster.folder.newThread(process, LONGEST_COMMIT_STEP_MS);
    return step -> thread.execute(() -> runChecked(step, master));
  }

  private void runChecked(Runnable step, int master) {
    int commitsBefore = disk.successMarks;
    step.run();
    if (disk.successMarks > commitsBefore) {
      world.require(
          master == latestMaster, Invariant.A_REPLACED_MASTER_COMMITS_NOTHING, "master " + master);
      world.require(
          disk.output.size() == (reducers == 0 ? maps : reducers),
          Invariant.A_RESULT_MATCHES_THE_WORK_DONE,
          disk.output.values());
    }
    world.require(
        disk.successMarks + Math.min(1, disk.aborts) <= 1,
        Invariant.A_JOB_COMMITS_OR_ABORTS_ONCE,
        "master " + master);
  }

  private JobPlan plan(AttemptId master) {
    return new JobPlan(
        master,
        IntStream.range(0, maps).mapToObj(map -> new Split(map, 1 << 26, List.of())).toList(),
        reducers,
        RULES,
        RULES,
        JobPlan.Reuse.ANY_KIND,
        1f,
        /* endsWithReducers= */ false,
        /* encrypts= */ false,
        Duration.ofMinutes(1),
        Duration.ofMinutes(1),
        Duration.ofMinutes(1),
        Duration.ofSeconds(5),
        new JobPlan.Blacklisting(3, 33),
        Optional.empty());
  }

  private static final class Starter implements WorkerStarter {
    @Override
    public LaunchSpec launchSpec(ContainerId container, TaskKind kind) {
      return LaunchSpec.newBuilder().setShell("worker").build();
    }

    @Override
    public void startInsideMaster(BiConsumer<WorkerLink, WorkerMessage> master) {
      throw new AssertionError("The plan has no worker inside the master");
    }
  }
}
