package io.weft.sdk.client;

import io.weft.common.cluster.ClusterAccess;
import io.weft.common.cluster.MaxWait;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import io.weft.common.containers.ContainerVariables;
import io.weft.common.delegation.YarnDelegationTokens;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.Endpoint;
import io.weft.common.security.Token;
import io.weft.common.tls.Trust;
import io.weft.sdk.container.ContainerContext;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * How a program that was handed a ResourceManager's delegation token, such as a launcher in a
 * container, reaches the cluster that issued it. It needs no ticket and no file of weft's.
 */
public final class DelegatedAccess {
  private DelegatedAccess() {}

  /** Empty if the credentials hold no such token. */
  public static Optional<ClusterAccess> from(Credentials credentials, Settings settings) {
    return YarnDelegationTokens.in(credentials).stream()
        .findFirst()
        .map(
            token ->
                new ClusterAccess(issuersOf(token), token, trust(settings))
                    .waiting(MaxWait.from(settings, false)));
  }

  /** From the tokens of the container in which this process runs, if it runs in one. */
  public static Optional<ClusterAccess> ofContainer(Settings settings) {
    String file = System.getenv(UserGroupInformation.HADOOP_TOKEN_FILE_LOCATION);
    if (!isInContainer() || file == null || !new File(file).isFile()) {
      return Optional.empty();
    }
    try {
      return from(
          Credentials.readTokenStorageFile(new File(file), new Configuration(false)), settings);
    } catch (IOException e) {
      throw WeftException.invalidConfiguration(
          "Cannot read the tokens in " + file + " (" + e + ").");
    }
  }

  private static List<Endpoint> issuersOf(Token token) {
    return token.claims().getDelegation().getResourceManagersList().stream()
        .map(Endpoint::parse)
        .toList();
  }

  private static Trust trust(Settings settings) {
    return isInContainer()
        ? ContainerContext.current().trust()
        : WeftHome.current().credentials().trust(settings);
  }

  private static boolean isInContainer() {
    return System.getenv(ContainerVariables.SECRETS_DIR) != null;
  }
}
