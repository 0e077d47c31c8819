package io.weft.common.kerberos;

import com.google.common.base.Ascii;
import com.google.common.net.InetAddresses;
import io.weft.common.config.Key;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import javax.security.auth.Subject;
import javax.security.auth.kerberos.KerberosPrincipal;
import javax.security.auth.kerberos.KeyTab;

/** A daemon's principal, with the keytab that holds its keys. */
public record ServicePrincipal(KerberosPrincipal principal, Path keytab) {
  private static final String ANY_HOST = "/_HOST";

  public static ServicePrincipal ofResourceManager(Settings settings, String host) {
    return of(
        settings,
        KerberosKeys.RESOURCE_MANAGER_PRINCIPAL,
        KerberosKeys.RESOURCE_MANAGER_KEYTAB,
        host);
  }

  public static ServicePrincipal ofNode(Settings settings, String host) {
    return of(settings, KerberosKeys.NODE_PRINCIPAL, KerberosKeys.NODE_KEYTAB, host);
  }

  /** Refuses a keytab that has no key for it. The KDC is not asked. */
  static ServicePrincipal of(
      Settings settings, Key<Optional<String>> principalKey, Key<Path> keytabKey, String host) {
    KerberosPrincipal principal = Krb5.principal(nameOn(host, settings, principalKey));
    Path keytab = settings.get(keytabKey).toAbsolutePath();
    if (!Files.isRegularFile(keytab) || !Files.isReadable(keytab)) {
      throw WeftException.invalidConfiguration(
          "The keytab %s is missing, or this account may not read it. Check %s."
              .formatted(keytab, keytabKey.name()));
    }
    if (KeyTab.getInstance(principal, keytab.toFile()).getKeys(principal).length == 0) {
      throw WeftException.invalidConfiguration(
          "The keytab %s has no key for %s. 'klist -k %s' lists its principals. Check %s and %s."
              .formatted(keytab, principal, keytab, principalKey.name(), keytabKey.name()));
    }
    return new ServicePrincipal(principal, keytab);
  }

  /** The principal that the key gives a daemon on that host. */
  public static String nameOn(String host, Settings settings, Key<Optional<String>> key) {
    String pattern =
        settings
            .get(key)
            .orElseThrow(
                () ->
                    WeftException.invalidConfiguration(
                        "%s is kerberos, so %s must be set, as it is for YARN."
                            .formatted(KerberosKeys.AUTHENTICATION.name(), key.name())));
    if (!pattern.contains(ANY_HOST)) {
      return pattern;
    }
    String name =
        InetAddresses.isInetAddress(host) ? InetAddresses.forString(host).getHostName() : host;
    return pattern.replace(ANY_HOST, "/" + Ascii.toLowerCase(name));
  }

  /** It can check tickets, and has none of its own. The keytab is read again when it changes. */
  Subject newSubject() {
    Subject subject = new Subject();
    subject.getPrincipals().add(principal);
    subject.getPrivateCredentials().add(KeyTab.getInstance(principal, keytab.toFile()));
    return subject;
  }
}
