package io.weft.nm;

import static io.weft.nm.rig.Checks.runs;
import static io.weft.nm.rig.TestApplication.USUAL;
import static io.weft.nm.rig.TestApplication.shell;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.resources.Resources;
import io.weft.common.resources.Sizes;
import io.weft.nm.rig.OnANode;
import io.weft.nm.rig.Rig;
import io.weft.nm.rig.TestApplication;
import io.weft.nm.rig.TestContainer;
import io.weft.proto.ContainerExit;
import io.weft.proto.ExitReason;
import io.weft.proto.NodeRecord;
import io.weft.proto.Usage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What cgroups do to real offenders. .ci/cgroup2 runs this class on version 2 as well. */
class LimitsTest extends OnANode {
  private static final Resources SMALL = Resources.of(32, 1);

  /** Uses the same processor as its rivals, whichever the machine allows. */
  private static final String SPIN =
      "taskset -pc $(awk -F'[-,\t]' '/Cpus_allowed_list/ {print $2}' /proc/self/status) $$;"
          + " while :; do :; done";

  @Test
  void onlyTheContainerWhoseChildPassesTheMemoryLimitDies() {
    TestApplication application = start();
    rig.requireEnforced(Resources.MEMORY);
    TestContainer neighbour = application.start("echo $$; sleep 600");

    ContainerExit exit =
        application
            .start(shell("dd if=/dev/zero of=/dev/null bs=64M count=1; sleep 600"), SMALL)
            .exit();

    assertThat(exit.getReason()).isEqualTo(ExitReason.MEMORY_LIMIT);
    assertThat(exit.getDiagnostics()).containsPattern("limit is 32 MiB, and its peak was 3\\d");
    assertThat(runs(neighbour.firstLine())).isTrue();
  }

  @Test
  void aResizedContainerMayUseWhatItHasGainedAndNotWhatItHasLost() throws IOException {
    TestApplication application = start();
    rig.requireEnforced(Resources.MEMORY);
    String uses64MiB =
        "echo up; until test -e %s; do sleep 0.01; done; dd if=/dev/zero of=/dev/null bs=64M count=1"
            .formatted(file("go"));
    TestContainer grown = application.start(shell(uses64MiB), SMALL);
    TestContainer shrunk = application.start(uses64MiB);
    grown.firstLine();
    shrunk.firstLine();

    grown.resize(USUAL);
    shrunk.resize(SMALL);
    Files.createFile(file("go"));

    assertThat(grown.output()).isEqualTo("up\n");
    assertThat(shrunk.exit().getReason()).isEqualTo(ExitReason.MEMORY_LIMIT);
    assertThat(shrunk.exit().getDiagnostics()).contains("limit is 32 MiB");
  }

  @Test
  void aContainerThatIsShrunkBelowWhatItHoldsIsKilled() {
    TestContainer container =
        start()
            .start(
                "exec perl -e '$held = \"x\"; $held x= 64 << 20; syswrite STDOUT, \"up\\n\"; sleep 600'");
    container.firstLine();

    container.resize(SMALL);

    assertThat(container.exit().getReason()).isEqualTo(ExitReason.MEMORY_LIMIT);
    assertThat(container.exit().getDiagnostics()).contains("32 MiB");
  }

  @Test
  void aContainerMayMapFarMoreThanItTouchesUnlessTheOperatorSaysOtherwise() {
    // dd sets its buffer aside at once, and then waits for input that fills none of it.
    String maps = "sleep %s | dd bs=1G of=/dev/null";

    assertThat(start().start(shell(maps.formatted(0.2)), SMALL).output()).isEmpty();

    ContainerExit checked =
        start(Map.of("yarn.nodemanager.vmem-check-enabled", "true"))
            .start(shell(maps.formatted(600)), SMALL)
            .exit();
    assertThat(checked.getReason()).isEqualTo(ExitReason.VIRTUAL_MEMORY_LIMIT);
    assertThat(checked.getDiagnostics()).contains("mapped 1", "67.2 MiB");
  }

  @Test
  void rivalsShareAProcessorByTheirVcores() {
    TestApplication application = start();
    rig.requireEnforced(Resources.VCORES);
    TestContainer light = application.start(shell(SPIN), Resources.of(32, 1));
    TestContainer heavy = application.start(shell(SPIN), Resources.of(32, 20));
    light.firstLine();
    heavy.firstLine();
    assertOutruns(heavy, light);

    light.resize(Resources.of(32, 20));
    heavy.resize(Resources.of(32, 1));

    assertOutruns(light, heavy);
  }

  private void assertOutruns(TestContainer fast, TestContainer slow) {
    long beforeMs = cpuMsAfter(fast, cpuMs(fast) + 100, slow);
    long afterMs = cpuMsAfter(fast, cpuMs(fast) + 600, slow);
    assertThat(afterMs - beforeMs).isLessThan(300);
  }

  @Test
  void aHardCapHoldsAContainerBackWhileTheProcessorsIdle() {
    TestApplication application =
        start(
            Map.of(
                "yarn.nodemanager.linux-container-executor.cgroups.strict-resource-usage",
                "true",
                "yarn.nodemanager.resource.cpu-vcores",
                Integer.toString(5 * Runtime.getRuntime().availableProcessors())));
    rig.requireEnforced(Resources.VCORES);
    long startNanos = System.nanoTime();
    TestContainer container = application.start("while :; do :; done");

    long usedMs = cpuMsAfter(container, 200, container);

    assertThat((System.nanoTime() - startNanos) / 1_000_000).isGreaterThan(3 * usedMs);
  }

  @Test
  void aContainerCannotForkPastItsLimitAndItsNeighbourStillCan() {
    TestApplication application = start(Map.of("weft.nodemanager.container.max-processes", "8"));
    rig.requireEnforced("processes");

    TestContainer forker =
        application.start(
            "exec perl -e 'while (defined($p = fork)) { $p or sleep 600; $n++ }"
                + " syswrite STDOUT, \"$n\\n\"; sleep 600'");

    assertThat(forker.firstLine()).isEqualTo("7");
    assertThat(application.start("echo forked | cat").output()).isEqualTo("forked\n");
  }

  @Test
  void aContainerThatFillsItsScratchSpaceIsKilled() {
    ContainerExit exit =
        start()
            .start(
                shell("head -c 3M /dev/zero >tmp/big; sleep 600"),
                USUAL.with(Resources.DISK_SPACE, 2))
            .exit();

    assertThat(exit.getReason()).isEqualTo(ExitReason.DISK_LIMIT);
    assertThat(exit.getDiagnostics()).contains("limit is 2 MiB");
  }

  @Test
  void noDescendantSurvivesAnExitOrAStopHoweverItDetached() {
    TestApplication application =
        start(Map.of("yarn.nodemanager.sleep-delay-before-sigkill.ms", "50"));
    rig.requireEnforced("processes");
    String detach = "trap '' TERM; (env -i setsid sleep 600 & echo $!)";

    String leftByAnExit = application.start(detach).output().strip();
    TestContainer stubborn = application.start(detach + "; sleep 600");
    String leftByAStop = stubborn.firstLine();
    ContainerExit stopped = stubborn.stop();

    assertThat(runs(leftByAnExit)).isFalse();
    assertThat(runs(leftByAStop)).isFalse();
    assertThat(stopped.getExitCode()).isEqualTo(137);
  }

  @Test
  void usageArrivesInHeartbeatsAndInTheExit() {
    TestContainer container =
        start().start("exec perl -e '$held = \"x\"; $held x= 20 << 20; 1 while 1'");

    Rig.await()
        .untilAsserted(
            () -> {
              Usage usage = rig.resourceManager().usage(container.id());
              assertThat(usage.getMemoryBytes()).isGreaterThan(20 * Sizes.MEBIBYTE);
              assertThat(usage.getCpuMs()).isGreaterThan(50);
            });

    Usage total = container.stop().getUsage();
    assertThat(total.getPeakMemoryBytes()).isBetween(20 * Sizes.MEBIBYTE, 60 * Sizes.MEBIBYTE);
    assertThat(total.getCpuMs()).isGreaterThan(50);
    assertThat(total.hasNetworkSentBytes()).isFalse();
    assertThat(rig.enforcement(Resources.NETWORK).getNotMeasured()).contains("no interface");
  }

  @Test
  void aPeakBetweenTwoSamplesCountsAndThePageCacheDoesNot() throws IOException {
    TestApplication application = start();
    rig.requireEnforced(Resources.MEMORY);
    String script =
        "dd if=/dev/zero of=cached bs=1M count=60; echo up; until test -e %s; do sleep 0.01; done;"
            + " dd if=/dev/zero of=/dev/null bs=30M count=1";
    TestContainer container =
        application.start(shell(script.formatted(file("go"))), Resources.of(256, 1));
    container.firstLine();
    Rig.await().until(() -> rig.resourceManager().usage(container.id()).hasPeakMemoryBytes());
    Path go = Files.createFile(file("go"));

    // The kernel cannot take back a file in tmpfs, so there it does count.
    long fileMb = Files.getFileStore(go).type().equals("tmpfs") ? 60 : 0;
    assertThat(container.exit().getUsage().getPeakMemoryBytes())
        .isBetween((fileMb + 28) * Sizes.MEBIBYTE, (fileMb + 45) * Sizes.MEBIBYTE);
  }

  @Test
  void closingTheNodeLeavesNoProcessCgroupOrFolder() throws IOException {
    TestApplication application = start();
    rig.requireEnforced(Resources.MEMORY);
    TestContainer container = application.start("trap '' TERM; echo $$ $PPID; sleep 600");
    List<String> pids = List.of(container.firstLine().split(" ", -1));
    Path record = rig.home().state("nodemanager-1").resolve("state/node");
    List<String> cgroups = NodeRecord.parseFrom(Files.readAllBytes(record)).getCgroupsList();
    assertThat(cgroups)
        .isNotEmpty()
        .allMatch(c -> Files.exists(Path.of(c, container.id().toString())));

    rig.stopNode();

    assertThat(container.exit().getReason()).isEqualTo(ExitReason.NODE_LOST);
    assertThat(pids).noneMatch(pid -> runs(pid));
    assertThat(cgroups).noneMatch(cgroup -> Files.exists(Path.of(cgroup)));
    assertThat(rig.localFiles("applications")).isEmpty();
  }

  private long cpuMs(TestContainer container) {
    return rig.resourceManager().usage(container.id()).getCpuMs();
  }

  /** What one container has used by the time that another has used so much. */
  private long cpuMsAfter(TestContainer pacer, long pacerMs, TestContainer measured) {
    Rig.await().until(() -> cpuMs(pacer) >= pacerMs);
    return cpuMs(measured);
  }
}
