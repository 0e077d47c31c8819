package io.weft.nm.accounts;

import io.weft.common.config.Key;

/** Which accounts containers run as. */
public final class AccountKeys {
  public static final Key<Boolean> ALLOW_ROOT =
      Key.flag(
          "weft.nodemanager.allow-root",
          false,
          "Whether containers may run as root or as a system account. For single-user clusters.");

  public static final Key<Integer> LOWEST_USER_ID =
      Key.count(
          "weft.nodemanager.min-user-id",
          1000,
          1,
          "Accounts with a lower id than this are system accounts.");

  public static final Key<Boolean> SHARE_ACCOUNT =
      Key.flag(
          "weft.nodemanager.share-account",
          false,
          "Whether every user's containers run as the NodeManager's own account. They can then read"
              + " each other's files and the node's credentials, so all users must be trusted.");

  private AccountKeys() {}
}
