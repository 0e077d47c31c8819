package io.weft.nm.auxiliary;

import io.weft.proto.ServiceSetup;
import java.util.List;
import java.util.Optional;

/**
 * An auxiliary service that runs in a JVM of its own. That JVM reads its setup from stdin, and then
 * answers each {@code ServiceEvents} on the Unix socket {@link #SOCKET} in its working folder.
 *
 * @param setup to which the node adds its disks
 * @param javaArguments the JVM's options and main class
 * @param onDemand whether it starts only once a launch names it
 * @param portKey the setting in which the node is to give it a free port, the same at every start
 */
public record ServiceDefinition(
    ServiceSetup setup, List<String> javaArguments, boolean onDemand, Optional<String> portKey) {
  public static final String SOCKET = "control";

  public String name() {
    return setup.getName();
  }
}
