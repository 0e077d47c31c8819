package io.weft.rm.scheduler;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.loop.Timer;
import io.weft.common.resources.Resources;
import io.weft.common.testing.SimulatedLoop;
import io.weft.proto.QueueStatus;
import io.weft.rm.scheduler.engine.SchedulingEngine;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The engine under a simulated clock, with jobs that act on its decisions. It audits each pass. */
final class Rig {
  final SimulatedLoop loop = new SimulatedLoop();
  final Scheduler scheduler;
  final Map<NodeId, NodeSpec> nodes = new LinkedHashMap<>();
  final Map<ApplicationId, Job> jobs = new LinkedHashMap<>();
  final List<ContainerId> warned = new ArrayList<>();
  final List<Allocation> preempted = new ArrayList<>();
  final List<String> refusals = new ArrayList<>();
  Runnable afterEachPass = () -> {};

  /** For the jobs that are submitted from now on. */
  boolean waitsForCapacity;

  private Timer wake = () -> {};
  private int applications;
  private long containers;

  Rig(SchedulerConfiguration configuration) {
    scheduler = new SchedulingEngine(configuration, loop);
  }

  static Resources gib(double amount) {
    return Resources.of((long) (amount * 1024), 1);
  }

  /** Adds nodes with plenty of vcores, named host0, host1 and so on. */
  Rig nodes(int count, double gibEach) {
    for (int i = 0; i < count; i++) {
      node("/rack0", "", gib(gibEach).with(Resources.VCORES, 64));
    }
    return this;
  }

  /** Adds such nodes under a label, which becomes the only shared one. */
  Rig sharedNodes(String label, int count, double gibEach) {
    for (int i = 0; i < count; i++) {
      node("/rack0", label, gib(gibEach).with(Resources.VCORES, 64));
    }
    scheduler.setSharedLabels(List.of(label));
    return this;
  }

  NodeId node(String rack, String label, Resources capacity) {
    NodeSpec node = new NodeSpec(new NodeId("host" + nodes.size(), 1), rack, label, capacity);
    put(node);
    return node.id();
  }

  void put(NodeSpec node) {
    nodes.put(node.id(), node);
    scheduler.putNode(node);
  }

  /** A job with no ApplicationMaster. */
  Job submit(String user, String queue) {
    return submit(User.named(user), queue, Resources.NONE);
  }

  Job submit(String user, String queue, Resources master) {
    return submit(User.named(user), queue, master);
  }

  Job submit(User user, String queue, Resources master) {
    ApplicationSpec spec = spec(user, queue, master);
    return track(spec, scheduler.admit(spec));
  }

  Job readmit(String user, String queue) {
    ApplicationSpec spec = spec(User.named(user), queue, Resources.NONE);
    scheduler.readmit(spec);
    return track(spec, queue);
  }

  private ApplicationSpec spec(User user, String queue, Resources master) {
    ApplicationId id = new ApplicationId(1, ++applications);
    return new ApplicationSpec(
        id, "job", user, queue, 0, master, "", loop.wallMs(), waitsForCapacity);
  }

  private Job track(ApplicationSpec spec, String queue) {
    Job job = new Job(this, spec, queue);
    jobs.put(spec.id(), job);
    job.start();
    return job;
  }

  /** Schedules until nothing more happens at this moment. */
  void settle() {
    run(Duration.ZERO);
  }

  void runSeconds(double seconds) {
    run(Duration.ofMillis((long) (seconds * 1000)));
  }

  private void run(Duration duration) {
    scheduleAfter(0);
    loop.advance(duration);
  }

  void scheduleAfter(long delayMs) {
    wake.cancel();
    wake = loop.after(Duration.ofMillis(delayMs), this::pass);
  }

  private void pass() {
    Decisions decisions = scheduler.schedule(id -> ContainerId.of(id.attempt(1), 1, ++containers));
    decisions.wakeAfterMs().ifPresent(this::scheduleAfter);
    decisions.allocations().forEach(each -> jobOf(each.container()).hold(each));
    decisions
        .increases()
        .forEach(each -> jobOf(each.container()).resized(each.container(), each.size()));
    assertThat(scheduler.audit()).isEmpty();
    afterEachPass.run();
    decisions.allocations().forEach(each -> jobOf(each.container()).use(each));
    warned.addAll(decisions.warnings());
    decisions
        .preemptions()
        .forEach(each -> jobOf(each.container()).lose(each.container()).ifPresent(preempted::add));
    for (Decisions.Refusal refusal : decisions.refusals()) {
      refusals.add(refusal.reason());
      jobs.get(refusal.application()).drop(refusal.ask());
    }
    for (Decisions.Termination termination : decisions.terminations()) {
      refusals.add(termination.reason());
      jobs.get(termination.application()).finish();
    }
    decisions
        .surplusChanged()
        .forEach(id -> jobs.get(id).surplus = scheduler.outlook(id).surplus());
  }

  private Job jobOf(ContainerId container) {
    return jobs.get(container.application());
  }

  QueueStatus queue(String path) {
    return scheduler.queues().stream()
        .filter(queue -> queue.getPath().equals(path))
        .findFirst()
        .orElseThrow();
  }

  List<String> queuePaths() {
    return scheduler.queues().stream().map(QueueStatus::getPath).toList();
  }
}
