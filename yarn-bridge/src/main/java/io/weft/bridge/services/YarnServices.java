package io.weft.bridge.services;

import com.google.common.base.Splitter;
import io.weft.common.config.Key;
import io.weft.common.config.Settings;
import io.weft.common.launch.YarnLaunch;
import io.weft.nm.auxiliary.ServiceDefinition;
import io.weft.proto.ServiceSetup;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The auxiliary services that YARN's keys ask for. */
public final class YarnServices {
  private static final String SHUFFLE = "mapreduce_shuffle";
  private static final String SHUFFLE_CLASS = "org.apache.hadoop.mapred.ShuffleHandler";

  /**
   * As on YARN a service sees the node's settings, but for those that hold the daemons' secrets.
   */
  private static final List<String> WITHHELD =
      List.of("weft.", "hadoop.zk.", "yarn.resourcemanager.zk");

  /** What Hadoop's scripts open to a NodeManager, and Netty asks for. */
  private static final List<String> OPENED =
      List.of("java.io", "java.lang.reflect", "java.net", "java.nio", "java.util", "sun.nio.ch");

  private YarnServices() {}

  /** Those that are listed, and the shuffle that Tez and Hadoop's MapReduce count on. */
  public static List<ServiceDefinition> definedIn(Settings settings) {
    return Stream.concat(Stream.of(SHUFFLE), settings.get(ServiceKeys.NAMES).stream())
        .distinct()
        .map(name -> define(settings, name))
        .toList();
  }

  /** A sentence for each listed service whose class this machine cannot load. None is run. */
  public static List<String> missingClasses(Settings settings) {
    List<String> problems = new ArrayList<>();
    for (String name : settings.get(ServiceKeys.NAMES)) {
      try {
        var unused = ServiceClasses.load(define(settings, name).setup());
      } catch (IOException e) {
        problems.add("The auxiliary service %s cannot start: %s.".formatted(name, e.getMessage()));
      }
    }
    return problems;
  }

  private static ServiceDefinition define(Settings settings, String name) {
    String className = ServiceKeys.of(settings, name, "class");
    if (className.isEmpty() && name.equals(SHUFFLE)) {
      className = SHUFFLE_CLASS;
    }
    boolean hadoopsShuffle = className.equals(SHUFFLE_CLASS);
    ServiceSetup.Builder setup =
        ServiceSetup.newBuilder()
            .setName(name)
            .setClassName(className)
            .setClassPath(ServiceKeys.of(settings, name, "classpath"))
            .addAllSystemClasses(
                Key.splitAtCommas(ServiceKeys.of(settings, name, "system-classes")))
            // All that it would keep there, with the help of a native library, it is told again.
            .setRecovers(!hadoopsShuffle);
    settings.entries().entrySet().stream()
        .filter(entry -> WITHHELD.stream().noneMatch(entry.getKey()::startsWith))
        .forEach(entry -> setup.putSettings(entry.getKey(), entry.getValue().verbatim()));
    boolean anyPort = hadoopsShuffle && settings.get(ServiceKeys.SHUFFLE_PORT).orElse(0L) == 0;
    return new ServiceDefinition(
        setup.build(),
        javaArguments(settings),
        !settings.get(ServiceKeys.NAMES).contains(name),
        Optional.of(ServiceKeys.SHUFFLE_PORT.name()).filter(unused -> anyPort));
  }

  private static List<String> javaArguments(Settings settings) {
    Splitter words = Splitter.onPattern("\\s").omitEmptyStrings();
    List<String> arguments =
        new ArrayList<>(List.of("-XX:+ExitOnOutOfMemoryError", "-XX:-UsePerfData"));
    arguments.addAll(words.splitToList(YarnLaunch.OPENS));
    OPENED.forEach(name -> arguments.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
    arguments.addAll(words.splitToList(settings.get(ServiceKeys.JVM_OPTIONS)));
    arguments.add(ServiceHost.class.getName());
    return arguments;
  }
}
