package io.weft.common.kerberos;

import com.google.common.base.Throwables;
import io.weft.common.config.Settings;
import io.weft.common.config.SettingsFiles;
import io.weft.common.errors.WeftException;
import io.weft.common.loop.Clock;
import io.weft.common.loop.DaemonThreads;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import javax.security.auth.Subject;
import javax.security.auth.kerberos.KerberosTicket;
import javax.security.auth.login.LoginException;
import org.apache.hadoop.security.UserGroupInformation;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a daemon's principal Hadoop's login user, and keeps its ticket fresh. Hadoop's own renewal
 * drops the old ticket before it asks for a new one, and holds a lock meanwhile, so a KDC that is
 * away would cut the daemon off from HDFS. Here the old ticket stays until there is a new one.
 */
public final class DaemonLogin implements AutoCloseable {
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
    try {
      login.logIn();
    } catch (LoginException e) {
      if (!Krb5.isKdcAway(e)) {
        throw WeftException.invalidConfiguration(login.explain(e));
      }
      login.retryAfter(e);
    }
    return login;
  }

  /** Holds the daemon's keytab and its current tickets. */
  public Subject subject() {
    return subject;
  }

  @Override
  public void close() {
    renewals.shutdownNow();
  }

  private void logIn() throws LoginException {
    KerberosTicket fresh =
        Krb5.logIn(self.principal().getName(), self.keytab())
            .getPrivateCredentials(KerberosTicket.class)
            .iterator()
            .next();
    replaceGrantingTicket(fresh);
    failing = false;
    LOG.info("Logged in as {} until {}", self.principal(), fresh.getEndTime().toInstant());
    // At half of its life, which leaves the other half for a KDC that is away.
    long leftMs = fresh.getEndTime().toInstant().toEpochMilli() - Clock.SYSTEM.wallMs();
    renewAfter(Duration.ofMillis(Math.max(leftMs / 2, 1_000)));
  }

  /** The JDK takes a subject's first ticket to be the ticket-granting one. */
  private void replaceGrantingTicket(KerberosTicket fresh) {
    Set<Object> credentials = subject.getPrivateCredentials();
    synchronized (credentials) {
      List<KerberosTicket> forServices =
          subject.getPrivateCredentials(KerberosTicket.class).stream()
              .filter(ticket -> ticket.isCurrent() && !fresh.getServer().equals(ticket.getServer()))
              .toList();
      credentials.removeIf(KerberosTicket.class::isInstance);
      credentials.add(fresh);
      credentials.addAll(forServices);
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
