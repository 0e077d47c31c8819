package io.weft.common.kerberos;

import com.google.common.base.Throwables;
import io.weft.common.config.Settings;
import io.weft.common.config.SettingsFiles;
import io.weft.common.errors.WeftException;
import io.weft.common.loop.Clock;
import io.weft.common.loop.DaemonThreads;
import java.io.IOException;
import java.security.PrivilegedActionException;
import java.security.PrivilegedExceptionAction;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import javax.security.auth.Subject;
import javax.security.auth.kerberos.KerberosPrincipal;
import javax.security.auth.kerberos.KerberosTicket;
import javax.security.auth.login.LoginException;
import org.apache.hadoop.security.UserGroupInformation;
import org.ietf.jgss.GSSException;
import org.ietf.jgss.GSSManager;
import org.ietf.jgss.GSSName;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a daemon's principal Hadoop's login user, and keeps its ticket fresh. Hadoop's own renewal
 * drops the old ticket before it asks for a new one, and holds a lock meanwhile, so a KDC that is
 * away would cut the daemon off from HDFS. Here the old ticket stays until there is a new one.
 */
public final class DaemonLogin implements AutoCloseable {
  /** Of a service's ticket. */
  public enum Availability {
    HELD,
    NO_SUCH_SERVICE,
    /** As when the KDC is away. */
    NOT_NOW
  }

  private static final Logger LOG = LoggerFactory.getLogger(DaemonLogin.class);
  private static final Duration RETRY_INTERVAL = Duration.ofSeconds(5);

  private final ScheduledThreadPoolExecutor renewals =
      new ScheduledThreadPoolExecutor(
          1, DaemonThreads.named("Kerberos login"), new ThreadPoolExecutor.DiscardPolicy());
  private final ServicePrincipal self;
  private final Subject subject;
  private boolean failing;

  private DaemonLogin(ServicePrincipal self) {
    this.self = self;
    this.subject = ServicePrincipal.newSubject(List.of(self));
  }

  /** Fails if the KDC refuses. If the KDC is away, the daemon starts, and logs in when it can. */
  public static DaemonLogin start(Settings settings, ServicePrincipal self) {
    DaemonLogin login = new DaemonLogin(self);
    try {
      UserGroupInformation.setConfiguration(SettingsFiles.toHadoop(settings));
      UserGroupInformation.setLoginUser(UserGroupInformation.getUGIFromSubject(login.subject));
    } catch (IOException | RuntimeException e) {
      throw WeftException.invalidConfiguration(
          "Hadoop does not take %s as a user (%s). Check hadoop.security.auth_to_local and %s."
              .formatted(
                  self.principal(), Throwables.getRootCause(e).getMessage(), Krb5.configFile()));
    }
    return login.begin();
  }

  /** The same for a client that is not Hadoop's, which leaves Hadoop's login user as it is. */
  public static DaemonLogin startApart(ServicePrincipal self) {
    return new DaemonLogin(self).begin();
  }

  /** Holds the daemon's keytab and its current tickets. */
  public Subject subject() {
    return subject;
  }

  /** Gets a ticket for that service, unless it has one, and from then on keeps that fresh too. */
  public Availability keepTicketFor(String service, String host) {
    try {
      GSSName name =
          GSSManager.getInstance().createName(service + "@" + host, GSSName.NT_HOSTBASED_SERVICE);
      fetchTicket(subject, name);
      return Availability.HELD;
    } catch (GSSException | PrivilegedActionException e) {
      return Krb5.Refusal.UNKNOWN_SERVICE.explains(e)
          ? Availability.NO_SUCH_SERVICE
          : Availability.NOT_NOW;
    }
  }

  /** Gives a library's own subject the tickets of this moment, in place of those that it has. */
  public void copyTicketsTo(Subject other) {
    Set<Object> credentials = subject.getPrivateCredentials();
    List<Object> tickets;
    synchronized (credentials) {
      tickets = credentials.stream().filter(KerberosTicket.class::isInstance).toList();
    }
    replaceTickets(other, tickets);
  }

  @Override
  public void close() {
    renewals.shutdownNow();
  }

  private DaemonLogin begin() {
    try {
      logIn();
    } catch (LoginException e) {
      if (!Krb5.isKdcAway(e)) {
        throw WeftException.invalidConfiguration(explain(e));
      }
      retryAfter(e);
    }
    return this;
  }

  private void logIn() throws LoginException {
    Subject fresh = Krb5.logIn(self.principal().getName(), self.keytab());
    KerberosTicket granting = fresh.getPrivateCredentials(KerberosTicket.class).iterator().next();
    // The JDK takes a subject's first ticket to be the ticket-granting one.
    List<Object> tickets = new ArrayList<>(List.of(granting));
    for (KerberosTicket old : subject.getPrivateCredentials(KerberosTicket.class)) {
      KerberosPrincipal service = old.getServer();
      if (old.isCurrent() && service != null && !service.equals(granting.getServer())) {
        tickets.add(ticketFor(service, fresh).orElse(old));
      }
    }
    replaceTickets(subject, tickets);
    failing = false;
    LOG.info("Logged in as {} until {}", self.principal(), granting.getEndTime().toInstant());
    // At half of its life, which leaves the other half for a KDC that is away.
    long leftMs = granting.getEndTime().toInstant().toEpochMilli() - Clock.SYSTEM.wallMs();
    renewAfter(Duration.ofMillis(Math.max(leftMs / 2, 1_000)));
  }

  /** A service's ticket ends with the one that it was got with, so it is replaced with that one. */
  private static Optional<KerberosTicket> ticketFor(KerberosPrincipal service, Subject fresh) {
    try {
      fetchTicket(
          fresh, GSSManager.getInstance().createName(service.getName(), Krb5.PRINCIPAL_NAME));
    } catch (GSSException | PrivilegedActionException e) {
      LOG.debug("Got no new ticket for {}", service, e);
    }
    return fresh.getPrivateCredentials(KerberosTicket.class).stream()
        .filter(ticket -> service.equals(ticket.getServer()))
        .findAny();
  }

  /** Beginning a context leaves the service's ticket in the subject. */
  private static void fetchTicket(Subject holder, GSSName service)
      throws PrivilegedActionException {
    var unused =
        Subject.doAs(holder, (PrivilegedExceptionAction<byte[]>) () -> Krb5.initiate(service));
  }

  private static void replaceTickets(Subject holder, List<Object> tickets) {
    Set<Object> credentials = holder.getPrivateCredentials();
    synchronized (credentials) {
      credentials.removeIf(KerberosTicket.class::isInstance);
      credentials.addAll(tickets);
    }
  }

  private void renew() {
    try {
      logIn();
    } catch (LoginException | RuntimeException e) {
      retryAfter(e);
    }
  }

  private void retryAfter(Exception failure) {
    if (!failing) {
      LOG.warn("{} The daemon goes on, and keeps trying.", explain(failure));
    }
    failing = true;
    renewAfter(RETRY_INTERVAL);
  }

  private void renewAfter(Duration delay) {
    var unused = renewals.schedule(this::renew, delay.toMillis(), TimeUnit.MILLISECONDS);
  }

  private String explain(Exception failure) {
    return "Cannot log in as %s from %s (%s). %s"
        .formatted(
            self.principal(),
            self.keytab(),
            failure.getMessage(),
            Krb5.isKdcAway(failure)
                ? "No KDC of " + Krb5.configFile() + " answers."
                : "Check that the KDC knows this principal with these keys, and this host's clock.");
  }
}
