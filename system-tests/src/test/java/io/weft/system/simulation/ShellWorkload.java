package io.weft.system.simulation;

import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.NodeId;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ContainerIdProto;
import io.weft.proto.FinalStatus;
import io.weft.proto.Grant;
import io.weft.proto.LaunchSpec;
import io.weft.proto.RegisterMasterRequest;
import io.weft.proto.Submission;
import io.weft.proto.shell.JournalEntry;
import io.weft.proto.shell.ShellJob;
import io.weft.sdk.master.MasterSession;
import io.weft.shell.client.ShellSubmissions;
import io.weft.shell.journal.MemberJournal;
import io.weft.shell.master.ProgressFeed;
import io.weft.shell.master.ShellMaster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** A job of {@code weft run}, whose masters run the production {@link ShellMaster}. */
final class ShellWorkload implements Workload {
  private static final int LONGEST_COMMAND_MS = 6_000;
  private static final int LONG_COMMAND_MS = 2 * Cluster.EXPIRY_MS;
  private static final int LARGE_COUNT = 11;
  private static final int LONGEST_SYNC_MS = 30;
  private static final int FAILURE_CODE = 3;

  private final Cluster cluster;
  private final World world;
  private final Faults faults;
  private final boolean isLarge;
  private final ShellJob job;
  private final int firstMembersCode;
  private final Multiset<Integer> starts = TreeMultiset.create();
  private final Set<Integer> finishers = new TreeSet<>();
  private final Map<Integer, SimulatedContainer> latestRuns = new HashMap<>();
  private final Set<ContainerIdProto> journaled = new HashSet<>();
  private boolean wasFirstTerm;
  private List<JournalEntry> latestJournal = List.of();

  ShellWorkload(Cluster cluster, Faults faults, boolean isLarge) {
    this.faults = faults;
    this.isLarge = isLarge;
    this.cluster = cluster;
    this.world = cluster.world;
    boolean mayRerun = cluster.faultSet == FaultSet.ANYTHING_FAILS;
    boolean isGang = !isLarge && world.oneIn(3);
    this.firstMembersCode = !mayRerun && !isGang && world.oneIn(3) ? FAILURE_CODE : 0;
    this.job =
        ShellJob.newBuilder()
            .setCount(isLarge ? LARGE_COUNT : world.between(1, 5))
            .setResources(TASK.toProto())
            .setLaunch(LaunchSpec.newBuilder().setShell("member"))
            .setRetries(mayRerun ? Cluster.AMPLE_ATTEMPTS : 0)
            .setGang(isGang)
            .setDetached(true)
            .build();
  }

  @Override
  public Submission.Builder submission(ApplicationId id) {
    return ShellSubmissions.of(id, job).setMaxAttempts(Cluster.AMPLE_ATTEMPTS);
  }

  @Override
  public boolean isGang() {
    return job.getGang();
  }

  @Override
  public String toString() {
    return job.getCount() + (job.getGang() ? " commands as a gang" : " commands");
  }

  @Override
  public void run(SimulatedContainer container) {
    if (container.isMaster()) {
      runMaster(container);
    } else {
      runMember(container);
    }
  }

  @Override
  public void checkResult(ApplicationReport report) {
    if (job.getGang() && isExcusedGang(report)) {
      return;
    }
    String diagnostics = ApplicationId.from(report.getId()) + ": " + report.getDiagnostics();
    world.require(
        !diagnostics.contains("was preempted") && !diagnostics.contains(ClusterFolder.NO_SPACE),
        Invariant.PREEMPTION_AND_FULL_NODES_COST_NO_RETRY,
        diagnostics);
    world.require(
        finishers.size() == job.getCount(),
        job.getGang() ? Invariant.A_GANG_STARTS_WHOLE : Invariant.ALL_WORK_FINISHES,
        diagnostics);
    world.require(
        firstMembersCode == 0
            ? report.getFinalStatus() == FinalStatus.FINAL_SUCCEEDED
            : diagnostics.matches("(?s).*: 1 of .* member 0 exited with " + FAILURE_CODE + ".*"),
        Invariant.A_RESULT_MATCHES_THE_WORK_DONE,
        diagnostics);
  }

  /** A cluster's first leader cannot know that more nodes are coming. */
  private boolean isExcusedGang(ApplicationReport report) {
    return wasFirstTerm && report.getDiagnostics().contains("can never be met");
  }

  private void runMember(SimulatedContainer container) {
    int index = Integer.parseInt(container.plan.spec().getEnvironmentOrThrow("WEFT_INDEX"));
    world.require(
        journaled.contains(container.plan.id().toProto()),
        Invariant.NO_COMMAND_RUNS_BEFORE_IT_IS_IN_THE_JOURNAL,
        container);
    SimulatedContainer earlier = latestRuns.put(index, container);
    if (earlier == null || !earlier.isPreempted) {
      starts.add(index);
    }
    world.require(
        job.getGang() || starts.count(index) <= 1 + job.getRetries(),
        Invariant.NO_COMMAND_RUNS_AGAIN_UNASKED,
        container);
    world.require(
        earlier == null || !earlier.process.isAlive(),
        Invariant.NO_COMMAND_OVERLAPS_ITS_EARLIER_RUN,
        container);
    container.process.after(
        commandTime(),
        () -> {
          finishers.add(index);
          container.exitWith(index == 0 ? firstMembersCode : 0);
        });
  }

  /** Those of a large job would starve the other queues for longer than is allowed. */
  private Duration commandTime() {
    if (isLarge && world.isStormy()) {
      return Duration.ofMillis(world.between(LONG_COMMAND_MS * 3 / 4, LONG_COMMAND_MS));
    }
    return world.upToMs(world.oneIn(10) ? LONG_COMMAND_MS : LONGEST_COMMAND_MS);
  }

  private void runMaster(SimulatedContainer container) {
    wasFirstTerm = container.plan.id().epoch() == 1;
    SimulatedProcess process = container.process;
    MasterSession session = SimulatedTransport.sessionOf(cluster, container);
    ProgressFeed feed =
        new ProgressFeed(
            process,
            job.getDetached(),
            result ->
                session.finish(
                    result.getExitCode() == 0
                        ? FinalStatus.FINAL_SUCCEEDED
                        : FinalStatus.FINAL_FAILED,
                    result.getSummary(),
                    () -> container.exitWith(0)));
    List<JournalEntry> durable = new ArrayList<>(latestJournal);
    latestJournal = durable;
    ClusterFolder.Journal file = cluster.folder.newJournal(process, LONGEST_SYNC_MS);
    MemberJournal journal = entry -> file.append(() -> record(entry, durable));
    ShellMaster master =
        new ShellMaster(
            job, process, session, feed, journal, entry -> {}, over -> container.exitWith(1));
    durable.forEach(master::replay);
    master.start(RegisterMasterRequest.getDefaultInstance());
  }

  private void record(JournalEntry entry, List<JournalEntry> durable) {
    durable.add(entry);
    if (entry.hasGranted()) {
      Grant grant = entry.getGranted().getGrant();
      journaled.add(grant.getContainer());
      if (job.getGang()) {
        faults.asAGangIsGranted(cluster.machine(NodeId.from(grant.getNode().getId())));
      }
    }
  }
}
