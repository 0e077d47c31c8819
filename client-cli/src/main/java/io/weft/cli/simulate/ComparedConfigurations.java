package io.weft.cli.simulate;

import com.google.common.base.Ascii;
import com.google.common.collect.Maps;
import io.weft.cli.frame.FailureHandler;
import io.weft.cli.local.ClusterSession;
import io.weft.common.config.Settings;
import io.weft.common.config.SettingsFiles;
import io.weft.common.errors.WeftException;
import io.weft.common.loop.Clock;
import io.weft.proto.ListQueuesResponse;
import io.weft.proto.QueueRules;
import io.weft.proto.QueueStatus;
import io.weft.rm.queues.EditedQueueFiles;
import io.weft.rm.queues.QueueEdits;
import io.weft.rm.scheduler.SchedulerConfiguration;
import io.weft.rm.scheduler.SchedulerKeys;
import io.weft.rm.scheduler.engine.SchedulingEngine;
import io.weft.rm.scheduler.fair.FairKeys;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Finds the two configurations that a replay compares. */
final class ComparedConfigurations {
  private static final String CAPACITY_FILE = "capacity-scheduler.xml";

  private ComparedConfigurations() {}

  /** Those of the folder's site files or, if it has none, today's. */
  static Settings settingsIn(Path folder, Settings today, Map<String, String> overrides) {
    if (!Files.isDirectory(folder)) {
      throw WeftException.invalidRequest(
          folder + " is not a folder. Name the one that holds the queue file.");
    }
    Settings own = SettingsFiles.readFolder(folder);
    boolean hasSiteFiles = !own.entries().isEmpty();
    Settings settings = (hasSiteFiles ? own : today.inFolder(folder)).with(overrides);
    String policy = Ascii.toLowerCase(settings.get(SchedulerKeys.POLICY));
    boolean isFair = policy.matches("fair|.*\\.fairscheduler");
    String name = isFair ? new File(settings.get(FairKeys.FILE)).getName() : CAPACITY_FILE;
    if (Files.exists(folder.resolve(name))) {
      // A copied yarn-site.xml may still name the original by its full path.
      return isFair ? settings.with(Map.of(FairKeys.FILE.name(), name)) : settings;
    }
    boolean readsQueueFile = isFair || policy.matches("capacity|.*\\.capacityscheduler");
    boolean todayHasOne =
        today.folder().filter(each -> Files.exists(each.resolve(name))).isPresent();
    if (!hasSiteFiles || (readsQueueFile && todayHasOne)) {
      throw WeftException.invalidRequest(
          "%s has no %s. Put the queue file there, and a yarn-site.xml too if the policy is to change."
              .formatted(folder, name));
    }
    return settings;
  }

  static SchedulerConfiguration load(Settings settings) {
    SchedulerConfiguration configuration = SchedulerConfiguration.load(settings, List.of());
    configuration.warnings().forEach(FailureHandler::say);
    return configuration;
  }

  /** This machine's files with the cluster's edits, if that is what the ResourceManager runs. */
  static SchedulerConfiguration inForce(
      SchedulerConfiguration files, ClusterSession session, boolean proposesFolder) {
    ListQueuesResponse live = session.client().queuesWithEdits();
    QueueEdits edits = new QueueEdits(live.getEditsList(), List.of());
    if (!files.policyName().equals(session.cluster().getPolicy())) {
      throw notInForce("its policy");
    }
    SchedulerConfiguration edited = EditedQueueFiles.of(files, edits).configuration();
    List<QueueStatus> configured = new SchedulingEngine(edited, Clock.SYSTEM).queues();
    Map<String, QueueStatus> running = Maps.uniqueIndex(live.getQueuesList(), QueueStatus::getPath);
    for (QueueStatus queue : configured) {
      QueueStatus other = running.get(queue.getPath());
      if (other == null || !rulesOf(queue).equals(rulesOf(other))) {
        throw notInForce("queue " + queue.getPath());
      }
    }
    if (proposesFolder && live.getEditsCount() > 0) {
      FailureHandler.say(
          "the changes made with 'weft queue' count only for today. To get what is proposed, revert them.");
    }
    return edited;
  }

  /** Those that depend neither on the nodes nor on what runs. */
  private static List<Object> rulesOf(QueueStatus queue) {
    QueueRules rules = queue.getRules();
    return List.of(
        queue.getShares(),
        rules.getMaxRunningApplications(),
        rules.getPreemptable(),
        rules.getServesInTurn(),
        rules.getByDominantResource(),
        rules.getLeaf().getLeastUserFraction(),
        rules.getLeaf().getUserGuaranteeFactor(),
        rules.getLeaf().getMasterFraction());
  }

  private static WeftException notInForce(String difference) {
    return WeftException.invalidConfiguration(
        ("The ResourceManager does not run this machine's configuration: %s differs. Run this as an"
                + " administrator where its files are, or name a copy of them with --baseline DIR.")
            .formatted(difference));
  }
}
