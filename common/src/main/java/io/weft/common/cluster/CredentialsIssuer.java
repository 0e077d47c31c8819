package io.weft.common.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.Endpoint;
import io.weft.common.loop.Clock;
import io.weft.common.security.PrivateFiles;
import io.weft.common.security.Token;
import io.weft.common.security.TokenLifetimes;
import io.weft.common.security.UserNames;
import io.weft.common.tls.CertificateAuthority;
import io.weft.common.tls.CertificateAuthority.Holder;
import io.weft.common.tls.ServerIdentity;
import io.weft.proto.Role;
import io.weft.proto.TokenIdentifier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Makes each node, ResourceManager and user what it needs and no more. The CA's key goes to none of
 * them, and the root key only to ResourceManagers.
 *
 * <p>A list of hosts has the daemon's own name first, and then any others that it is dialled by.
 */
public record CredentialsIssuer(Credentials credentials, Settings settings) {
  public Path authorityKeyFile() {
    return credentials.folder().resolve("ca.key");
  }

  /** Whether a CA is trusted here already, be its key here or on another host. */
  public boolean knowsAuthority() {
    return Files.exists(credentials.path(CredentialFile.AUTHORITIES));
  }

  /** The new CA signs from now on, and those before it stay trusted. */
  public void createAuthority() {
    CertificateAuthority authority =
        CertificateAuthority.create(credentials.rootSecrets().clusterId());
    String trusted =
        authority.trust().pem() + credentials.read(CredentialFile.AUTHORITIES).orElse("");
    credentials.install(
        new CredentialsBundle("the new CA", Map.of(CredentialFile.AUTHORITIES, trusted)));
    try {
      PrivateFiles.replace(authorityKeyFile(), authority.toPem().getBytes(UTF_8));
    } catch (IOException e) {
      throw WeftException.invalidConfiguration(
          "Cannot write %s (%s).".formatted(authorityKeyFile(), e));
    }
  }

  public CredentialsBundle resourceManager(List<String> hosts, Duration life) {
    Map<CredentialFile, String> files = withAuthorities();
    files.put(CredentialFile.ROOT_KEY, credentials.rootSecrets().encode());
    daemonCertificate(Holder.RESOURCE_MANAGER, hosts, life)
        .ifPresent(pem -> files.put(CredentialFile.RESOURCE_MANAGER_CERTIFICATE, pem));
    return new CredentialsBundle("the ResourceManager " + hosts.get(0), files);
  }

  public CredentialsBundle node(
      List<String> hosts, List<Endpoint> resourceManagers, Duration life) {
    if (!new Endpoint(hosts.get(0), 0).isLoopback()
        && resourceManagers.stream().anyMatch(Endpoint::isLoopback)) {
      throw WeftException.invalidConfiguration(
          "%s could not reach a ResourceManager at %s. Set %s to the name of its host."
              .formatted(
                  hosts.get(0), resourceManagers.get(0), ClusterKeys.RESOURCE_MANAGER_HOST.name()));
    }
    Map<CredentialFile, String> files = withAuthorities();
    files.put(CredentialFile.NODE_TOKEN, token(Role.NODE, hosts.get(0), life).encode());
    files.put(CredentialFile.RESOURCE_MANAGERS, lines(resourceManagers));
    daemonCertificate(Holder.NODE, hosts, life)
        .ifPresent(pem -> files.put(CredentialFile.NODE_CERTIFICATE, pem));
    return new CredentialsBundle("the node " + hosts.get(0), files);
  }

  public CredentialsBundle user(
      String name, boolean administrator, List<Endpoint> resourceManagers, Duration life) {
    Map<CredentialFile, String> files = withAuthorities();
    files.put(CredentialFile.USER_TOKEN, userToken(name, administrator, life).encode());
    files.put(CredentialFile.RESOURCE_MANAGERS, lines(resourceManagers));
    return new CredentialsBundle("the user " + name, files);
  }

  public Token userToken(String name, boolean administrator, Duration life) {
    return token(
        administrator ? Role.ADMINISTRATOR : Role.USER, UserNames.requirePlain(name), life);
  }

  /** Its holder may see what that user may, and change nothing. */
  public Token readOnlyToken(String name, boolean administrator, Duration life) {
    TokenIdentifier full = userToken(name, administrator, life).claims();
    return credentials.rootKey().issue(full.toBuilder().setReadOnly(true).build());
  }

  public CredentialsBundle zooKeeper(List<String> hosts, Duration life) {
    Map<CredentialFile, String> files = withAuthorities();
    files.put(CredentialFile.ZOOKEEPER_CERTIFICATE, certificate(Holder.ZOOKEEPER, hosts, life));
    return new CredentialsBundle("the ZooKeeper server " + hosts.get(0), files);
  }

  private Token token(Role role, String subject, Duration life) {
    return credentials
        .rootKey()
        .issue(TokenLifetimes.personal(role, subject, Clock.SYSTEM.wallMs(), life));
  }

  /** None where the operator brings their own. */
  private Optional<String> daemonCertificate(Holder holder, List<String> hosts, Duration life) {
    return settings.isSet(TlsKeys.CERTIFICATE_FILE)
        ? Optional.empty()
        : Optional.of(certificate(holder, hosts, life));
  }

  private String certificate(Holder holder, List<String> hosts, Duration life) {
    ServerIdentity identity = authority().issue(holder, hosts, Instant.now().plus(life));
    Optional<String> objection = identity.objectionBy(credentials.trust(settings), hosts.get(0));
    if (objection.isPresent()) {
      throw WeftException.invalidConfiguration(
          "The cluster would refuse the new certificate: it %s. To bring your own, set %s."
              .formatted(objection.get(), TlsKeys.CERTIFICATE_FILE.name()));
    }
    return identity.toPem();
  }

  private CertificateAuthority authority() {
    String remedy =
        knowsAuthority()
            ? "Certificates are made where you ran 'weft init'."
            : "Run 'weft init' first.";
    return CertificateAuthority.fromPem(
        CredentialsText.require(authorityKeyFile(), remedy), authorityKeyFile().toString());
  }

  private Map<CredentialFile, String> withAuthorities() {
    Map<CredentialFile, String> files = new EnumMap<>(CredentialFile.class);
    String authorities = credentials.trust(settings).pem();
    if (!authorities.isEmpty()) {
      files.put(CredentialFile.AUTHORITIES, authorities);
    }
    return files;
  }

  private static String lines(List<Endpoint> addresses) {
    return addresses.stream().map(Endpoint::toString).collect(Collectors.joining("\n"));
  }
}
