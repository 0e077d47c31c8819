package io.weft.rm.scheduler.policy;

import io.weft.common.config.Key;
import io.weft.common.text.InvisibleCharacters;
import java.util.List;
import java.util.Set;

/** Users and groups, where "*" among either stands for everyone. */
public record AccessList(Set<String> users, Set<String> groups) {
  private static final String ANYONE = "*";

  public static final AccessList NOBODY = new AccessList(Set.of(), Set.of());
  public static final AccessList EVERYONE = new AccessList(Set.of(ANYONE), Set.of());

  public AccessList {
    users = Set.copyOf(users);
    groups = Set.copyOf(groups);
  }

  /**
   * Reads Hadoop's form, "alice,bob admins,staff". A leading space means that only groups follow,
   * unless it is the indentation of a new line. A semicolon counts as a comma.
   */
  public static AccessList parse(String text) {
    if (text.isBlank()) {
      return NOBODY;
    }
    String seen = InvisibleCharacters.asSeen(text).replace(';', ',');
    String line = seen.contains("\n") ? seen.strip() : seen;
    List<String> parts =
        List.of(line.replaceAll("\\s+", " ").replaceAll(" ?, ?", ",").split(" ", 2));
    String groups = parts.size() > 1 ? parts.get(1) : "";
    return new AccessList(
        Set.copyOf(Key.splitAtCommas(parts.get(0))), Set.copyOf(Key.splitAtCommas(groups)));
  }

  public boolean allowsEveryone() {
    return users.contains(ANYONE) || groups.contains(ANYONE);
  }

  public boolean allows(String user, List<String> groupsOfUser) {
    return allowsEveryone()
        || users.contains(user)
        || groupsOfUser.stream().anyMatch(groups::contains);
  }
}
