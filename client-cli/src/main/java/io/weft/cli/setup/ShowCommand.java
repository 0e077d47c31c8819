package io.weft.cli.setup;

import io.weft.cli.output.JsonOption;
import io.weft.common.cluster.CredentialFile;
import io.weft.common.cluster.Credentials;
import io.weft.common.cluster.CredentialsBundle;
import io.weft.common.cluster.WeftHome;
import io.weft.common.errors.WeftException;
import io.weft.common.security.Token;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "show", description = "Say whose credentials these are, and when they expire.")
final class ShowCommand implements Runnable {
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
