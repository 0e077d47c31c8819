package io.weft.common.kerberos;

import io.weft.common.errors.WeftException;
import java.io.IOException;
import java.lang.reflect.UndeclaredThrowableException;
import java.security.PrivilegedActionException;
import java.security.PrivilegedExceptionAction;
import java.util.Objects;
import java.util.Optional;
import javax.security.auth.Subject;
import org.apache.hadoop.security.UserGroupInformation;
import org.ietf.jgss.GSSException;
import org.ietf.jgss.GSSManager;
import org.jspecify.annotations.Nullable;

/**
 * A client's Kerberos identity. That is the user whom the program has logged in to Hadoop, if it
 * has, and else the one of the {@link TicketSource}. Services' tickets are kept, so signing in
 * again needs no KDC. It is for one thread at a time.
 */
public final class UserLogin {
  private final Optional<UserGroupInformation> hadoopUser;
  private @Nullable Subject own;

  private UserLogin(Optional<UserGroupInformation> hadoopUser) {
    this.hadoopUser = hadoopUser;
  }

  /** That of this thread. Within a gateway's {@code doAs}, it is the gateway's. */
  public static UserLogin current() {
    Krb5.adoptConfigVariable();
    return new UserLogin(hadoopUser());
  }

  /**
   * Why Hadoop's client, which does not say, could not show a ticket. Empty if the user has one,
   * and the KDC takes it.
   */
  public static Optional<String> whyNoTicket() {
    try {
      Subject subject = TicketSource.logIn();
      // Any service's name draws an answer from the KDC.
      String self = subject.getPrincipals().iterator().next().getName();
      var unused = Subject.doAs(subject, (PrivilegedExceptionAction<byte[]>) () -> initiate(self));
      return Optional.empty();
    } catch (WeftException e) {
      return Optional.of(e.getMessage());
    } catch (PrivilegedActionException e) {
      return TicketSource.generalCause(e);
    }
  }

  /** False if the user has neither run kinit nor named a keytab. */
  public boolean exists() {
    return hadoopUser.isPresent() || TicketSource.exists();
  }

  /** What a {@link TicketAcceptor} of that principal takes. Throws {@code UNAUTHENTICATED}. */
  public byte[] ticketFor(String service) {
    PrivilegedExceptionAction<byte[]> initiate = () -> initiate(service);
    try {
      if (hadoopUser.isPresent()) {
        return hadoopUser.get().doAs(initiate);
      }
      if (own == null) {
        own = TicketSource.logIn();
      }
      return Subject.doAs(own, initiate);
    } catch (PrivilegedActionException | UndeclaredThrowableException | IOException e) {
      throw TicketSource.refusal(e, explain(e, service));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw WeftException.invalidRequest("Interrupted while signing in.");
    }
  }

  /** Whether its tickets may be older than those that {@link #refresh} would get. */
  public boolean mayBeStale() {
    return hadoopUser.isPresent() || own != null;
  }

  /** Reads the ticket cache or the keytab again. */
  public void refresh() {
    if (hadoopUser.isEmpty()) {
      own = TicketSource.logIn();
      return;
    }
    UserGroupInformation user = hadoopUser.get();
    try {
      if (user.isFromKeytab()) {
        user.checkTGTAndReloginFromKeytab();
      } else {
        // Hadoop drops the old ticket first, so there had better be a new one.
        var unused = TicketSource.logIn();
        user.reloginFromTicketCache();
      }
    } catch (IOException e) {
      throw TicketSource.refusal(
          e,
          "Cannot log in again as %s. Run kinit, or check the keytab."
              .formatted(user.getUserName()));
    }
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof UserLogin login && hadoopUser.equals(login.hadoopUser);
  }

  @Override
  public int hashCode() {
    return hadoopUser.hashCode();
  }

  private static Optional<UserGroupInformation> hadoopUser() {
    if (!UserGroupInformation.isInitialized()) {
      return Optional.empty();
    }
    try {
      UserGroupInformation user = UserGroupInformation.getCurrentUser();
      return Optional.of(user.getRealUser() == null ? user : user.getRealUser())
          .filter(UserGroupInformation::hasKerberosCredentials);
    } catch (IOException explainedByTheTicketSource) {
      return Optional.empty();
    }
  }

  private static byte[] initiate(String service) throws GSSException {
    return Krb5.initiate(GSSManager.getInstance().createName(service, Krb5.PRINCIPAL_NAME));
  }

  private static String explain(Exception failure, String service) {
    if (Krb5.Refusal.UNKNOWN_SERVICE.explains(failure)) {
      return "The KDC does not know %s. Check %s and the ResourceManager's host name in your files."
          .formatted(service, KerberosKeys.RESOURCE_MANAGER_PRINCIPAL.name());
    }
    Throwable gss = Objects.requireNonNullElse(failure.getCause(), failure);
    // The JDK drops a ticket that has expired, and then fails with no word from the KDC.
    boolean hadNone =
        gss instanceof GSSException refusal
            && refusal.getMajor() == GSSException.NO_CRED
            && refusal.getCause() == null;
    return hadNone || Krb5.Refusal.EXPIRED.explains(failure)
        ? "Your Kerberos ticket has expired. Run kinit."
        : "The KDC gives you no ticket for %s (%s). Run kinit again, and check %s."
            .formatted(service, gss.getMessage(), Krb5.configFile());
  }
}
