package io.weft.nm.web;

import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ContainerId;
import io.weft.common.kerberos.TicketAcceptor;
import io.weft.common.security.Token;
import io.weft.common.web.RestFormat;
import io.weft.proto.ErrorCode;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * A request for one of a node's routes.
 *
 * @param address the peer's
 * @param holder stands in for the token
 */
record NodeRequest(
    NodeRoute route,
    QueryStringDecoder uri,
    HttpHeaders headers,
    String address,
    Optional<TicketHolder> holder) {
  /** Someone who has shown a Kerberos ticket, with the user whom the leader takes them for. */
  record TicketHolder(TicketAcceptor.Accepted ticket, String user) {}

  static final String TRANSPORT = "http";

  private static final String SCHEME = "Bearer ";

  /** As it was sent. Nobody has checked it yet. */
  Token token() {
    String authorization = headers.get("Authorization", "");
    if (!authorization.regionMatches(true, 0, SCHEME, 0, SCHEME.length())) {
      throw new WeftException(
          ErrorCode.UNAUTHENTICATED,
          "The request carries no token. Send 'Authorization: Bearer TOKEN'.");
    }
    return Token.decode(authorization.substring(SCHEME.length()).strip());
  }

  NodeRequest by(TicketHolder verified) {
    return new NodeRequest(route, uri, headers, address, Optional.of(verified));
  }

  String part(String name) {
    // In a path, a plus sign is not a space.
    String encoded = route.part(name, uri.rawPath()).replace("+", "%2B");
    return decoded(() -> URLDecoder.decode(encoded, StandardCharsets.UTF_8));
  }

  ContainerId container() {
    return ContainerId.parse(part("container"));
  }

  /** Empty if the address lacks it. */
  String parameter(String name) {
    return decoded(() -> uri.parameters().getOrDefault(name, List.of("")).get(0).strip());
  }

  HttpReply reply(Object content) {
    RestFormat format = RestFormat.accepted(headers.get("Accept"));
    return HttpReply.of(200, format.contentType(), format.toBytes(content));
  }

  private static String decoded(Supplier<String> text) {
    try {
      return text.get();
    } catch (IllegalArgumentException e) {
      throw WeftException.invalidRequest("In an address, a % must be followed by two hex digits.");
    }
  }
}
