package io.weft.cli.setup;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import io.weft.cli.frame.FailureHandler;
import io.weft.cli.local.ClusterChooser;
import io.weft.cli.output.JsonOption;
import io.weft.cli.output.YarnDetails;
import io.weft.common.cluster.ClusterAccess;
import io.weft.common.cluster.CredentialFile;
import io.weft.common.cluster.Credentials;
import io.weft.common.cluster.CredentialsBundle;
import io.weft.common.cluster.WeftHome;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.security.RootSecrets;
import io.weft.common.security.Token;
import io.weft.common.security.TokenLifetimes;
import io.weft.proto.ApplicationState;
import io.weft.proto.KeyState;
import io.weft.proto.ListApplicationsRequest;
import io.weft.proto.Revocation;
import io.weft.proto.TokenIdentifier;
import io.weft.sdk.client.Administration;
import io.weft.sdk.client.WeftClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "credentials",
    description = "Make, install, inspect and revoke what daemons and users identify with.",
    subcommands = {
      IssueCommands.ResourceManager.class,
      IssueCommands.Node.class,
      IssueCommands.User.class,
      IssueCommands.ZooKeeper.class,
      CredentialsCommand.Install.class,
      CredentialsCommand.Show.class,
      CredentialsCommand.Revoke.class,
      SecretCommand.class
    },
    footer = {
      "%nFor example, where you ran 'weft init':",
      "  weft credentials node n1 -o - | ssh n1 weft credentials install -"
    })
public final class CredentialsCommand implements Runnable {
  record KeysJson(
      long generation, long rotatedTime, long oldestGeneration, List<RevocationJson> revocations) {}

  record RevocationJson(String kind, String subject, @Nullable String serial, long revokedTime) {}

  @JsonInclude(JsonInclude.Include.NON_NULL)
  record RevokedJson(
      @JsonUnwrapped RevocationJson revocation,
      @Nullable List<String> killed,
      @Nullable List<String> running) {}

  @Override
  public void run() {
    new CommandLine(this).setCommandName("weft credentials").usage(System.out);
  }

  @Command(
      name = "revoke",
      description = "Refuse a user's or a node's tokens from now on, and end what they have open.",
      footer =
          "%nTokens that are issued later are good. A user's applications run on, and are%n"
              + "listed, unless --kill is given.")
  static final class Revoke implements Runnable {
    enum Kind {
      USER,
      NODE
    }

    @Parameters(index = "0", paramLabel = "user|node", description = "Whose tokens.")
    private Kind kind = Kind.USER;

    @Parameters(index = "1", paramLabel = "NAME", description = "The user, or the node's host.")
    private String name = "";

    @Option(
        names = "--serial",
        paramLabel = "SERIAL",
        description = "Only the token with this serial, as 'weft credentials show' prints it.")
    private String serial = "";

    @Option(names = "--kill", description = "Also kill the user's applications.")
    private boolean kill;

    @Mixin private JsonOption format = new JsonOption();

    @Override
    public void run() {
      if (kill && kind == Kind.NODE) {
        throw WeftException.invalidRequest(
            "--kill is for a user. End a node's containers with 'weft nodemanager --stop'.");
      }
      Revocation wanted =
          Revocation.newBuilder()
              .setNode(kind == Kind.NODE)
              .setSubject(name)
              .setSerial(serial)
              .build();
      ClusterAccess access = ClusterChooser.existing();
      try (WeftClient client = WeftClient.connect(access)) {
        // The client waits for a ResourceManager, as a bare sign-in does not.
        var unused = client.cluster();
        TokenIdentifier self = access.token().claims();
        boolean own = kind == Kind.USER && name.equals(self.getSubject());
        if (own && serial.isEmpty()) {
          FailureHandler.say(
              self.getFromTicket()
                  ? "that includes your own ticket, so run kinit again afterwards."
                  : "that includes your own token. 'weft credentials user %s --admin --install'"
                          .formatted(name)
                      + " makes another on a ResourceManager's host.");
        }
        // Revoking comes first, so that nothing new is submitted, unless it may end this token.
        List<ApplicationId> applications = own ? settleApplications(client) : List.of();
        KeyState state = client.administration().revoke(wanted);
        if (kind == Kind.USER && !own) {
          applications = settleApplications(client);
        }
        print(state.getRevocations(state.getRevocationsCount() - 1), applications);
      }
    }

    /** Returns the user's live applications, which it has killed if it was asked to. */
    private List<ApplicationId> settleApplications(WeftClient client) {
      ListApplicationsRequest live =
          ListApplicationsRequest.newBuilder()
              .addStates(ApplicationState.SUBMITTED)
              .addStates(ApplicationState.ACCEPTED)
              .addStates(ApplicationState.RUNNING)
              .build();
      List<ApplicationId> ids =
          client.applications(live).stream()
              .filter(report -> report.getUser().equals(name))
              .map(report -> ApplicationId.from(report.getId()))
              .toList();
      if (kill) {
        // Newest first, or the queued ones would start in the room of the others.
        Lists.reverse(ids).forEach(id -> client.kill(id, "Its user was revoked."));
      }
      return ids;
    }

    private void print(Revocation made, List<ApplicationId> applications) {
      List<String> ids = applications.stream().map(ApplicationId::toString).toList();
      List<String> lines = new ArrayList<>(List.of("Revoked " + describe(made) + "."));
      if (!ids.isEmpty()) {
        lines.add(kill ? "Killed:" : "These still run or wait, and --kill would end them:");
        ids.forEach(id -> lines.add("  " + id));
      } else if (kind == Kind.USER) {
        lines.add("No application of theirs is running or waiting.");
      }
      format.print(
          () -> String.join("\n", lines),
          () -> new RevokedJson(json(made), kill ? ids : null, kill ? null : ids));
    }
  }

  @Command(
      name = "rotate",
      description = "Change the keys that sign grants and applications' tokens. Jobs run on.")
  void rotate(@Mixin JsonOption format) {
    KeyState state = ask(Administration::rotateKeys);
    format.print(
        () -> "The keys of generation " + state.getGeneration() + " sign from now on.",
        () -> json(state));
  }

  @Command(name = "status", description = "Show the keys in use, and what has been revoked.")
  void status(@Mixin JsonOption format) {
    KeyState state = ask(Administration::keys);
    YarnDetails details =
        new YarnDetails("Keys")
            .add("Generation", state.getGeneration())
            .add("Since", TokenLifetimes.time(state.getRotatedAtMs()))
            .add("Oldest accepted", state.getOldestGeneration());
    state.getRevocationsList().forEach(each -> details.add("Revoked", describe(each)));
    format.print(() -> details, () -> json(state));
  }

  private static KeyState ask(Function<Administration, KeyState> call) {
    try (WeftClient client = WeftClient.connect(ClusterChooser.existing())) {
      return call.apply(client.administration());
    }
  }

  private static KeysJson json(KeyState state) {
    return new KeysJson(
        state.getGeneration(),
        state.getRotatedAtMs(),
        state.getOldestGeneration(),
        Lists.transform(state.getRevocationsList(), CredentialsCommand::json));
  }

  /** One with no serial covers all that its subject was issued until then. */
  private static RevocationJson json(Revocation revocation) {
    return new RevocationJson(
        revocation.getNode() ? "node" : "user",
        revocation.getSubject(),
        Strings.emptyToNull(revocation.getSerial()),
        revocation.getAtMs());
  }

  private static String describe(Revocation revocation) {
    String holder = (revocation.getNode() ? "node " : "user ") + revocation.getSubject();
    return revocation.getSerial().isEmpty()
        ? "all tokens that %s was issued until %s"
            .formatted(holder, TokenLifetimes.time(revocation.getAtMs()))
        : "token %s of %s".formatted(revocation.getSerial(), holder);
  }

  @Command(
      name = "install",
      description = "Put a file's credentials in this WEFT_HOME, in place of earlier ones.",
      footer = "%nA daemon that is running takes them up when it is restarted.")
  static final class Install implements Runnable {
    @Parameters(paramLabel = "FILE", description = "From 'weft credentials', or - for stdin.")
    private Path file = Path.of("-");

    @Mixin private JsonOption format = new JsonOption();

    @Override
    public void run() {
      install(CredentialsDescription.read(file), format);
    }

    static void install(CredentialsBundle bundle, JsonOption format) {
      Credentials credentials = WeftHome.current().credentials();
      CredentialsDescription contents = CredentialsDescription.of(bundle);
      if (Files.exists(credentials.path(CredentialFile.ROOT_KEY))) {
        requireBelongsTo(credentials, bundle);
      }
      credentials.install(bundle);
      format.print(() -> contents.text("Installed in " + credentials.folder()), contents::json);
    }

    private static void requireBelongsTo(Credentials home, CredentialsBundle bundle) {
      RootSecrets own = home.rootSecrets();
      RootSecrets brought =
          bundle
              .get(CredentialFile.ROOT_KEY)
              .map(text -> RootSecrets.decode(text, bundle.origin()))
              .orElse(own);
      if (!brought.clusterId().equals(own.clusterId()) || !signedItsTokens(own, bundle)) {
        throw WeftException.invalidRequest(
            ("%s is the secret of another cluster, perhaps of 'weft dev', or not the secret that"
                    + " these credentials were made from, so nothing was installed. Choose another"
                    + " WEFT_HOME, or move that folder away if you no longer need it.")
                .formatted(home.path(CredentialFile.ROOT_KEY)));
      }
      if (!brought.follow(own)) {
        throw WeftException.invalidRequest(
            ("%s has %s, which does not follow this home's %s, so nothing was installed. Issue the"
                    + " file where the newest secret was made. If this home's was made by mistake,"
                    + " move %s away first.")
                .formatted(bundle, brought, own, home.path(CredentialFile.ROOT_KEY)));
      }
    }

    private static boolean signedItsTokens(RootSecrets secrets, CredentialsBundle bundle) {
      return Stream.of(CredentialFile.USER_TOKEN, CredentialFile.NODE_TOKEN)
          .flatMap(file -> bundle.get(file).stream())
          .map(Token::decode)
          .allMatch(
              token ->
                  secrets.all().stream().anyMatch(key -> key.issue(token.claims()).equals(token)));
    }
  }

  @Command(name = "show", description = "Say whose credentials these are, and when they expire.")
  static final class Show implements Runnable {
    @Parameters(
        arity = "0..1",
        paramLabel = "FILE",
        description = "Default: $WEFT_TOKEN_FILE, else what is installed in WEFT_HOME.")
    private @Nullable Path file;

    @Option(
        names = "--token",
        description = "Print only the user's token, which is secret, as for an HTTP header.")
    private boolean token;

    @Mixin private JsonOption format = new JsonOption();

    @Override
    public void run() {
      CredentialsBundle bundle =
          file != null
              ? CredentialsDescription.read(file)
              : Credentials.namedUserFile()
                  .orElseGet(
                      () -> CredentialsDescription.installedIn(WeftHome.current().credentials()));
      if (bundle.files().isEmpty()) {
        throw WeftException.invalidRequest(
            bundle + " holds no credentials. Run 'weft credentials install FILE', or 'weft init'.");
      }
      if (token) {
        String secret =
            bundle
                .get(CredentialFile.USER_TOKEN)
                .orElseThrow(() -> WeftException.invalidRequest(bundle + " has no user's token."));
        format.print(
            () -> secret,
            () -> CredentialsDescription.json(Token.decode(secret).claims(), secret, null));
      } else {
        CredentialsDescription contents = CredentialsDescription.of(bundle);
        format.print(() -> contents.text(bundle.origin()), contents::json);
      }
    }
  }
}
