package io.weft.nm.images;

import io.weft.common.config.Key;
import io.weft.proto.Mount;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Which images a node runs, and what of the node they may see. */
public final class ImageKeys {
  public static final Key<List<String>> RUNTIMES =
      Key.list(
          "weft.nodemanager.images.runtimes",
          "crun,runc",
          "The OCI runtimes to try, by name or by path. The first that works runs the node's"
              + " images. With none, the node runs no images.");

  public static final Key<List<String>> REGISTRIES =
      Key.list(
          "weft.nodemanager.images.allowed-registries",
          "",
          "Where images may come from, such as ghcr.io or docker.io/library. * allows all. Put"
              + " http:// before one that has no TLS.");

  public static final Key<List<Mount>> MOUNTS =
      Key.of(
          "weft.nodemanager.images.allowed-mounts",
          "",
          text -> Key.parseFolders(text).stream().map(ImageKeys::parseMount).toList(),
          "The node's folders that a container in an image may mount, with all that is below them."
              + " Add :rw to one that it may write, as in /data,/scratch:rw.");

  public static final Key<List<String>> CDI_FOLDERS =
      Key.of(
          "weft.nodemanager.images.cdi-dirs",
          "/etc/cdi,/var/run/cdi",
          Key::parseFolders,
          "Where the CDI files are that say how to pass GPUs into an image. Later folders win.");

  private ImageKeys() {}

  private static Mount parseMount(String text) {
    Matcher parts = Pattern.compile("(/[^:]*)(:ro|:rw)?").matcher(text);
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "absolute paths, each with :ro or :rw after it or neither");
    }
    return Mount.newBuilder()
        .setSource(parts.group(1))
        .setWritable(":rw".equals(parts.group(2)))
        .build();
  }
}
