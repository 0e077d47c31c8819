package io.weft.nm.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableMap;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;

/**
 * A reply of a known length, so that one which fails half way does not pass for a whole one.
 *
 * @param release is run once the reply has been sent, or has failed
 */
record HttpReply(
    int status, Map<String, String> headers, long length, Body body, Runnable release) {
  static final String TEXT = "text/plain; charset=utf-8";

  interface Body {
    void writeTo(OutputStream out) throws IOException;
  }

  static HttpReply of(int status, String type, byte[] body) {
    return new HttpReply(
        status, Map.of("Content-Type", type), body.length, out -> out.write(body), () -> {});
  }

  static HttpReply text(int status, String line) {
    return of(status, TEXT, (line + "\n").getBytes(UTF_8));
  }

  HttpReply with(String header, String value) {
    Map<String, String> more =
        ImmutableMap.<String, String>builder().putAll(headers).put(header, value).buildOrThrow();
    return new HttpReply(status, more, length, body, release);
  }
}
