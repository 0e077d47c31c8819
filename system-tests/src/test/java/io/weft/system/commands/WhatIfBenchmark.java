package io.weft.system.commands;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Splitter;
import io.weft.cli.simulate.RecordedWork;
import io.weft.common.ids.ApplicationId;
import io.weft.common.resources.Resources;
import io.weft.proto.FinalStatus;
import io.weft.proto.GetUsageRequest;
import io.weft.proto.LaunchSpec;
import io.weft.proto.ListApplicationsRequest;
import io.weft.proto.UsageRow;
import io.weft.proto.shell.ShellJob;
import io.weft.rm.scheduler.replay.TraceFile;
import io.weft.sdk.client.WeftClient;
import io.weft.shell.client.ShellSubmissions;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Gives the same ten minutes of work to two real clusters with different queue files, and has each
 * predict the other's waits. It runs only when named. See docs/reference/performance.md.
 */
class WhatIfBenchmark {
  private static final long SEED = Long.getLong("weft.seed", 1);

  /** A light load has waits of a few seconds, which one lost race can change by a third. */
  private static final boolean LIGHT = Boolean.getBoolean("weft.light");

  private static final int SUBMITTING_SECONDS = LIGHT ? 500 : 400;
  private static final int MEMBER_MB = LIGHT ? 512 : 256;
  private static final int SCALE = LIGHT ? 1 : 3;
  private static final double TOLERANCE = 0.15;
  private static final List<String> QUEUES = List.of("batch", "adhoc", "training");

  private static final String COMMON =
      "root.queues=batch,adhoc,training maximum-am-resource-percent=0.2 root.batch.user-limit-factor=-1"
          + " root.adhoc.user-limit-factor=-1 root.training.user-limit-factor=-1 ";
  private static final String FIRST_FILE =
      COMMON
          + "root.batch.capacity=70 root.adhoc.capacity=10 root.adhoc.maximum-capacity=25 root.training.capacity=20";
  private static final String SECOND_FILE =
      COMMON
          + "root.batch.capacity=30 root.batch.maximum-capacity=60 root.batch.ordering-policy=fair"
          + " root.adhoc.capacity=30 root.training.capacity=40";

  private record Job(int atSecond, BiConsumer<TestCluster, WeftClient> submit) {}

  @Test
  @Timeout(value = 40, unit = TimeUnit.MINUTES)
  void measure() throws Exception {
    try (TestCluster first = start(FIRST_FILE, false);
        TestCluster second = start(SECOND_FILE, true);
        WeftClient firstClient = WeftClient.connect(first.access());
        WeftClient secondClient = WeftClient.connect(second.access())) {
      List<Job> jobs = workload();
      ScheduledExecutorService timers = Executors.newScheduledThreadPool(8);
      List<Future<?>> submissions = new ArrayList<>();
      for (Job job : jobs) {
        submissions.add(
            timers.schedule(
                () -> job.submit().accept(first, firstClient), job.atSecond(), TimeUnit.SECONDS));
        submissions.add(
            timers.schedule(
                () -> job.submit().accept(second, secondClient), job.atSecond(), TimeUnit.SECONDS));
      }
      timers.shutdown();
      for (Future<?> submission : submissions) {
        submission.get();
      }
      awaitSuccess(firstClient, jobs.size());
      awaitSuccess(secondClient, jobs.size());

      System.out.printf(
          "Seed %d, %d jobs. Mean waits for a container, in seconds:%n", SEED, jobs.size());
      Map<String, Double> firstReal = measuredWaits(first, firstClient);
      Map<String, Double> secondReal = measuredWaits(second, secondClient);
      List<Double> errors = new ArrayList<>();
      errors.addAll(compare("first", first, firstReal, second, secondReal));
      errors.addAll(compare("second", second, secondReal, first, firstReal));
      assertThat(errors).allSatisfy(error -> assertThat(error).isBetween(-TOLERANCE, TOLERANCE));
    }
  }

  private static TestCluster start(String queueFile, boolean preempts) {
    Map<String, String> queues = new HashMap<>();
    Splitter.on(' ')
        .withKeyValueSeparator('=')
        .split(queueFile)
        .forEach((key, value) -> queues.put("yarn.scheduler.capacity." + key, value));
    return TestCluster.start(
        2,
        Map.of("yarn.resourcemanager.scheduler.monitor.enable", Boolean.toString(preempts)),
        workspace -> workspace.configure("capacity-scheduler.xml", queues));
  }

  /** Arrays, gangs and MapReduce jobs, which take the cluster about ten minutes. */
  private static List<Job> workload() {
    Random random = new Random(SEED);
    List<Job> jobs = new ArrayList<>();
    for (int second = 0; second < SUBMITTING_SECONDS; second += 100) {
      int maps = 5 + random.nextInt(4);
      jobs.add(
          new Job(second + 30 + random.nextInt(40), (cluster, client) -> stream(cluster, maps)));
      jobs.add(
          array(
              second + random.nextInt(30),
              "batch",
              SCALE * (16 + random.nextInt(12)),
              20,
              job -> job.setMaxParallel(SCALE * 12)));
      jobs.add(
          array(
              second + random.nextInt(100),
              "training",
              3 + random.nextInt(3),
              25,
              job -> job.setGang(true)));
      jobs.add(
          array(
              second + random.nextInt(100),
              "training",
              SCALE * (4 + random.nextInt(5)),
              12,
              job -> {}));
      for (int i = 0; i < 3; i++) {
        jobs.add(
            array(
                second + random.nextInt(100),
                "adhoc",
                SCALE * (5 + random.nextInt(8)),
                6,
                job -> {}));
      }
    }
    return jobs;
  }

  /** Its members sleep for between that many seconds and twice as many. */
  private static Job array(
      int atSecond, String queue, int members, int seconds, Consumer<ShellJob.Builder> options) {
    String command =
        "sleep $((%d + (WEFT_INDEX * 7 + %d) %% %d))".formatted(seconds, atSecond, seconds);
    ShellJob.Builder job =
        ShellJob.newBuilder()
            .setLaunch(LaunchSpec.newBuilder().setShell(command))
            .setCount(members)
            .setResources(Resources.of(MEMBER_MB, 1).toProto())
            .setDetached(true);
    options.accept(job);
    return new Job(
        atSecond,
        (cluster, client) -> {
          ApplicationId id = ApplicationId.from(client.newApplication().getId());
          client.submit(
              ShellSubmissions.of(id, job.build()).setQueue(queue).setName(queue).build());
        });
  }

  private static void stream(TestCluster cluster, int maps) {
    Workspace workspace = cluster.workspace();
    Path input = workspace.newPath("input");
    IntStream.range(0, maps).forEach(map -> workspace.write(input.resolve("part" + map), "x\n"));
    workspace
        .start(
            "streaming",
            "-Dmapreduce.job.queuename=batch",
            "-Dyarn.app.mapreduce.am.resource.mb=512",
            "-Dmapreduce.map.memory.mb=512",
            "-Dmapreduce.reduce.memory.mb=512",
            "-Dmapreduce.job.running.map.limit=3",
            "-Dmapreduce.map.speculative=false",
            "-background",
            "-input",
            input,
            "-output",
            workspace.newPath("output"),
            "-mapper",
            "bash -c 'cat; sleep 12'",
            "-reducer",
            "cat")
        .awaitExit(Duration.ofMinutes(20))
        .succeeded();
  }

  private static void awaitSuccess(WeftClient client, int jobs) {
    assertThat(client.applications(ListApplicationsRequest.getDefaultInstance()))
        .hasSize(jobs)
        .allSatisfy(
            application ->
                assertThat(
                        client.awaitEnd(ApplicationId.from(application.getId())).getFinalStatus())
                    .isEqualTo(FinalStatus.FINAL_SUCCEEDED));
    Patience.await().until(() -> client.cluster().getAllocated().getMemoryMb() == 0);
  }

  /** The trace stays with the logs, for a closer look. */
  private static Map<String, Double> measuredWaits(TestCluster cluster, WeftClient client)
      throws IOException {
    TraceFile.write(
        RecordedWork.since(0, client), cluster.workspace().logs().resolve("trace.jsonl"));

    Map<String, Double> waitsMs = new HashMap<>();

    for (UsageRow row :
        client
            .usage(GetUsageRequest.newBuilder().setBy(GetUsageRequest.Grouping.QUEUE).build())
            .getRowsList()) {
      waitsMs.put(
          row.getQueue(),
          (double) row.getAmounts().getContainerWaitMs() / row.getAmounts().getContainers());
    }
    return waitsMs;
  }

  /** Returns the relative error of each queue's prediction. */
  private static List<Double> compare(
      String name,
      TestCluster recorded,
      Map<String, Double> recordedMs,
      TestCluster other,
      Map<String, Double> otherMs)
      throws IOException {
    JsonNode replays =
        new ObjectMapper()
            .readTree(
                recorded
                    .workspace()
                    .weft("simulate", other.workspace().conf(), "--json")
                    .succeeded()
                    .stdout());
    System.out.printf("Recorded under the %s file%n", name);
    System.out.println("queue           recorded  replayed | other file  predicted   error");
    List<Double> errors = new ArrayList<>();
    for (String queue : QUEUES) {
      String path = "root." + queue;
      double replayedMs = replays.requiredAt("/today/queues/" + path + "/waits/meanMs").asDouble();
      double predictedMs =
          replays.requiredAt("/proposed/queues/" + path + "/waits/meanMs").asDouble();
      double error = predictedMs / otherMs.get(path) - 1;
      System.out.printf(
          "%-14s %9.1f %9.1f | %10.1f %10.1f %+6.1f%%%n",
          path,
          recordedMs.get(path) / 1000,
          replayedMs / 1000,
          otherMs.get(path) / 1000,
          predictedMs / 1000,
          100 * error);
      errors.add(error);
    }
    return errors;
  }
}
