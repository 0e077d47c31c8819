package io.weft.cli.setup;

import io.weft.common.cluster.Credentials;
import io.weft.common.cluster.WeftHome;
import picocli.CommandLine.Command;

@Command(
    name = "init",
    description = "Make the cluster's root secret and an administrator's token in WEFT_HOME.")
public final class InitCommand implements Runnable {
  @Override
  public void run() {
    Credentials credentials = WeftHome.current().credentials();
    if (credentials.initialize(System.getProperty("user.name"))) {
      System.out.println("Made the cluster's credentials in " + credentials.folder() + ".");
      System.out.println(
          "Back up "
              + credentials.rootKeyFile().getFileName()
              + ": stored applications cannot be read without it.");
    } else {
      System.out.println(
          credentials.folder() + " has the cluster's credentials already. Nothing was changed.");
    }
  }
}
