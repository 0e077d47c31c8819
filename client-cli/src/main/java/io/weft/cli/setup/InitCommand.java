package io.weft.cli.setup;

import io.weft.cli.output.JsonOption;
import io.weft.common.cluster.Credentials;
import io.weft.common.cluster.CredentialsIssuer;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "init",
    description =
        "Make the cluster's root secret, its CA and an administrator's token in WEFT_HOME.",
    footer = "%nRun again, it makes what is missing and renews its tokens if they expire soon.")
public final class InitCommand implements Runnable {
  record MadeJson(String folder, String made) {}

  @Option(
      names = "--new-ca",
      description = "Sign certificates with a new CA from now on. The old one stays trusted.")
  private boolean newAuthority;

  @Mixin private JsonOption format = new JsonOption();

  @Override
  public void run() {
    Credentials credentials = WeftHome.current().credentials();
    CredentialsIssuer issuer = new CredentialsIssuer(credentials, Settings.NONE);
    boolean changed = credentials.initialize(System.getProperty("user.name"));
    Path folder = credentials.folder();
    if (!issuer.knowsAuthority()) {
      issuer.createAuthority();
      report(
          folder,
          "credentials",
          """
          Made the cluster's credentials in %s.
          Back up root.key and ca.key: stored applications cannot be read without the first.
          For several hosts, go on with 'weft credentials resourcemanager|node|user NAME...'.\
          """
              .formatted(folder));
    } else if (newAuthority) {
      issuer.createAuthority();
      report(
          folder,
          "ca",
          "Made a new CA. Get this home's ca.pem to every host and user before you install"
              + " certificates that it has signed.");
    } else if (changed) {
      report(folder, "tokens", "Made new tokens in " + folder + ".");
    } else {
      report(
          folder,
          "nothing",
          folder + " has the cluster's credentials already. Nothing was changed.");
    }
  }

  private void report(Path folder, String made, String text) {
    format.print(() -> text, () -> new MadeJson(folder.toString(), made));
  }
}
