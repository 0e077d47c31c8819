package io.weft.system.web;

import io.weft.system.kerberos.KerberizedCluster;
import io.weft.system.kerberos.Realm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class BrowserKerberosTest {
  @Test
  void aBrowserSignsInWithItsTicketAndStaysOutOnceSignedOut() throws IOException {
    KerberizedCluster cluster = KerberizedCluster.shared();
    Realm realm = cluster.site().realm();
    String name = realm.newUser();
    Path tickets = cluster.workspace().newPath("tickets");
    Map<String, String> environment =
        Map.of("KRB5_CONFIG", realm.config().toString(), "KRB5CCNAME", tickets.toString());

    try (Browser browser =
        new Browser(
            environment,
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost",
            "--auth-server-allowlist=localhost")) {
      browser.driver.get(cluster.webUrl());
      browser.awaitText("#reason", "no Kerberos ticket");

      Files.copy(realm.kinit(name), tickets);
      browser.driver.navigate().refresh();
      browser.awaitText(".user", name);

      browser.click("[data-command=signOut]");
      browser.awaitText("#sign-in", "Sign in with Kerberos");
      browser.driver.navigate().refresh();
      browser.click("[data-command=showTicket]");
      browser.awaitText(".user", name);
    }
  }
}
