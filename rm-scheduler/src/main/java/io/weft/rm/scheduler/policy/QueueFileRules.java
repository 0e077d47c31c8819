package io.weft.rm.scheduler.policy;

import io.weft.common.text.InvisibleCharacters;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/** What holds for queue files under any policy. */
public final class QueueFileRules {

  private QueueFileRules() {}

  /**
   * Empty if the setting is blank, or is wrong and has been reported.
   *
   * @param where names the setting and its file
   */
  public static <T> Optional<T> parse(
      String verbatim, Function<String, T> parser, String where, PolicyInput input) {
    String text = InvisibleCharacters.strip(verbatim);
    try {
      return text.isEmpty()
          ? Optional.empty()
          : Optional.ofNullable(parser.apply(InvisibleCharacters.requireNone(text)));
    } catch (IllegalArgumentException e) {
      input.error(
          "%s is '%s', but must be %s."
              .formatted(where, InvisibleCharacters.shown(text), e.getMessage()));
      return Optional.empty();
    }
  }

  /** A second space is part of a group's name, which is seldom what was meant. */
  public static AccessList accessList(String text, Consumer<String> warning) {
    AccessList list = AccessList.parse(text);
    list.groups().stream()
        .filter(group -> group.contains(" "))
        .sorted()
        .map("names the group '%s'. If that is several names, put commas between them"::formatted)
        .forEach(warning);
    return list;
  }

  /**
   * Hadoop's sample files make everyone an administrator, which YARN does not even read unless ACLs
   * are enabled. Here that would let anyone kill or inspect others' work, so it only lets them in.
   */
  public static Access withSafeAdministrators(Access access, String where, PolicyInput input) {
    if (!access.administrators().allowsEveryone()
        || input.settings().get(PolicyKeys.ACLS_ENABLED)) {
      return access;
    }
    input.warn(
        "%s is '*'. That lets anyone submit, but administer only if %s is true."
            .formatted(where, PolicyKeys.ACLS_ENABLED.name()));
    return new Access(
        access.stopped(),
        AccessList.EVERYONE,
        AccessList.NOBODY,
        access.labels(),
        access.defaultLabel());
  }

  /**
   * Whether an administrator's change can be applied. Each may set only properties that cannot lift
   * a queue out of its parent's bounds.
   *
   * @param exists whether the queue, or for a new queue its parent, is there
   */
  public static boolean applies(
      QueueChange change, boolean exists, Set<String> changeable, PolicyInput input) {
    for (String property : change.properties().keySet()) {
      if (!changeable.contains(property)) {
        input.error(
            "'%s' of queue %s cannot be changed by command. These can: %s."
                .formatted(
                    property,
                    change.path(),
                    String.join(", ", changeable.stream().sorted().toList())));
      }
    }
    if (!exists) {
      input.warn(
          "An administrator's change to %s no longer has a queue to apply to."
              .formatted(change.path()));
    }
    return exists;
  }
}
