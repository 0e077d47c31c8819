package io.weft.common.images;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.util.Comparator;
import java.util.Optional;

/**
 * Reads the files that {@code docker login}, {@code podman login} and {@code skopeo login} write.
 */
public final class RegistryLogins {
  private static final int MAX_BYTES = 1 << 20;

  private RegistryLogins() {}

  /** The login that fits the image most closely, as "user:password" in base 64. */
  public static Optional<String> find(InputStream file, ImageReference image) throws IOException {
    JsonNode logins;
    try {
      logins = new ObjectMapper().readTree(file.readNBytes(MAX_BYTES)).path("auths");
    } catch (JacksonException quotesSecrets) {
      throw new IOException("the file of logins is not JSON");
    }
    return logins.properties().stream()
        .filter(login -> image.isBelow(scopeOf(login.getKey())))
        .sorted(Comparator.comparingInt(login -> -scopeOf(login.getKey()).length()))
        .map(login -> login.getValue().path("auth").asText())
        .filter(login -> !login.isEmpty())
        .findFirst();
  }

  /** Docker writes some registries as URLs, whose paths mean nothing. */
  private static String scopeOf(String key) {
    return key.replaceFirst("^https?://([^/]*).*", "$1")
        .replaceFirst("^(index|registry-1)\\.docker\\.io$", ImageReference.DOCKER_HUB);
  }
}
