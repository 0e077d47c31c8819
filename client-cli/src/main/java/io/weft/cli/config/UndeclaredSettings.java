package io.weft.cli.config;

import io.weft.common.cluster.ClusterKeys;
import io.weft.common.cluster.HighAvailability;
import io.weft.common.config.Key;
import io.weft.common.config.Settings;
import io.weft.common.text.InvisibleCharacters;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;

/**
 * The keys that are set and that weft does not declare.
 *
 * @param suspects a sentence for each that looks like a slip of the finger
 * @param ignored YARN's keys that have no effect here, each with its file
 */
record UndeclaredSettings(List<String> suspects, List<String> ignored) {
  /**
   * Keys that are named after a queue, a resource, a variable, a service or a script, and are
   * checked where they are read.
   */
  private static final Pattern FAMILIES =
      Pattern.compile(
          "yarn\\.(scheduler\\.capacity|resource-types|nodemanager\\.resource-type)\\..+"
              + "|yarn\\.nodemanager\\.aux-services\\.\\w+\\.(class|classpath|system-classes)"
              + "|yarn\\.nodemanager\\.admin-env\\..+"
              + "|yarn\\.nodemanager\\.health-checker\\.[^.]+\\.(path|opts)");

  /** Despite the name, these are settings of a MapReduce job. */
  private static final String JOB_PREFIX = "yarn.app.mapreduce.";

  static UndeclaredSettings in(Settings settings, Set<String> declared) {
    Set<String> known = new LinkedHashSet<>(declared);
    known.addAll(hadoopsKeys());
    List<String> suspects = new ArrayList<>();
    List<String> ignored = new ArrayList<>();
    for (Map.Entry<String, Settings.Entry> entry : settings.entries().entrySet()) {
      String name = entry.getKey();
      String where = InvisibleCharacters.shown(name) + " (" + entry.getValue().origin() + ")";
      // Hadoop, which reads the other keys, does not strip a value as weft does.
      String value =
          declared.contains(name) ? entry.getValue().value() : entry.getValue().verbatim();
      if (InvisibleCharacters.isIn(name + value)) {
        suspects.add(
            "%s has the invisible character %s. Type its name and value again."
                .formatted(where, InvisibleCharacters.firstIn(name + value)));
        continue;
      }
      if (declared.contains(plainName(name, settings)) || FAMILIES.matcher(name).matches()) {
        continue;
      }
      Optional<String> meant = known.contains(name) ? Optional.empty() : probablyMeant(name, known);
      if (meant.isPresent()) {
        suspects.add(where + " is unknown. Did you mean " + meant.get() + "?");
      } else if (name.startsWith("weft.")) {
        suspects.add(where + " is unknown. docs/reference/configuration.md lists every key.");
      } else if (name.startsWith("yarn.") && !name.startsWith(JOB_PREFIX)) {
        ignored.add(where);
      }
    }
    return new UndeclaredSettings(List.copyOf(suspects), List.copyOf(ignored));
  }

  /** Without the id of the ResourceManager that it is meant for, if it ends in one. */
  private static String plainName(String name, Settings settings) {
    // Read as text, since a mistake in this list is reported elsewhere.
    String ids = settings.get(Key.text(ClusterKeys.HA_IDS.name(), "", ""));
    return Key.splitAtCommas(ids).stream()
        .filter(id -> HighAvailability.isResourceManagerKey(name) && name.endsWith("." + id))
        .map(id -> name.substring(0, name.length() - id.length() - 1))
        .findFirst()
        .orElse(name);
  }

  /**
   * Hadoop's default files leave out some real keys that are close to listed ones: a maximum beside
   * a minimum, and each ResourceManager's own, which have a short suffix.
   */
  private static Optional<String> probablyMeant(String name, Set<String> known) {
    return Key.nearestName(name, known)
        .filter(near -> !name.startsWith(near + "."))
        .filter(near -> !name.replace("max", "min").equals(near.replace("max", "min")));
  }

  private static Set<String> hadoopsKeys() {
    Configuration defaults = new Configuration(false);
    defaults.setAllowNullValueProperties(true);
    Stream.of("core-default.xml", "yarn-default.xml", "mapred-default.xml")
        .forEach(defaults::addResource);
    Set<String> names = new TreeSet<>();
    defaults.forEach(entry -> names.add(entry.getKey()));
    return names;
  }
}
