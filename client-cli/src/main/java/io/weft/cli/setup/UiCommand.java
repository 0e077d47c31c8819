package io.weft.cli.setup;

import io.weft.cli.local.ClusterSession;
import io.weft.cli.local.SessionCommand;
import io.weft.common.errors.WeftException;
import io.weft.common.loop.Clock;
import io.weft.common.rpc.OnBehalfOf;
import io.weft.common.web.SignInProof;
import io.weft.common.web.WebPaths;
import io.weft.proto.ErrorCode;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "ui",
    description = "Print a link that signs a browser in to the web UI, once, within five minutes.",
    footerHeading = "%nExamples:%n",
    footer = {"  weft ui", "  xdg-open \"$(weft ui application_1767000000000_0007)\""})
public final class UiCommand extends SessionCommand {
  @Parameters(arity = "0..1", paramLabel = "APP", description = "An application to open at.")
  private @Nullable String application;

  @Override
  protected void run(ClusterSession session) {
    if (!OnBehalfOf.fromEnvironment().isEmpty()) {
      throw WeftException.invalidRequest(
          "The link would sign its holder in as you, not as HADOOP_PROXY_USER. Unset that variable,"
              + " or let that user run 'weft ui' with their own credentials.");
    }
    String site = session.cluster().getWebUrl();
    if (site.isEmpty()) {
      throw new WeftException(
          ErrorCode.NOT_SUPPORTED, "This cluster serves no web UI. One from 'weft dev' does.");
    }
    String page =
        application == null ? "/" : WebPaths.application(session.ids().application(application));
    String link =
        SignInProof.signInLink(session.access().token(), site + page, Clock.SYSTEM.wallMs());
    format.print(() -> link, () -> Map.of("link", link));
  }
}
