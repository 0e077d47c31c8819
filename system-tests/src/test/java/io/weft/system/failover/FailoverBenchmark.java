package io.weft.system.failover;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.FormatMethod;
import io.weft.common.loop.Clock;
import io.weft.proto.ApplicationState;
import io.weft.proto.HandOverRequest;
import io.weft.sdk.client.WeftClient;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.RedundantCluster;
import io.weft.system.cluster.RunningCommand;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Times failovers, from the fault to the first grant that an ApplicationMaster gets from the new
 * leader. It runs only when named. See docs/reference/performance.md.
 */
class FailoverBenchmark {
  private static final int NODES = 100;
  private static final int BUSY = 20;
  private static final int LIVE = 1000;
  private static final int FINISHED = 10_000;
  private static final int LABEL_CHANGES = 100_000;
  private static final int IDLE_CPU_MS_PER_SECOND = 50;
  private static final int ROUNDS = Integer.getInteger("weft.rounds", 2);

  private RedundantCluster cluster;
  private WeftClient client;
  private Load load;
  private RunningCommand crowd;
  private int live;
  private boolean storeIsLarge;

  @Test
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  void measure() {
    Map<String, String> site =
        Map.of("yarn.resourcemanager.max-completed-applications", Integer.toString(FINISHED));
    try (RedundantCluster started = RedundantCluster.start(0, site);
        WeftClient connected = WeftClient.connect(started.access())) {
      cluster = started;
      client = connected;
      load = new Load(client);
      crowd = Crowd.start(cluster.workspace(), NODES);
      load.awaitNodes(NODES);

      addLive(BUSY, Crowd.Role.BUSY);
      say("%d live applications, on a fresh cluster", live);
      time("SIGTERM", this::terminate);
      timeColdCommand();

      load.submitAndKill(FINISHED);
      load.changeLabels(LABEL_CHANGES);
      storeIsLarge = true;
      say("%d live and %d finished, after %d label changes", live, FINISHED, LABEL_CHANGES);
      time("SIGTERM", this::terminate);

      addLive(LIVE - BUSY, Crowd.Role.IDLE);
      say("%d live and %d finished", live, FINISHED);
      for (int round = 0; round < ROUNDS; round++) {
        time("rmadmin -failover", this::handOver);
        time("SIGTERM", this::terminate);
        time("SIGKILL (time-out 10 s)", id -> cluster.resourceManager(id).kill());
      }
      assertThat(load.count(ApplicationState.KILLED)).isEqualTo(FINISHED);
    }
  }

  private void addLive(int count, Crowd.Role role) {
    load.submit(count, role);
    live += count;
    load.awaitRunning(live);
  }

  private void handOver(String id) {
    client.administration().handOver(HandOverRequest.newBuilder().setFrom(id).build());
  }

  private void terminate(String id) {
    cluster.resourceManager(id).handle().destroy();
  }

  private void time(String name, Consumer<String> fault) {
    String leader = cluster.leader();
    String firstGrant = "first grant of epoch " + (client.cluster().getEpoch() + 1) + " at ";
    awaitIdleStandby();

    long faultAtMs = Clock.SYSTEM.wallMs();
    fault.accept(leader);
    String output = crowd.awaitOutput(firstGrant).output();
    int from = output.indexOf(firstGrant) + firstGrant.length();
    long grantAtMs = Long.parseLong(output.substring(from, output.indexOf('.', from)));
    load.awaitRunning(live);
    say(
        "  %-24s next allocation after %5d ms; every master back after %5d ms",
        name, grantAtMs - faultAtMs, Clock.SYSTEM.wallMs() - faultAtMs);

    // So that each successor is a process that has never led.
    cluster.resourceManager(leader).close();
    cluster.startResourceManager(leader);
  }

  /**
   * A JVM that has just started goes on compiling for some seconds, which a real standby is past.
   */
  private void awaitIdleStandby() {
    RunningCommand standby = cluster.resourceManager(RedundantCluster.otherThan(cluster.leader()));
    standby.awaitOutput(storeIsLarge ? "Rehearsed a takeover" : "Standing by");
    AtomicLong usedMs = new AtomicLong();
    Patience.await()
        .pollInterval(Duration.ofSeconds(1))
        .until(
            () -> {
              long totalMs = standby.handle().info().totalCpuDuration().orElseThrow().toMillis();
              return totalMs - usedMs.getAndSet(totalMs) < IDLE_CPU_MS_PER_SECOND;
            });
  }

  /** Call it while rm2 leads. */
  private void timeColdCommand() {
    awaitIdleStandby();
    long startMs = Clock.SYSTEM.monotonicMs();
    cluster.workspace().weft("queue", "-list").succeeded();
    say(
        "  'weft queue -list', with the standby listed first, took %d ms",
        Clock.SYSTEM.monotonicMs() - startMs);
  }

  @FormatMethod
  private static void say(String format, Object... arguments) {
    System.out.println(format.formatted(arguments));
  }
}
