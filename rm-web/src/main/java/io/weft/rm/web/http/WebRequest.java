package io.weft.rm.web.http;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.javalin.http.Context;
import io.weft.common.authority.Caller;
import io.weft.common.config.Key;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.rpc.RpcErrors;
import io.weft.common.security.Token;
import io.weft.proto.ErrorCode;
import io.weft.proto.VoucherProto;
import io.weft.rm.service.Operation;
import io.weft.rm.service.PageQueryService;
import io.weft.rm.service.ResourceManagerService;
import java.io.OutputStream;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiFunction;

/**
 * A request that its route's rule has let in.
 *
 * @param caller anonymous if the route needs no credentials
 * @param credentials what the caller showed
 */
public record WebRequest(
    Context http,
    Caller caller,
    Optional<Credentials> credentials,
    ResourceManagerService service) {
  /**
   * A verified token.
   *
   * @param voucher what stood in for it, if a browser calls
   */
  public record Credentials(Token token, Optional<VoucherProto> voucher) {}

  private static final String STREAMING = "weft streaming";
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  /** The call that a request became, if it got past its rule with credentials. */
  public static Optional<WebRequest> admitted(Context http) {
    return Optional.ofNullable(http.<WebRequest>attribute(WebRequest.class.getName()))
        .filter(call -> call.credentials().isPresent());
  }

  /** Calls the service as this request's caller, and waits for the answer. */
  @CanIgnoreReturnValue
  public <Q, A> A ask(Operation<Q, A> operation, Q request) {
    return await(service.call(operation, caller, request));
  }

  public <Q, A> A ask(Operation<Q, A> operation) {
    return await(service.call(operation, caller));
  }

  /** Likewise for the questions that only pages have. */
  public <A> A ask(BiFunction<PageQueryService, Caller, CompletableFuture<A>> question) {
    return await(question.apply(new PageQueryService(service), caller));
  }

  public WebRequest actingFor(String user) {
    return new WebRequest(http, caller.actingFor(user), credentials, service);
  }

  /** The one that the path names. */
  public ApplicationId application() {
    return ApplicationId.parse(http.pathParam("application"));
  }

  /** Blocks for an answer, and throws its failure as a {@link WeftException}. */
  @CanIgnoreReturnValue
  <T> T await(CompletableFuture<T> answer) {
    try {
      return answer.get(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException e) {
      throw RpcErrors.fromWire(e);
    } catch (TimeoutException e) {
      throw new WeftException(
          ErrorCode.UNAVAILABLE, "There was no answer in " + TIMEOUT.toSeconds() + " s.", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new WeftException(ErrorCode.UNAVAILABLE, "The ResourceManager is stopping.", e);
    }
  }

  /** For a body that is sent as it comes. From here on, a failure breaks the connection. */
  public OutputStream stream() {
    http.attribute(STREAMING, true);
    return http.outputStream();
  }

  static boolean isStreaming(Context http) {
    return http.attribute(STREAMING) != null || http.res().isCommitted();
  }

  /** The first value of each parameter in the address. */
  public Map<String, String> query() {
    Map<String, String> query = new LinkedHashMap<>();
    http.queryParamMap()
        .forEach((name, values) -> values.stream().findFirst().ifPresent(v -> query.put(name, v)));
    return query;
  }

  /** Empty if the address lacks it. */
  public String parameter(String name) {
    return query().getOrDefault(name, "").strip();
  }

  /** A parameter may be repeated, and each value may be a list with commas. */
  public List<String> values(String parameter) {
    return http.queryParams(parameter).stream()
        .flatMap(value -> Key.splitAtCommas(value.replace(';', ',')).stream())
        .toList();
  }
}
