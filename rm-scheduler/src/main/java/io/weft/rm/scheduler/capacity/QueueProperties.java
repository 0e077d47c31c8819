package io.weft.rm.scheduler.capacity;

import io.weft.rm.scheduler.policy.AccessList;
import io.weft.rm.scheduler.policy.QueueFileRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The properties of one queue, or of a template for queues made on demand.
 *
 * @param prefixes of its keys; the first that has a property gives it
 */
record QueueProperties(
    CapacityFile file, String path, List<String> prefixes, @Nullable QueueProperties parent) {

  QueueProperties child(String childPath) {
    return new QueueProperties(file, childPath, List.of(childPath + "."), this);
  }

  QueueProperties template(List<String> templatePrefixes) {
    return new QueueProperties(file, path + ".*", templatePrefixes, this);
  }

  /** The key that gives the property, or that would. */
  String key(String property) {
    List<String> set =
        prefixes.stream().map(prefix -> prefix + property).filter(file::has).toList();
    return set.isEmpty() ? prefixes.get(0) + property : set.get(0);
  }

  <T> Optional<T> get(String property, Function<String, T> parser) {
    return file.get(key(property), parser);
  }

  /** Its own, or else that of the nearest queue above that has one. */
  <T> Optional<T> inherited(String property, Function<String, T> parser) {
    Optional<T> above = parent == null ? Optional.empty() : parent.inherited(property, parser);
    return get(property, parser).or(() -> above);
  }

  /** Its own, or else the one that is set for all queues. */
  <T> Optional<T> orGlobal(String property, Function<String, T> parser) {
    Optional<T> global = file.get(property, parser);
    return get(property, parser).or(() -> global);
  }

  Optional<AccessList> accessList(String property) {
    String key = key(property);
    return file.verbatim(key)
        .map(text -> QueueFileRules.accessList(text, problem -> file.warn(key, problem)));
  }

  /** The names that stand between the two parts in its keys. */
  List<String> namesBetween(String start, String end) {
    List<String> names = new ArrayList<>();
    prefixes.forEach(prefix -> names.addAll(file.namesBetween(prefix + start, end)));
    return names;
  }

  void error(String property, String problem) {
    file.error(key(property), problem);
  }
}
