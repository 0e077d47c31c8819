package io.weft.rm.web.http;

import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import io.javalin.http.Header;
import io.weft.common.kerberos.KerberosKeys;
import io.weft.common.kerberos.ServicePrincipal;
import io.weft.common.kerberos.TicketAcceptor;
import io.weft.common.security.Token;
import io.weft.rm.service.FrontEndContext;
import io.weft.rm.users.TicketSignIn;
import java.util.List;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/**
 * Takes a Kerberos ticket in place of a token. A browser shows its ticket to whoever asks,
 * whichever site made it call. So pages never ask, and only the sign-in does, which starts a
 * session.
 */
public final class SpnegoAuthenticator {
  private final TicketAcceptor tickets;
  private final TicketSignIn signIn;

  private SpnegoAuthenticator(TicketAcceptor tickets, TicketSignIn signIn) {
    this.tickets = tickets;
    this.signIn = signIn;
  }

  /** For a ResourceManager under Kerberos. Empty if its files name no principal for HTTP. */
  public static Optional<SpnegoAuthenticator> of(FrontEndContext daemon, String host) {
    List<ServicePrincipal> principals =
        ServicePrincipal.ofWebServer(
            daemon.settings(), KerberosKeys.WEB_PRINCIPAL, KerberosKeys.WEB_KEYTAB, host);
    if (principals.isEmpty()) {
      LoggerFactory.getLogger(SpnegoAuthenticator.class)
          .warn(
              "{} is not set, so REST and the web UI take no Kerberos tickets",
              KerberosKeys.WEB_PRINCIPAL.name());
      return Optional.empty();
    }
    return Optional.of(
        new SpnegoAuthenticator(TicketAcceptor.forHttp(principals), daemon.signIn().orElseThrow()));
  }

  /** Hadoop's Java client asks this before each call, and gives up unless the answer is 200. */
  static Route probeRoute() {
    return new Route(HandlerType.OPTIONS, "/ws/<path>", RouteAccess.ANYONE, false, call -> {});
  }

  /** From the value of an Authorization header. */
  Token tokenFor(String authorization, Context http) {
    TicketAcceptor.Accepted accepted = tickets.negotiate(authorization);
    Token token = signIn.tokenFor(accepted.client());
    accepted.replyHeader().ifPresent(reply -> http.header(Header.WWW_AUTHENTICATE, reply));
    return token;
  }

  /** Asks for a ticket, in a refusal. */
  void challenge(Route route, Context http) {
    String site = http.header("Sec-Fetch-Site");
    boolean wasTyped = "none".equals(site) && route.access() == RouteAccess.READERS;
    if (site == null || wasTyped || route.access() == RouteAccess.TICKET_HOLDERS) {
      http.res().addHeader(Header.WWW_AUTHENTICATE, TicketAcceptor.HTTP_SCHEME);
    }
  }
}
