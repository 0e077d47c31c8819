package io.weft.nm;

import static io.weft.nm.rig.TestApplication.USUAL;
import static io.weft.nm.rig.TestApplication.shell;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.resources.Resources;
import io.weft.nm.rig.OnANode;
import io.weft.nm.rig.PlainRunner.Scenario;
import io.weft.nm.rig.Rig;
import io.weft.nm.rig.Sources;
import io.weft.nm.rig.TestApplication;
import io.weft.nm.rig.TestContainer;
import io.weft.nm.system.SystemPrograms;
import io.weft.proto.ExitReason;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Changes mounts and network queues, so {@link NamespacesTest} runs it in namespaces of its own.
 */
class NamespacedScenarios extends OnANode {
  private static final int SENT_BYTES = 2_000_000;

  NamespacedScenarios() throws IOException {
    long parent = ProcessHandle.current().parent().orElseThrow().pid();
    for (String kind : List.of("net", "mnt")) {
      assertThat(Files.readSymbolicLink(Path.of("/proc/self/ns", kind)))
          .isNotEqualTo(Files.readSymbolicLink(Path.of("/proc/" + parent + "/ns", kind)));
    }
    SystemPrograms.output("ip", "link", "set", "lo", "up", "mtu", "1500");
  }

  @Scenario
  void onlyAContainersOwnTrafficIsLimitedAndItsRulesLastAsLongAsItDoes() throws IOException {
    Map<String, String> shaping = Map.of("yarn.nodemanager.resource.network.interface", "lo");
    TestApplication application = start(shaping);
    rig.requireEnforced(Resources.NETWORK);
    try (ServerSocket sink = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String send =
          "head -c %d /dev/zero >/dev/tcp/127.0.0.1/%d; sleep 600"
              .formatted(SENT_BYTES, sink.getLocalPort());
      TestContainer limited = application.start(shell(send), USUAL.with(Resources.NETWORK, 16));
      assertThat(receiveMs(sink)).isGreaterThan(700);
      long queuedBytes = queuedBytes();

      rig.restartNode(shaping);
      Rig.await(rig.node().ready());
      application = rig.reconnect(application);
      limited = new TestContainer(limited.id(), application);
      TestContainer free = application.start(send);
      receiveMs(sink);
      assertThat(queuedBytes() - queuedBytes).isLessThan(SENT_BYTES / 100);

      for (TestContainer container : List.of(limited, free)) {
        assertThat(container.stop().getUsage().getNetworkSentBytes())
            .isBetween((long) SENT_BYTES, 2L * SENT_BYTES);
      }
    }
    assertThat(SystemPrograms.output("tc", "class", "show", "dev", "lo")).isEmpty();
    assertThat(SystemPrograms.output("nft", "list", "ruleset")).doesNotContain("container");
    rig.stopNode();
    assertThat(SystemPrograms.output("nft", "list", "ruleset")).isEmpty();
    assertThat(SystemPrograms.output("tc", "qdisc", "show", "dev", "lo")).doesNotContain("htb");
  }

  @Scenario
  void aDiskIsJudgedByItsFreeBytesAndRecoversWithoutARestart() throws IOException {
    Sources.run(
        rig.folder(),
        "mkdir disk; mount -t tmpfs -o size=40M disk disk; head -c 37M /dev/zero >disk/most");
    try {
      TestApplication application = start(Map.of("yarn.nodemanager.local-dirs", file("disk") + ""));
      assertThat(application.start("echo works").output()).isEqualTo("works\n");

      Files.write(file("disk/rest"), new byte[5 << 19]);
      rig.awaitHealthProblem(file("disk").toString(), "less than the 1 MiB");

      Files.delete(file("disk/rest"));
      Rig.await().until(() -> rig.resourceManager().healthProblem().isEmpty());
    } finally {
      Sources.run(rig.folder(), "umount --lazy disk");
    }
  }

  @Scenario
  void aFullLogDiskIsNamedToThoseWhoWroteAndSparesTheRest() throws IOException {
    Sources.run(rig.folder(), "mkdir disk; mount -t tmpfs -o size=4M disk disk; mkfifo go end");
    try {
      TestApplication application = start(Map.of("yarn.nodemanager.log-dirs", file("disk") + ""));
      TestContainer writer = application.start("echo up; read <" + file("go") + "; seq 5000");
      TestContainer quiet = application.start("echo up; read <" + file("end"));
      writer.firstLine();
      quiet.firstLine();

      Sources.run(rig.folder(), "cat /dev/zero >disk/fill || true; echo >go");
      assertThat(writer.exit().getOutputLost()).isTrue();
      assertThat(writer.exit().getDiagnostics()).contains("was full");
      assertThat(application.start("true").exit().getReason()).isEqualTo(ExitReason.DISKS_FAILED);

      Sources.run(rig.folder(), "rm disk/fill; echo >end");
      assertThat(quiet.output()).isEqualTo("up\n");
      assertThat(quiet.exit().getOutputLost()).isFalse();
    } finally {
      Sources.run(rig.folder(), "umount --lazy disk");
    }
  }

  @Scenario
  void logsWaitUntilTheyWouldLeaveRoomInTheClustersFolder() throws IOException {
    Sources.run(
        file("cluster"),
        "mount -t tmpfs -o size=10M users users; head -c 8M /dev/zero >users/most");
    try {
      TestApplication large = start();
      TestApplication small = rig.application();
      large.start("head -c 1500K /dev/zero").output();
      small.start("echo out").output();
      large.finish();
      Rig.await().until(() -> rig.localFiles("applications").size() == 1);
      small.finish();
      Path logs = file("cluster/users/" + large.user() + "/logs");
      Rig.await().until(() -> Files.exists(logs.resolve(small.id().toString())));
      assertThat(logs.resolve(large.id().toString())).doesNotExist();

      Files.delete(file("cluster/users/most"));
      Rig.await().until(() -> Files.exists(logs.resolve(large.id().toString())));
    } finally {
      Sources.run(file("cluster"), "umount --lazy users");
    }
  }

  private static long receiveMs(ServerSocket sink) throws IOException {
    long startNanos = System.nanoTime();
    try (Socket sender = sink.accept()) {
      assertThat(sender.getInputStream().transferTo(OutputStream.nullOutputStream()))
          .isEqualTo(SENT_BYTES);
    }
    return (System.nanoTime() - startNanos) / 1_000_000;
  }

  /** What has gone through the one class that there is. */
  private static long queuedBytes() throws IOException {
    String statistics = SystemPrograms.output("tc", "-s", "class", "show", "dev", "lo");
    return Long.parseLong(statistics.replaceFirst("(?s).*?Sent (\\d+) bytes.*", "$1"));
  }
}
