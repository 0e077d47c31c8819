package io.weft.rm.web.http;

import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import io.javalin.http.Header;
import io.weft.common.authority.AuditLog;
import io.weft.common.authority.Caller;
import io.weft.common.authority.Rule;
import io.weft.common.errors.WeftException;
import io.weft.common.kerberos.TicketAcceptor;
import io.weft.common.security.Token;
import io.weft.proto.ErrorCode;
import io.weft.proto.VoucherProto.Purpose;
import io.weft.rm.service.FrontEndContext;
import io.weft.rm.web.http.WebRequest.Credentials;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Holds every request to its route's {@link RouteAccess}. */
final class Authenticator {
  private static final String TRANSPORT = "http";
  private static final String BEARER = "Bearer ";
  private static final String NEGOTIATE = TicketAcceptor.HTTP_SCHEME + " ";

  /** Our own pages, and an address that the user typed. Another port counts as another site. */
  private static final Set<String> OWN_SITES = Set.of("same-origin", "none");

  private final FrontEndContext daemon;
  private final WebSessions sessions;
  private final Optional<SpnegoAuthenticator> spnego;
  private final boolean readsAreOpen;

  Authenticator(
      FrontEndContext daemon, WebSessions sessions, Optional<SpnegoAuthenticator> spnego) {
    this.spnego = spnego;
    this.daemon = daemon;
    this.sessions = sessions;
    this.readsAreOpen = daemon.settings().get(WebKeys.OPEN_READS);
  }

  WebRequest admit(Route route, Context http) {
    String address = http.req().getRemoteAddr();
    try {
      Optional<Credentials> credentials = credentials(route.access(), http);
      Caller caller =
          credentials
              .map(shown -> Caller.of(daemon.verifier().verify(shown.token()), TRANSPORT, address))
              .orElseGet(() -> Caller.anonymous(TRANSPORT, address));
      Rule.read(route.toString(), Rule.USERS).require(caller);
      return new WebRequest(http, caller, credentials, daemon.service());
    } catch (WeftException refusal) {
      // A browser's first request for any page comes bare, and is no attempt on anything.
      boolean bare =
          route.access() != RouteAccess.PASS_HOLDERS
              && http.header(Header.AUTHORIZATION) == null
              && http.header(WebSessions.KEY_HEADER) == null;
      // Nor is a request that SPNEGO's clients send only to be asked for their ticket.
      if (!bare || !(isNavigation(http) || spnego.isPresent())) {
        AuditLog.LOG.refusedUnknown(route.toString(), TRANSPORT, address, refusal);
      }
      throw refusal;
    }
  }

  /** Tells a caller who has been refused what it could show. */
  void challenge(Route route, Context http) {
    http.header(Header.WWW_AUTHENTICATE, "Bearer");
    if (spnego.isPresent()) {
      spnego.get().challenge(route, http);
      http.attribute(WebSessions.TAKES_TICKETS, true);
    }
  }

  private Optional<Credentials> credentials(RouteAccess access, Context http) {
    return switch (access) {
      case ANYONE -> Optional.empty();
      case READERS -> readsAreOpen ? shown(http) : required(shown(http));
      case USERS -> required(shown(http));
      case LINK_HOLDERS -> {
        refuseOtherSites(http);
        yield Optional.of(
            sessions.redeemLink(Objects.toString(http.header(WebSessions.LINK_HEADER), "")));
      }
      case TICKET_HOLDERS -> {
        refuseOtherSites(http);
        yield Optional.of(ticket(http).orElseThrow(Authenticator::noTicket));
      }
      case PASS_HOLDERS ->
          Optional.of(sessions.redeem(http.pathParam("pass"), Purpose.PROXY_PASS, "address"));
    };
  }

  private Optional<Credentials> shown(Context http) {
    refuseOtherSites(http);
    String authorization = http.header(Header.AUTHORIZATION);
    if (authorization == null) {
      return Optional.ofNullable(http.header(WebSessions.KEY_HEADER))
          .map(key -> sessions.resume(http, key));
    }
    if (!authorization.regionMatches(true, 0, BEARER, 0, BEARER.length())) {
      return required(ticket(http));
    }
    Token token = Token.decode(authorization.substring(BEARER.length()).strip());
    return Optional.of(new Credentials(token, Optional.empty()));
  }

  /** Not even on a link from elsewhere, since a browser needs nobody's leave to show a ticket. */
  private Optional<Credentials> ticket(Context http) {
    String authorization = Objects.toString(http.header(Header.AUTHORIZATION), "");
    if (spnego.isEmpty()
        || !authorization.regionMatches(true, 0, NEGOTIATE, 0, NEGOTIATE.length())
        || !isFromOwnSite(http)) {
      return Optional.empty();
    }
    return Optional.of(
        new Credentials(spnego.get().tokenFor(authorization, http), Optional.empty()));
  }

  private Optional<Credentials> required(Optional<Credentials> shown) {
    return Optional.of(shown.orElseThrow(this::noToken));
  }

  /** A link from elsewhere may be followed, since it brings no session's key with it. */
  private static void refuseOtherSites(Context http) {
    if (!isFromOwnSite(http) && !isNavigation(http)) {
      throw new WeftException(ErrorCode.ACCESS_DENIED, "Requests from other sites are refused.");
    }
  }

  private static boolean isFromOwnSite(Context http) {
    String site = http.header("Sec-Fetch-Site");
    String origin = http.header(Header.ORIGIN);
    return site == null
        ? origin == null || origin.equals(http.scheme() + "://" + http.host())
        : OWN_SITES.contains(site);
  }

  private static boolean isNavigation(Context http) {
    return http.method().equals(HandlerType.GET)
        && "navigate".equals(http.header("Sec-Fetch-Mode"));
  }

  private static WeftException noTicket() {
    return WebSessions.refusal(
        "The browser has shown no Kerberos ticket. Run kinit, and allow this host in the browser's"
            + " settings for Negotiate.");
  }

  private WeftException noToken() {
    if (spnego.isPresent()) {
      return WebSessions.refusal(
          "This takes a Kerberos ticket, so run kinit and use 'curl --negotiate -u :'. Or send a"
              + " token, as 'Authorization: Bearer TOKEN'.");
    }
    return WebSessions.refusal(
        "This takes a token, sent as 'Authorization: Bearer TOKEN'. For a browser, run 'weft ui'.");
  }
}
