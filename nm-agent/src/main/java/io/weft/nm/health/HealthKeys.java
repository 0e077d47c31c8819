package io.weft.nm.health;

import io.weft.common.config.Key;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** A node's disks, and what makes it unfit for work. */
public final class HealthKeys {
  public static final Key<Optional<List<String>>> LOCAL_DIRS =
      Key.optional(
          "yarn.nodemanager.local-dirs",
          "$WEFT_HOME/nodemanager-N/local",
          Key::parseFolders,
          "Folders for containers' files, best one on each disk. A node keeps to its own subfolder"
              + " of each.");

  public static final Key<Optional<List<String>>> LOG_DIRS =
      Key.optional(
          "yarn.nodemanager.log-dirs",
          "$WEFT_HOME/logs/nodemanager-N",
          Key::parseFolders,
          "Folders for containers' logs. A node keeps to its own subfolder of each.");

  public static final Key<Long> MIN_FREE_MB =
      Key.amount(
          "yarn.nodemanager.disk-health-checker.min-free-space-per-disk-mb",
          256,
          0,
          "A folder with fewer free MiB gets no new files until it has them again.");

  public static final Key<Duration> CHECK_INTERVAL =
      Key.millis(
          "yarn.nodemanager.disk-health-checker.interval-ms",
          10_000,
          "How often the node checks its disks, and that it sees the cluster's folder.");

  public static final Key<Duration> FOLDER_TIMEOUT =
      Key.millis(
          "weft.nodemanager.disk-health-checker.timeout-ms",
          60_000,
          "A node is unhealthy while one of its own folders takes longer than this to answer.");

  public static final Key<List<String>> SCRIPTS =
      Key.list(
          "yarn.nodemanager.health-checker.scripts",
          "script",
          "Names of health scripts. Each has its own path and opts keys, as 'script' has.");

  public static final Key<Optional<String>> SCRIPT_PATH = scriptPath("script");

  public static final Key<String> SCRIPT_ARGUMENTS = scriptArguments("script");

  public static final Key<Duration> SCRIPT_INTERVAL =
      Key.millis(
          "yarn.nodemanager.health-checker.interval-ms", 60_000, "How often health scripts run.");

  public static final Key<Duration> SCRIPT_TIMEOUT =
      Key.millis(
          "yarn.nodemanager.health-checker.timeout-ms",
          60_000,
          "A health script that takes longer is killed, and the node is unhealthy.");

  private HealthKeys() {}

  static Key<Optional<String>> scriptPath(String name) {
    return Key.optional(
        "yarn.nodemanager.health-checker." + name + ".path",
        "none",
        path -> path,
        "A program that marks the node unhealthy by printing a line that starts with ERROR.");
  }

  static Key<String> scriptArguments(String name) {
    return Key.text(
        "yarn.nodemanager.health-checker." + name + ".opts",
        "",
        "That program's arguments, separated by spaces.");
  }
}
