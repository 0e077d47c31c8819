package io.weft.cli.setup;

import io.weft.cli.output.JsonOption;
import io.weft.common.cluster.CredentialsIssuer;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import io.weft.common.security.Token;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "token",
    description = "Issue a bare token for a user. Run it in a ResourceManager's WEFT_HOME.",
    footer =
        "%nIt suits a script or a cluster on one machine. 'weft credentials user' adds the"
            + " cluster's addresses and CA.")
public final class TokenCommand implements Runnable {
  @Parameters(paramLabel = "USER", description = "Who the token's holder acts as.")
  private String user = "";

  @Option(names = "--admin", description = "Make the holder a cluster administrator.")
  private boolean administrator;

  @Option(names = "--read-only", description = "Let the holder look, but change nothing.")
  private boolean readOnly;

  @Mixin private JsonOption format = new JsonOption();

  @Mixin private LifetimeOption life = new LifetimeOption();

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "Write it to a new file that only you can read, instead of printing it.")
  private @Nullable Path output;

  @Override
  public void run() {
    CredentialsIssuer issuer =
        new CredentialsIssuer(WeftHome.current().credentials(), Settings.NONE);
    Token token =
        readOnly
            ? issuer.readOnlyToken(user, administrator, life.duration())
            : issuer.userToken(user, administrator, life.duration());
    if (output == null) {
      format.print(
          token::encode, () -> CredentialsDescription.json(token.claims(), token.encode(), null));
    } else {
      DestinationOptions.create(output, token.encode() + "\n");
      String file = output.toString();
      format.print(() -> "", () -> CredentialsDescription.json(token.claims(), null, file));
    }
  }
}
