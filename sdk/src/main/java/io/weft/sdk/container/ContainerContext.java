package io.weft.sdk.container;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;
import io.weft.common.containers.ContainerVariables;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.common.tls.Trust;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a process can know of the container that it runs in. */
public final class ContainerContext {
  private final Map<String, String> environment;

  public ContainerContext(Map<String, String> environment) {
    this.environment = environment;
  }

  public static ContainerContext current() {
    return new ContainerContext(System.getenv());
  }

  public ContainerId id() {
    return ContainerId.parse(variable(ContainerVariables.CONTAINER_ID));
  }

  public NodeId node() {
    return new NodeId(
        variable(ContainerVariables.NODE_HOST),
        Integer.parseInt(variable(ContainerVariables.NODE_PORT)));
  }

  public String user() {
    return variable(ContainerVariables.USER);
  }

  /** The memory and vcores that were granted. */
  public Resources resources() {
    return Resources.of(
        Long.parseLong(variable(ContainerVariables.MEMORY_MB)),
        Long.parseLong(variable(ContainerVariables.VCORES)));
  }

  /** The application's folders on this node. They last until it finishes. */
  public List<Path> localDirs() {
    return folders(ContainerVariables.LOCAL_DIRS);
  }

  public Path logDir() {
    return folders(ContainerVariables.LOG_DIRS).get(0);
  }

  /** Whose certificates the cluster's daemons show, and which accounts may run them. */
  public Trust trust() {
    String name = ContainerVariables.AUTHORITIES_SECRET;
    Trust authorities =
        Files.exists(secretFile(name))
            ? Trust.authorities(new String(secret(name), UTF_8), "the node's " + name)
            : Trust.NONE;
    String accounts = environment.getOrDefault(ContainerVariables.TRUSTED_ACCOUNTS, "");
    return authorities.withAccounts(Splitter.on(',').omitEmptyStrings().splitToList(accounts));
  }

  /** The interface on which the node listens, if that is not its own host's. */
  public Optional<String> bindHost() {
    return Optional.ofNullable(environment.get(ContainerVariables.BIND_HOST));
  }

  public Path secretFile(String name) {
    return Path.of(variable(ContainerVariables.SECRETS_DIR), name);
  }

  /** An entry of the launch's {@code secrets}. */
  public byte[] secret(String name) {
    Path file = secretFile(name);
    try {
      return Files.readAllBytes(file);
    } catch (IOException e) {
      throw WeftException.invalidConfiguration(
          "Cannot read the secret '" + name + "' that the launch should carry (" + e + ").");
    }
  }

  public <T> T secret(String name, Parser<T> parser) {
    try {
      return parser.parseFrom(secret(name));
    } catch (InvalidProtocolBufferException e) {
      throw WeftException.invalidConfiguration(
          "The secret '" + name + "' is not the message that was expected (" + e + ").");
    }
  }

  private List<Path> folders(String name) {
    return Splitter.on(',').splitToStream(variable(name)).map(Path::of).toList();
  }

  private String variable(String name) {
    String value = environment.get(name);
    if (value == null) {
      throw WeftException.invalidConfiguration(
          "$" + name + " is not set. This program must be started in a container of weft.");
    }
    return value;
  }
}
