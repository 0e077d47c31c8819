package io.weft.common.kerberos;

import com.google.common.base.Throwables;
import io.weft.common.errors.WeftException;
import java.io.IOException;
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

/** The JDK's Kerberos, with no JAAS file and no prompt. */
final class Krb5 {
  private static final String LOGIN_MODULE = "com.sun.security.auth.module.Krb5LoginModule";

  private Krb5() {}

  /** A name without a realm is in the default one. */
  static KerberosPrincipal principal(String name) {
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
    return KerberosKeys.configFile().orElse("/etc/krb5.conf");
  }
}
