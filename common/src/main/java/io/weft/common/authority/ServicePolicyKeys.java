package io.weft.common.authority;

import io.weft.common.config.Key;

/** Whether the {@link ServicePolicy} applies. */
public final class ServicePolicyKeys {
  public static final Key<Boolean> ENABLED =
      Key.flag(
          "hadoop.security.authorization",
          false,
          "Whether hadoop-policy.xml says which users and hosts may call each service.");

  private ServicePolicyKeys() {}
}
