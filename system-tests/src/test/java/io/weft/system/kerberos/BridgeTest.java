package io.weft.system.kerberos;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.system.cluster.Patience;
import io.weft.system.kerberos.YarnClients.Client;
import java.io.IOException;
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
  private static YarnClients clients;
  private static Client ada;
  private static Client eve;
  private static Client oozie;

  @BeforeAll
  static void start() throws IOException {
    KerberizedSite site = KerberizedSite.shared();
    realm = site.realm();
    cluster =
        new KerberizedCluster(
            site, 1, SETTINGS, it -> it.export("WEFT_OPTS", "-Dweft.log.level=DEBUG"));
    clients = new YarnClients(cluster);
    ada = clients.withTicketOf("ada");
    eve = clients.withTicketOf("eve");
    oozie = clients.withTicketOf("oozie/localhost");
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
    assertThat(clients.withTicketOf("odd+name").ask("submit"))
        .contains("auth_to_local gives odd+name@");
  }

  @Test
  void aGatewayActsOnlyForItsUsersAndOnlyFromItsHosts() {
    assertThat(ada.ask("owner", oozie.actingFor("ada").submit())).isEqualTo("ada");

    assertThat(oozie.actingFor("eve").ask("submit")).contains("oozie may not act for eve");
    assertThat(eve.actingFor("ada").ask("submit")).contains("eve may not act for others");
    assertThat(clients.withTicketOf("hue").actingFor("ada").ask("submit"))
        .contains("hue may not act for others from 127.0.0.1");
  }

  @Test
  void noCallAnswersThoseWhomTheServiceAclOrTheRulesForGatewaysKeepOut() {
    Client guest = clients.withTicketOf("guest");

    assertThat(ada.ask("every-call")).contains("getNewApplication", "getClusterNodes");
    assertThat(guest.ask("submit")).contains("not in security.applicationclient.protocol.acl");
    Stream.of(guest, oozie.actingFor("banned"), oozie.actingFor("eve"), eve.actingFor("ada"))
        .forEach(client -> assertThat(client.ask("every-call")).isEqualTo(NO_CALL));
  }

  @Test
  void aGatewaysDelegationTokenStandsForItsUserUntilItIsCancelled() throws IOException {
    String token = oozie.actingFor("guest").ask("issue", "oozie/localhost@" + Realm.NAME);
    Client launcher = clients.with(token);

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
    Client leaver = clients.withTicketOf("leaver");
    Client launcher = clients.with(leaver.ask("issue", "rm"));

    cluster.workspace().weft("credentials", "revoke", "user", "leaver").succeeded();

    assertThat(leaver.ask("submit")).contains("leaver was revoked", "kinit");
    assertThat(leaver.ask("every-call")).isEqualTo(NO_CALL);
    assertThat(launcher.ask("submit")).contains("revoked");
    // A ticket's time is in whole seconds.
    Patience.await()
        .until(() -> clients.with(realm.kinit("leaver")).ask("submit").startsWith("application_"));
  }

  private static void assertNotLogged(byte[] secret) {
    assertThat(cluster.resourceManager(0).output())
        .contains("DEBUG")
        .doesNotContain(
            HexFormat.of().formatHex(secret),
            Base64.getEncoder().withoutPadding().encodeToString(secret));
  }
}
