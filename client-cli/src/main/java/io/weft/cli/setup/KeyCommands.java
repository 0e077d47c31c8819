package io.weft.cli.setup;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import io.weft.cli.local.ClusterChooser;
import io.weft.cli.output.JsonOption;
import io.weft.cli.output.YarnDetails;
import io.weft.common.cluster.ClusterAccess;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.security.TokenLifetimes;
import io.weft.proto.ApplicationState;
import io.weft.proto.KeyState;
import io.weft.proto.ListApplicationsRequest;
import io.weft.proto.Revocation;
import io.weft.sdk.client.Administration;
import io.weft.sdk.client.WeftClient;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that an administrator gives to the running cluster. */
final class KeyCommands {
  record KeysJson(
      long generation, long rotatedTime, long oldestGeneration, List<RevocationJson> revocations) {}

  record RevocationJson(String kind, String subject, @Nullable String serial, long revokedTime) {}

  @JsonInclude(JsonInclude.Include.NON_NULL)
  record RevokedJson(
      @JsonUnwrapped RevocationJson revocation,
      @Nullable List<String> killed,
      @Nullable List<String> running) {}

  private KeyCommands() {}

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
      boolean own = kind == Kind.USER && name.equals(access.token().claims().getSubject());
      if (own && serial.isEmpty()) {
        System.err.println(
            "weft: that includes your own token. 'weft credentials user %s --admin --install'"
                    .formatted(name)
                + " makes another on a ResourceManager's host.");
      }
      try (WeftClient client = WeftClient.connect(access)) {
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
  static final class Rotate implements Runnable {
    @Mixin private JsonOption format = new JsonOption();

    @Override
    public void run() {
      KeyState state = ask(ClusterChooser.existing(), Administration::rotateKeys);
      format.print(
          () -> "The keys of generation " + state.getGeneration() + " sign from now on.",
          () -> json(state));
    }
  }

  @Command(name = "status", description = "Show the keys in use, and what has been revoked.")
  static final class Status implements Runnable {
    @Mixin private JsonOption format = new JsonOption();

    @Override
    public void run() {
      KeyState state = ask(ClusterChooser.existing(), Administration::keys);
      YarnDetails details =
          new YarnDetails("Keys")
              .add("Generation", state.getGeneration())
              .add("Since", TokenLifetimes.time(state.getRotatedAtMs()))
              .add("Oldest accepted", state.getOldestGeneration());
      state.getRevocationsList().forEach(each -> details.add("Revoked", describe(each)));
      format.print(() -> details, () -> json(state));
    }
  }

  private static KeyState ask(ClusterAccess access, Function<Administration, KeyState> call) {
    try (WeftClient client = WeftClient.connect(access)) {
      return call.apply(client.administration());
    }
  }

  private static KeysJson json(KeyState state) {
    return new KeysJson(
        state.getGeneration(),
        state.getRotatedAtMs(),
        state.getOldestGeneration(),
        Lists.transform(state.getRevocationsList(), KeyCommands::json));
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
}
