package io.weft.common.images;

import io.weft.common.errors.WeftException;
import io.weft.common.text.PlainText;
import java.nio.file.Path;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Names an image, in a registry or in a folder of the OCI's layout.
 *
 * @param name such as {@code docker.io/library/python} or {@code oci:/images/python}
 * @param tag empty if there is a digest, or for a folder's only image
 * @param digest empty until the tag has been resolved
 */
public record ImageReference(String name, String tag, String digest) {
  public static final String FOLDER_PREFIX = "oci:";
  public static final Pattern DIGEST = Pattern.compile("sha256:[0-9a-f]{64}");
  static final String DOCKER_HUB = "docker.io";

  private static final int MAX_CHARS = 1024;
  private static final String VERSION = "(?::(?<tag>\\w[\\w.+-]*))?(?:@(?<digest>" + DIGEST + "))?";
  private static final Pattern IN_FOLDER =
      Pattern.compile(FOLDER_PREFIX + "(?<path>/[^:\\p{Cntrl}]*?)" + VERSION);

  /** As with Docker, the first part is a host only if it has a dot or a port, or is localhost. */
  private static final Pattern IN_REGISTRY =
      Pattern.compile(
          "(?:docker://)?(?:(?<host>localhost|\\w[\\w-]*\\.[\\w.-]+|\\w[\\w.-]*:\\d+)/)?"
              + "(?<path>[a-z0-9][a-z0-9._-]*+(?:/[a-z0-9][a-z0-9._-]*+)*+)"
              + VERSION);

  public static ImageReference parse(String text) {
    boolean inFolder = text.startsWith(FOLDER_PREFIX);
    Matcher parts = (inFolder ? IN_FOLDER : IN_REGISTRY).matcher(text);
    if (text.length() > MAX_CHARS || !parts.matches()) {
      throw WeftException.invalidRequest(
          ("'%s' does not name an image. Write REGISTRY/NAME:TAG with the name in lower case,"
                  + " REGISTRY/NAME@sha256:DIGEST, or oci:/PATH:TAG.")
              .formatted(PlainText.oneLine(PlainText.shortened(text, MAX_CHARS))));
    }
    String path = parts.group("path");
    String name = inFolder ? FOLDER_PREFIX + path : qualified(parts.group("host"), path);
    String digest = parts.group("digest");
    return digest != null
        ? new ImageReference(name, "", digest)
        : new ImageReference(
            name, Objects.requireNonNullElse(parts.group("tag"), inFolder ? "" : "latest"), "");
  }

  private static String qualified(@Nullable String host, String path) {
    boolean onHub = host == null || host.equals(DOCKER_HUB) || host.equals("index." + DOCKER_HUB);
    return onHub ? DOCKER_HUB + (path.contains("/") ? "/" : "/library/") + path : host + "/" + path;
  }

  public boolean isInFolder() {
    return name.startsWith(FOLDER_PREFIX);
  }

  public Path folder() {
    return Path.of(name.substring(FOLDER_PREFIX.length()));
  }

  /** The host, with its port. */
  public String registry() {
    return name.substring(0, name.indexOf('/'));
  }

  /** Whether it lies in this registry, or below this path of one. */
  public boolean isBelow(String prefix) {
    return (name + "/").startsWith(prefix.endsWith("/") ? prefix : prefix + "/");
  }

  public boolean isResolved() {
    return !digest.isEmpty();
  }

  public ImageReference withDigest(String resolved) {
    return parse(name + "@" + resolved);
  }

  @Override
  public String toString() {
    return name + (isResolved() ? "@" + digest : tag.isEmpty() ? "" : ":" + tag);
  }
}
