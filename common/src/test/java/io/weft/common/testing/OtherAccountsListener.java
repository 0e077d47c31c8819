package io.weft.common.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;

/** A port on loopback that a temporary account holds. It hangs up on each caller. */
public final class OtherAccountsListener implements AutoCloseable {
  private static final String SCRIPT =
      """
      $| = 1;
      $server = IO::Socket::INET->new(LocalAddr => '127.0.0.1', Listen => 5);
      print $<, "\\n", $server->sockport, "\\n";
      while ($peer = $server->accept) {
        print 0 + sysread($peer, $bytes, 4096), "\\n";
        close $peer;
      }
      """;

  private final TemporaryAccount account = TemporaryAccount.create();
  private final Process process;
  private final BufferedReader said;
  private final int userId;
  private final int port;

  public OtherAccountsListener() throws IOException {
    String name = account.name();
    process =
        new ProcessBuilder(
                "setpriv",
                "--reuid=" + name,
                "--regid=" + name,
                "--clear-groups",
                "perl",
                "-MIO::Socket::INET",
                "-e",
                SCRIPT)
            .start();
    said = process.inputReader(UTF_8);
    userId = Integer.parseInt(said.readLine());
    port = Integer.parseInt(said.readLine());
  }

  public String account() {
    return account.name();
  }

  public int userId() {
    return userId;
  }

  public int port() {
    return port;
  }

  /** Waits for the next caller to send something or to hang up. */
  public boolean nextCallerSendsAnything() throws IOException {
    return Integer.parseInt(said.readLine()) > 0;
  }

  @Override
  public void close() throws IOException {
    process.destroyForcibly().onExit().join();
    account.close();
  }
}
