package io.weft.system.kerberos;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.weft.common.ids.Endpoint;
import io.weft.common.testing.FreePorts;
import io.weft.common.testing.Prerequisites;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.RunningCommand;
import io.weft.system.cluster.Workspace;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.stream.Stream;

/** MIT's KDC on a free loopback port. Its krb5.conf names no other realm, and rules out DNS. */
public final class Realm implements AutoCloseable {
  public static final String NAME = "WEFT.TEST";

  private final Workspace workspace;
  private final Endpoint address = FreePorts.onLoopback();
  private RunningCommand kdc;

  public Realm() {
    Prerequisites.require(
        Stream.of("/usr/sbin/krb5kdc", "/usr/sbin/kadmin.local", "/usr/bin/kinit")
            .allMatch(program -> Files.exists(Path.of(program))),
        "Debian's krb5-kdc, krb5-admin-server and krb5-user");
    workspace = new Workspace();
    try {
      workspace.write(config(), clientSettings());
      workspace.export("KRB5_CONFIG", config().toString());
      workspace.export(
          "KRB5_KDC_PROFILE", workspace.write(Path.of("kdc.conf"), kdcSettings()).toString());
      run("/usr/sbin/kdb5_util", "create", "-s", "-P", UUID.randomUUID());
      startKdc();
    } catch (RuntimeException | AssertionError e) {
      workspace.close();
      throw e;
    }
  }

  /** For $KRB5_CONFIG. Every account may read it. */
  public Path config() {
    return workspace.root().resolve("krb5.conf");
  }

  /** Makes a principal, such as ann or rm/localhost, and returns its keytab. */
  @CanIgnoreReturnValue
  public Path add(String name) {
    administer("add_principal", "-randkey", name);
    administer("ktadd", "-k", keytab(name), name);
    return keytab(name);
  }

  /** Only root may read it. */
  public Path keytab(String name) {
    return workspace.root().resolve(name.replace('/', '.') + ".keytab");
  }

  /** Returns a new ticket cache, which only root may read. The options are kinit's. */
  public Path kinit(String name, Object... options) {
    Path cache = workspace.newPath("tickets");
    run(
        Stream.of(
                Stream.of("kinit", "-c", cache, "-kt", keytab(name)),
                Stream.of(options),
                Stream.of(name))
            .flatMap(words -> words)
            .toArray());
    return cache;
  }

  /** For a test that needs a principal of its own. It has a keytab. */
  public String newUser() {
    String name = workspace.newPath("user").getFileName().toString();
    add(name);
    return name;
  }

  /** Runs one request of kadmin's. */
  public void administer(Object... request) {
    run(Stream.concat(Stream.of("/usr/sbin/kadmin.local"), Stream.of(request)).toArray());
  }

  public void stopKdc() {
    kdc.kill();
  }

  public void startKdc() {
    kdc = workspace.start(command("/usr/sbin/krb5kdc", "-n")).awaitOutput("commencing operation");
  }

  @Override
  public void close() {
    workspace.close();
  }

  @CanIgnoreReturnValue
  private Outcome run(Object... words) {
    return workspace.start(command(words)).awaitExit().succeeded();
  }

  private ProcessBuilder command(Object... words) {
    return workspace.command().command(Stream.of(words).map(String::valueOf).toList());
  }

  private String clientSettings() {
    return """
        [libdefaults]
        default_realm = %1$s
        dns_lookup_kdc = false
        dns_lookup_realm = false
        dns_canonicalize_hostname = false
        qualify_shortname = ""
        rdns = false
        udp_preference_limit = 1

        [realms]
        %1$s = {
          kdc = %2$s
        }
        """
        .formatted(NAME, address);
  }

  private String kdcSettings() {
    return """
        [realms]
        %1$s = {
          kdc_listen = %2$s
          kdc_tcp_listen = %2$s
          database_name = %3$s/database
          key_stash_file = %3$s/master-key
          max_renewable_life = 7d
        }

        [logging]
        kdc = STDERR
        """
        .formatted(NAME, address, workspace.root());
  }
}
