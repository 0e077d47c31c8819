package io.weft.bridge.services;

import io.weft.common.config.Key;
import io.weft.common.config.Settings;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Which of YARN's auxiliary services a node runs, and how. */
public final class ServiceKeys {
  private static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w{0,99}");

  public static final Key<List<String>> NAMES =
      Key.of(
          YarnConfiguration.NM_AUX_SERVICES,
          "",
          ServiceKeys::parseNames,
          "The auxiliary services that a node with the bridge runs, besides mapreduce_shuffle. For"
              + " each, this key followed by .NAME.class names its class, and .NAME.classpath its"
              + " jars.");

  public static final Key<String> JVM_OPTIONS =
      Key.text(
          "weft.nodemanager.aux-services.jvm-options",
          "-Xmx1g",
          "The options of each auxiliary service's JVM, separated by spaces.");

  public static final Key<Optional<Long>> SHUFFLE_PORT =
      Key.optional(
          "mapreduce.shuffle.port",
          "a free port, which is kept across restarts",
          Key.between(0, 65_535),
          "Where the service mapreduce_shuffle listens. Tez and Hadoop's own MapReduce use it.");

  private ServiceKeys() {}

  /** Empty if the service's key with this last word is not set. */
  static String of(Settings settings, String service, String lastWord) {
    return settings.get(Key.text(nameOf(service, lastWord), "", ""));
  }

  static String nameOf(String service, String lastWord) {
    return NAMES.name() + "." + service + "." + lastWord;
  }

  private static List<String> parseNames(String text) {
    List<String> names = Key.parseList(text);
    if (!names.stream().allMatch(NAME.asMatchPredicate())) {
      throw new IllegalArgumentException(
          "a list of names made of letters, digits and _, none of which starts with a digit");
    }
    return names;
  }
}
