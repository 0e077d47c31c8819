package io.weft.rm.scheduler.capacity;

import io.weft.common.config.Key;
import io.weft.common.config.Settings;
import io.weft.common.config.SettingsFiles;
import io.weft.common.text.InvisibleCharacters;
import io.weft.rm.scheduler.policy.PolicyInput;
import io.weft.rm.scheduler.policy.QueueChange;
import io.weft.rm.scheduler.policy.QueueFileRules;
import io.weft.rm.scheduler.policy.QueuePaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * The yarn.scheduler.capacity keys, named here without that prefix. It remembers which keys were
 * asked for, so that any other can be reported, along with the one that was probably meant.
 */
final class CapacityFile {
  static final String PREFIX = "yarn.scheduler.capacity.";

  private static final String NAME = "capacity-scheduler.xml";
  private static final Set<String> CHANGEABLE =
      Set.of(
          "capacity",
          "maximum-capacity",
          "state",
          "priority",
          "ordering-policy",
          "user-limit-factor",
          "minimum-user-limit-percent",
          "maximum-applications",
          "max-parallel-apps",
          "maximum-am-resource-percent",
          "right-size",
          "acl_submit_applications",
          "acl_administer_queue");

  /** Tuning for how YARN's own scheduler works inside. */
  private static final Pattern NEEDLESS =
      Pattern.compile(
          "node-locality-delay|rack-locality-.*|per-node-heartbeat\\..*|schedule-asynchronously\\..*"
              + "|multi-node-.*|application\\.fail-fast|reservations-continue-look-all-nodes"
              + "|legacy-queue-mode\\.enabled");

  private final PolicyInput input;
  private final SortedMap<String, Settings.Entry> entries = new TreeMap<>();
  private final Set<String> asked = new HashSet<>();
  private final Set<String> parentsOfChanges = new HashSet<>();

  private CapacityFile(PolicyInput input) {
    this.input = input;
  }

  /** The file overrides the site files, the command line overrides that, and changes come last. */
  static CapacityFile read(PolicyInput input) {
    CapacityFile file = new CapacityFile(input);
    Settings site = input.settings();
    Optional<Path> path = site.folder().map(folder -> folder.resolve(NAME));
    file.add(site, false);
    path.flatMap(each -> input.file(each, Settings.class, SettingsFiles::readFile))
        .ifPresent(settings -> file.add(settings, false));
    file.add(site, true);
    if (file.children(QueuePaths.ROOT).isEmpty()
        && !file.has("root.auto-queue-creation-v2.enabled")) {
      file.addDefaultQueue();
    }
    Map<String, Settings.Entry> original = Map.copyOf(file.entries);
    input.changes().forEach(change -> file.apply(change, original));
    return file;
  }

  private void add(Settings settings, boolean onlyFromCommandLine) {
    settings
        .entries()
        .forEach(
            (key, entry) -> {
              if (key.startsWith(PREFIX) && (!onlyFromCommandLine || entry.origin().equals("-D"))) {
                entries.put(key.substring(PREFIX.length()), entry);
              }
            });
  }

  /** With one queue there is no reason to let only a tenth of a small cluster start jobs. */
  private void addDefaultQueue() {
    String origin = "the built-in default";
    entries.put("root.queues", new Settings.Entry("default", origin));
    entries.putIfAbsent("root.default.capacity", new Settings.Entry("100", origin));
    entries.putIfAbsent("maximum-am-resource-percent", new Settings.Entry("0.5", origin));
  }

  private void apply(QueueChange change, Map<String, Settings.Entry> original) {
    String path = change.path();
    String parent = QueuePaths.parent(path);
    boolean adding = change.kind() == QueueChange.Kind.ADD;
    if (!QueueFileRules.applies(change, exists(adding ? parent : path), CHANGEABLE, input)) {
      return;
    }
    String origin = "an administrator's change";
    parentsOfChanges.add(parent);
    if (change.kind() != QueueChange.Kind.UPDATE) {
      Set<String> siblings = new LinkedHashSet<>(children(parent));
      if (adding) {
        siblings.add(QueuePaths.name(path));
      } else {
        siblings.remove(QueuePaths.name(path));
        entries.keySet().removeIf(key -> key.startsWith(path + "."));
      }
      entries.put(parent + ".queues", new Settings.Entry(String.join(",", siblings), origin));
    }
    change
        .properties()
        .forEach(
            (property, value) ->
                entries.compute(
                    path + "." + property,
                    (key, was) ->
                        value.isEmpty() ? original.get(key) : new Settings.Entry(value, origin)));
  }

  private boolean exists(String path) {
    String parent = QueuePaths.parent(path);
    return parent.isEmpty()
        ? path.equals(QueuePaths.ROOT)
        : children(parent).contains(QueuePaths.name(path)) && exists(parent);
  }

  /** Whether an administrator has changed any child of the queue. */
  boolean hasChangedChildren(String path) {
    return parentsOfChanges.contains(path);
  }

  List<String> children(String path) {
    return get(path + ".queues", Key::parseList).orElse(List.of());
  }

  /** As written, since a space at the start of an ACL has a meaning. */
  Optional<String> verbatim(String key) {
    asked.add(key);
    return Optional.ofNullable(entries.get(key)).map(Settings.Entry::verbatim);
  }

  boolean has(String key) {
    return verbatim(key).filter(value -> !InvisibleCharacters.strip(value).isEmpty()).isPresent();
  }

  /** Empty if the key is unset, or is wrong and has been reported. */
  <T> Optional<T> get(String key, Function<String, T> parser) {
    return verbatim(key).flatMap(text -> QueueFileRules.parse(text, parser, where(key), input));
  }

  /** The contents of a file that a key names. Throws with what it expected, as a parser must. */
  String textOf(String name) {
    Path path = input.settings().folder().map(folder -> folder.resolve(name)).orElse(Path.of(name));
    return input
        .file(path, String.class, CapacityFile::readText)
        .orElseThrow(() -> new IllegalArgumentException("a file that exists"));
  }

  private static String readText(Path path) {
    try {
      return InvisibleCharacters.asSeen(Files.readString(path));
    } catch (IOException e) {
      throw new IllegalArgumentException("a readable file in UTF-8", e);
    }
  }

  /** What stands between the two parts, in each key that has both. */
  List<String> namesBetween(String start, String end) {
    return entries.subMap(start, start + Character.MAX_VALUE).keySet().stream()
        .filter(key -> key.endsWith(end) && key.length() > start.length() + end.length())
        .map(key -> key.substring(start.length(), key.length() - end.length()))
        .toList();
  }

  void error(String key, String problem) {
    input.error(where(key) + " " + problem + ".");
  }

  void warn(String key, String problem) {
    input.warn(where(key) + " " + problem + ".");
  }

  String where(String key) {
    Settings.Entry entry = entries.get(key);
    return PREFIX
        + InvisibleCharacters.shown(key)
        + " ("
        + (entry == null ? NAME : entry.origin())
        + ")";
  }

  void reportUnread() {
    for (String key : entries.keySet()) {
      if (asked.contains(key) || entries.get(key).value().isBlank()) {
        continue;
      }
      Optional<String> meant = Key.nearestName(key, unsetKeysLike(key));
      if (NEEDLESS.matcher(key).matches()) {
        warn(key, "is ignored: weft needs no such tuning");
      } else if (meant.isPresent()) {
        input.warn("%s is unknown. Did you mean %s%s?".formatted(where(key), PREFIX, meant.get()));
      } else {
        warn(key, "is ignored: it belongs to no listed queue, or weft has no such setting there");
      }
    }
  }

  /** A slip is in the queue's path or in the property's name, and seldom in both. */
  private List<String> unsetKeysLike(String key) {
    String owner = QueuePaths.parent(key) + ".";
    String property = "." + QueuePaths.name(key);
    return asked.stream()
        .filter(known -> !entries.containsKey(known))
        .filter(known -> owner.equals(".") || known.startsWith(owner) || known.endsWith(property))
        .sorted()
        .toList();
  }
}
