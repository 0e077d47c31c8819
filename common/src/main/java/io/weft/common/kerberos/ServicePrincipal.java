package io.weft.common.kerberos;

import com.google.common.base.Ascii;
import com.google.common.net.InetAddresses;
import io.weft.common.config.Key;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.security.auth.Subject;
import javax.security.auth.kerberos.KerberosPrincipal;
import javax.security.auth.kerberos.KeyTab;
import org.apache.hadoop.security.authentication.util.KerberosUtil;

/** A daemon's principal, with the keytab that holds its keys. */
public record ServicePrincipal(KerberosPrincipal principal, Path keytab) {
  private static final String ANY_HOST = "/_HOST";
  private static final String ALL_FOR_HTTP = "*";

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

  /** Those of a daemon's web server, by its own keys or else by Hadoop's. There may be none. */
  public static List<ServicePrincipal> ofWebServer(
      Settings settings, Key<Optional<String>> ownPrincipal, Key<Path> ownKeytab, String host) {
    Key<Optional<String>> principalKey =
        settings.isSet(ownPrincipal) ? ownPrincipal : KerberosKeys.HADOOP_WEB_PRINCIPAL;
    Key<Path> keytabKey = settings.isSet(ownKeytab) ? ownKeytab : KerberosKeys.HADOOP_WEB_KEYTAB;
    Optional<String> name = settings.get(principalKey);
    if (name.isEmpty()) {
      return List.of();
    }
    return name.get().equals(ALL_FOR_HTTP)
        ? allForHttp(readableKeytab(settings, keytabKey), keytabKey)
        : List.of(of(settings, principalKey, keytabKey, host));
  }

  private static List<ServicePrincipal> allForHttp(Path keytab, Key<Path> keytabKey) {
    String[] names;
    try {
      names = KerberosUtil.getPrincipalNames(keytab.toString(), Pattern.compile("HTTP/.*"));
    } catch (IOException | RuntimeException notAKeytab) {
      names = new String[0];
    }
    if (names.length == 0) {
      throw WeftException.invalidConfiguration(
          "The keytab %s has no key for any HTTP principal. Check %s."
              .formatted(keytab, keytabKey.name()));
    }
    return Stream.of(names)
        .map(name -> new ServicePrincipal(Krb5.principal(name), keytab))
        .toList();
  }

  private static Path readableKeytab(Settings settings, Key<Path> key) {
    Path keytab = settings.get(key).toAbsolutePath();
    if (!Files.isRegularFile(keytab) || !Files.isReadable(keytab)) {
      throw WeftException.invalidConfiguration(
          "The keytab %s is missing, or this account may not read it. Check %s."
              .formatted(keytab, key.name()));
    }
    return keytab;
  }

  /** Refuses a keytab that has no key for it. The KDC is not asked. */
  public static ServicePrincipal of(
      Settings settings, Key<Optional<String>> principalKey, Key<Path> keytabKey, String host) {
    KerberosPrincipal principal = Krb5.principal(nameOn(host, settings, principalKey));
    Path keytab = readableKeytab(settings, keytabKey);
    if (KeyTab.getInstance(principal, keytab.toFile()).getKeys(principal).length == 0) {
      throw WeftException.invalidConfiguration(
          "The keytab %s has no key for %s. 'klist -k %s' lists its principals. Check %s and %s."
              .formatted(keytab, principal, keytab, principalKey.name(), keytabKey.name()));
    }
    return new ServicePrincipal(principal, keytab);
  }

  /** The principal that the key gives a daemon on that host. */
  public static String nameOn(String host, Settings settings, Key<Optional<String>> key) {
    String pattern = settings.get(key).orElseThrow(() -> missing(key));
    if (!pattern.contains(ANY_HOST)) {
      return pattern;
    }
    String name =
        InetAddresses.isInetAddress(host) ? InetAddresses.forString(host).getHostName() : host;
    return pattern.replace(ANY_HOST, "/" + Ascii.toLowerCase(name));
  }

  /** The refusal of files that leave a principal's key unset. */
  public static WeftException missing(Key<Optional<String>> key) {
    return WeftException.invalidConfiguration(
        "%s is kerberos, so %s must be set, as it is for YARN."
            .formatted(KerberosKeys.AUTHENTICATION.name(), key.name()));
  }

  /** It can check tickets, and has none of its own. A keytab is read again when it changes. */
  static Subject newSubject(List<ServicePrincipal> services) {
    Subject subject = new Subject();
    for (ServicePrincipal each : services) {
      subject.getPrincipals().add(each.principal);
      subject.getPrivateCredentials().add(KeyTab.getInstance(each.principal, each.keytab.toFile()));
    }
    return subject;
  }
}
