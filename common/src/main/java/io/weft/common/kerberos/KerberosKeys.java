package io.weft.common.kerberos;

import io.weft.common.config.Key;
import io.weft.common.config.Settings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;

/** Whether the cluster uses Kerberos, and who its daemons are. */
public final class KerberosKeys {
  /** The system property that names the JDK's krb5.conf. */
  public static final String CONFIG_PROPERTY = "java.security.krb5.conf";

  /** The variable that does so for MIT's tools, and for every JVM that weft starts. */
  public static final String CONFIG_VARIABLE = "KRB5_CONFIG";

  /** The system's krb5.conf. */
  public static final String DEFAULT_CONFIG = "/etc/krb5.conf";

  private static final String DEFAULT_KEYTAB = "/etc/krb5.keytab";

  /** Shared, because every command loads this class, and each method reference costs it time. */
  private static final Function<String, Path> PATH = Path::of;

  public static final Key<Boolean> AUTHENTICATION =
      Key.of(
          "hadoop.security.authentication",
          "simple",
          KerberosKeys::parseAuthentication,
          "With kerberos, daemons log in from their keytabs, and users sign in with their tickets.");

  public static final Key<Optional<String>> RESOURCE_MANAGER_PRINCIPAL =
      Key.optional(
          "yarn.resourcemanager.principal",
          "none",
          Function.identity(),
          "The ResourceManager's principal, such as `rm/_HOST@EXAMPLE.COM`. `_HOST` stands for the"
              + " host of its address.");

  public static final Key<Path> RESOURCE_MANAGER_KEYTAB =
      Key.of(
          "yarn.resourcemanager.keytab",
          DEFAULT_KEYTAB,
          PATH,
          "The keytab of the ResourceManager's principal.");

  public static final Key<Optional<String>> NODE_PRINCIPAL =
      Key.optional(
          "yarn.nodemanager.principal",
          "none",
          Function.identity(),
          "A NodeManager's principal, such as `nm/_HOST@EXAMPLE.COM`. `_HOST` stands for the"
              + " node's host.");

  public static final Key<Path> NODE_KEYTAB =
      Key.of(
          "yarn.nodemanager.keytab",
          DEFAULT_KEYTAB,
          PATH,
          "The keytab of a NodeManager's principal.");

  public static final Key<Optional<String>> WEB_PRINCIPAL =
      Key.optional(
          "yarn.resourcemanager.webapp.spnego-principal",
          "`hadoop.http.authentication.kerberos.principal`",
          Function.identity(),
          "The principal for SPNEGO at the web UI and the REST API, such as"
              + " `HTTP/_HOST@EXAMPLE.COM`. `*` stands for every `HTTP` principal in the keytab.");

  public static final Key<Path> WEB_KEYTAB =
      Key.of(
          "yarn.resourcemanager.webapp.spnego-keytab-file",
          DEFAULT_KEYTAB,
          PATH,
          "The keytab of the ResourceManager's principal for SPNEGO.");

  public static final Key<Optional<String>> NODE_WEB_PRINCIPAL =
      Key.optional(
          "yarn.nodemanager.webapp.spnego-principal",
          "`hadoop.http.authentication.kerberos.principal`",
          Function.identity(),
          "The principal for SPNEGO at a node's HTTP port.");

  public static final Key<Path> NODE_WEB_KEYTAB =
      Key.of(
          "yarn.nodemanager.webapp.spnego-keytab-file",
          DEFAULT_KEYTAB,
          PATH,
          "The keytab of a node's principal for SPNEGO.");

  public static final Key<Optional<String>> HADOOP_WEB_PRINCIPAL =
      Key.optional(
          "hadoop.http.authentication.kerberos.principal",
          "none",
          Function.identity(),
          "Applies when a daemon's own `spnego-principal` is not set.");

  public static final Key<Path> HADOOP_WEB_KEYTAB =
      Key.of(
          "hadoop.http.authentication.kerberos.keytab",
          DEFAULT_KEYTAB,
          PATH,
          "Applies when a daemon's own `spnego-keytab-file` is not set.");

  public static final Key<Duration> TOKEN_LIFE =
      Key.millis(
          "weft.resourcemanager.sign-in-token-ms",
          Duration.ofHours(1).toMillis(),
          "How long the token lasts that a client gets for its ticket. It signs in again half way.");

  private KerberosKeys() {}

  public static boolean isEnabled(Settings settings) {
    return settings.get(AUTHENTICATION);
  }

  /** Whether that is how Hadoop's client says that it could not show a ticket. */
  public static boolean isHadoopsRefusal(String message) {
    return message.contains("Client cannot authenticate via:[TOKEN, KERBEROS]")
        || message.contains("GSS initiate failed")
        || message.contains("Couldn't setup connection for ");
  }

  /** This JVM's krb5.conf, for the processes that it starts. Empty if it is the system's. */
  public static Optional<String> configFile() {
    return Optional.ofNullable(System.getProperty(CONFIG_PROPERTY))
        .map(file -> Path.of(file).toAbsolutePath().toString());
  }

  private static boolean parseAuthentication(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "kerberos" -> true;
      case "simple" -> false;
      default -> throw new IllegalArgumentException("simple or kerberos");
    };
  }
}
