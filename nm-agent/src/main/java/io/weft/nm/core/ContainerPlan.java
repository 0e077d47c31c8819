package io.weft.nm.core;

import io.weft.common.ids.ContainerId;
import io.weft.common.resources.Resources;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.LaunchSpec;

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
}
