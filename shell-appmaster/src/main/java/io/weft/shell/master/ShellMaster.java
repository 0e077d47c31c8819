package io.weft.shell.master;

import com.google.common.collect.Maps;
import io.weft.common.containers.ContainerIndex;
import io.weft.common.ids.ContainerId;
import io.weft.common.loop.EventLoop;
import io.weft.common.loop.Timer;
import io.weft.common.resources.MemoryGrowth;
import io.weft.common.resources.Resources;
import io.weft.proto.Ask;
import io.weft.proto.ContainerExit;
import io.weft.proto.ExitReason;
import io.weft.proto.Grant;
import io.weft.proto.LaunchSpec;
import io.weft.proto.NodeAddress;
import io.weft.proto.NodeUpdate;
import io.weft.proto.RefusedAsk;
import io.weft.proto.RegisterMasterRequest;
import io.weft.proto.RegisterMasterResponse;
import io.weft.proto.ResourcesProto;
import io.weft.proto.shell.JournalEntry;
import io.weft.proto.shell.ShellJob;
import io.weft.proto.shell.ShellResult;
import io.weft.sdk.master.MasterListener;
import io.weft.sdk.master.MasterSession;
import io.weft.shell.ExitCodes;
import io.weft.shell.journal.MemberJournal;
import io.weft.shell.master.Members.Run;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Runs each member of a job in a container of its own. A member's failure ends no other, unless
 * they are a gang. This master's failure ends none: the next one replays the journal, and carries
 * on with the same containers.
 */
public final class ShellMaster implements MasterListener {
  private final ShellJob job;
  private final EventLoop loop;
  private final MasterSession cluster;
  private final ProgressFeed feed;
  private final MemberJournal journal;
  private final Consumer<String> onAttemptOver;
  private final MemoryGrowth memory;
  private final Members members;
  private final PinnedImage image;
  private final Map<ContainerId, Timer> deadlines = new HashMap<>();

  /** By request id. */
  private final Map<Long, Long> askedMb = new HashMap<>();

  private final Set<ContainerId> timedOut = new HashSet<>();
  private final Set<ContainerId> released = new HashSet<>();

  /**
   * An earlier master's containers that belong to no run here. That master may have been only cut
   * off, and can launch a member in one until its node hears that it is released.
   */
  private final Set<ContainerId> unaccounted = new HashSet<>();

  /** Those that an earlier master gave up unstarted. A silent node may hold them for long. */
  private final Set<ContainerId> givenUp = new HashSet<>();

  public ShellMaster(
      ShellJob job,
      EventLoop loop,
      MasterSession cluster,
      ProgressFeed feed,
      MemberJournal journal,
      Consumer<ContainerIndex.Entry> index,
      Consumer<String> onAttemptOver) {
    this.job = job;
    this.loop = loop;
    this.cluster = cluster;
    this.feed = feed;
    this.journal = journal;
    this.onAttemptOver = onAttemptOver;
    this.memory = MemberMemory.growthOf(job);
    this.members = new Members(job, memory, feed, index);
    this.image = new PinnedImage(job.getLaunch(), cluster, this::record);
  }

  /** Takes each entry of the earlier masters, in order, before {@link #start}. */
  public void replay(JournalEntry entry) {
    image.replay(entry);
    ContainerExit exit = entry.getEnded().getExit();
    if (entry.hasEnded() && !exit.hasExitCode()) {
      givenUp.add(ContainerId.from(exit.getContainer()));
    }
    members.apply(entry);
  }

  public void start(RegisterMasterRequest registration) {
    // A gang that was not yet whole has not been launched, and must be asked for again as one.
    boolean brokenGang = job.getGang() && members.waitingCount() > 0;
    for (Run run : List.copyOf(members.runs())) {
      if (brokenGang) {
        record(JournalEntry.newBuilder().setWithdrawn(run.id().toProto()));
      } else {
        cluster.inherit(run.grant());
      }
    }
    cluster.register(registration, this);
  }

  @Override
  public void registered(RegisterMasterResponse registration) {
    memory.setLimits(registration);
    registration.getContainersList().forEach(this::inherited);
    for (Run run : members.runs()) {
      watchTime(run.id(), Math.max(0, loop.clock().wallMs() - run.grantedAtMs()));
    }
    proceed();
  }

  @Override
  public void inherited(Grant grant) {
    ContainerId container = ContainerId.from(grant.getContainer());
    if (members.run(container).isEmpty()) {
      if (!givenUp.contains(container)) {
        unaccounted.add(container);
      }
      cluster.release(container);
    }
  }

  @Override
  public void granted(Grant grant) {
    Grant essentials =
        Grant.newBuilder()
            .setContainer(grant.getContainer())
            .setNode(NodeAddress.newBuilder().setId(grant.getNode().getId()))
            .setSigned(grant.getSigned())
            .setRequestId(grant.getRequestId())
            .setResources(
                ResourcesProto.newBuilder().setMemoryMb(grant.getResources().getMemoryMb()))
            .build();
    JournalEntry.Builder entry =
        JournalEntry.newBuilder()
            .setGranted(
                JournalEntry.Granted.newBuilder()
                    .setGrant(essentials)
                    .setAtMs(loop.clock().wallMs()));
    ContainerId container = ContainerId.from(grant.getContainer());
    if (!job.getGang()) {

      Runnable launch =
          () ->
              members.run(container).ifPresent(run -> launch(run, LaunchSpec.getDefaultInstance()));
      record(entry, () -> image.whenKnown(grant, launch));
    } else if (members.waitingCount() == 1) {
      record(entry, () -> image.whenKnown(grant, () -> launchGangOf(container)));
    } else {
      record(entry);
    }
  }

  @Override
  public void launched(ContainerId container) {
    record(JournalEntry.newBuilder().setLaunched(container.toProto()));
    watchTime(container, 0);
  }

  @Override
  public void exited(ContainerExit exit) {
    ContainerId container = ContainerId.from(exit.getContainer());
    Run run = members.run(container).orElse(null);
    if (run == null) {
      if (unaccounted.remove(container)) {
        proceed();
      }
      return;
    }
    Optional.ofNullable(deadlines.remove(container)).ifPresent(Timer::cancel);
    released.remove(container);
    // An earlier master may have stopped it, which it does for no other reason.
    boolean late = timedOut.remove(container) || exit.getReason() == ExitReason.STOPPED_BY_MASTER;
    JournalEntry.Ended.Builder ended =
        JournalEntry.Ended.newBuilder().setExit(exit.toBuilder().clearUsage()).setTimedOut(late);
    // The first release's journals do not have the size.
    MemberMemory.judge(
        ended, run.memoryMb() > 0 ? run.memoryMb() : job.getResources().getMemoryMb(), memory);
    record(JournalEntry.newBuilder().setEnded(ended));
    proceed();
  }

  /** The rest of a gang must not hold its room while it waits for a member that may never start. */
  @Override
  public void nodeUpdated(NodeUpdate update) {
    if (job.getGang()
        && update.getSilentMs() > 0
        && members.runs().stream()
            .anyMatch(
                run ->
                    run.grant().getNode().getId().equals(update.getNode())
                        && !members.isLaunched(run))) {
      releaseAll();
    }
  }

  @Override
  public void refused(RefusedAsk refusal) {
    long refusedMb = askedMb.getOrDefault(refusal.getRequestId(), 0L);
    if (memory.stayBelow(refusedMb, refusal)) {
      proceed();
      return;
    }
    feed.conclude(
        ShellResult.newBuilder()
            .setExitCode(ExitCodes.NOT_THE_COMMANDS_FAULT)
            .setSummary(refusal.getReason())
            .build());
  }

  @Override
  public void attemptOver(String reason) {
    onAttemptOver.accept(reason);
  }

  private void record(JournalEntry.Builder entry) {
    record(entry, () -> {});
  }

  private void record(JournalEntry.Builder entry, Runnable whenDurable) {
    members.apply(entry.build());
    var unused =
        journal
            .append(entry.build())
            .whenComplete(
                (written, failure) ->
                    loop.execute(
                        failure == null
                            ? whenDurable
                            : () -> attemptOver(String.valueOf(failure.getMessage()))));
  }

  private void proceed() {
    cluster.setProgress(members.progress());
    if (members.isComplete()) {
      feed.conclude(members.result());
      return;
    }
    if (members.isReleasingGang()) {
      releaseAll();
    }
    int most = job.getMaxParallel() == 0 ? Integer.MAX_VALUE : job.getMaxParallel();
    int room =
        members.isReleasingGang() || !unaccounted.isEmpty() ? 0 : most - members.runs().size();
    for (Map.Entry<Long, Integer> waiting : members.waitingBySize().entrySet()) {
      int count = Math.min(room, waiting.getValue());
      ask(waiting.getKey(), count);
      room -= count;
    }
  }

  /** Each size has an ask of its own. The lowest id goes first, and so the largest. */
  private void ask(long grownMb, int count) {
    long memoryMb = memory.sizeFor(grownMb);
    askedMb.put(-grownMb, memoryMb);
    cluster.ask(
        Ask.newBuilder()
            .setRequestId(-grownMb)
            .setResources(job.getResources().toBuilder().setMemoryMb(memoryMb))
            .setLabel(job.getLabel())
            .setGang(job.getGang())
            .setCount(count)
            .build());
  }

  private void releaseAll() {
    members.runs().stream().map(Run::id).filter(released::add).forEach(cluster::release);
  }

  /** Once the last grant is in the journal, so are all the others. */
  private void launchGangOf(ContainerId last) {
    if (isStillWanted(last)) {
      List<Run> gang =
          members.runs().stream()
              .sorted(Comparator.comparingInt(run -> run.member().index()))
              .toList();
      cluster.findFreePort(
          gang.get(0).grant(),
          port -> {
            if (isStillWanted(last)) {
              launchGang(gang, port);
            }
          });
    }
  }

  private boolean isStillWanted(ContainerId container) {
    return members.run(container).isPresent() && !released.contains(container);
  }

  private void launchGang(List<Run> gang, OptionalInt port) {
    List<String> hosts = gang.stream().map(run -> run.grant().getNode().getId().getHost()).toList();
    boolean withGpus = Resources.from(job.getResources()).get(Resources.GPU) > 0;
    List<LaunchSpec> variables =
        GangVariables.of(hosts, port, withGpus, job.getLaunch().getEnvironmentMap());
    gang.forEach(run -> launch(run, variables.get(run.member().index())));
  }

  private void launch(Run run, LaunchSpec variables) {
    cluster.launch(
        run.grant(),
        image
            .launch()
            .putEnvironment("WEFT_INDEX", Integer.toString(run.member().index()))
            .putEnvironment("WEFT_COUNT", Integer.toString(job.getCount()))
            .mergeFrom(variables)
            // What the user has set wins, such as a port that a firewall lets through.
            .putAllEnvironment(
                Maps.filterKeys(
                    job.getLaunch().getEnvironmentMap(), name -> !name.startsWith("WEFT_")))
            .setStdin(job.getLaunch().getStdin() && run.member().index() == 0)
            .setLeased(members.isLeased(run))
            .build());
  }

  private void watchTime(ContainerId container, long spentMs) {
    if (job.getTimeoutMs() > 0) {
      Runnable stop =
          () -> {
            timedOut.add(container);
            cluster.stop(container, "It ran past its time-out.");
          };
      deadlines.put(
          container,
          loop.after(Duration.ofMillis(Math.max(0, job.getTimeoutMs() - spentMs)), stop));
    }
  }
}
