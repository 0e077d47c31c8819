package io.weft.common.kerberos;

import com.google.common.base.Throwables;
import io.weft.common.errors.WeftException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import javax.security.auth.Subject;
import javax.security.auth.kerberos.KerberosPrincipal;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.auth.login.AppConfigurationEntry.LoginModuleControlFlag;
import javax.security.auth.login.Configuration;
import javax.security.auth.login.LoginContext;
import javax.security.auth.login.LoginException;
import org.ietf.jgss.ChannelBinding;
import org.ietf.jgss.GSSContext;
import org.ietf.jgss.GSSException;
import org.ietf.jgss.GSSManager;
import org.ietf.jgss.GSSName;
import org.ietf.jgss.Oid;

/** The JDK's Kerberos, with no JAAS file and no prompt. */
final class Krb5 {
  private static final String LOGIN_MODULE = "com.sun.security.auth.module.Krb5LoginModule";

  /** The errors of RFC 4120 that have a remedy of their own. */
  enum Refusal {
    UNKNOWN_SERVICE(7),
    EXPIRED(32),
    NOT_YET_VALID(33),
    REPLAY(34),
    SKEW(37);

    private final int code;

    Refusal(int code) {
      this.code = code;
    }

    /** The JDK exports no class that has the code, but puts it in brackets in each message. */
    boolean explains(Throwable failure) {
      return Throwables.getCausalChain(failure).stream()
          .anyMatch(cause -> String.valueOf(cause.getMessage()).contains(" (" + code + ")"));
    }
  }

  static final Oid MECHANISM = oid("1.2.840.113554.1.2.2");
  static final Oid SPNEGO = oid("1.3.6.1.5.5.2");
  static final Oid PRINCIPAL_NAME = oid("1.2.840.113554.1.2.2.1");

  private Krb5() {}

  /**
   * Ties a ticket to the sign-in. The bridge has the same principal and no TLS, so without this
   * whoever intercepted a ticket there could trade it for a token.
   */
  static ChannelBinding signInBinding() {
    return new ChannelBinding("weft sign-in".getBytes(StandardCharsets.UTF_8));
  }

  /** What the current subject shows to sign in at that service. The KDC is asked if need be. */
  static byte[] initiate(GSSName service) throws GSSException {
    GSSContext context =
        GSSManager.getInstance()
            .createContext(service, MECHANISM, null, GSSContext.DEFAULT_LIFETIME);
    try {
      // The connection has already shown who the server is.
      context.requestMutualAuth(false);
      context.setChannelBinding(signInBinding());
      return context.initSecContext(new byte[0], 0, 0);
    } finally {
      context.dispose();
    }
  }

  /** For a JVM that weft's launcher did not start. The JDK itself ignores the variable. */
  static void adoptConfigVariable() {
    String files = System.getenv().getOrDefault(KerberosKeys.CONFIG_VARIABLE, "");
    if (!files.isEmpty() && KerberosKeys.configFile().isEmpty()) {
      System.setProperty(KerberosKeys.CONFIG_PROPERTY, files.split(":", -1)[0]);
    }
  }

  /** The JDK would go on without the file, and ask DNS for a KDC. */
  static void requireConfigFile() {
    if (KerberosKeys.configFile().filter(file -> !Files.isReadable(Path.of(file))).isPresent()) {
      throw WeftException.invalidConfiguration(
          "%s is missing, or this account may not read it. Check %s."
              .formatted(configFile(), KerberosKeys.CONFIG_VARIABLE));
    }
  }

  /** A name without a realm is in the default one. */
  static KerberosPrincipal principal(String name) {
    requireConfigFile();
    try {
      return new KerberosPrincipal(name);
    } catch (IllegalArgumentException e) {
      throw WeftException.invalidConfiguration(
          "'%s' is not a principal (%s). Write it as name/host@REALM, and check %s."
              .formatted(name, e.getMessage(), configFile()));
    }
  }

  /** Asks the KDC for a ticket-granting ticket. */
  static Subject logIn(String principal, Path keytab) throws LoginException {
    return logIn(Map.of("useKeyTab", "true", "principal", principal, "keyTab", keytab.toString()));
  }

  static Subject logIn(Map<String, String> source) throws LoginException {
    Map<String, String> options = new HashMap<>(source);
    options.put("doNotPrompt", "true");
    Configuration onlyKerberos =
        new Configuration() {
          @Override
          public AppConfigurationEntry[] getAppConfigurationEntry(String name) {
            return new AppConfigurationEntry[] {
              new AppConfigurationEntry(LOGIN_MODULE, LoginModuleControlFlag.REQUIRED, options)
            };
          }
        };
    Subject subject = new Subject();
    new LoginContext("weft", subject, null, onlyKerberos).login();
    return subject;
  }

  /** Whether no KDC answered, as opposed to one that refused. */
  static boolean isKdcAway(Throwable failure) {
    return Throwables.getCausalChain(failure).stream().anyMatch(IOException.class::isInstance);
  }

  static String configFile() {
    return KerberosKeys.configFile().orElse(KerberosKeys.DEFAULT_CONFIG);
  }

  private static Oid oid(String dotted) {
    try {
      return new Oid(dotted);
    } catch (GSSException e) {
      throw new IllegalArgumentException(dotted, e);
    }
  }
}
