package io.weft.common.config;

import com.google.common.base.Throwables;
import io.weft.common.errors.WeftException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;

/** Reads Hadoop's XML files, with their includes, final values and variables. */
public final class SettingsFiles {
  /**
   * Set by the launcher to $WEFT_CONF_DIR, else $HADOOP_CONF_DIR, else the installation's conf/.
   */
  public static final String FOLDER_PROPERTY = "weft.conf.dir";

  private static final List<String> SITE_FILES =
      List.of(
          "core-site.xml",
          "hdfs-site.xml",
          "yarn-site.xml",
          "mapred-site.xml",
          "resource-types.xml",
          "node-resources.xml",
          "weft-site.xml");

  private SettingsFiles() {}

  /** The settings of the folder that this process was started with. */
  public static Settings current() {
    String folder = System.getProperty(FOLDER_PROPERTY, "");
    return folder.isEmpty() ? Settings.NONE : readFolder(Path.of(folder));
  }

  /** Reads those of the site files that exist. A later one overrides an earlier one. */
  public static Settings readFolder(Path folder) {
    if (!Files.isDirectory(folder)) {
      throw WeftException.invalidConfiguration(
          "The configuration folder "
              + folder
              + " does not exist. Check WEFT_CONF_DIR and HADOOP_CONF_DIR.");
    }
    List<Path> files = siteFilesIn(folder);
    return new Settings(folder, files.isEmpty() ? Map.of() : read(files));
  }

  /** The keys that the folder's site files do not let a job change. */
  public static Set<String> finalKeys(Path folder) {
    Configuration merged = new Configuration(false);
    for (Path file : siteFilesIn(folder)) {
      merged.addResource(new org.apache.hadoop.fs.Path(file.toUri()));
    }
    merged.size(); // It reads its files on first use.
    return merged.getFinalParameters();
  }

  /** What the files say now, with the same values from the command line on top. */
  public static Settings reread(Settings settings) {
    return settings
        .folder()
        .map(folder -> readFolder(folder).with(settings.overrides()))
        .orElse(settings);
  }

  /** Reads one file in Hadoop's format, such as capacity-scheduler.xml. */
  public static Settings readFile(Path file) {
    return new Settings(file.toAbsolutePath().getParent(), read(List.of(file)));
  }

  /** For Hadoop's clients: its defaults, overlaid with these. Slow enough to be worth keeping. */
  public static Configuration toHadoop(Settings settings) {
    Configuration configuration = new Configuration();
    settings.entries().forEach((name, entry) -> configuration.set(name, entry.value()));
    return configuration;
  }

  private static List<Path> siteFilesIn(Path folder) {
    return SITE_FILES.stream().map(folder::resolve).filter(Files::exists).toList();
  }

  private static Map<String, Settings.Entry> read(List<Path> files) {
    Configuration merged = new Configuration(false);
    // Site files often build on ${hadoop.tmp.dir}, which is defined here.
    merged.addResource("core-default.xml");
    Map<String, String> origins = new HashMap<>();
    for (Path file : files) {
      try {
        merged.addResource(file.toUri().toURL());
        for (Map.Entry<String, String> entry : merged) {
          String[] sources = merged.getPropertySources(entry.getKey());
          if (sources != null
              && Stream.of(sources).anyMatch(source -> source.endsWith("/" + file.getFileName()))) {
            origins.put(entry.getKey(), file.toString());
          }
        }
      } catch (IOException | RuntimeException e) {
        throw WeftException.invalidConfiguration(
            "Cannot read " + file + ": " + firstLines(Throwables.getRootCause(e)));
      }
    }
    Map<String, Settings.Entry> entries = new HashMap<>();
    origins.forEach(
        (name, origin) -> entries.put(name, new Settings.Entry(merged.get(name, ""), origin)));
    return entries;
  }

  private static String firstLines(Throwable cause) {
    return String.join(
        " ", String.valueOf(cause.getMessage()).lines().map(String::strip).limit(2).toList());
  }
}
