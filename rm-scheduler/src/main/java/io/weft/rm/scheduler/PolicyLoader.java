package io.weft.rm.scheduler;

import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.rm.scheduler.capacity.CapacityPolicy;
import io.weft.rm.scheduler.fair.FairPolicy;
import io.weft.rm.scheduler.fifo.FifoPolicy;
import io.weft.rm.scheduler.policy.SchedulingPolicy;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Finds the policy that the settings name. */
final class PolicyLoader {
  private static final String YARN_PACKAGE =
      "org.apache.hadoop.yarn.server.resourcemanager.scheduler.";

  private PolicyLoader() {}

  static SchedulingPolicy configuredIn(Settings settings) {
    String name = settings.get(SchedulerKeys.POLICY);
    String shortName =
        name.startsWith(YARN_PACKAGE) ? name.substring(name.lastIndexOf('.') + 1) : name;
    return switch (shortName.toLowerCase(Locale.ROOT)) {
      case "capacity", "capacityscheduler" -> new CapacityPolicy();
      case "fair", "fairscheduler" -> new FairPolicy();
      case "fifo", "fifoscheduler" -> new FifoPolicy();
      default -> fromPlugin(name, settings);
    };
  }

  private static SchedulingPolicy fromPlugin(String className, Settings settings) {
    Optional<Path> folder =
        settings
            .get(SchedulerKeys.PLUGIN_FOLDER)
            .or(() -> settings.folder().map(configuration -> configuration.resolve("plugins")));
    try {
      // Never closed: the policy loads classes for as long as its layout is in use.
      ClassLoader loader = new URLClassLoader(jarsIn(folder), PolicyLoader.class.getClassLoader());
      Class<?> type = Class.forName(className, false, loader);
      if (!SchedulingPolicy.class.isAssignableFrom(type)) {
        throw unusable(className, "it does not implement " + SchedulingPolicy.class.getName());
      }
      return type.asSubclass(SchedulingPolicy.class).getConstructor().newInstance();
    } catch (ClassNotFoundException e) {
      String place = folder.map(Path::toString).orElse(SchedulerKeys.PLUGIN_FOLDER.name());
      throw unusable(
          className, "that is not capacity, fair or fifo, nor a class in a jar in " + place);
    } catch (IOException | ReflectiveOperationException | LinkageError e) {
      throw unusable(
          className, "it cannot be loaded: " + (e.getCause() == null ? e : e.getCause()));
    }
  }

  private static URL[] jarsIn(Optional<Path> folder) throws IOException {
    List<URL> jars = new ArrayList<>();
    if (folder.isPresent() && Files.isDirectory(folder.get())) {
      try (DirectoryStream<Path> files = Files.newDirectoryStream(folder.get(), "*.jar")) {
        for (Path file : files) {
          jars.add(file.toUri().toURL());
        }
      }
    }
    return jars.stream().sorted(Comparator.comparing(URL::getPath)).toArray(URL[]::new);
  }

  private static WeftException unusable(String className, String why) {
    return WeftException.invalidConfiguration(
        "%s is '%s', but %s.".formatted(SchedulerKeys.POLICY.name(), className, why));
  }
}
