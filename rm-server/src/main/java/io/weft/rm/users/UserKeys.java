package io.weft.rm.users;

import io.weft.common.config.Key;

/** Who administers the cluster. */
public final class UserKeys {
  public static final Key<String> ADMINISTRATORS =
      Key.text(
          "yarn.admin.acl",
          "",
          "Those who administer the cluster without an administrator's token: users separated by"
              + " commas, a space, then groups. A * here names nobody.");

  private UserKeys() {}
}
