package io.weft.system.kerberos;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.system.kerberos.YarnClients.Client;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Tag("kerberos-long")
@Timeout(300)
class BridgeFailoverTest {
  private static final Map<String, String> SETTINGS =
      Map.of(
          "weft.bridge.enabled", "true",
          "weft.bridge.protection", "privacy,authentication",
          "yarn.resourcemanager.zk-timeout-ms", "6000");

  @Test
  void ticketsDelegationTokensAndAMastersKeyAllHoldAtTheNextLeader() throws IOException {
    try (var cluster = new KerberizedCluster(KerberizedSite.shared(), 2, SETTINGS)) {
      YarnClients clients = new YarnClients(cluster);
      Client hive = clients.withTicketOf("hive");
      String id = hive.submit();
      String key = hive.ask("register", id);
      String kept = hive.ask("issue", "hive");
      String cancelled = hive.ask("issue", "hive");
      assertThat(hive.ask("cancel", cancelled)).isEqualTo("cancelled");

      cluster.resourceManager(0).kill();

      assertThat(hive.ask("owner", clients.with(kept).submit())).isEqualTo("hive");
      assertThat(hive.ask("renew", kept)).containsOnlyDigits();
      assertThat(clients.with(cancelled).ask("submit")).contains("has been cancelled");
      assertThat(hive.ask("register", id)).isEqualTo(key);
      assertThat(hive.ask("client-of", id, key)).isEqualTo("hive");
      assertThat(hive.ask("in-the-clear")).contains("root.default");
    }
  }
}
