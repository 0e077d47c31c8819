package io.weft.nm.images;

import com.google.common.collect.Maps;
import io.weft.common.config.Settings;
import io.weft.common.images.ImageReference;
import io.weft.proto.Image;
import io.weft.proto.ImageSource;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;

/** Holds images to the operator's list of registries. */
public final class AllowedRegistries {
  private static final String PLAIN_HTTP = "http://";
  private static final Pattern PROXY_VARIABLE = Pattern.compile("(?i)(https?|no)_proxy");

  private final List<String> entries;

  public AllowedRegistries(Settings settings) {
    this.entries = settings.get(ImageKeys.REGISTRIES);
  }

  /** A folder needs no permission, since it is read with its user's rights. */
  public ImageSource.Builder sourceOf(Image image) throws IOException {
    ImageReference reference = ImageReference.parse(image.getReference());
    ImageSource.Builder source = ImageSource.newBuilder().setImage(image);
    if (reference.isInFolder()) {
      return source;
    }
    List<String> matching =
        entries.stream()
            .filter(
                entry ->
                    entry.equals("*") || reference.isBelow(entry.replaceFirst("^https?://", "")))
            .toList();
    if (matching.isEmpty()) {
      throw new IOException(
          "this node takes images from %s. Its operator can add %s to %s"
              .formatted(
                  entries.isEmpty() ? "no registry" : "only " + String.join(", ", entries),
                  reference.registry(),
                  ImageKeys.REGISTRIES.name()));
    }
    return source
        .setPlainHttp(matching.stream().anyMatch(entry -> entry.startsWith(PLAIN_HTTP)))
        .putAllProxies(
            Maps.filterKeys(System.getenv(), name -> PROXY_VARIABLE.matcher(name).matches()));
  }
}
