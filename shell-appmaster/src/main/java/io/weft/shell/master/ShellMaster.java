package io.weft.shell.master;

import static java.util.Objects.requireNonNull;

import io.weft.common.ids.ContainerId;
import io.weft.common.loop.EventLoop;
import io.weft.common.loop.Timer;
import io.weft.proto.Ask;
import io.weft.proto.ContainerExit;
import io.weft.proto.Grant;
import io.weft.proto.LaunchSpec;
import io.weft.proto.RefusedAsk;
import io.weft.proto.RegisterMasterResponse;
import io.weft.proto.shell.ShellJob;
import io.weft.sdk.master.MasterListener;
import io.weft.sdk.master.MasterSession;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Runs each member of a job in a container of its own. A member's failure ends no other. */
final class ShellMaster implements MasterListener {
  private static final class Run {
    final Member member;
    final Grant grant;
    Timer deadline = Timer.NONE;
    boolean announced;
    boolean timedOut;

    Run(Member member, Grant grant) {
      this.member = member;
      this.grant = grant;
    }
  }

  private record Member(int index, int failures) {}

  private final ShellJob job;
  private final EventLoop loop;
  private final MasterSession cluster;
  private final Story story;
  private final Consumer<String> onAttemptOver;
  private final Queue<Member> waiting = new ArrayDeque<>();
  private final Map<ContainerId, Run> runs = new HashMap<>();
  private final List<Run> unlaunched = new ArrayList<>();
  private final Tally tally;

  ShellMaster(
      ShellJob job,
      EventLoop loop,
      MasterSession cluster,
      Story story,
      Consumer<String> onAttemptOver) {
    this.job = job;
    this.loop = loop;
    this.cluster = cluster;
    this.story = story;
    this.onAttemptOver = onAttemptOver;
    this.tally = new Tally(job.getCount());
    IntStream.range(0, job.getCount()).forEach(index -> waiting.add(new Member(index, 0)));
  }

  @Override
  public void registered(RegisterMasterResponse registration) {
    askForWaitingMembers();
  }

  @Override
  public void granted(Grant grant) {
    Run run = new Run(waiting.remove(), grant);
    runs.put(ContainerId.from(grant.getContainer()), run);
    unlaunched.add(run);
    if (!job.getGang() || waiting.isEmpty()) {
      unlaunched.forEach(ready -> cluster.launch(ready.grant, launchOf(ready)));
      unlaunched.clear();
    }
  }

  @Override
  public void launched(ContainerId container) {
    Run run = requireNonNull(runs.get(container));
    announce(run);
    if (job.getTimeoutMs() > 0) {
      run.deadline =
          loop.after(
              Duration.ofMillis(job.getTimeoutMs()),
              () -> {
                run.timedOut = true;
                cluster.stop(container, "It ran past its time-out.");
              });
    }
  }

  @Override
  public void exited(ContainerExit exit) {
    Run run = requireNonNull(runs.remove(ContainerId.from(exit.getContainer())));
    run.deadline.cancel();
    Ending ending = new Ending(exit, run.timedOut);
    if (exit.hasExitCode()) {
      announce(run);
    }
    settle(run.member, ending);
    cluster.setProgress(tally.progress());
    if (tally.isComplete()) {
      story.conclude(tally.result());
    } else {
      askForWaitingMembers();
    }
  }

  @Override
  public void refused(RefusedAsk refusal) {
    story.conclude(Tally.refusal(refusal.getReason()));
  }

  @Override
  public void attemptOver(String reason) {
    onAttemptOver.accept(reason);
  }

  private void settle(Member member, Ending ending) {
    if (ending.isSuccess()) {
      tally.succeeded();
    } else if (ending.isBlameless() && !job.getGang()) {
      story.setback(member.index(), ending + "; it will run again");
      waiting.add(member);
    } else if (member.failures() < job.getRetries()) {
      int retry = member.failures() + 1;
      story.setback(member.index(), ending + "; retry " + retry + " of " + job.getRetries());
      waiting.add(new Member(member.index(), retry));
    } else {
      story.setback(member.index(), ending.toString());
      tally.failed(member.index(), ending);
    }
  }

  private void askForWaitingMembers() {
    int room = job.getMaxParallel() == 0 ? waiting.size() : job.getMaxParallel() - runs.size();
    cluster.ask(
        Ask.newBuilder()
            .setResources(job.getResources())
            .setLabel(job.getLabel())
            .setGang(job.getGang())
            .setCount(Math.min(room, waiting.size()))
            .build());
  }

  private LaunchSpec launchOf(Run run) {
    LaunchSpec.Builder launch =
        job.getLaunch().toBuilder()
            .putEnvironment("WEFT_INDEX", Integer.toString(run.member.index()))
            .putEnvironment("WEFT_COUNT", Integer.toString(job.getCount()));
    if (job.getGang()) {
      launch.putEnvironment(
          "WEFT_HOSTS",
          unlaunched.stream()
              .map(peer -> peer.grant.getNode().getId().getHost())
              .collect(Collectors.joining(",")));
    }
    return launch.build();
  }

  private void announce(Run run) {
    if (!run.announced) {
      run.announced = true;
      story.launched(run.member.index(), run.grant);
    }
  }
}
