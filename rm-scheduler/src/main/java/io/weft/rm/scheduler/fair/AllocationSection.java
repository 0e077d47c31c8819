package io.weft.rm.scheduler.fair;

import io.weft.common.config.Key;
import io.weft.rm.scheduler.policy.AccessList;
import io.weft.rm.scheduler.policy.PolicyInput;
import io.weft.rm.scheduler.policy.QueueFileRules;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The settings of one queue, one user or the whole file. It remembers which were asked for, so that
 * any other can be reported, along with the one that was probably meant.
 */
final class AllocationSection {
  private static final Map<String, String> FORMER_NAMES =
      Map.of(
          "schedulingMode", "schedulingPolicy",
          "defaultQueueSchedulingMode", "defaultQueueSchedulingPolicy");

  private final String owner;
  private final String file;
  private final PolicyInput input;
  private final Map<String, XmlElement> written = new LinkedHashMap<>();
  private final Map<String, String> changed = new HashMap<>();
  private final Set<String> asked = new TreeSet<>();

  /** The owner is such as " of queue root.etl", or empty. */
  AllocationSection(String owner, String file, PolicyInput input) {
    this.owner = owner;
    this.file = file;
    this.input = input;
  }

  void put(XmlElement element) {
    written.put(FORMER_NAMES.getOrDefault(element.name(), element.name()), element);
  }

  /** An empty value brings back the file's. */
  void change(String name, String value) {
    changed.compute(name, (key, was) -> value.isEmpty() ? null : value);
  }

  /** As written, since a space at the start of an ACL has a meaning. */
  Optional<String> verbatim(String name) {
    asked.add(name);
    return Optional.ofNullable(changed.get(name))
        .or(() -> Optional.ofNullable(written.get(name)).map(XmlElement::text));
  }

  /** Empty if it is unset, or is wrong and has been reported. */
  <T> Optional<T> get(String name, Function<String, T> parser) {
    return verbatim(name).flatMap(text -> QueueFileRules.parse(text, parser, where(name), input));
  }

  Optional<AccessList> accessList(String name) {
    Consumer<String> warning = problem -> input.warn(where(name) + " " + problem + ".");
    return verbatim(name).map(text -> QueueFileRules.accessList(text, warning));
  }

  String where(String name) {
    XmlElement element = written.get(name);
    String source = element == null ? file : element.file().toString();
    String origin = changed.containsKey(name) ? "an administrator's change" : source;
    return "<%s>%s (%s)".formatted(name, owner, origin);
  }

  void reportUnread() {
    for (String name : written.keySet()) {
      if (!asked.contains(name)) {
        input.warn(
            where(name)
                + Key.nearestName(name, asked)
                    .map(meant -> " is unknown. Did you mean <" + meant + ">?")
                    .orElse(" is ignored: there is no such setting in that place."));
      }
    }
  }
}
