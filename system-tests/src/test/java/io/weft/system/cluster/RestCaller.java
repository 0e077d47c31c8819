package io.weft.system.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.weft.common.security.Token;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Optional;

/** Sends requests to a daemon's web server, for paths that follow {@code root}. */
public record RestCaller(String root, Optional<Token> token) {
  private static final HttpClient HTTP = HttpClient.newHttpClient();

  public RestCaller(String root, Token token) {
    this(root, Optional.of(token));
  }

  public RestCaller as(Token other) {
    return new RestCaller(root, other);
  }

  public HttpResponse<String> get(String path, String... headers) {
    return send("GET", path, "", headers);
  }

  /** Of a request that must succeed. */
  public JsonNode json(String path) {
    HttpResponse<String> reply = get(path);
    try {
      if (reply.statusCode() == 200) {
        return new ObjectMapper().readTree(reply.body());
      }
      throw new AssertionError(reply + " " + reply.body());
    } catch (IOException e) {
      throw new AssertionError(reply.body(), e);
    }
  }

  public HttpResponse<String> send(String method, String path, String body, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(root + path))
            .method(method, BodyPublishers.ofString(body));
    token.ifPresent(bearer -> request.header("Authorization", "Bearer " + bearer.encode()));
    if (headers.length > 0) {
      request.headers(headers);
    }
    return HTTP.sendAsync(request.build(), BodyHandlers.ofString()).join();
  }
}
