package io.weft.nm.core;

import io.weft.common.ids.ContainerId;
import io.weft.proto.ContainerStatus;
import io.weft.proto.GrantIdentifier;

/**
 * A container as it was when asked about.
 *
 * @param state by the name that YARN's NodeManager has for it
 */
public record ContainerSnapshot(GrantIdentifier grant, String state, ContainerStatus status) {
  static ContainerSnapshot of(
      GrantIdentifier grant, ContainerLifecycle.State state, ContainerStatus status) {
    String name =
        switch (state) {
          case NEW, LOCALIZING, RUNNING, DONE -> state.name();
          case LAUNCHING -> "SCHEDULED";
          case ABORTING, STOPPING, KILLING -> "KILLING";
        };
    return new ContainerSnapshot(grant, name, status);
  }

  public ContainerId id() {
    return ContainerId.from(grant.getContainer());
  }
}
