package io.weft.nm.accounts;

import io.weft.common.config.Key;
import io.weft.common.security.UserNames;
import java.util.Optional;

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

  /** Debian, Red Hat and systemd all leave this id unused. */
  static final long UNUSED_ID = 65_530;

  public static final Key<Optional<String>> SERVICES_ACCOUNT =
      Key.optional(
          "weft.nodemanager.aux-services.account",
          "the user and group id " + UNUSED_ID + ", which no account may have",
          UserNames::requirePlain,
          "The account under which a NodeManager that is root runs YARN's auxiliary services. Its"
              + " group can read those applications' local files, so nobody else may be in it.");

  private AccountKeys() {}
}
