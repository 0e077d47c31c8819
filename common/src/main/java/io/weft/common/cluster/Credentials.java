package io.weft.common.cluster;

import static io.weft.common.cluster.CredentialFile.NODE_TOKEN;
import static io.weft.common.cluster.CredentialFile.ROOT_KEY;
import static io.weft.common.cluster.CredentialFile.USER_TOKEN;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.Endpoint;
import io.weft.common.loop.Clock;
import io.weft.common.security.PrivateFiles;
import io.weft.common.security.RootSecrets;
import io.weft.common.security.SigningKey;
import io.weft.common.security.Token;
import io.weft.common.security.TokenLifetimes;
import io.weft.common.security.UserNames;
import io.weft.common.tls.Trust;
import io.weft.proto.ErrorCode;
import io.weft.proto.Role;
import io.weft.proto.TokenIdentifier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The secrets and certificates in a {@link WeftHome}. */
public record Credentials(Path folder) {
  /** The subject of the NODE token that lies beside the root key, for any node of that home. */
  public static final String ANY_HOST = "*";

  private static final String USER_FILE_VARIABLE = "WEFT_TOKEN_FILE";

  /**
   * Makes the root secret, an administrator's token and the nodes' token. It replaces nothing but a
   * token that is about to expire, or that was made from an earlier secret.
   *
   * @return whether anything was written
   */
  public boolean initialize(String administrator) {
    try {
      PrivateFiles.createFolders(folder);
      if ((Files.exists(path(USER_TOKEN)) || Files.exists(path(NODE_TOKEN)))
          && !Files.exists(path(ROOT_KEY))) {
        throw WeftException.invalidConfiguration(
            folder
                + " has tokens but no root.key, so it belongs to a cluster that was set up elsewhere."
                + " Restore that file, or choose another WEFT_HOME for a new cluster.");
      }
      boolean made =
          !Files.exists(path(ROOT_KEY))
              && PrivateFiles.createOnce(
                  path(ROOT_KEY), line(RootSecrets.of(SigningKey.generate()).encode()));
      SigningKey root = rootKey();
      made |=
          provide(
              path(USER_TOKEN), root, Role.ADMINISTRATOR, UserNames.requirePlain(administrator));
      made |= provide(path(NODE_TOKEN), root, Role.NODE, ANY_HOST);
      return made;
    } catch (IOException e) {
      throw unwritable(e);
    }
  }

  /** Replaces the files that the bundle carries. */
  public void install(CredentialsBundle bundle) {
    try {
      PrivateFiles.createFolders(folder);
      for (var file : bundle.files().entrySet()) {
        PrivateFiles.replace(path(file.getKey()), line(file.getValue()));
      }
    } catch (IOException e) {
      throw unwritable(e);
    }
  }

  public RootSecrets rootSecrets() {
    String remedy =
        "Run 'weft init' for a new cluster, or install a ResourceManager's credentials.";
    return RootSecrets.decode(
        CredentialsText.require(path(ROOT_KEY), remedy), path(ROOT_KEY).toString());
  }

  /** Signs the tokens that are issued here. */
  public SigningKey rootKey() {
    return rootSecrets().newest();
  }

  public void replaceRootSecrets(RootSecrets next) {
    install(new CredentialsBundle("the root secret", Map.of(ROOT_KEY, next.encode())));
  }

  /** A client's access, by the file that $WEFT_TOKEN_FILE names, else by this folder. */
  public ClusterAccess asUser(List<Endpoint> resourceManagers, Settings settings) {
    Optional<Trust> carried =
        namedUserFile()
            .filter(unused -> !settings.isSet(TlsKeys.CA_FILE))
            .flatMap(
                file ->
                    file.get(CredentialFile.AUTHORITIES)
                        .map(pem -> Trust.authorities(pem, file.origin())))
            .map(trust -> trust.withAccounts(settings.get(TlsKeys.TRUSTED_ACCOUNTS)));
    return new ClusterAccess(
        resourceManagers,
        new InstalledToken(this::userToken),
        carried.orElseGet(() -> trust(settings)),
        MaxWait.INTERACTIVE);
  }

  /** The same on a cluster that uses Kerberos, where a ticket comes before this folder's token. */
  ClusterAccess asPrincipal(List<Endpoint> resourceManagers, Settings settings) {
    if (namedUserFile().isPresent()) {
      return asUser(resourceManagers, settings);
    }
    Trust trust = trust(settings);
    return new ClusterAccess(
        resourceManagers,
        KerberosSignIn.at(resourceManagers, trust, settings, this),
        trust,
        MaxWait.INTERACTIVE);
  }

  public ClusterAccess asNode(List<Endpoint> resourceManagers, Settings settings) {
    return new ClusterAccess(resourceManagers, nodeToken(), trust(settings));
  }

  /** The addresses that came with a client's credentials, if any did. */
  public List<Endpoint> userResourceManagers() {
    return namedUserFile()
        .flatMap(file -> file.get(CredentialFile.RESOURCE_MANAGERS))
        .map(Credentials::addresses)
        .orElseGet(this::resourceManagers);
  }

  /** The addresses that were installed in this folder, if any were. */
  public List<Endpoint> resourceManagers() {
    return read(CredentialFile.RESOURCE_MANAGERS).map(Credentials::addresses).orElse(List.of());
  }

  /** The operator's own authorities, else this folder's, else the site's, else none. */
  public Trust trust(Settings settings) {
    Optional<Path> own = settings.get(TlsKeys.CA_FILE);
    Path installed = path(CredentialFile.AUTHORITIES);
    Path file =
        own.or(() -> Optional.of(installed).filter(Files::exists))
            .or(() -> settings.folder().map(site -> site.resolve(TlsKeys.SITE_CA_FILE)))
            .orElse(installed);
    Optional<String> pem =
        own.map(named -> CredentialsText.require(named, "Check " + TlsKeys.CA_FILE.name() + "."))
            .or(() -> CredentialsText.read(file));
    return pem.<Trust>map(text -> Trust.authorities(text, file.toString()))
        .orElse(Trust.NONE)
        .withAccounts(settings.get(TlsKeys.TRUSTED_ACCOUNTS));
  }

  /** The client's identity: in the file that $WEFT_TOKEN_FILE names, else in this folder. */
  public Token userToken() {
    return namedUserFile().map(Credentials::userTokenIn).orElseGet(this::ownToken);
  }

  /** The user's token in this folder, whatever the environment says. */
  public Token ownToken() {
    return readToken(
        path(USER_TOKEN),
        "Ask the cluster's administrator for your file (weft credentials user), and run"
            + " 'weft credentials install FILE'.");
  }

  public Token nodeToken() {
    return readToken(
        path(NODE_TOKEN),
        "Run 'weft init' for a new cluster, or install a node's file (weft credentials node).");
  }

  public Optional<String> read(CredentialFile file) {
    return CredentialsText.read(path(file));
  }

  public Path path(CredentialFile file) {
    return folder.resolve(file.fileName());
  }

  /** The file that $WEFT_TOKEN_FILE names, if it names one. */
  public static Optional<CredentialsBundle> namedUserFile() {
    return Optional.ofNullable(System.getenv(USER_FILE_VARIABLE))
        .filter(named -> !named.isEmpty())
        .map(named -> CredentialsBundle.read(Path.of(named), "Check " + USER_FILE_VARIABLE + "."));
  }

  private static Token userTokenIn(CredentialsBundle file) {
    String text =
        file.get(USER_TOKEN)
            .orElseThrow(
                () ->
                    WeftException.invalidConfiguration(
                        "%s is a daemon's file, not a user's. Check %s."
                            .formatted(file, USER_FILE_VARIABLE)));
    return Token.decode(text, file.origin());
  }

  private static List<Endpoint> addresses(String lines) {
    return lines.lines().filter(line -> !line.isBlank()).map(Endpoint::parse).toList();
  }

  private static boolean provide(Path file, SigningKey root, Role role, String subject)
      throws IOException {
    long nowMs = Clock.SYSTEM.wallMs();
    if (!Files.exists(file)) {
      TokenIdentifier first =
          TokenLifetimes.personal(role, subject, nowMs, TokenLifetimes.DEFAULT_LIFE);
      return PrivateFiles.createOnce(file, line(root.issue(first).encode()));
    }
    Token token = readToken(file, "");
    TokenIdentifier held = token.claims();
    boolean isDue =
        TokenLifetimes.isRunningOut(held, nowMs) || token.signed().getKeyId() < root.id();
    if (!isDue || held.getRole() != role) {
      return false;
    }
    TokenIdentifier next =
        TokenLifetimes.personal(role, held.getSubject(), nowMs, TokenLifetimes.DEFAULT_LIFE);
    PrivateFiles.replace(file, line(root.issue(next).encode()));
    return true;
  }

  private static byte[] line(String text) {
    return (text.strip() + "\n").getBytes(UTF_8);
  }

  private static Token readToken(Path file, String remedy) {
    String text =
        CredentialsText.read(file)
            .orElseThrow(
                () ->
                    new WeftException(
                        ErrorCode.UNAUTHENTICATED, file + " does not exist. " + remedy));
    return Token.decode(text, file.toString());
  }

  private WeftException unwritable(IOException cause) {
    return WeftException.invalidConfiguration(
        "Cannot write credentials in %s (%s). Set WEFT_HOME to a folder that you can write."
            .formatted(folder, cause));
  }
}
