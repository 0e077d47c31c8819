import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntSupplier;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.AMLauncherEvent;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.ApplicationMasterLauncher;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ContainerUpdates;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;

/**
 * Prints yarn-shares.txt with its last column measured on Hadoop's own ResourceManager, which runs
 * in this process with simulated nodes. Jobs arrive one by one; then the oldest container is
 * released and asked for again, 300 times. Under preemption the policy runs as often instead.
 *
 * <p>java -cp "$(hadoop classpath)" YarnShares.java ../resources/yarn-shares.txt
 */
public final class YarnShares {
  private static final int TURNOVERS = 300;
  private static final String SCHEDULERS =
      "org.apache.hadoop.yarn.server.resourcemanager.scheduler.";
  private static final Map<String, String> POLICIES =
      Map.of(
          "capacity", SCHEDULERS + "capacity.CapacityScheduler",
          "fair", SCHEDULERS + "fair.FairScheduler",
          "fifo", SCHEDULERS + "fifo.FifoScheduler");

  private static final class Job {
    ApplicationAttemptId attempt;
    Resource size;
    int wanted;
    int held;
    String label;
  }

  private record Held(Job job, ContainerId container) {}

  private final ResourceManager manager =
      new ResourceManager() {
        @Override
        protected void startWepApp() {}

        @Override
        protected ApplicationMasterLauncher createAMLauncher() {
          return new ApplicationMasterLauncher(getRMContext()) {
            @Override
            public void handle(AMLauncherEvent event) {}
          };
        }
      };
  private final List<Job> jobs = new ArrayList<>();
  private final Deque<Held> oldestFirst = new ArrayDeque<>();
  private int applications;
  private int nodes;

  /** A node lends only to an ask that has missed a heartbeat of every node. */
  private int quietRounds = 1;

  public static void main(String[] arguments) throws Exception {
    DefaultMetricsSystem.setMiniClusterMode(true);
    List<String> measured = new ArrayList<>();
    for (String block : Files.readString(Path.of(arguments[0])).strip().split("\n\n")) {
      measured.add(block.startsWith("#") ? block : new YarnShares().measure(block.split("\n")));
    }
    System.out.println(String.join("\n\n", measured));
    System.exit(0);
  }

  private String measure(String[] lines) throws Exception {
    String[] layout = lines[0].split(" ");
    QueueMetrics.clearQueueMetrics();
    Path folder = Files.createTempDirectory("yarn-shares");
    manager.init(configuration(layout, lines, folder));
    manager.start();
    addNodes(Integer.parseInt(layout[2]), layout, null);
    Map<Integer, IntSupplier> results = new HashMap<>();
    boolean preempts = false;
    for (int line = 0; line < lines.length; line++) {
      String[] words = lines[line].split(" ");
      switch (words[0]) {
        case "label" -> addLabel(words, layout);
        case "preempt" -> preempts = true;
        case "job" -> results.put(line, submitJob(words));
        case "masters" -> results.put(line, submitMasters(words));
        default -> {}
      }
      settle();
    }
    for (int i = 0; i < TURNOVERS && !oldestFirst.isEmpty(); i++) {
      if (preempts) {
        preempt();
      } else {
        Held oldest = oldestFirst.remove();
        oldest.job().held--;
        exchange(oldest.job(), true, List.of(oldest.container()));
      }
      settle();
    }
    results.forEach(
        (line, result) ->
            lines[line] = lines[line].replaceFirst("\\d+$", String.valueOf(result.getAsInt())));
    manager.stop();
    FileUtil.fullyDelete(folder.toFile());
    return String.join("\n", lines);
  }

  private void addLabel(String[] words, String[] layout) throws Exception {
    NodeLabel label = NodeLabel.newInstance(words[1], words[3].equals("exclusive"));
    manager.getRMContext().getNodeLabelManager().addToCluserNodeLabels(List.of(label));
    addNodes(Integer.parseInt(words[2]), layout, words[1]);
    quietRounds = nodes + 1;
  }

  private void addNodes(int count, String[] layout, String label) throws Exception {
    for (int i = 0; i < count; i++) {
      NodeId node = NodeId.newInstance("localhost", ++nodes);
      if (label != null) {
        manager.getRMContext().getNodeLabelManager().addLabelsToNode(Map.of(node, Set.of(label)));
      }
      manager
          .getResourceTrackerService()
          .registerNodeManager(
              RegisterNodeManagerRequest.newInstance(
                  node, 0, resource(layout, 3), "3.5.0", null, null));
    }
    while (scheduler().getNumClusterNodes() < nodes) {
      Thread.sleep(5);
    }
  }

  /** Runs the policy once, and asks again for what it has taken. */
  private void preempt() throws Exception {
    CapacityScheduler capacity = (CapacityScheduler) scheduler();
    capacity.getSchedulingMonitorManager().getAvailableSchedulingMonitor().invokePolicy();
    Thread.sleep(10);
    for (Job job : jobs) {
      job.held = capacity.getApplicationAttempt(job.attempt).getLiveContainers().size();
      exchange(job, true, List.of());
    }
  }

  private static YarnConfiguration configuration(String[] layout, String[] lines, Path folder)
      throws Exception {
    YarnConfiguration configuration = new YarnConfiguration();
    for (String service : List.of("", "scheduler.", "resource-tracker.", "admin.")) {
      configuration.set("yarn.resourcemanager." + service + "address", "127.0.0.1:0");
    }
    configuration.set(YarnConfiguration.RM_SCHEDULER, POLICIES.get(layout[1]));
    configuration.setBoolean("yarn.scheduler.capacity.schedule-asynchronously.enable", false);
    configuration.setInt(YarnConfiguration.MAX_CLUSTER_LEVEL_APPLICATION_PRIORITY, 10);
    StringBuilder allocations = new StringBuilder();
    for (String line : lines) {
      if (line.startsWith("xml ")) {
        allocations.append(line.substring(4));
      } else if (line.startsWith("include ")) {
        Files.writeString(folder.resolve("included.xml"), line.substring(8));
        allocations.append(
            "<xi:include xmlns:xi='http://www.w3.org/2001/XInclude' href='included.xml'/>");
      } else if (line.startsWith("label ")) {
        configuration.setBoolean(YarnConfiguration.NODE_LABELS_ENABLED, true);
        configuration.set(
            YarnConfiguration.FS_NODE_LABELS_STORE_ROOT_DIR,
            folder.resolve("labels").toUri().toString());
      } else if (line.startsWith("preempt")) {
        configuration.setBoolean(YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS, true);
        String settings = line + " monitoring_interval=3600000 max_wait_before_kill=0";
        for (String setting : settings.substring(8).split(" ")) {
          String[] pair = setting.split("=", 2);
          configuration.set("yarn.resourcemanager.monitor.capacity.preemption." + pair[0], pair[1]);
        }
      } else if (line.startsWith("set ")) {
        for (String setting : line.substring(4).split(" ")) {
          String[] pair = setting.split("=", 2);
          String prefix = setting.startsWith("yarn.") ? "" : "yarn.scheduler.capacity.";
          configuration.set(prefix + pair[0], pair[1]);
        }
      }
    }
    Path file = folder.resolve("fair-scheduler.xml");
    Files.writeString(file, "<allocations>" + allocations + "</allocations>");
    configuration.set("yarn.scheduler.fair.allocation.file", file.toString());
    return configuration;
  }

  private IntSupplier submitJob(String[] words) throws Exception {
    Job job = new Job();
    job.attempt = submit(words, null).getAppAttemptId();
    job.wanted = Integer.parseInt(words[3]);
    job.size = resource(words, 4);
    job.label = option(words, "label=", "");
    jobs.add(job);
    exchange(job, true, List.of());
    return () -> job.held;
  }

  private IntSupplier submitMasters(String[] words) throws Exception {
    List<ApplicationAttemptId> attempts = new ArrayList<>();
    for (int i = 0; i < Integer.parseInt(words[3]); i++) {
      attempts.add(
          submit(words, Resource.newInstance(Long.parseLong(words[4]), 1)).getAppAttemptId());
      settle();
    }
    return () ->
        attempts.stream()
            .mapToInt(id -> scheduler().getSchedulerAppInfo(id).getLiveContainers().size())
            .sum();
  }

  private static String option(String[] words, String prefix, String otherwise) {
    return Arrays.stream(words)
        .filter(word -> word.startsWith(prefix))
        .map(word -> word.substring(prefix.length()))
        .findFirst()
        .orElse(otherwise);
  }

  /** With no size for it, the ApplicationMaster is unmanaged. */
  private RMAppAttempt submit(String[] words, Resource master) throws Exception {
    ApplicationId id = ApplicationId.newInstance(1, ++applications);
    ApplicationSubmissionContext submission =
        ApplicationSubmissionContext.newInstance(
            id,
            "job",
            words[2],
            Priority.newInstance(Integer.parseInt(option(words, "priority=", "0"))),
            ContainerLaunchContext.newInstance(Map.of(), Map.of(), List.of(), null, null, Map.of()),
            master == null,
            false,
            1,
            master == null ? Resource.newInstance(0, 0) : master);
    PrivilegedExceptionAction<?> submit =
        () ->
            manager
                .getClientRMService()
                .submitApplication(SubmitApplicationRequest.newInstance(submission));
    UserGroupInformation.createUserForTesting(words[1], new String[] {"users"}).doAs(submit);
    RMAppAttemptState ready =
        master == null ? RMAppAttemptState.LAUNCHED : RMAppAttemptState.SCHEDULED;
    RMAppAttempt attempt = null;
    while (attempt == null || attempt.getAppAttemptState() != ready) {
      Thread.sleep(5);
      attempt = manager.getRMContext().getRMApps().get(id).getCurrentAppAttempt();
    }
    return attempt;
  }

  /** Sends heartbeats until whole rounds of them grant nothing. */
  private void settle() {
    for (int quiet = 0; quiet < quietRounds; ) {
      int before = oldestFirst.size();
      if (scheduler() instanceof FairScheduler fair) {
        fair.update();
      }
      manager
          .getRMContext()
          .getRMNodes()
          .values()
          .forEach(node -> scheduler().handle(new NodeUpdateSchedulerEvent(node)));
      jobs.forEach(job -> exchange(job, false, List.of()));
      quiet = before == oldestFirst.size() ? quiet + 1 : 0;
    }
  }

  private void exchange(Job job, boolean asking, List<ContainerId> releases) {
    List<ResourceRequest> asks = new ArrayList<>();
    if (asking) {
      asks.add(
          ResourceRequest.newInstance(
              Priority.newInstance(1),
              ResourceRequest.ANY,
              job.size,
              job.wanted - job.held,
              true,
              job.label));
    }
    for (Container container :
        scheduler()
            .allocate(job.attempt, asks, List.of(), releases, null, null, new ContainerUpdates())
            .getContainers()) {
      job.held++;
      oldestFirst.add(new Held(job, container.getId()));
    }
  }

  private ResourceScheduler scheduler() {
    return manager.getResourceScheduler();
  }

  private static Resource resource(String[] words, int from) {
    return Resource.newInstance(Long.parseLong(words[from]), Integer.parseInt(words[from + 1]));
  }
}
