package io.weft.system.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import javax.tools.ToolProvider;

/**
 * Shows that the simulation can fail. Each constant takes one safeguard out of a copy of a source
 * file, and runs the simulation with that copy's classes ahead of the real ones.
 */
public enum Sabotage {
  THE_FENCE_ON_WRITES(
      Invariant.A_DEPOSED_LEADER_WRITES_NOTHING,
      "rm-store/src/main/java/io/weft/rm/store/FencedWriter.java",
      ImmutableMap.of("operations.add(Op.check(layout.root(), headerVersion));", "")),
  THE_FENCE_ON_ORDERS(
      Invariant.NO_NODE_OBEYS_A_DEPOSED_LEADER,
      ImmutableMap.of(
          "nm-agent/src/main/java/io/weft/nm/core/ResourceManagerLink.java",
          ImmutableMap.of(".setEpoch(epoch)", "", "order.getEpoch() < epoch", "false"),
          "rm-server/src/main/java/io/weft/rm/nodes/NodeOrderQueue.java",
          ImmutableMap.of(".resourceManagers().size() == 1", ".resourceManagers().size() > 0"))),
  LOOKING_UP_WHAT_A_LOST_WRITE_DID(
      Invariant.ZOOKEEPER_REFUSES_NO_WRITE_OF_THE_LEADER,
      "rm-store/src/main/java/io/weft/rm/store/FencedWriter.java",
      ImmutableMap.of("lookUp(doubtful);", "")),
  STORING_A_SUBMISSION_BEFORE_ACKNOWLEDGING_IT(
      Invariant.AN_ACKNOWLEDGED_APPLICATION_IS_STORED,
      "rm-server/src/main/java/io/weft/rm/apps/Application.java",
      ImmutableMap.of("void submit() {", "void submit() { stored.complete(null);")),
  BOOKING_THE_CONTAINERS_THAT_A_NEW_LEADER_FINDS(
      Invariant.NO_NODE_IS_OVERBOOKED,
      "rm-server/src/main/java/io/weft/rm/containers/ContainerRegistry.java",
      ImmutableMap.of("container.resources()", "io.weft.common.resources.Resources.NONE")),
  LAUNCHING_NOTHING_THAT_A_PREDECESSOR_BEGAN(
      Invariant.NO_CONTAINER_STARTS_TWICE,
      "nm-agent/src/main/java/io/weft/nm/core/Container.java",
      ImmutableMap.of(".adopt(plan.id())", ".adopt(plan.id()).filter(it -> !record.hasSpec())")),
  REMEMBERING_WHICH_EXITS_ARE_COUNTED(
      Invariant.NO_CONTAINER_COUNTS_TWICE,
      "rm-usage/src/main/java/io/weft/rm/usage/ApplicationMeter.java",
      ImmutableMap.of(".addAllCounted(counted.toProto())", "")),
  REPEATING_AN_UNCONFIRMED_CLEAN_UP(
      Invariant.NOTHING_IS_LEFT_BEHIND,
      "rm-server/src/main/java/io/weft/rm/apps/StagingCleaner.java",
      ImmutableMap.of("loop.after(ROUND, this::orderDue);", "")),
  SUSPECTING_A_SILENT_NODE(
      Invariant.NO_SILENT_NODE_IS_GIVEN_WORK,
      "rm-server/src/main/java/io/weft/rm/nodes/Node.java",
      ImmutableMap.of("fire(Event.FELL_SILENT);", "")),
  LEASING_A_RUN_THAT_MAY_BE_RETRIED(
      Invariant.NO_COMMAND_OVERLAPS_ITS_EARLIER_RUN,
      "shell-appmaster/src/main/java/io/weft/shell/master/ShellMaster.java",
      ImmutableMap.of(".setLeased(", ".setLeased(false && ")),
  PLACING_A_BROKEN_GANG_AGAIN(
      Invariant.A_GANG_STARTS_WHOLE,
      "shell-appmaster/src/main/java/io/weft/shell/master/Members.java",
      ImmutableMap.of("else if (clustersDoing && ", "else if (reason == ExitReason.PREEMPTED && ")),
  CLAIMING_THE_OUTPUT_BEFORE_A_COMMIT(
      Invariant.A_REPLACED_MASTER_COMMITS_NOTHING,
      "mr-appmaster/src/main/java/io/weft/mr/master/commit/ClaimedOutput.java",
      ImmutableMap.of("claim(CommitClaim.TO_COMMIT);\n          commit =", "commit =")),
  REMOVING_AN_ENDED_APPLICATIONS_FILES(
      Invariant.NOTHING_IS_LEFT_BEHIND,
      "nm-agent/src/main/java/io/weft/nm/core/ContainerRegistry.java",
      ImmutableMap.of("services.localizer().applicationFinished(application);", "")),
  STORING_AN_EDIT_OF_THE_QUEUES(
      Invariant.THE_LATEST_QUEUES_ARE_IN_FORCE,
      "rm-server/src/main/java/io/weft/rm/queues/ActiveQueues.java",
      ImmutableMap.of("return edited", "return false")),
  THE_MAXIMUM_OF_A_QUEUE(
      Invariant.NO_QUEUE_IS_GRANTED_PAST_ITS_MAXIMUM,
      "rm-scheduler/src/main/java/io/weft/rm/scheduler/engine/queues/QueueLimits.java",
      ImmutableMap.of("highest = account;", "")),
  THE_LIMIT_ON_A_USER(
      Invariant.NO_USER_IS_GRANTED_PAST_THEIR_LIMIT,
      "rm-scheduler/src/main/java/io/weft/rm/scheduler/engine/accounts/UserLimits.java",
      ImmutableMap.of("return usage().tasks() > 0", "return false")),
  THE_LIMIT_ON_MASTERS(
      Invariant.NO_MASTER_IS_GRANTED_PAST_THE_SHARE_OF_MASTERS,
      "rm-scheduler/src/main/java/io/weft/rm/scheduler/engine/queues/MasterLimits.java",
      ImmutableMap.of("!hasRoomFor(master)", "false")),
  THE_LIMIT_ON_RUNNING_APPLICATIONS(
      Invariant.NO_MORE_APPLICATIONS_RUN_THAN_ALLOWED,
      "rm-scheduler/src/main/java/io/weft/rm/scheduler/engine/queues/RunningAppLimits.java",
      ImmutableMap.of(".isPresent() && !hasStarted(application))", ".isPresent() && false)")),
  STOPPING_A_PREEMPTED_CONTAINER(
      Invariant.A_STARVED_QUEUE_GETS_ITS_GUARANTEE,
      "rm-server/src/main/java/io/weft/rm/apps/SchedulerDriver.java",
      ImmutableMap.of("container.stop(ExitReason.PREEMPTED, preemption.reason())", "{}")),
  EXCUSING_A_PREEMPTED_TASK(
      Invariant.PREEMPTION_AND_FULL_NODES_COST_NO_ATTEMPT,
      "mr-appmaster/src/main/java/io/weft/mr/master/job/AttemptFailure.java",
      ImmutableMap.of("case LOCALIZATION_FAILED,", "case PREEMPTED, LOCALIZATION_FAILED,")),
  EXCUSING_A_MASTER_THAT_A_FULL_NODE_TURNED_AWAY(
      Invariant.PREEMPTION_AND_FULL_NODES_COST_NO_ATTEMPT,
      "rm-server/src/main/java/io/weft/rm/apps/AttemptFailure.java",
      ImmutableMap.of("DISKS_FAILED, ", "")),
  EXCUSING_A_PREEMPTED_COMMAND(
      Invariant.PREEMPTION_AND_FULL_NODES_COST_NO_RETRY,
      "shell-appmaster/src/main/java/io/weft/shell/master/MemberExit.java",
      ImmutableMap.of("return exit.getReason() == ExitReason.PREEMPTED", "return false")),
  GIVING_UP_WHEN_THE_JOURNAL_FAILS(
      Invariant.NO_COMMAND_RUNS_BEFORE_IT_IS_IN_THE_JOURNAL,
      "shell-appmaster/src/main/java/io/weft/shell/master/ShellMaster.java",
      ImmutableMap.of("failure == null", "true")),
  PASSING_ON_WHY_A_COMMIT_FAILED(
      Invariant.A_FAILED_JOB_NAMES_THE_CAUSE,
      "mr-appmaster/src/main/java/io/weft/mr/master/job/Job.java",
      ImmutableMap.of(" + describe(failure)", ""));

  private static final int MOST_SEEDS = 2_000;

  private final Invariant guarded;

  /** By file. */
  private final ImmutableMap<String, ImmutableMap<String, String>> replacements;

  Sabotage(Invariant guarded, String file, ImmutableMap<String, String> replacements) {
    this(guarded, ImmutableMap.of(file, replacements));
  }

  Sabotage(Invariant guarded, ImmutableMap<String, ImmutableMap<String, String>> replacements) {
    this.guarded = guarded;
    this.replacements = replacements;
  }

  public static void main(String[] arguments) throws Exception {
    for (Sabotage sabotage : values()) {
      sabotage.requireCaught();
    }
  }

  /** Fails unless a seed breaks the very invariant that the safeguard is there for. */
  void requireCaught() throws Exception {
    Optional<?> breach = simulate();
    System.out.println("Without " + this + ":\n  " + breach.map(String::valueOf).orElse("nothing"));
    assertThat(breach).as("a seed that breaks: %s", guarded).isPresent();
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }

  private Optional<?> simulate() throws Exception {
    Path classes = Files.createTempDirectory("weft-sabotage");
    try {
      String classPath = System.getProperty("java.class.path");
      for (String file : replacements.keySet()) {
        compile(patchedSource(file, classes), classPath);
      }
      try (URLClassLoader loader = new PatchedClasses(classes + ":" + classPath)) {
        return (Optional<?>)
            loader
                .loadClass(Simulator.class.getName())
                .getMethod("firstBreach", String.class, long.class)
                .invoke(null, guarded.toString(), MOST_SEEDS);
      }
    } finally {
      MoreFiles.deleteRecursively(classes, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  private Path patchedSource(String file, Path folder) throws IOException {
    Path original = Path.of(System.getProperty("weft.checkout"), file);
    String source = Files.readString(original);
    for (Map.Entry<String, String> edit : replacements.get(file).entrySet()) {
      assertThat(source).as("the safeguard in %s", file).containsOnlyOnce(edit.getKey());
      source = source.replace(edit.getKey(), edit.getValue());
    }
    return Files.writeString(folder.resolve(original.getFileName()), source);
  }

  private static void compile(Path source, String classPath) {
    String[] options = {"-proc:none", "-cp", classPath, "-d", "" + source.getParent(), "" + source};
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, options)).isZero();
  }

  /** Loads weft anew. It shares the libraries and the messages, which then stay compiled. */
  private static final class PatchedClasses extends URLClassLoader {
    PatchedClasses(String classPath) throws IOException {
      super(new URL[0], Sabotage.class.getClassLoader());
      for (String entry : Splitter.on(':').split(classPath)) {
        addURL(Path.of(entry).toUri().toURL());
      }
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve)
        throws ClassNotFoundException {
      if (!name.startsWith("io.weft.") || name.startsWith("io.weft.proto.")) {
        return super.loadClass(name, resolve);
      }
      Class<?> loaded = findLoadedClass(name);
      return loaded == null ? findClass(name) : loaded;
    }
  }
}
