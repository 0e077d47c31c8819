package io.weft.rm.scheduler;

import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.resources.Resources;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** An application in a {@link Rig}. It asks once its ApplicationMaster runs, as a real one does. */
final class Job {
  static final double FOR_EVER = 1e6;

  private static final class Tasks {
    final Ask ask;
    final Duration length;
    int waiting;

    Tasks(Ask ask, double seconds) {
      this.ask = ask;
      this.length = Duration.ofMillis((long) (seconds * 1000));
      this.waiting = ask.count();
    }
  }

  final ApplicationId id;
  final Map<ContainerId, Allocation> held = new LinkedHashMap<>();
  String queue;

  /** As last announced. */
  Resources surplus = Resources.NONE;

  /** Whether a container goes on to the next task unless the job has a surplus. */
  boolean reusesContainers;

  boolean finished;
  private final Rig rig;
  private final boolean managed;
  private final Map<Ask.Key, Tasks> tasks = new LinkedHashMap<>();
  private boolean asking;

  Job(Rig rig, ApplicationSpec spec, String queue) {
    this.rig = rig;
    this.id = spec.id();
    this.queue = queue;
    this.managed = !spec.masterResources().isNone();
  }

  void start() {
    asking = !managed;
    if (managed) {
      rig.scheduler.askForMaster(id, List.of());
    }
  }

  Job wants(int count, Resources size) {
    return wants(count, size, FOR_EVER);
  }

  Job wants(int count, Resources size, double seconds) {
    return wants(Ask.anywhere(nextKey(), size, count), seconds);
  }

  Job wantsGang(int count, Resources size, double seconds) {
    return wants(new Ask(nextKey(), size, count, Map.of(), Map.of(), false, "", true), seconds);
  }

  Job wantsLabelled(int count, Resources size, String label) {
    return wants(
        new Ask(nextKey(), size, count, Map.of(), Map.of(), false, label, false), FOR_EVER);
  }

  Job wantsOnHost(int count, Resources size, String host, boolean strict, double seconds) {
    return wants(
        new Ask(nextKey(), size, count, Map.of(host, count), Map.of(), strict, "", false), seconds);
  }

  Job wants(Ask ask, double seconds) {
    if (asking) {
      rig.scheduler.ask(id, ask);
    }
    tasks.put(ask.key(), new Tasks(ask, seconds));
    return this;
  }

  Ask.Key nextKey() {
    return new Ask.Key(1, tasks.size());
  }

  /** The containers that it holds, besides its ApplicationMaster's. */
  List<Allocation> running() {
    return held.values().stream().filter(allocation -> !allocation.master()).toList();
  }

  List<String> hosts() {
    return running().stream().map(allocation -> allocation.node().host()).toList();
  }

  /** What it is waiting for now, with the counts that are left. */
  List<Ask> unmet() {
    return tasks.values().stream()
        .filter(each -> asking && each.waiting > 0)
        .map(Job::remaining)
        .toList();
  }

  String why() {
    return String.join(" ", rig.scheduler.why(id));
  }

  void hold(Allocation allocation) {
    held.put(allocation.container(), allocation);
    if (!allocation.master()) {
      tasks.get(allocation.ask()).waiting--;
    }
  }

  void resize(ContainerId container, Resources size) {
    if (rig.scheduler.askToResize(container, size)) {
      resized(container, size);
    }
    rig.scheduleAfter(0);
  }

  /** Its node confirms the size at once. */
  void resized(ContainerId container, Resources size) {
    Allocation was = held.get(container);
    held.put(
        container,
        new Allocation(container, was.node(), size, was.ask(), was.master(), was.borrowed(), 0));
    rig.scheduler.setSize(container, size);
    rig.scheduleAfter(0);
  }

  void use(Allocation allocation) {
    if (allocation.master()) {
      asking = true;
      tasks.values().forEach(this::ask);
    } else {
      rig.loop.after(tasks.get(allocation.ask()).length, () -> taskEnded(allocation));
    }
  }

  private void taskEnded(Allocation allocation) {
    if (!held.containsKey(allocation.container())) {
      return;
    }
    Tasks kind = tasks.get(allocation.ask());
    if (reusesContainers && kind.waiting > 0 && surplus.isNone()) {
      kind.waiting--;
      ask(kind);
      use(allocation);
      return;
    }
    surplus = surplus.minus(allocation.resources()).max(Resources.NONE);
    release(allocation.container());
    finishIfDone();
  }

  /** Loses a container, and asks again for what it was doing. */
  Optional<Allocation> lose(ContainerId container) {
    Optional<Allocation> lost = Optional.ofNullable(held.get(container));
    release(container);
    if (lost.isPresent() && lost.get().master()) {
      asking = false;
      running().forEach(task -> lose(task.container()));
      rig.scheduler.clearAsks(id);
      start();
    } else if (lost.isPresent()) {
      Tasks kind = tasks.get(lost.get().ask());
      kind.waiting++;
      ask(kind);
    }
    return lost;
  }

  void release(ContainerId container) {
    held.remove(container);
    rig.scheduler.release(container);
    rig.scheduleAfter(0);
  }

  void drop(Ask.Key ask) {
    tasks.get(ask).waiting = 0;
    finishIfDone();
  }

  private void ask(Tasks kind) {
    try {
      if (asking) {
        rig.scheduler.ask(id, remaining(kind));
      }
    } catch (WeftException refusal) {
      rig.refusals.add(refusal.getMessage());
      drop(kind.ask.key());
    }
    rig.scheduleAfter(0);
  }

  private static Ask remaining(Tasks kind) {
    Ask ask = kind.ask;
    return new Ask(
        ask.key(),
        ask.resources(),
        kind.waiting,
        ask.hosts(),
        ask.racks(),
        ask.strict(),
        ask.label(),
        ask.gang());
  }

  private void finishIfDone() {
    if (running().isEmpty() && tasks.values().stream().allMatch(kind -> kind.waiting == 0)) {
      finish();
    }
  }

  void finish() {
    finished = true;
    asking = false;
    rig.scheduler.remove(id);
    List.copyOf(held.keySet()).forEach(this::release);
    rig.scheduleAfter(0);
  }
}
