package io.weft.cli.setup;

import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.cli.frame.FailureHandler;
import io.weft.cli.local.ClusterChooser;
import io.weft.cli.output.JsonOption;
import io.weft.cli.output.YarnDetails;
import io.weft.common.cluster.CredentialFile;
import io.weft.common.cluster.Credentials;
import io.weft.common.cluster.WeftHome;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.NodeId;
import io.weft.common.security.RootSecrets;
import io.weft.common.security.TokenLifetimes;
import io.weft.proto.SecretStatus;
import io.weft.sdk.client.Administration;
import io.weft.sdk.client.WeftClient;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "secret",
    description = "Replace the cluster's root secret. Jobs run on.",
    footer = "%nRun these where you ran 'weft init'. 'new' prints the steps that follow it.")
final class SecretCommand implements Runnable {
  private static final Duration POLL_INTERVAL = Duration.ofSeconds(1);

  /** The lists are of those who still use the old secret. */
  record StatusJson(
      int secret,
      String fingerprint,
      String stage,
      long retiredTime,
      List<String> nodes,
      List<UserJson> users,
      List<String> applications) {}

  record UserJson(String name, String address, long lastCallTime) {}

  @Override
  public void run() {
    new CommandLine(this).setCommandName("weft credentials secret").usage(System.out);
  }

  @Command(name = "new", description = "Make the next root secret, in this WEFT_HOME only.")
  void makeNew(@Mixin JsonOption format) {
    Credentials credentials = WeftHome.current().credentials();
    RootSecrets held = credentials.rootSecrets();
    if (held.old().isPresent()) {
      throw WeftException.invalidRequest(
          ("This home still holds the secret that number %d replaces. Run 'weft credentials secret"
                  + " finish' here first.")
              .formatted(held.number()));
    }
    RootSecrets next = held.withNew();
    credentials.replaceRootSecrets(next);
    format.print(
        () ->
            """
            Made %s. Back up %s again.
            The old secret works until the last of these steps:
              1. Install 'weft credentials resourcemanager HOST' on each ResourceManager, and restart it.
              2. Run 'weft init' here, which renews this home's tokens.
              3. Install 'weft credentials node HOST' on each node, and restart it. Give users new files.
              4. Run 'weft credentials secret finish' here.
            If resourcemanager.pem or ca.key may have leaked too, also replace the CA (weft init --new-ca).\
            """
                .formatted(next, credentials.path(CredentialFile.ROOT_KEY)),
        () -> Map.of("secret", next.number(), "fingerprint", next.newest().fingerprint()));
  }

  @Command(
      name = "status",
      description = "Show how far a replacement has come, and who still uses the old secret.")
  void status(@Mixin JsonOption format) {
    try (WeftClient client = WeftClient.connect(ClusterChooser.existing())) {
      SecretStatus status = client.administration().rootSecret();
      print(status, format);
      whyLeaderIsBehind(status).ifPresent(FailureHandler::say);
    }
  }

  @Command(
      name = "finish",
      description = "Refuse the old secret, and wait until nothing made from it is accepted.",
      footer = "%nThe wait is the keys' overlap. You can interrupt it, and run this again later.")
  void finish(
      @Option(
              names = "--force",
              description =
                  "Even if nodes or running applications still have tokens of the old secret.")
          boolean force,
      @Mixin JsonOption format) {
    try (WeftClient client = WeftClient.connect(ClusterChooser.existing())) {
      Administration cluster = client.administration();
      Optional<String> objection = whyLeaderIsBehind(cluster.rootSecret());
      if (objection.isPresent()) {
        throw WeftException.invalidRequest(objection.get());
      }
      SecretStatus status = cluster.retireOldSecret(force);
      if (status.getStage() == SecretStatus.Stage.RETIRING) {
        FailureHandler.say(
            "users' and nodes' old tokens are refused from now on. Waiting until %s, while running"
                    .formatted(TokenLifetimes.time(status.getRetiredAtMs()))
                + " applications move to the new secret.");
      }
      while (status.getStage() != SecretStatus.Stage.FINISHED) {
        Uninterruptibles.sleepUninterruptibly(POLL_INTERVAL);
        status = cluster.rootSecret();
      }
      forgetOldSecret(status);
      print(status, format);
    }
  }

  private static Optional<RootSecrets> ownSecrets() {
    Credentials credentials = WeftHome.current().credentials();
    return Files.exists(credentials.path(CredentialFile.ROOT_KEY))
        ? Optional.of(credentials.rootSecrets())
        : Optional.empty();
  }

  private static Optional<String> whyLeaderIsBehind(SecretStatus status) {
    return ownSecrets()
        .filter(own -> own.number() > status.getNumber())
        .map(
            own ->
                "The leader does not have this home's secret %d yet. Install 'weft credentials"
                        .formatted(own.number())
                    + " resourcemanager HOST' on each ResourceManager, and restart it.");
  }

  private static void forgetOldSecret(SecretStatus finished) {
    ownSecrets()
        .filter(own -> own.old().isPresent())
        .filter(own -> own.newest().fingerprint().equals(finished.getFingerprint()))
        .ifPresent(own -> WeftHome.current().credentials().replaceRootSecrets(own.withoutOld()));
  }

  private static void print(SecretStatus status, JsonOption format) {
    StatusJson json =
        new StatusJson(
            status.getNumber(),
            status.getFingerprint(),
            status.getStage().name(),
            status.getRetiredAtMs(),
            Lists.transform(status.getNodesList(), node -> NodeId.from(node).toString()),
            Lists.transform(
                status.getUsersList(),
                user -> new UserJson(user.getName(), user.getAddress(), user.getLastCallAtMs())),
            Lists.transform(status.getApplicationsList(), id -> ApplicationId.from(id).toString()));
    YarnDetails details =
        new YarnDetails("Root secret")
            .add("Number", status.getNumber())
            .add("Fingerprint", status.getFingerprint())
            .add("State", describeStage(status));
    json.nodes().forEach(node -> details.add("Node without a new token", node));
    for (UserJson user : json.users()) {
      details.add(
          "User with an old token",
          "%s, from %s at %s"
              .formatted(user.name(), user.address(), TokenLifetimes.time(user.lastCallTime())));
    }
    json.applications().forEach(id -> details.add("Application with an old token", id));
    format.print(() -> details, () -> json);
  }

  private static String describeStage(SecretStatus status) {
    return switch (status.getStage()) {
      case BOTH_ACCEPTED -> "The store is sealed with it, and the old secret is still accepted.";
      case RETIRING ->
          "Of the old secret only applications' keys are accepted, until %s."
              .formatted(TokenLifetimes.time(status.getRetiredAtMs()));
      case FINISHED, UNRECOGNIZED -> "No other secret is accepted.";
    };
  }
}
