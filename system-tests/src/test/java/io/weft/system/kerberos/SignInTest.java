package io.weft.system.kerberos;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.testing.Prerequisites;
import io.weft.common.web.SignInProof;
import io.weft.proto.TokenIdentifier;
import io.weft.system.cluster.JobJar;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.RunningCommand;
import io.weft.system.cluster.TestJvm;
import io.weft.system.cluster.Workspace;
import io.weft.system.kerberos.driver.SigningInClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class SignInTest {
  private static final String WHO_AM_I = "/ws/v1/cluster/userinfo";

  private final KerberizedCluster cluster = KerberizedCluster.shared();
  private final KerberizedSite site = cluster.site();
  private final Realm realm = site.realm();
  private final Workspace workspace = cluster.workspace();
  private final Path none = workspace.newPath("no-tickets");

  @Test
  void theDaemonsLogInAndTheClustersFolderIsOnTheSecuredHdfs() {
    assertThat(cluster.resourceManager(0).output()).contains("Logged in as rm/localhost@");
    assertThat(cluster.node().output()).contains("Logged in as nm/localhost@");
    assertThat(cluster.as(site.ann(), "fs", "-stat", "%u", "/weft/*/users").succeeded().stdout())
        .startsWith("rm\n");
  }

  @Test
  void aTicketIsAllThatAUserNeedsAndTheRulesGiveTheName() throws IOException {
    realm.add("etl/batch1");
    ProcessBuilder command = whoAmI(realm.kinit("etl/batch1"));

    assertThat(run(command).succeeded().stdout()).startsWith("etl :");
    assertThat(Path.of(command.environment().get("WEFT_HOME"), "credentials")).doesNotExist();
    assertThat(
            Files.readString(
                workspace.home().root().resolve("daemon-logs/resourcemanager.audit.log")))
        .containsPattern("result=OK operation=SignIn user=etl .*target=etl/batch1@" + Realm.NAME);
  }

  @Test
  void aKeytabServesACommandAndAProgramThatLogsInByItself() {
    String name = realm.newUser();
    ProcessBuilder command = whoAmI(none);
    command.environment().put("KRB5KEYTAB", realm.keytab(name).toString());
    command.environment().put("KRB5PRINCIPAL", name);
    Path jar = JobJar.sourceOf(SigningInClient.class);
    ProcessBuilder driver =
        cluster.commandWith(
            none,
            "jar",
            emptyJar(),
            SigningInClient.class.getName(),
            "keytab",
            name,
            realm.keytab(name));
    driver.environment().put("HADOOP_CLASSPATH", jar.toString());

    assertThat(run(command).succeeded().stdout()).startsWith(name + " :");
    assertThat(run(driver).succeeded().stdout())
        .contains("/users/" + name, "The SDK is " + name, "\"requestedUser\":\"" + name);

    command = whoAmI(none);
    command.environment().put("KRB5KEYTAB", realm.keytab(name).toString());
    command.environment().put("KRB5PRINCIPAL", "somebody");
    assertOneMessage(command, "has no key for somebody@", "KRB5PRINCIPAL");
  }

  @Test
  void theSdkFindsTheRealmInAJvmThatWeftDidNotStart() {
    String name = realm.newUser();
    try (Workspace shell = new Workspace()) {
      shell.export("KRB5_CONFIG", realm.config().toString());
      shell.export("KRB5CCNAME", realm.kinit(name).toString());
      List<String> options = List.of("-Dweft.conf.dir=" + workspace.conf());

      Outcome outcome = TestJvm.start(shell, options, SigningInClient.class, "once").awaitExit();

      assertThat(outcome.succeeded().stdout()).isEqualTo(name + "\n");
    }
  }

  @Test
  void noTicketGetsOneMessageFromWeftsClientsAndFromHadoops() {
    String[] remedy = {"no Kerberos ticket in " + none, "Run kinit"};

    assertOneMessage(whoAmI(none), remedy);
    assertOneMessage(cluster.commandWith(none, "fs", "-ls", "/"), remedy);
    assertOneMessage(
        cluster.commandWith(none, "jar", site.examples(), "teragen", "1", "out"), remedy);
    assertOneMessage(whoAmI(Path.of("KCM:1000")), "only from a file", "export KRB5CCNAME=FILE:");
  }

  @Test
  void anExpiredTicketASkewedClockAndAWrongPrincipalEachGetTheirRemedy() {
    Path tickets = realm.kinit(realm.newUser(), "-l", "1h");

    assertOneMessage(withClockOff("+2h", whoAmI(tickets)), "has expired", "Run kinit");
    assertOneMessage(withClockOff("+20m", whoAmI(tickets)), "clocks", "NTP");
    assertOneMessage(withClockOff("-20m", whoAmI(tickets)), "clocks", "NTP");
    assertOneMessage(
        cluster.commandWith(
            tickets, "node", "-list", "-Dyarn.resourcemanager.principal=yarn/_HOST"),
        "does not know yarn/localhost",
        "yarn.resourcemanager.principal");
    assertOneMessage(
        cluster.commandWith(tickets, "node", "-list", "-Dyarn.resourcemanager.principal=nm/_HOST"),
        "not a Kerberos ticket for rm/localhost@");
    realm.add("no/rule/fits");
    assertOneMessage(whoAmI(realm.kinit("no/rule/fits")), "auth_to_local", "no/rule/fits@");
  }

  @Test
  void revokingAUserRefusesTheirTicketUntilTheyRunKinitAgain() {
    String name = realm.newUser();
    Path tickets = realm.kinit(name);
    String url = cluster.webUrl() + WHO_AM_I;

    workspace.weft("credentials", "revoke", "user", name).succeeded();

    assertOneMessage(whoAmI(tickets), name + " was revoked", "kinit again");
    assertThat(cluster.curl(tickets, url).stdout()).contains("was revoked").endsWith("401");
    // A ticket's times are in whole seconds.
    Patience.await()
        .untilAsserted(
            () -> assertThat(cluster.curl(realm.kinit(name), url).stdout()).endsWith("200"));
  }

  @Test
  void aTicketComesBeforeAnInstalledTokenAndGivesNoneOfItsRights() {
    String name = realm.newUser();
    ProcessBuilder command = cluster.command("rmadmin", "-refreshQueues");
    command.environment().put("KRB5CCNAME", realm.kinit(name).toString());

    run(command).refusedWith(name + " is not an administrator");
    workspace.weft("rmadmin", "-refreshQueues").succeeded();
  }

  @Test
  void restAndThePagesTakeSpnego() {
    String name = realm.newUser();
    Path tickets = realm.kinit(name);
    String web = cluster.webUrl();

    assertThat(cluster.curl(tickets, "-i", web + WHO_AM_I).stdout())
        .contains("\"requestedUser\":\"" + name)
        .containsPattern("WWW-Authenticate: Negotiate \\S+")
        .endsWith("200");
    assertThat(cluster.curl(tickets, web + "/").stdout()).contains(name).endsWith("200");
    assertThat(
            cluster
                .curl(tickets, "-X", "POST", web + "/ws/v1/cluster/apps/new-application")
                .stdout())
        .contains("application-id")
        .endsWith("200");
    assertThat(cluster.curl(tickets, web + WHO_AM_I + "?doAs=root").stdout()).endsWith("403");
    assertThat(cluster.curl(none, web + WHO_AM_I).stdout()).contains("run kinit").endsWith("401");
    // As large as Active Directory's tickets get.
    assertThat(
            cluster
                .curl(tickets, "-H", "X-Padding: " + "x".repeat(60_000), web + WHO_AM_I)
                .stdout())
        .endsWith("200");
  }

  @Test
  void aSessionOutlastsTheTokenOfItsTicketAndEndsWithARevocation() throws IOException {
    String name = realm.newUser();
    String web = cluster.webUrl();
    String cookies = workspace.newPath("cookies").toString();
    String key =
        cluster
            .curl(realm.kinit(name), "-X", "POST", "-c", cookies, web + "/session/kerberos")
            .stdout()
            .split("\n", -1)[0];
    String[] inSession = {"-b", cookies, "-H", "Weft-Key: " + key, web + WHO_AM_I};

    assertThat(
            TokenIdentifier.parseFrom(SignInProof.decode(key).proto().getIdentifier())
                .getExpiresAtMs())
        .isGreaterThan(Instant.now().plus(Duration.ofHours(11)).toEpochMilli());
    assertThat(cluster.curl(none, inSession).stdout()).contains(name).endsWith("200");
    workspace.weft("credentials", "revoke", "user", name).succeeded();
    assertThat(cluster.curl(none, inSession).stdout()).endsWith("401");
  }

  @Test
  void aNodeTakesSpnegoAndShowsAContainerOnlyToThoseWhoMayViewIt() {
    Path owner = realm.kinit(site.ann().name());
    Path stranger = realm.kinit(realm.newUser());
    String nodes = cluster.curl(stranger, cluster.webUrl() + "/ws/v1/cluster/nodes").stdout();
    String port = nodes.replaceAll("(?s).*\"nodeHTTPAddress\":\"[^:]*:(\\d+).*", "$1");
    String node = "http://localhost:" + port + "/ws/v1/node";
    String script = "echo I am $CONTAINER_ID; exec sleep infinity";
    RunningCommand job =
        cluster.start(site.ann(), cluster.command("run", "--", "sh", "-c", script));
    try {
      String id =
          job.awaitOutput("I am container_").output().replaceAll("(?s).*I am (\\w+).*", "$1");
      String log = node + "/containers/" + id + "/logs/stdout";

      assertThat(cluster.curl(owner, "-i", log).stdout())
          .contains("I am " + id, "WWW-Authenticate: Negotiate ")
          .endsWith("200");
      assertThat(cluster.curl(owner, node + "/containers").stdout()).contains(id);
      assertThat(cluster.curl(stranger, log).stdout()).endsWith("403");
      assertThat(cluster.curl(stranger, node + "/containers").stdout())
          .doesNotContain(id)
          .endsWith("200");
      assertThat(cluster.curl(none, node + "/info").stdout()).contains("Run kinit").endsWith("401");
    } finally {
      job.interrupt();
    }
  }

  @Test
  void aGatewaysTicketActsForOthersAsTheProxyRulesAllow() {
    Path gateway = realm.kinit(KerberizedSite.RESOURCE_MANAGER);
    ProcessBuilder stranger = cluster.commandWith(realm.kinit(realm.newUser()), "node", "-list");
    stranger.environment().put("HADOOP_PROXY_USER", "ada");

    assertThat(cluster.curl(gateway, cluster.webUrl() + WHO_AM_I + "?doAs=ada").stdout())
        .contains("\"requestedUser\":\"ada");
    run(stranger).refusedWith("hadoop.proxyuser");
  }

  @Test
  void configCheckHoldsPrincipalsAgainstKeytabsAndRules() {
    assertThat(workspace.weft("config", "check").succeeded().stdout())
        .containsPattern("rm/localhost@WEFT.TEST in \\S+ is the user rm")
        .contains("HTTP/localhost@WEFT.TEST in ", "0 errors");

    try (Workspace other = new Workspace()) {
      other.export("KRB5_CONFIG", realm.config().toString());
      Map<String, String> keys = new HashMap<>(site.yarnSite());
      keys.put("hadoop.security.authentication", "kerberos");
      keys.put("hadoop.security.auth_to_local", "RULE:[2:$1](nm)s/.*/yarn/");
      keys.put("yarn.resourcemanager.hostname", "rm1.example.com");
      keys.put("yarn.nodemanager.keytab", realm.keytab(KerberizedSite.RESOURCE_MANAGER).toString());
      keys.put("yarn.resourcemanager.webapp.spnego-keytab-file", none.toString());
      other.configure("yarn-site.xml", keys);

      assertThat(other.weft("config", "check").failed().stdout())
          .contains(
              "gives rm/localhost@WEFT.TEST no user name",
              "has no key for nm/_HOST@WEFT.TEST, but for rm/localhost@WEFT.TEST",
              "not the key for rm1.example.com",
              "gives someone@WEFT.TEST no user name",
              none + " (yarn.resourcemanager.webapp.spnego-keytab-file) is missing here",
              "weft-ca.pem",
              "2 errors");

      keys.put("hadoop.security.auth_to_local", "RULE:[2:$1");
      keys.remove("yarn.nodemanager.principal");
      other.configure("yarn-site.xml", keys);

      assertThat(other.weft("config", "check").failed().stdout())
          .contains("auth_to_local cannot be used", "yarn.nodemanager.principal must be set");
    }
  }

  private Path emptyJar() {
    Path jar = workspace.newPath("empty.jar");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), new Manifest())) {
      return jar;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private ProcessBuilder whoAmI(Path tickets) {
    return cluster.commandWith(tickets, "rmadmin", "-getGroups");
  }

  private static ProcessBuilder withClockOff(String offset, ProcessBuilder command) {
    Prerequisites.require(Files.exists(Path.of("/usr/bin/faketime")), "Debian's faketime");
    command.command().addAll(0, List.of("faketime", "-m", "--exclude-monotonic", "-f", offset));
    // Otherwise it would end every timed wait at once.
    command.environment().put("FAKETIME_FORCE_MONOTONIC_FIX", "0");
    return command;
  }

  private Outcome run(ProcessBuilder command) {
    return workspace.start(command).awaitExit();
  }

  private void assertOneMessage(ProcessBuilder command, String... phrases) {
    Outcome outcome = run(command).refusedWith(phrases);
    assertThat(outcome.stderr().lines())
        .as("%s", outcome)
        .singleElement()
        .asString()
        .startsWith("weft: ");
  }
}
