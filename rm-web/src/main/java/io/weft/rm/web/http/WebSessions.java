package io.weft.rm.web.http;

import com.google.common.primitives.Ints;
import io.javalin.http.Context;
import io.javalin.http.Cookie;
import io.javalin.http.SameSite;
import io.weft.common.authority.Caller;
import io.weft.common.errors.WeftException;
import io.weft.common.loop.Clock;
import io.weft.common.rpc.Keyring;
import io.weft.common.security.Token;
import io.weft.common.web.SignInProof;
import io.weft.proto.Candidate;
import io.weft.proto.ErrorCode;
import io.weft.proto.Standing;
import io.weft.proto.StoredSession;
import io.weft.proto.UsedLink;
import io.weft.proto.VoucherProto;
import io.weft.proto.VoucherProto.Purpose;
import io.weft.rm.service.FrontEndContext;
import io.weft.rm.service.SessionService;
import io.weft.rm.users.SessionRegistry;
import io.weft.rm.web.http.WebRequest.Credentials;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A browser's session has two halves, and neither is any use alone. The cookie is hidden from
 * scripts, but browsers send it to every port of a host, where a container may be listening. The
 * key is in storage that only this port's pages can read, and goes in a header that no other site
 * can add. Both name the session, and work only while the {@link SessionRegistry} lists it.
 */
public final class WebSessions implements RouteGroup {
  public static final String KEY_HEADER = "Weft-Key";

  /** Not the body, which anyone could send slowly enough to tie up every thread. */
  public static final String LINK_HEADER = "Weft-Link";

  /** Set on a refused request if a Kerberos ticket could sign its browser in. */
  public static final String TAKES_TICKETS = "weft takes tickets";

  /** Leaves room for a client whose clock is ahead. */
  private static final Duration LONGEST_LINK_LIFE = SignInProof.SIGN_IN_LIFE.multipliedBy(2);

  private static final SecureRandom RANDOM = new SecureRandom();

  private final Keyring keyring;
  private final SessionService service;
  private final Duration life;
  private final String resourceManager;
  private final String cookieName;
  private final boolean takesTickets;

  /**
   * @param port keeps apart the cookies of clusters on one host
   */
  public WebSessions(FrontEndContext daemon, int port, boolean takesTickets) {
    this.takesTickets = takesTickets;
    this.keyring = daemon.verifier();
    this.service = new SessionService(daemon.service(), daemon.access());
    this.life = daemon.settings().get(WebKeys.SESSION_LIFE);
    this.resourceManager = daemon.knownLeader().current().getSelf().getId();
    this.cookieName = "weft-session-" + port;
  }

  /**
   * Both halves belong to one address. So where there are other ResourceManagers, an open page is
   * kept supplied with a sign-in link's voucher, which carries the session to the next.
   */
  static void offerHandOver(WebRequest call, Standing standing) {
    Optional<VoucherProto> session =
        call.credentials()
            .flatMap(Credentials::voucher)
            .filter(voucher -> voucher.getPurpose() == Purpose.SESSION_KEY);
    if (session.isEmpty() || standing.getSelf().getId().isEmpty()) {
      return;
    }
    SignInProof link =
        SignInProof.issue(
            call.credentials().orElseThrow().token(),
            session.get().getSession(),
            Purpose.SIGN_IN,
            "",
            Clock.SYSTEM.wallMs() + SignInProof.SIGN_IN_LIFE.toMillis());
    String others =
        standing.getCandidatesList().stream()
            .map(Candidate::getWebUrl)
            .filter(url -> !url.isEmpty() && !url.equals(standing.getSelf().getWebUrl()))
            .collect(Collectors.joining(" "));
    call.http().header("Weft-Hand-Over", link.encode()).header("Weft-Standbys", others);
  }

  @Override
  public List<Route> routes() {
    List<Route> routes = new ArrayList<>();
    routes.add(Route.post("/session", RouteAccess.LINK_HOLDERS, this::signIn));
    routes.add(Route.post("/session/end", RouteAccess.USERS, this::signOut));
    if (takesTickets) {
      routes.add(Route.post("/session/kerberos", RouteAccess.TICKET_HOLDERS, this::signIn));
      routes.add(SpnegoAuthenticator.probeRoute());
    }
    return routes;
  }

  /**
   * Turns a voucher back into the token that it stands for. That is yet to be checked for expiry
   * and revocation.
   *
   * @param noun what the voucher is to its holder, for messages
   */
  Credentials redeem(String text, Purpose purpose, String noun) {
    SignInProof voucher = SignInProof.decode(text);
    VoucherProto proto = voucher.proto();
    Token token = keyring.recompute(proto.getIdentifier(), proto.getKeyId());
    if (proto.getPurpose() != purpose || !voucher.isProvedBy(token)) {
      throw refusal("The " + noun + " is not one of this cluster's.");
    }
    if (proto.getExpiresAtMs() <= Clock.SYSTEM.wallMs()) {
      throw refusal("The " + noun + " has expired.");
    }
    if (purpose != Purpose.SIGN_IN
        && !service.isOpen(token.claims().getSubject(), proto.getSession())) {
      throw SessionRegistry.ended();
    }
    return new Credentials(token, Optional.of(proto));
  }

  /** Whether it has been used is found out by using it. */
  Credentials redeemLink(String text) {
    Credentials link = redeem(text, Purpose.SIGN_IN, "sign-in link");
    VoucherProto proto = link.voucher().orElseThrow();
    if (proto.getExpiresAtMs() > Clock.SYSTEM.wallMs() + LONGEST_LINK_LIFE.toMillis()) {
      throw refusal("The sign-in link was made on a machine whose clock is ahead. Set that clock.");
    }
    return link;
  }

  static WeftException refusal(String why) {
    return new WeftException(ErrorCode.UNAUTHENTICATED, why);
  }

  Credentials resume(Context http, String keyText) {
    Credentials key = redeem(keyText, Purpose.SESSION_KEY, "session");
    // Another port can add a cookie of the same name, so the first need not be ours.
    boolean whole =
        Stream.ofNullable(http.req().getCookies())
            .flatMap(Stream::of)
            .filter(cookie -> cookie.getName().equals(cookieName))
            .anyMatch(cookie -> isPartner(cookie.getValue(), key));
    if (!whole) {
      throw SessionRegistry.ended();
    }
    return key;
  }

  private void signIn(WebRequest call) {
    Credentials link = call.credentials().orElseThrow();
    VoucherProto voucher = link.voucher().orElseGet(() -> newLink(link.token()));
    StoredSession session = call.await(use(call.caller(), voucher));
    endReplaced(call, session.getId());
    long endMs = session.getExpiresAtMs();
    Token token = lastingUntil(endMs, link.token());
    SignInProof key = SignInProof.issue(token, session.getId(), Purpose.SESSION_KEY, "", endMs);
    SignInProof cookie =
        SignInProof.issue(token, session.getId(), Purpose.SESSION_COOKIE, "", endMs);
    long leftMs = endMs - Clock.SYSTEM.wallMs();
    setCookie(call.http(), cookie.encode(), TimeUnit.MILLISECONDS.toSeconds(leftMs));
    call.http().result(key.encode());
  }

  /** A ticket counts as a link, so the same limit holds for how often a user signs in. */
  private static VoucherProto newLink(Token token) {
    long endMs = Clock.SYSTEM.wallMs() + SignInProof.SIGN_IN_LIFE.toMillis();
    return SignInProof.issue(token, Purpose.SIGN_IN, "", endMs).proto();
  }

  /** A ticket's token is short-lived because a client can get another, which a session cannot. */
  private Token lastingUntil(long endMs, Token token) {
    return token.claims().getFromTicket()
        ? keyring.recompute(
            token.claims().toBuilder().setExpiresAtMs(endMs).build().toByteString(),
            token.signed().getKeyId())
        : token;
  }

  private CompletableFuture<StoredSession> use(Caller caller, VoucherProto link) {
    UsedLink used =
        UsedLink.newBuilder()
            .setNonce(link.getNonce())
            .setExpiresAtMs(link.getExpiresAtMs())
            .build();
    if (link.getSession() != 0) {
      return service.handOver(caller, used, link.getSession(), resourceManager);
    }
    return service.open(
        caller,
        used,
        StoredSession.newBuilder()
            .setId(RANDOM.nextLong(1, Long.MAX_VALUE))
            .setExpiresAtMs(Clock.SYSTEM.wallMs() + life.toMillis())
            .addResourceManagers(resourceManager)
            .build());
  }

  /** The browser forgets the session that it had here, so it could never sign out of that one. */
  private void endReplaced(WebRequest call, long successor) {
    Credentials old;
    try {
      old = resume(call.http(), Objects.toString(call.http().header(KEY_HEADER), ""));
    } catch (WeftException hadNone) {
      return;
    }
    if (idOf(old) != successor) {
      Caller owner =
          Caller.of(old.token().claims(), call.caller().transport(), call.caller().address());
      call.await(service.end(owner, idOf(old)));
    }
  }

  private void signOut(WebRequest call) {
    call.credentials()
        .filter(shown -> shown.voucher().isPresent())
        .ifPresent(key -> call.await(service.signOut(call.caller(), idOf(key), resourceManager)));
    setCookie(call.http(), "", 0);
  }

  private static long idOf(Credentials key) {
    return key.voucher().orElseThrow().getSession();
  }

  private void setCookie(Context http, String value, long seconds) {
    Cookie cookie = new Cookie(cookieName, value, "/", Ints.saturatedCast(seconds));
    cookie.setSecure(http.req().isSecure());
    cookie.setHttpOnly(true);
    cookie.setSameSite(SameSite.STRICT);
    http.cookie(cookie);
  }

  private static boolean isPartner(String text, Credentials key) {
    try {
      SignInProof cookie = SignInProof.decode(text);
      return cookie.isProvedBy(key.token())
          && cookie.proto().getPurpose() == Purpose.SESSION_COOKIE
          && cookie.proto().getSession() == idOf(key);
    } catch (WeftException notOurs) {
      return false;
    }
  }
}
