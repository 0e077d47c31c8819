package io.weft.rm.web.proxy;

import com.google.common.base.Suppliers;
import com.google.common.escape.Escaper;
import com.google.common.io.Closeables;
import com.google.common.net.PercentEscaper;
import io.javalin.http.Context;
import io.javalin.http.Header;
import io.weft.common.authority.ConcurrencyLimiter;
import io.weft.common.errors.WeftException;
import io.weft.common.web.WebPaths;
import io.weft.rm.web.http.WebRequest;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Carries one request to an application and its answer back. Few headers cross, either way. */
final class ProxyRelay {
  /** Without allow-same-origin, a page shares no storage, cookie or window with any other. */
  private static final String SANDBOX =
      "sandbox allow-scripts allow-forms allow-modals allow-downloads allow-popups"
          + " allow-popups-to-escape-sandbox; frame-ancestors 'none'";

  private static final List<String> SENT = List.of(Header.ACCEPT, Header.ACCEPT_LANGUAGE);

  /** Browsers leave some characters bare that a URI may not have. */
  private static final Escaper URI_ESCAPER = new PercentEscaper("-._~!$&'()*+,;=:@/?%", false);

  private static final String VIA = "1.1 weft";

  private static final Duration FIRST_BYTE_LIMIT = Duration.ofSeconds(30);
  private static final Duration BODY_LIMIT = Duration.ofMinutes(2);

  /** Leaves most of the web server's threads to others, however slow the applications are. */
  private final ConcurrencyLimiter limiter =
      new ConcurrencyLimiter("calls to applications", 12, 36);

  private final Supplier<HttpClient> client =
      Suppliers.memoize(
          () ->
              HttpClient.newBuilder()
                  .version(HttpClient.Version.HTTP_1_1)
                  .proxy(HttpClient.Builder.NO_PROXY)
                  .followRedirects(HttpClient.Redirect.NEVER)
                  .build());

  void forward(WebRequest call, ProxyTarget target, String rest, LinkRewriter rewriting)
      throws IOException {
    if (VIA.equals(call.http().header("Via"))) {
      throw WeftException.invalidRequest("The application's UI leads back to the proxy.");
    }
    try (ConcurrencyLimiter.Permit permit = limiter.take(call.caller())) {
      copy(send(request(call, target, rest), target), call, rewriting);
    }
  }

  private static HttpRequest request(WebRequest call, ProxyTarget target, String rest) {
    String escaped = URI_ESCAPER.escape(rest).replaceAll("%(?!\\p{XDigit}{2})", "%25");
    URI uri = URI.create(target.scheme() + "://" + target.address() + "/" + escaped);
    HttpRequest.Builder request =
        HttpRequest.newBuilder(uri)
            .timeout(FIRST_BYTE_LIMIT)
            .header("Via", VIA)
            // YARN's filter in the application takes the viewer's name from this.
            .header(
                Header.COOKIE,
                "proxy-user=" + WebPaths.encoded(call.caller().token().getSubject()));
    for (String name : SENT) {
      Optional.ofNullable(call.http().header(name)).ifPresent(value -> request.header(name, value));
    }
    return request.build();
  }

  private HttpResponse<InputStream> send(HttpRequest request, ProxyTarget target)
      throws IOException {
    try {
      return client.get().send(request, HttpResponse.BodyHandlers.ofInputStream());
    } catch (IOException e) {
      throw new IOException(
          "The application's UI does not answer at %s (%s). It named the host %s, but only the node of its ApplicationMaster is tried."
              .formatted(target.address(), e, target.claimedHost()),
          e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("The ResourceManager is stopping.");
    }
  }

  private static void copy(
      HttpResponse<InputStream> answer, WebRequest call, LinkRewriter rewriting)
      throws IOException {
    Context http = call.http();
    HttpHeaders headers = answer.headers();
    String type = headers.firstValue(Header.CONTENT_TYPE).orElse("application/octet-stream");
    http.status(answer.statusCode())
        .header(Header.CONTENT_SECURITY_POLICY, SANDBOX)
        .contentType(type);
    headers
        .firstValue(Header.LOCATION)
        .ifPresent(location -> http.header(Header.LOCATION, rewriting.location(location)));
    headers
        .firstValue(Header.CONTENT_DISPOSITION)
        .ifPresent(value -> http.header(Header.CONTENT_DISPOSITION, value));
    InputStream body = answer.body();
    // Closing the body is what ends a read that the application leaves hanging.
    CompletableFuture<Void> copied = new CompletableFuture<>();
    var unused =
        copied
            .orTimeout(BODY_LIMIT.toMillis(), TimeUnit.MILLISECONDS)
            .whenComplete((done, late) -> Closeables.closeQuietly(body));
    try {
      if (type.regionMatches(true, 0, "text/html", 0, "text/html".length())) {
        rewriting.page(body, call.stream());
      } else {
        body.transferTo(call.stream());
      }
    } finally {
      copied.complete(null);
    }
  }
}
