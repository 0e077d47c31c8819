package io.weft.common.kerberos;

import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import javax.security.auth.Subject;
import javax.security.auth.callback.CallbackHandler;
import javax.security.auth.kerberos.KerberosPrincipal;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.auth.login.AppConfigurationEntry.LoginModuleControlFlag;
import javax.security.auth.login.Configuration;
import javax.security.auth.spi.LoginModule;
import org.jspecify.annotations.Nullable;

/**
 * Lends a {@link DaemonLogin} to a library that insists on logging in through JAAS, as ZooKeeper's
 * client does. That login asks no KDC and yields no ticket, so the library starts no renewal of its
 * own. It gets tickets only through {@link #lendTickets}.
 */
public final class JaasSection {
  private static final String OWNER = "section";

  private final String name = "weft-" + UUID.randomUUID();
  private final DaemonLogin login;
  private volatile @Nullable Subject borrower;

  /** Adds it to this JVM's JAAS configuration. */
  public JaasSection(DaemonLogin login) {
    this.login = login;
    AppConfigurationEntry entry =
        new AppConfigurationEntry(
            PrincipalModule.class.getName(), LoginModuleControlFlag.REQUIRED, Map.of(OWNER, this));
    Configuration others = Configuration.getConfiguration();
    Configuration.setConfiguration(
        new Configuration() {
          @Override
          public AppConfigurationEntry[] getAppConfigurationEntry(String wanted) {
            return name.equals(wanted)
                ? new AppConfigurationEntry[] {entry}
                : others.getAppConfigurationEntry(wanted);
          }
        });
  }

  public String name() {
    return name;
  }

  /** To whoever has last logged in with this section. */
  public void lendTickets() {
    Subject subject = borrower;
    if (subject != null) {
      login.copyTicketsTo(subject);
    }
  }

  /** JAAS makes it, by its name. */
  public static final class PrincipalModule implements LoginModule {
    @Override
    public void initialize(
        Subject subject, CallbackHandler prompts, Map<String, ?> shared, Map<String, ?> options) {
      JaasSection section = (JaasSection) Objects.requireNonNull(options.get(OWNER));
      subject
          .getPrincipals()
          .addAll(section.login.subject().getPrincipals(KerberosPrincipal.class));
      section.borrower = subject;
    }

    @Override
    public boolean login() {
      return true;
    }

    @Override
    public boolean commit() {
      return true;
    }

    @Override
    public boolean abort() {
      return true;
    }

    @Override
    public boolean logout() {
      return true;
    }
  }
}
