package io.weft.system.kerberos;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.Endpoint;
import io.weft.common.testing.FreePorts;
import io.weft.system.cluster.JobJar;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.RunningCommand;
import io.weft.system.cluster.Workspace;
import io.weft.system.cluster.ZooKeeperProcess;
import io.weft.system.kerberos.driver.SigningInClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.zookeeper.server.auth.SASLAuthenticationProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Logins that have to last. Each test has a realm of its own, which it may stop or change. */
class LastingLoginTest {
  private static final String ZOOKEEPER = "zookeeper/localhost";

  @Test
  @Tag("slow")
  void aResourceManagerOutlastsAnEnsemblesRefusalAndShowsTheTicketThatItsFilesName() {
    try (Realm realm = new Realm();
        Workspace workspace = new Workspace()) {
      Stream.of(KerberizedSite.RESOURCE_MANAGER, ZOOKEEPER, "store").forEach(realm::add);
      workspace.export("KRB5_CONFIG", realm.config().toString());
      workspace.export("WEFT_OPTS", "-XX:TieredStopAtLevel=1");
      ZooKeeperProcess zooKeeper = new ZooKeeperProcess(workspace);
      zooKeeper.start();
      configurePair(realm, workspace, zooKeeper.endpoint());
      workspace.home().credentials().initialize("admin");

      RunningCommand daemon =
          workspace.start(
              "resourcemanager",
              "-Dhadoop.zk.kerberos.principal=store",
              "-Dhadoop.zk.kerberos.keytab=" + realm.keytab("store"));
      daemon.awaitOutput("Logged in as store@").awaitOutput("has refused a Kerberos ticket");
      zooKeeper.kill();
      zooKeeper.start(requiringSasl(realm, workspace));

      workspace.export("KRB5CCNAME", workspace.newPath("no-tickets").toString());
      workspace.weft("node", "-list").succeeded();
    }
  }

  @Test
  @Tag("kerberos-long")
  void withoutTheKdcAClientAndAnEnsembleThatRequiresSaslCarryOnThroughAFailover() {
    try (Realm realm = new Realm();
        Workspace workspace = new Workspace()) {
      Stream.of(KerberizedSite.RESOURCE_MANAGER, ZOOKEEPER, "ada").forEach(realm::add);
      workspace.export("KRB5_CONFIG", realm.config().toString());
      workspace.export("KRB5CCNAME", workspace.newPath("no-tickets").toString());
      workspace.export("WEFT_OPTS", "-XX:TieredStopAtLevel=1");
      ZooKeeperProcess zooKeeper = new ZooKeeperProcess(workspace);
      String[] requiringSasl = requiringSasl(realm, workspace);
      zooKeeper.start(requiringSasl);
      configurePair(realm, workspace, zooKeeper.endpoint());
      workspace.home().credentials().initialize("admin");
      Path tickets = realm.kinit("ada");

      try (RunningCommand refused =
          workspace.start("resourcemanager", "-Dweft.resourcemanager.zk-sasl=false")) {
        refused.awaitOutput("hangs up: it has not been shown a Kerberos ticket");
      }
      RunningCommand first = startResourceManager(workspace, "rm0");
      var unused = startResourceManager(workspace, "rm1");
      RunningCommand client =
          workspace.start(
              with(tickets, workspace, "class", SigningInClient.class.getName(), "forever"));
      client.awaitOutput("ada at rm0");

      realm.stopKdc();
      zooKeeper.kill();
      first.kill();
      zooKeeper.start(requiringSasl);

      client.awaitOutput("ada at rm1");
      Patience.await()
          .untilAsserted(
              () ->
                  assertThat(
                          client
                              .output()
                              .lines()
                              .filter(line -> line.contains("at rm1"))
                              .distinct())
                      .as("its tokens: %s", client.output())
                      .hasSizeGreaterThan(1));
      workspace
          .start(with(tickets, workspace, "node", "-list"))
          .awaitExit()
          .refusedWith("No KDC of " + realm.config() + " answers");
      workspace.weft("rmadmin", "-refreshQueues").succeeded();

      realm.startKdc();
      workspace.start(with(tickets, workspace, "node", "-list")).awaitExit().succeeded();
      workspace.weft("store", "export", workspace.newPath("export")).succeeded();
    }
  }

  @Test
  @Tag("kerberos-long")
  @Timeout(600)
  void daemonsOutliveTheirTicketsAndAnOutageThatIsLongerThanThose() {
    try (KerberizedSite site = new KerberizedSite(TokenLives.HADOOPS)) {
      Realm realm = site.realm();
      Stream.of(KerberizedSite.RESOURCE_MANAGER, KerberizedSite.NODE)
          .forEach(daemon -> realm.administer("modify_principal", "-maxlife", "10s", daemon));
      try (KerberizedCluster cluster = new KerberizedCluster(site, 1, Map.of())) {
        RunningCommand resourceManager = cluster.resourceManager(0);
        awaitLogins(resourceManager, 3);
        Path go = cluster.folderOf(site.ann()).resolve("go");
        String script = "echo started; until [ -e %s ]; do sleep 0.1; done".formatted(go);
        RunningCommand job =
            cluster.start(site.ann(), cluster.command("run", "--", "sh", "-c", script));
        job.awaitOutput("started");

        realm.stopKdc();
        resourceManager.awaitOutput("No KDC of");
        Instant lastTicketsEnd = Instant.now().plusSeconds(10);
        Patience.await().until(() -> Instant.now().isAfter(lastTicketsEnd));
        cluster.workspace().write(go, "");
        ApplicationId id = job.awaitExit().succeeded().application();

        long logins = loginsOf(resourceManager);
        realm.startKdc();
        awaitLogins(resourceManager, logins + 1);
        cluster.awaitCancellation(id);
        assertThat(cluster.as(site.ann(), "logs", "-applicationId", id).succeeded().stdout())
            .contains("started");
        cluster.as(site.bob(), "run", "--", "true").succeeded();
      }
    }
  }

  @Test
  @Tag("kerberos-long")
  void aClientThatOutlivesItsTicketReadsTheCacheAgainButNeverBecomesAnotherUser()
      throws IOException {
    try (Realm realm = new Realm();
        Workspace workspace = new Workspace()) {
      Stream.of(KerberizedSite.RESOURCE_MANAGER, "ada", "bob").forEach(realm::add);
      workspace.export("KRB5_CONFIG", realm.config().toString());
      workspace.export("WEFT_OPTS", "-XX:TieredStopAtLevel=1");
      ZooKeeperProcess zooKeeper = new ZooKeeperProcess(workspace);
      zooKeeper.start();
      configurePair(realm, workspace, zooKeeper.endpoint());
      workspace.home().credentials().initialize("admin");
      var unused = startResourceManager(workspace, "rm0");
      Path kept = realm.kinit("ada", "-l", "30s");
      Path changed = realm.kinit("ada", "-l", "30s");
      String main = SigningInClient.class.getName();
      RunningCommand same = workspace.start(with(kept, workspace, "class", main, "forever"));
      RunningCommand other = workspace.start(with(changed, workspace, "class", main, "forever"));
      same.awaitOutput("ada at rm0");
      other.awaitOutput("ada at rm0");

      Files.move(realm.kinit("ada"), kept, StandardCopyOption.ATOMIC_MOVE);
      Files.move(realm.kinit("bob"), changed, StandardCopyOption.ATOMIC_MOVE);

      Outcome ended = other.awaitExit().refusedWith("signed in as ada", "now that of bob");
      assertThat(ended.stdout()).doesNotContain("bob");
      long tokens = same.output().lines().distinct().count();
      Patience.await()
          .untilAsserted(
              () -> assertThat(same.output().lines().distinct().count()).isGreaterThan(tokens + 1));
      assertThat(same.handle().isAlive()).as(same.output()).isTrue();
    }
  }

  private static void awaitLogins(RunningCommand daemon, long count) {
    Patience.await().until(() -> loginsOf(daemon) >= count);
  }

  private static long loginsOf(RunningCommand daemon) {
    return daemon.output().lines().filter(line -> line.contains("Logged in as")).count();
  }

  private static String[] requiringSasl(Realm realm, Workspace workspace) {
    // It only accepts tickets, so it starts without the KDC.
    Path jaas =
        workspace.write(
            Path.of("jaas.conf"),
            """
            Server {
              com.sun.security.auth.module.Krb5LoginModule required
              useKeyTab=true storeKey=true isInitiator=false keyTab="%s" principal="%s";
            };
            """
                .formatted(realm.keytab(ZOOKEEPER), ZOOKEEPER));
    return new String[] {
      "-Djava.security.krb5.conf=" + realm.config(),
      "-Djava.security.auth.login.config=" + jaas,
      "-Dzookeeper.authProvider.1=" + SASLAuthenticationProvider.class.getName(),
      "-Dzookeeper.sessionRequireClientSASLAuth=true"
    };
  }

  private static void configurePair(Realm realm, Workspace workspace, Endpoint zooKeeper) {
    Map<String, String> site = new HashMap<>();
    site.put("hadoop.security.authentication", "kerberos");
    site.put("hadoop.security.auth_to_local", "RULE:[2:$1] DEFAULT");
    site.put("hadoop.zk.address", zooKeeper.toString());
    site.put("yarn.resourcemanager.zk-timeout-ms", "6000");
    site.put("yarn.resourcemanager.principal", "rm/_HOST@" + Realm.NAME);
    site.put(
        "yarn.resourcemanager.keytab", realm.keytab(KerberizedSite.RESOURCE_MANAGER).toString());
    site.put("yarn.resourcemanager.ha.enabled", "true");
    site.put("yarn.resourcemanager.ha.rm-ids", "rm0,rm1");
    site.put("yarn.resourcemanager.ha.id", "rm0");
    site.put("weft.resourcemanager.sign-in-token-ms", "4000");
    for (String id : List.of("rm0", "rm1")) {
      site.put("yarn.resourcemanager.address." + id, "localhost:" + FreePorts.onLoopback().port());
    }
    workspace.configure("core-site.xml", site);
  }

  private static RunningCommand startResourceManager(Workspace workspace, String id) {
    return workspace
        .start("resourcemanager", "-Dyarn.resourcemanager.ha.id=" + id)
        .awaitOutput("is ready at");
  }

  private static ProcessBuilder with(Path tickets, Workspace workspace, Object... arguments) {
    ProcessBuilder command = workspace.command(arguments);
    command.environment().put("WEFT_HOME", workspace.newPath("home").toString());
    command.environment().put("KRB5CCNAME", tickets.toString());
    command
        .environment()
        .put("HADOOP_CLASSPATH", JobJar.sourceOf(SigningInClient.class).toString());
    return command;
  }
}
