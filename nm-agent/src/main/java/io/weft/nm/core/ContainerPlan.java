package io.weft.nm.core;

import io.weft.common.ids.ContainerId;
import io.weft.common.launch.YarnLaunch;
import io.weft.common.resources.Resources;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.LaunchSpec;
import java.util.Optional;

/** What the ResourceManager granted, and what the application wants run in it. */
public record ContainerPlan(GrantIdentifier grant, LaunchSpec spec) {
  public ContainerId id() {
    return ContainerId.from(grant.getContainer());
  }

  public Resources resources() {
    return Resources.from(grant.getResources());
  }

  public String user() {
    return grant.getUser();
  }

  /** The secret in which the node keeps its delegation tokens current. Empty without Kerberos. */
  public Optional<String> tokenFileName() {
    String named = spec.getCredentialsSecret();
    return grant.getWithTokens()
        ? Optional.of(named.isEmpty() ? YarnLaunch.CREDENTIALS : named)
        : Optional.empty();
  }
}
