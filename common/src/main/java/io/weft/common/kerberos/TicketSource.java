package io.weft.common.kerberos;

import io.weft.common.errors.WeftException;
import io.weft.proto.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import javax.security.auth.Subject;
import javax.security.auth.kerberos.KerberosPrincipal;
import javax.security.auth.kerberos.KeyTab;
import javax.security.auth.login.LoginException;

/** The keytab or ticket cache that the environment names, in the variables that Hadoop reads. */
final class TicketSource {
  private static final String KEYTAB = "KRB5KEYTAB";
  private static final String PRINCIPAL = "KRB5PRINCIPAL";
  private static final String CACHE = "KRB5CCNAME";

  /** The first byte of a ticket cache, in every version of the format. */
  private static final int CACHE_MAGIC = 5;

  private TicketSource() {}

  /** Throws {@code UNAUTHENTICATED}, with the remedy. */
  static Subject logIn() {
    Krb5.requireConfigFile();
    return variable(KEYTAB)
        .map(Path::of)
        .map(TicketSource::fromKeytab)
        .orElseGet(TicketSource::fromCache);
  }

  /** Whether the user has made any attempt at Kerberos. */
  static boolean exists() {
    return variable(KEYTAB).isPresent() || isCache(cacheFile());
  }

  /** Says why the KDC gave no ticket. */
  static WeftException refusal(Exception failure, String otherwise) {
    return new WeftException(
        ErrorCode.UNAUTHENTICATED, generalCause(failure).orElse(otherwise), failure);
  }

  /** One that has nothing to do with which ticket was asked for. */
  static Optional<String> generalCause(Exception failure) {
    if (Krb5.isKdcAway(failure)) {
      return Optional.of(
          "No KDC of %s answers, so you cannot sign in. Check that file, or try again later."
              .formatted(Krb5.configFile()));
    }
    if (Krb5.Refusal.SKEW.explains(failure) || Krb5.Refusal.NOT_YET_VALID.explains(failure)) {
      return Optional.of(
          "The clocks of this host and the KDC are too far apart for Kerberos. Set this host's by"
              + " NTP, and run kinit again.");
    }
    return Optional.empty();
  }

  private static Subject fromKeytab(Path keytab) {
    KerberosPrincipal principal =
        variable(PRINCIPAL)
            .map(Krb5::principal)
            .orElseThrow(() -> unusable("%s is set, so set %s too.".formatted(KEYTAB, PRINCIPAL)));
    if (!Files.isRegularFile(keytab) || !Files.isReadable(keytab)) {
      throw unusable(
          "The keytab %s is missing, or you may not read it. Check %s.".formatted(keytab, KEYTAB));
    }
    if (KeyTab.getInstance(principal, keytab.toFile()).getKeys(principal).length == 0) {
      throw unusable(
          "The keytab %s has no key for %s. 'klist -k %s' lists its principals. Check %s."
              .formatted(keytab, principal, keytab, PRINCIPAL));
    }
    try {
      return Krb5.logIn(principal.getName(), keytab);
    } catch (LoginException e) {
      throw refusal(
          e,
          "The KDC refuses %s with the keytab %s (%s). Ask the realm's administrator for a new one."
              .formatted(principal, keytab, e.getMessage()));
    }
  }

  private static Subject fromCache() {
    Path file = cacheFile();
    if (variable(CACHE).filter(name -> name.matches("(?!(?i:FILE):)[A-Z]+:.*")).isPresent()) {
      throw unusable(
          ("%1$s is %2$s, but Java reads tickets only from a file. Run 'export %1$s=FILE:%3$s',"
                  + " and then kinit.")
              .formatted(CACHE, System.getenv(CACHE), defaultCacheFile()));
    }
    if (!isCache(file)) {
      // Without the variable, kinit may keep tickets where Java cannot read them.
      String command = variable(CACHE).isPresent() ? "kinit" : "'kinit -c " + file + "'";
      throw unusable("You have no Kerberos ticket in %s. Run %s.".formatted(file, command));
    }
    Optional<String> wanted = variable(PRINCIPAL);
    Subject subject;
    try {
      subject = Krb5.logIn(Map.of("useTicketCache", "true", "ticketCache", file.toString()));
    } catch (LoginException e) {
      throw unusable(
          "Your Kerberos ticket in %s has expired. Run kinit, or if you just have, set this host's clock."
              .formatted(file));
    }
    if (wanted.isPresent() && !subject.getPrincipals().contains(Krb5.principal(wanted.get()))) {
      throw unusable(
          "The ticket in %s is not that of %s. Run kinit as that principal, or unset %s."
              .formatted(file, wanted.get(), PRINCIPAL));
    }
    return subject;
  }

  private static Path cacheFile() {
    return variable(CACHE)
        .map(name -> Path.of(name.replaceFirst("(?i)^FILE:", "")))
        .orElseGet(TicketSource::defaultCacheFile);
  }

  private static Path defaultCacheFile() {
    try {
      return Path.of("/tmp/krb5cc_" + Files.getAttribute(Path.of("/proc/self"), "unix:uid"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean isCache(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return in.read() == CACHE_MAGIC;
    } catch (IOException missingOrNotOurs) {
      return false;
    }
  }

  private static Optional<String> variable(String name) {
    return Optional.ofNullable(System.getenv(name)).filter(value -> !value.isEmpty());
  }

  private static WeftException unusable(String why) {
    return new WeftException(ErrorCode.UNAUTHENTICATED, why);
  }
}
