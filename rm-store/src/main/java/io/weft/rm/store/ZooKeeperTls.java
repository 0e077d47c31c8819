package io.weft.rm.store;

import com.google.common.base.Throwables;
import io.weft.common.cluster.CredentialFile;
import io.weft.common.cluster.Credentials;
import io.weft.common.cluster.TlsKeys;
import io.weft.common.config.Key;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.Endpoint;
import io.weft.common.tls.RefusedCertificateException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import javax.net.ssl.SSLException;
import org.apache.zookeeper.ClientCnxnSocketNetty;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.common.ClientX509Util;
import org.apache.zookeeper.common.X509Exception;

/** Turns on TLS to ZooKeeper if it is asked for, and refuses to leave this machine without. */
record ZooKeeperTls(Settings settings, Credentials credentials) {
  private static final int PROBE_TIMEOUT_MS = 2000;

  /**
   * @param address ZooKeeper's connect string
   */
  ZKClientConfig clientConfig(String address) {
    ZKClientConfig config = new ZKClientConfig();
    if (isEnabled()) {
      secure(config);
    } else if (!settings.get(StoreKeys.ALLOW_PLAINTEXT)) {
      requireLoopback(address);
    }
    return config;
  }

  /** What may be wrong, once ZooKeeper has not answered. Its client tells only its own log. */
  String likelyCause(String address) {
    if (!isEnabled()) {
      return "";
    }
    return ZooKeeperConnection.serversAt(address).stream()
        .filter(unused -> !settings.isSet(StoreKeys.TRUST_STORE))
        .flatMap(server -> objectionTo(server).stream())
        .findFirst()
        .map(objection -> " " + objection + ".")
        .orElse(" The port must be its secure one, and it must trust this host's certificate.");
  }

  private Optional<String> objectionTo(Endpoint server) {
    try (Socket socket = new Socket(Proxy.NO_PROXY)) {
      socket.connect(new InetSocketAddress(server.host(), server.port()), PROBE_TIMEOUT_MS);
      socket.setSoTimeout(PROBE_TIMEOUT_MS);
      credentials.trust(settings).secure(socket, server.host()).close();
      return Optional.empty();
    } catch (IOException e) {
      return RefusedCertificateException.behind(e);
    }
  }

  boolean isEnabled() {
    return settings.get(StoreKeys.TLS_ENABLED).orElse(settings.get(StoreKeys.YARN_TLS_ENABLED));
  }

  private static void requireLoopback(String address) {
    if (!ZooKeeperConnection.serversAt(address).stream().allMatch(Endpoint::isLoopback)) {
      throw WeftException.invalidConfiguration(
          "ZooKeeper at %s would be reached in the clear. Set %s to true and use its secure port,"
                  .formatted(address, StoreKeys.TLS_ENABLED.name())
              + " or accept the risk with %s.".formatted(StoreKeys.ALLOW_PLAINTEXT.name()));
    }
  }

  private void secure(ZKClientConfig config) {
    config.setProperty(ZKClientConfig.SECURE_CLIENT, "true");
    // By the class, since it has another name in lib/weft.jar.
    config.setProperty(
        ZKClientConfig.ZOOKEEPER_CLIENT_CNXN_SOCKET, ClientCnxnSocketNetty.class.getName());
    try (ClientX509Util names = new ClientX509Util()) {
      trust(config, names);
      identify(config, names);
      // ZooKeeper would meet a bad store at each attempt to connect, and only log it.
      var unused = names.createNettySslContextForClient(config);
    } catch (X509Exception | SSLException | IllegalArgumentException e) {
      throw WeftException.invalidConfiguration(
          "Cannot set up TLS to ZooKeeper: %s. Check %s, %s and their passwords."
              .formatted(
                  Throwables.getRootCause(e).getMessage(),
                  StoreKeys.KEY_STORE.name(),
                  StoreKeys.TRUST_STORE.name()));
    }
  }

  private void trust(ZKClientConfig config, ClientX509Util names) {
    Optional<Path> store = settings.get(StoreKeys.TRUST_STORE);
    Path file =
        store
            .or(() -> settings.get(TlsKeys.CA_FILE))
            .orElse(credentials.path(CredentialFile.AUTHORITIES));
    config.setProperty(names.getSslTruststoreLocationProperty(), file.toString());
    if (store.isEmpty()) {
      config.setProperty(names.getSslTruststoreTypeProperty(), "PEM");
    } else {
      copy(StoreKeys.TRUST_STORE_PASSWORD, config, names.getSslTruststorePasswdProperty());
    }
  }

  private void identify(ZKClientConfig config, ClientX509Util names) {
    settings
        .get(StoreKeys.KEY_STORE)
        .or(
            () ->
                Optional.of(credentials.path(CredentialFile.RESOURCE_MANAGER_CERTIFICATE))
                    .filter(Files::exists))
        .ifPresent(
            file -> config.setProperty(names.getSslKeystoreLocationProperty(), file.toString()));
    if (settings.isSet(StoreKeys.KEY_STORE)) {
      copy(StoreKeys.KEY_STORE_PASSWORD, config, names.getSslKeystorePasswdProperty());
    }
  }

  private void copy(Key<String> password, ZKClientConfig config, String property) {
    config.setProperty(property, settings.get(password));
  }
}
