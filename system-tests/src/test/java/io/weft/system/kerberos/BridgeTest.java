package io.weft.system.kerberos;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.system.cluster.JobJar;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.Workspace;
import io.weft.system.kerberos.client.YarnConsole;
import io.weft.system.mapreduce.HadoopPrograms;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.security.token.Token;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** YARN's own client at the bridge, with the files of {@code weft env} and only a ticket. */
@Tag("slow")
class BridgeTest {
  private static final String NO_CALL = "[]";
  private static final Map<String, String> SETTINGS =
      Map.of(
          "weft.bridge.enabled", "true",
          "hadoop.proxyuser.oozie.hosts", "127.0.0.1",
          "hadoop.proxyuser.oozie.users", "ada,guest,banned",
          "hadoop.proxyuser.hue.hosts", "127.0.0.9",
          "hadoop.proxyuser.hue.users", "*",
          "hadoop.security.authorization", "true",
          "security.applicationclient.protocol.acl", "ada,eve,leaver,banned,oozie,hue,~oozie",
          "security.applicationclient.protocol.acl.blocked", "banned");

  private static KerberizedCluster cluster;
  private static Realm realm;
  private static Process console;
  private static BufferedReader answers;
  private static Client ada;
  private static Client eve;
  private static Client oozie;

  /**
   * @param proof a ticket cache or a token
   */
  private record Client(Object proof, String proxied) {
    Client(Object proof) {
      this(proof, "-");
    }

    static Client withTicketOf(String name) {
      realm.add(name);
      return new Client(realm.kinit(name));
    }

    Client actingFor(String user) {
      return new Client(proof, user);
    }

    String ask(String... words) {
      new PrintStream(console.getOutputStream(), true, UTF_8)
          .println(proof + " " + proxied + " " + String.join(" ", words));
      try {
        return answers.readLine();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    String submit() {
      String id = ask("submit");
      assertThat(id).startsWith("application_");
      return id;
    }
  }

  @BeforeAll
  static void start() throws IOException {
    KerberizedSite site = KerberizedSite.shared();
    realm = site.realm();
    cluster =
        new KerberizedCluster(
            site, 1, SETTINGS, it -> it.export("WEFT_OPTS", "-Dweft.log.level=DEBUG"));
    ada = Client.withTicketOf("ada");
    eve = Client.withTicketOf("eve");
    oozie = Client.withTicketOf("oozie/localhost");

    Workspace workspace = cluster.workspace();
    Path files = cluster.folderOf(site.ann()).resolve("home/yarn/conf");
    assertThat(cluster.as(site.ann(), "env").succeeded().stdout())
        .contains("HADOOP_CONF_DIR='" + files + "'")
        .doesNotContain("TOKEN");
    console =
        HadoopPrograms.java(
                workspace,
                files
                    + ":"
                    + HadoopPrograms.HADOOP_CLASS_PATH
                    + ":"
                    + JobJar.sourceOf(YarnConsole.class),
                "-Djava.security.krb5.conf=" + realm.config(),
                YarnConsole.class.getName())
            .redirectError(workspace.logs().resolve("console.err").toFile())
            .start();
    answers = console.inputReader(UTF_8);
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @Test
  void aTicketNamesTheUserAndIsTakenOnlyWithPrivacy() {
    assertThat(ada.ask("owner", ada.submit())).isEqualTo("ada");
    assertThat(oozie.ask("owner", oozie.submit())).isEqualTo("oozie");
    assertThat(ada.ask("in-the-clear")).contains("No common protection layer");
  }

  @Test
  void aGatewayActsOnlyForItsUsersAndOnlyFromItsHosts() {
    assertThat(ada.ask("owner", oozie.actingFor("ada").submit())).isEqualTo("ada");

    assertThat(oozie.actingFor("eve").ask("submit")).contains("oozie may not act for eve");
    assertThat(eve.actingFor("ada").ask("submit")).contains("eve may not act for others");
    assertThat(Client.withTicketOf("hue").actingFor("ada").ask("submit"))
        .contains("hue may not act for others from 127.0.0.1");
  }

  @Test
  void noCallAnswersThoseWhomTheServiceAclOrTheRulesForGatewaysKeepOut() {
    Client guest = Client.withTicketOf("guest");

    assertThat(ada.ask("every-call")).contains("getNewApplication", "getClusterNodes");
    assertThat(guest.ask("submit")).contains("not in security.applicationclient.protocol.acl");
    Stream.of(guest, oozie.actingFor("banned"), oozie.actingFor("eve"), eve.actingFor("ada"))
        .forEach(client -> assertThat(client.ask("every-call")).isEqualTo(NO_CALL));
  }

  @Test
  void aGatewaysDelegationTokenStandsForItsUserUntilItIsCancelled() throws IOException {
    String token = oozie.actingFor("guest").ask("issue", "oozie/localhost@" + Realm.NAME);
    Client launcher = new Client(token);

    // The ACL admits guest only through oozie.
    assertThat(launcher.ask("owner", launcher.submit())).isEqualTo("guest");
    assertThat(Instant.ofEpochMilli(Long.parseLong(oozie.ask("renew", token))))
        .as("it outlasts the ticket's hour-long token")
        .isAfter(Instant.now().plusSeconds(23 * 3600));
    assertThat(eve.ask("renew", token)).contains("eve may not renew");
    assertThat(launcher.ask("issue", "guest")).contains("may not get one");
    assertThat(oozie.ask("cancel", token)).isEqualTo("cancelled");
    assertThat(launcher.ask("every-call")).isEqualTo(NO_CALL);

    Token<?> decoded = new Token<>();
    decoded.decodeFromUrlString(token);
    assertNotLogged(decoded.getPassword());
  }

  @Test
  void aMasterCanCheckTheTokensOfThoseWhoMayViewItsApplication() {
    String id = ada.submit();
    String key = ada.ask("register", id);
    String another = ada.ask("register", ada.submit());

    assertThat(ada.ask("client-of", id, key)).isEqualTo("ada");
    assertThat(oozie.actingFor("ada").ask("client-of", id, key)).isEqualTo("ada");
    assertThat(ada.ask("client-of", id, another)).isEqualTo("wrong password");
    assertThat(eve.ask("client-of", id, key)).isEqualTo("no token");
    assertNotLogged(HexFormat.of().parseHex(key));
  }

  @Test
  void revokingAUserRefusesTheirTicketAndTokensUntilTheyLogInAgain() {
    Client leaver = Client.withTicketOf("leaver");
    Client launcher = new Client(leaver.ask("issue", "rm"));

    cluster.workspace().weft("credentials", "revoke", "user", "leaver").succeeded();

    assertThat(leaver.ask("submit")).contains("leaver was revoked", "kinit");
    assertThat(leaver.ask("every-call")).isEqualTo(NO_CALL);
    assertThat(launcher.ask("submit")).contains("revoked");
    // A ticket's time is in whole seconds.
    Patience.await()
        .until(() -> new Client(realm.kinit("leaver")).ask("submit").startsWith("application_"));
  }

  private static void assertNotLogged(byte[] secret) {
    assertThat(cluster.resourceManager(0).output())
        .contains("DEBUG")
        .doesNotContain(
            HexFormat.of().formatHex(secret),
            Base64.getEncoder().withoutPadding().encodeToString(secret));
  }
}
