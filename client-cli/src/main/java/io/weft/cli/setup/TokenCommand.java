package io.weft.cli.setup;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.common.cluster.WeftHome;
import io.weft.common.errors.WeftException;
import io.weft.common.loop.Clock;
import io.weft.common.security.PrivateFiles;
import io.weft.common.security.Token;
import io.weft.common.security.UserNames;
import io.weft.proto.Role;
import io.weft.proto.TokenIdentifier;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "token",
    description = "Issue a token for a user. Run it in the ResourceManager's WEFT_HOME.",
    footer =
        "%nThe user points WEFT_TOKEN_FILE at it, or saves it as $WEFT_HOME/credentials/user.token.")
public final class TokenCommand implements Runnable {
  private static final int MAX_DAYS = 3650;

  @Parameters(paramLabel = "USER", description = "Who the token's holder acts as.")
  private String user = "";

  @Option(names = "--admin", description = "Make the holder a cluster administrator.")
  private boolean administrator;

  @Option(
      names = "--days",
      paramLabel = "N",
      description = "How long it is good for (default: 365).")
  private int days = 365;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "Write it to a new file that only you can read, instead of printing it.")
  private @Nullable Path output;

  @Override
  public void run() {
    if (days < 1 || days > MAX_DAYS) {
      throw WeftException.invalidRequest(
          "--days must be from 1 to " + MAX_DAYS + ", not " + days + ".");
    }
    TokenIdentifier identifier =
        TokenIdentifier.newBuilder()
            .setRole(administrator ? Role.ADMINISTRATOR : Role.USER)
            .setSubject(UserNames.requirePlain(user))
            .setExpiresAtMs(Clock.SYSTEM.wallMs() + Duration.ofDays(days).toMillis())
            .build();
    Token token = WeftHome.current().credentials().rootKey().issue(identifier);
    if (output == null) {
      System.out.println(token.encode());
    } else {
      save(token, output);
    }
  }

  private static void save(Token token, Path file) {
    try {
      if (!PrivateFiles.createOnce(file, (token.encode() + "\n").getBytes(UTF_8))) {
        throw WeftException.invalidRequest(file + " exists. Remove it, or name another file.");
      }
    } catch (IOException e) {
      throw WeftException.invalidRequest("Cannot write " + file + " (" + e + ").");
    }
  }
}
