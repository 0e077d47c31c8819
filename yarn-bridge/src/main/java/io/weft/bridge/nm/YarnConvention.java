package io.weft.bridge.nm;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.weft.bridge.client.ClientSettings;
import io.weft.bridge.client.SiteXml;
import io.weft.bridge.records.HadoopTokens;
import io.weft.bridge.records.YarnNodes;
import io.weft.common.config.Settings;
import io.weft.common.containers.ContainerVariables;
import io.weft.common.containers.NodeEndpoints;
import io.weft.common.delegation.CredentialsFormat;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.Endpoint;
import io.weft.common.launch.LaunchConvention;
import io.weft.common.launch.YarnLaunch;
import io.weft.proto.LaunchSpec;
import io.weft.proto.MasterBootstrap;
import io.weft.proto.NodeAddress;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.api.ApplicationConstants;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;

/**
 * Gives a YARN ApplicationMaster its token, the bridges' addresses and the variables that it
 * expects.
 */
public final class YarnConvention implements LaunchConvention {
  @Override
  public String name() {
    return YarnLaunch.CONVENTION;
  }

  @Override
  public LaunchSpec complete(LaunchSpec master, Settings node) {
    MasterBootstrap bootstrap = bootstrapIn(master);
    Credentials credentials =
        CredentialsFormat.read(
            master.getSecretsOrDefault(YarnLaunch.CREDENTIALS, ByteString.EMPTY));
    // A master that submits another application passes on its own token too.
    credentials
        .getAllTokens()
        .removeIf(token -> token.getKind().equals(AMRMTokenIdentifier.KIND_NAME));
    // Under the alias that a renewed token will replace.
    credentials.addToken(new Text(), HadoopTokens.forMaster(bootstrap.getToken()));

    ApplicationId application = ApplicationId.from(bootstrap.getAttempt().getApplication());
    return master.toBuilder()
        .putSecrets(YarnLaunch.CREDENTIALS, CredentialsFormat.write(credentials))
        .putAllSecrets(siteFile(bootstrap, node))
        .putAllEnvironment(portsOf(bootstrap.getNode()))
        .putEnvironment(
            ApplicationConstants.APPLICATION_WEB_PROXY_BASE_ENV, "/proxy/" + application)
        .putEnvironment(
            ApplicationConstants.APP_SUBMIT_TIME_ENV, Long.toString(bootstrap.getSubmittedAtMs()))
        .build();
  }

  /** The variables in which every container, a master or not, finds its node's ports. */
  static Map<String, String> portsOf(NodeAddress node) {
    return Map.of(
        YarnLaunch.PORT_VARIABLE,
        Integer.toString(YarnNodes.id(node).getPort()),
        ApplicationConstants.Environment.NM_HTTP_PORT.name(),
        Integer.toString(node.getEndpointsOrDefault(NodeEndpoints.HTTP, 0)));
  }

  /** None if there is no bridge to lead to, as can be for a submission over REST. */
  private static Map<String, ByteString> siteFile(MasterBootstrap bootstrap, Settings node) {
    if (bootstrap.getStanding().getSelf().getBridgeAddress().isEmpty()) {
      return Map.of();
    }
    List<Endpoint> resourceManagers =
        bootstrap.getResourceManagersList().stream().map(Endpoint::parse).toList();
    ClientSettings settings = ClientSettings.of(node, resourceManagers, bootstrap.getStanding());
    return Map.of(YarnLaunch.SITE_FILE, ByteString.copyFromUtf8(SiteXml.forMaster(settings)));
  }

  private static MasterBootstrap bootstrapIn(LaunchSpec master) {
    try {
      return MasterBootstrap.parseFrom(master.getSecretsOrThrow(ContainerVariables.MASTER_SECRET));
    } catch (InvalidProtocolBufferException e) {
      throw new IllegalStateException("The ResourceManager wrote this secret", e);
    }
  }
}
